//! Lowers Kotlin: the dispatch, and statements.

mod calls;
mod definitions;
mod expressions;
mod heads;
mod repair;

use tree_sitter::{Node, Tree};

use self::repair::Repaired;
use super::names::Names;
use crate::ecosystems::shared::walk::{
    Branches, Case, Definitions, Head, Imports, Walk, all, child, children,
};
use crate::ecosystems::syntax::fields;
use crate::facts::{Builder, DefinitionKind, ExpressionId, FileFacts, Lowering, Value};

struct Kotlin<'t> {
    builder: Builder,
    repaired: &'t Repaired,
    /// Where the parsed text starts in the file.
    start: usize,
}

pub fn lower(text: &str) -> FileFacts {
    let lower_part = |builder, start, (repaired, tree): (Repaired, Option<Tree>)| {
        let mut kotlin = Kotlin { builder, repaired: &repaired, start };
        kotlin.lower_file(tree.as_ref());
        kotlin.builder
    };
    let whole = Repaired::parse(text);
    let is_broken = whole.1.as_ref().is_some_and(|tree| tree.root_node().has_error());
    let parts = if is_broken { repair::declarations(text) } else { Vec::new() };
    if parts.len() < 2 {
        return lower_part(Builder::default(), 0, whole).facts;
    }
    let next = |builder, (start, part)| lower_part(builder, start, Repaired::parse(part));
    parts.into_iter().fold(Builder::default(), next).facts
}

impl Lowering for Kotlin<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'t> Walk<'t> for Kotlin<'t> {
    fn text(&self) -> &'t str {
        &self.repaired.text
    }

    fn at(&self, node: Node<'t>) -> usize {
        self.start + self.repaired.original(node.start_byte())
    }

    fn statements(&mut self, nodes: &[Node<'t>]) {
        for &node in nodes {
            self.nested(|kotlin| kotlin.statement(node));
        }
    }

    fn lower_kind(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        match node.kind() {
            "package_header" | "file_annotation" | "modifiers" => {}
            "import" => self.import_header(node),
            "source_file"
            | "block"
            | "class_body"
            | "enum_class_body"
            | "anonymous_initializer"
            | "finally_block"
            | "while_statement"
            | "do_while_statement" => self.block(node),
            "class_declaration" | "object_declaration" => _ = self.class(node),
            // Its members are reached through the class's name.
            "companion_object" => self.statements(child(node, "class_body").as_slice()),
            "function_declaration" => _ = self.function(DefinitionKind::Function, node),
            "secondary_constructor" => _ = self.function(DefinitionKind::Constructor, node),
            "property_declaration" => self.property(node),
            "type_alias" => {
                let name = node.child_by_field_name("type");
                let head = Head { name, value: children(node).pop(), ..Head::default() };
                let alias = self.declare(DefinitionKind::Variable, &head, node);
                self.export_if_top(alias);
            }
            "enum_entry" => self.enum_entry(node),
            "for_statement" => self.for_each(node),
            "return_expression" => {
                let label = node.child_by_field_name("label");
                self.give(children(node).pop().filter(|&last| Some(last) != label), node);
            }
            _ => return self.expression(node),
        }
        None
    }
}

impl<'t> Kotlin<'t> {
    /// A choice gives no value here.
    fn statement(&mut self, node: Node<'t>) {
        match node.kind() {
            "if_expression" | "when_expression" => {
                let (subject, cases) = self.choice(node);
                self.choose(subject, cases);
            }
            "try_expression" => self.try_statement(node),
            _ => {
                self.lower_kind(node);
            }
        }
        self.lower_strays(node);
    }

    fn import_header(&mut self, node: Node<'t>) {
        let Some(name) = child(node, "qualified_identifier") else { return };
        if child(node, "*").is_some() {
            self.open(&self.dotted(name), name);
        } else {
            self.bind_import(name, child(node, "identifier"));
        }
    }

    fn for_each(&mut self, node: Node<'t>) {
        let mut parts = children(node);
        parts.retain(|part| !matches!(part.kind(), "label" | "annotation"));
        let [variable, collection, body @ ..] = &parts[..] else { return };
        if variable.kind() == "multi_variable_declaration" {
            let collection = self.part(Some(*collection), node);
            let element = self.add(Value::Element(collection), node);
            self.destructure(&heads::names(*variable), element, node);
        } else {
            self.element(&heads::head(*variable), Some(*collection), node);
        }
        self.in_block(|kotlin| kotlin.statements(body));
    }

    /// The subject and the arms of an `if` or a `when`.
    fn choice(&mut self, node: Node<'t>) -> (Option<Node<'t>>, Vec<Case<'t>>) {
        if node.kind() == "when_expression" {
            let case = |entry| Case {
                tests: fields(entry, "condition").into_iter().filter(Node::is_named).collect(),
                body: Vec::from_iter(children(entry).pop()),
            };
            let cases = all(node, "when_entry").into_iter().map(case).collect();
            return (child(node, "when_subject"), cases);
        }
        let mut cases = Vec::new();
        let mut next = Some(node);
        while let Some(test) = next.filter(|next| next.kind() == "if_expression") {
            let (mut tests, otherwise) = (children(test), child(test, "else"));
            let mut body = tests.split_off(tests.len().min(1));
            next =
                body.pop_if(|last| otherwise.is_some_and(|it| it.end_byte() <= last.start_byte()));
            cases.push(Case { tests, body });
        }
        cases.extend(next.map(|last| Case { tests: Vec::new(), body: vec![last] }));
        (None, cases)
    }
}
