//! Statements.

use tree_sitter::Node;

use super::lowerer::Lowerer;
use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::children;
use crate::facts::{DefinitionId, Lowering, Value};

impl Lowerer<'_> {
    pub fn block(&mut self, node: Node) {
        self.in_block(|this| children(node).into_iter().for_each(|child| this.statement(child)));
    }

    pub fn statement(&mut self, node: Node) {
        self.nested(|this| this.unbounded_statement(node));
    }

    fn unbounded_statement(&mut self, node: Node) {
        match node.kind() {
            "php_tag"
            | "text"
            | "text_interpolation"
            | "empty_statement"
            | "declare_directive"
            | "break_statement"
            | "continue_statement"
            | "goto_statement"
            | "named_label_statement" => {}
            "compound_statement"
            | "colon_block"
            | "declare_statement"
            | "for_statement"
            | "do_statement"
            | "function_static_declaration"
            | "finally_clause"
            | "expression_statement"
            | "ERROR" => self.block(node),
            "while_statement"
                if self.constant(node.child_by_field_name("condition")) == Some(false) => {}
            "while_statement" => self.block(node),
            "namespace_definition" => {
                self.namespace = self.field_source(node, "name");
                self.uses.clear();
                node.child_by_field_name("body").into_iter().for_each(|body| self.block(body));
            }
            "namespace_use_declaration" => self.use_declaration(node),
            "class_declaration"
            | "interface_declaration"
            | "trait_declaration"
            | "enum_declaration" => {
                let class = self.class(node);
                self.export_at_top(class);
            }
            "function_definition" | "method_declaration" => {
                let function = self.function(node);
                self.export_at_top(function);
            }
            "const_declaration" | "property_declaration" => self.fields(node),
            "enum_case" => self.field(node, node),
            "use_declaration" => self.add_bases(self.owner(), node),
            "global_declaration" => self.share_variables(node),
            "static_variable_declaration" => {
                if let [name, value] = children(node)[..] {
                    let value = self.expression(value);
                    self.assign(name, value);
                }
            }
            "if_statement" => self.if_statement(node),
            "switch_statement" => self.switch(node),
            "try_statement" => self.try_statement(node),
            "foreach_statement" => self.foreach(node),
            "return_statement" => self.return_statement(node),
            "assignment_expression" | "reference_assignment_expression" => {
                self.assignment(node);
            }
            "require_expression"
            | "require_once_expression"
            | "include_expression"
            | "include_once_expression" => {
                self.include(node, false);
            }
            "function_call_expression" if self.define_constant(node) => {}
            _ => {
                self.expression(node);
            }
        }
    }

    /// What a file returns is what `require` gives.
    fn return_statement(&mut self, node: Node) {
        let value = children(node).first().map(|&value| self.expression(value));
        match value {
            Some(value) if self.owner() == DefinitionId::MODULE => {
                let default = self.builder.variable("default", value, node.start_byte());
                self.builder.export(default);
            }
            _ => {
                self.builder.give(value, node.start_byte());
            }
        }
    }

    fn foreach(&mut self, node: Node) {
        let [items, target, ref body @ ..] = children(node)[..] else { return self.block(node) };
        let items = self.expression(items);
        let item = self.builder.add(Value::Element(items), target.start_byte());
        match (target.kind(), &children(target)[..]) {
            ("pair", &[key, value]) => {
                let unknown = self.builder.unknown(Vec::new(), key.start_byte());
                self.assign(key, unknown);
                self.assign(value, item)
            }
            _ => self.assign(target, item),
        };
        self.in_block(|this| body.iter().for_each(|&statement| this.statement(statement)));
    }

    /// `global $a` and `use ($a)`: an assignment then goes to the outer variable.
    pub fn share_variables(&mut self, list: Node) {
        for variable in children(list) {
            self.variables.insert((self.owner(), self.variable_name(variable)));
        }
    }
}
