//! Lowers C#: the dispatch, and statements.

mod calls;
mod definitions;
mod expressions;
mod heads;
mod preprocessor;

use std::collections::HashSet;

use tree_sitter::Node;

use self::heads::head;
use self::preprocessor::Section;
use crate::ecosystems::shared::walk::{
    Branches, Case, Definitions, Head, Imports, Walk, all, child, children,
};
use crate::ecosystems::syntax::parse;
use crate::facts::{Builder, DefinitionKind, ExpressionId, FileFacts, Lowering, Value};

struct CSharp<'t> {
    builder: Builder,
    text: &'t str,
    sections: Vec<Section>,
    /// How many of them have been entered or passed.
    passed: usize,
    /// What comes before the `?.` whose members are being lowered.
    receiver: Option<ExpressionId>,
    /// The names that `using A = B` has defined.
    aliases: HashSet<&'t str>,
}

pub fn lower(text: &str) -> FileFacts {
    build(text).facts
}

pub fn build(text: &str) -> Builder {
    let mut builder = Builder::default();
    let (code, sections) = preprocessor::split(text, &mut builder);
    let tree = parse(&tree_sitter_c_sharp::LANGUAGE.into(), &code);
    let aliases = HashSet::new();
    let mut csharp = CSharp { builder, text, sections, passed: 0, receiver: None, aliases };
    csharp.lower_file(tree.as_ref());
    csharp.builder
}

impl Lowering for CSharp<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'t> Walk<'t> for CSharp<'t> {
    fn text(&self) -> &'t str {
        self.text
    }

    /// Those that an `#if` holds are lowered in its arm.
    fn statements(&mut self, mut nodes: &[Node<'t>]) {
        while let Some(&node) = nodes.first() {
            let is_root = node.kind() == "compilation_unit";
            let next = self.sections.get(self.passed).filter(|_| !is_root);
            let Some(section) = next.filter(|it| it.range.start <= node.start_byte()).cloned()
            else {
                self.lower(node);
                nodes = &nodes[1..];
                continue;
            };
            self.passed += 1;
            let held;
            (held, nodes) =
                nodes.split_at(nodes.partition_point(|it| it.end_byte() <= section.range.end));
            if !held.is_empty() {
                self.nested(|csharp| csharp.in_arm(section.branch, |it| it.statements(held)));
            }
        }
    }

    fn lower_kind(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        match node.kind() {
            "ignored_directive"
            | "extern_alias_directive"
            | "break_statement"
            | "continue_statement"
            | "goto_statement"
            | "modifier"
            | "delegate_declaration" => {}
            "using_directive" => self.using(node),
            "compilation_unit"
            | "block"
            | "declaration_list"
            | "enum_member_declaration_list"
            | "extension_body"
            | "catch_clause"
            | "finally_clause"
            | "while_statement"
            | "do_statement"
            | "for_statement"
            | "lock_statement"
            | "using_statement"
            | "global_attribute" => self.block(node),
            "namespace_declaration" | "file_scoped_namespace_declaration" | "labeled_statement" => {
                self.statements(children(node).get(1..)?);
            }
            "global_statement" => {
                self.builder.facts.entry.get_or_insert(node.start_byte());
                self.statements(&children(node));
            }
            "local_declaration_statement" => self.statements(&children(node)),
            "class_declaration"
            | "struct_declaration"
            | "interface_declaration"
            | "record_declaration"
            | "enum_declaration"
            | "union_declaration" => self.class(node),
            "method_declaration"
            | "local_function_statement"
            | "operator_declaration"
            | "conversion_operator_declaration"
            | "destructor_declaration" => {
                self.function(DefinitionKind::Function, node);
            }
            "constructor_declaration" => _ = self.function(DefinitionKind::Constructor, node),
            "property_declaration" | "indexer_declaration" | "event_declaration" => {
                self.property(node)
            }
            "field_declaration" | "event_field_declaration" => {
                self.variables(child(node, "variable_declaration")?, head(node).annotations);
            }
            "variable_declaration" => self.variables(node, Vec::new()),
            "enum_member_declaration" | "catch_declaration" | "receiver_parameter" => {
                self.declare(DefinitionKind::Variable, &head(node), node);
            }
            "foreach_statement" => self.for_each(node),
            "if_statement" => {
                let cases = self.if_cases(node);
                self.choose(None, cases);
            }
            "switch_statement" => self.switch(node),
            "try_statement" => self.try_statement(node),
            "return_statement" | "yield_statement" => self.give(children(node).pop(), node),
            _ => return self.expression(node),
        }
        None
    }
}

impl<'t> CSharp<'t> {
    fn using(&mut self, node: Node<'t>) {
        let Some(target) = children(node).pop() else { return };
        let Some(alias) = node.child_by_field_name("name").filter(|&alias| alias != target) else {
            return self.open(&self.dotted(target), target);
        };
        // It may be a namespace or a type. Only a namespace can be one word.
        let value = match target.kind() {
            "identifier" | "qualified_name" if child(target, "generic_name").is_none() => {
                let names = self.dotted(target);
                self.import(&names, names.len().saturating_sub(1).max(1).min(names.len()), target)
            }
            _ => self.part(Some(target), node),
        };
        self.aliases.insert(self.identifier(alias));
        self.builder.variable(self.identifier(alias), value, alias.start_byte());
    }

    fn for_each(&mut self, node: Node<'t>) {
        let [variable, collection] = ["left", "right"].map(|name| node.child_by_field_name(name));
        match variable {
            Some(several) if several.kind() != "identifier" => {
                let collection = self.part(collection, node);
                let element = self.add(Value::Element(collection), node);
                self.destructure(&heads::designated(several), element, node);
            }
            name => self.element(&Head { name, ..head(node) }, collection, node),
        }
        self.in_block(|csharp| csharp.statements(node.child_by_field_name("body").as_slice()));
    }

    fn switch(&mut self, node: Node<'t>) {
        let Some(body) = node.child_by_field_name("body") else { return };
        self.lower_strays(body);
        let section = |section| {
            let is_statement =
                |part: &Node| part.kind() == "block" || part.kind().ends_with("_statement");
            let (body, tests) = children(section).into_iter().partition(is_statement);
            Case { tests, body }
        };
        let cases =
            self.switch_cases(all(body, "switch_section").into_iter().map(section).collect());
        self.choose(node.child_by_field_name("value"), cases);
    }
}
