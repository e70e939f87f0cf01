//! Assignments.

use tree_sitter::Node;

use super::lowerer::Lowerer;
use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::children;
use crate::facts::{ExpressionId, Lowering, Value};

impl Lowerer<'_> {
    /// `None` where it declares its target.
    pub fn assignment(&mut self, node: Node) -> Option<ExpressionId> {
        let value = self.field_expression(node, "right");
        self.assign(node.child_by_field_name("left")?, value)
    }

    pub fn declared_target(&mut self, assignment: Node) -> ExpressionId {
        match assignment.child_by_field_name("left").filter(|left| left.kind() == "variable_name") {
            Some(variable) => self.variable(variable),
            None => self.builder.unknown(Vec::new(), assignment.start_byte()),
        }
    }

    pub fn augmented_assignment(&mut self, node: Node) -> ExpressionId {
        let operator = self.field_source(node, "operator");
        if operator == "??=" {
            return self.assignment(node).unwrap_or_else(|| self.declared_target(node));
        }
        let parts = vec![self.field_expression(node, "left"), self.field_expression(node, "right")];
        let is_variable = |left: &Node| operator == ".=" && left.kind() == "variable_name";
        let Some(variable) = node.child_by_field_name("left").filter(is_variable) else {
            return self.builder.unknown(parts, node.start_byte());
        };
        let joined = self.builder.add(Value::Joined(parts), node.start_byte());
        let target = self.variable(variable);
        self.builder.add(Value::Assign(target, joined), node.start_byte())
    }

    pub fn assign(&mut self, target: Node, value: ExpressionId) -> Option<ExpressionId> {
        match target.kind() {
            "variable_name" => self.set_variable(target, value),
            "by_ref" => self.nested(|this| this.assign(target.named_child(0)?, value))?,
            "list_literal" => self.nested(|this| this.destructure(target, value)).and(None),
            _ => {
                let lowered = self.expression(target);
                Some(self.builder.add(Value::Assign(lowered, value), target.start_byte()))
            }
        }
    }

    fn destructure(&mut self, list: Node, value: ExpressionId) {
        let whole = format!("#{}", list.start_byte());
        self.builder.variable(&whole, value, list.start_byte());
        let mut key = None;
        for part in children(list) {
            if let Some(literal) = self.literal(part) {
                key = Some(literal);
                continue;
            }
            let object = self.builder.name(&whole, part.start_byte());
            let item =
                key.take().map_or(Value::Element(object), |key| Value::Member(object, key.into()));
            let item = self.builder.add(item, part.start_byte());
            self.assign(part, item);
        }
    }
}
