//! Lowers Java: the dispatch, and statements.

mod definitions;
mod expressions;
mod heads;

use tree_sitter::Node;

use super::names::Names;
use crate::ecosystems::shared::walk::{
    Branches, Case, Definitions, Imports, Walk, child, children,
};
use crate::ecosystems::syntax::parse;
use crate::facts::{Builder, DefinitionKind, ExpressionId, FileFacts, Lowering};

struct Java<'t> {
    builder: Builder,
    text: &'t str,
}

pub fn lower(text: &str) -> FileFacts {
    let tree = parse(&tree_sitter_java::LANGUAGE.into(), text);
    let mut java = Java { builder: Builder::default(), text };
    java.lower_file(tree.as_ref());
    java.builder.facts
}

impl Lowering for Java<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'t> Walk<'t> for Java<'t> {
    fn text(&self) -> &'t str {
        self.text
    }

    fn statements(&mut self, nodes: &[Node<'t>]) {
        for &node in nodes {
            if node.kind() == "switch_expression" {
                self.nested(|java| {
                    let cases = java.cases(node);
                    java.choose(node.child_by_field_name("condition"), cases);
                });
            } else {
                self.lower(node);
            }
        }
    }

    fn lower_kind(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        match node.kind() {
            "package_declaration"
            | "module_declaration"
            | "break_statement"
            | "continue_statement"
            | "modifiers" => {}
            "import_declaration" => self.import_declaration(node),
            "program"
            | "block"
            | "constructor_body"
            | "class_body"
            | "interface_body"
            | "enum_body"
            | "enum_body_declarations"
            | "annotation_type_body"
            | "static_initializer"
            | "resource_specification"
            | "catch_clause"
            | "finally_clause"
            | "while_statement"
            | "do_statement"
            | "for_statement"
            | "synchronized_statement"
            | "formal_parameters" => self.block(node),
            "labeled_statement" => self.statements(children(node).get(1..)?),
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration" => self.class(node),
            "method_declaration" | "annotation_type_element_declaration" => {
                self.method(DefinitionKind::Function, node);
            }
            "constructor_declaration" | "compact_constructor_declaration" => {
                self.method(DefinitionKind::Constructor, node);
            }
            "field_declaration" | "constant_declaration" | "local_variable_declaration" => {
                self.variables(node);
            }
            "formal_parameter" | "spread_parameter" => {
                self.declare(DefinitionKind::Parameter, &heads::head(node), node);
            }
            "resource" | "catch_formal_parameter" if node.child_by_field_name("name").is_some() => {
                self.declare(DefinitionKind::Variable, &heads::head(node), node);
            }
            "enum_constant" => self.enum_constant(node),
            "enhanced_for_statement" => self.for_each(node),
            "if_statement" => {
                let cases = self.if_cases(node);
                self.choose(None, cases);
            }
            "try_statement" | "try_with_resources_statement" => self.try_statement(node),
            "return_statement" => self.give(children(node).pop(), node),
            _ => return self.expression(node),
        }
        None
    }
}

impl<'t> Java<'t> {
    fn import_declaration(&mut self, node: Node<'t>) {
        let Some(&name) = children(node).first() else { return };
        if child(node, "asterisk").is_some() {
            self.open(&self.dotted(name), name);
        } else {
            self.bind_import(name, None);
        }
    }

    fn for_each(&mut self, node: Node<'t>) {
        let mut head = heads::head(node);
        let collection = head.value.take();
        self.element(&head, collection, node);
        self.in_block(|java| java.statements(node.child_by_field_name("body").as_slice()));
    }

    fn cases(&mut self, switch: Node<'t>) -> Vec<Case<'t>> {
        let Some(body) = switch.child_by_field_name("body") else { return Vec::new() };
        self.lower_strays(body);
        let section = |section| {
            let (labels, body): (Vec<_>, _) =
                children(section).into_iter().partition(|part| part.kind() == "switch_label");
            Case { tests: labels.into_iter().flat_map(children).collect(), body }
        };
        self.switch_cases(children(body).into_iter().map(section).collect())
    }
}
