//! Assignments.

use tree_sitter::Node;

use super::lowerer::Lowerer;
use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::children;
use crate::facts::{DefinitionId, DefinitionKind, ExpressionId, Lowering, Value};

impl<'t> Lowerer<'t> {
    pub fn assignment(&mut self, node: Node<'t>, is_wanted: bool) -> Option<ExpressionId> {
        let target = node.child_by_field_name("left")?;
        let value = self.field_expression(node, "right");
        if !matches!(self.field_source(node, "operator"), "" | "||=" | "&&=") {
            let target = self.expression(target);
            return Some(self.builder.unknown(vec![target, value], node.start_byte()));
        }
        let is_name = matches!(target.kind(), "identifier" | "constant" | "global_variable");
        self.assign(target, value)
            .or_else(|| (is_wanted && is_name).then(|| self.expression(target)))
    }

    pub fn for_loop(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        let items = self.field_expression(node, "value");
        let item = self.builder.add(Value::Element(items), node.start_byte());
        self.assign(node.child_by_field_name("pattern")?, item);
        self.in_block(|this| this.statement(node.child_by_field_name("body")?, false))
    }

    /// `None` where it declares its target.
    pub fn assign(&mut self, target: Node<'t>, value: ExpressionId) -> Option<ExpressionId> {
        let (name, at) = (self.source(target), target.start_byte());
        let lowered = match target.kind() {
            "identifier" if self.declare_local(name) => {
                self.builder.variable(name, value, at);
                return None;
            }
            "constant" | "global_variable" => {
                self.declare_beyond_blocks(name, value, at);
                return None;
            }
            "left_assignment_list" | "destructured_left_assignment" | "rest_assignment" => {
                return self.nested(|this| this.destructure(target, value)).and(None);
            }
            // `a.b = c` sets a member, and calls none.
            "call" => {
                let object = self.field_expression(target, "receiver");
                let method = target.child_by_field_name("method").unwrap_or(target);
                self.builder.member(object, self.source(method), method.start_byte())
            }
            _ => self.expression(target),
        };
        Some(self.builder.add(Value::Assign(lowered, value), at))
    }

    /// A constant belongs to the class around it, and a global to the file.
    fn declare_beyond_blocks(&mut self, name: &str, value: ExpressionId, at: usize) {
        let facts = &self.builder.facts;
        let class = facts.scopes(self.owner()).find(|&it| facts[it].kind == DefinitionKind::Class);
        let owner = class.filter(|_| !name.starts_with('$')).unwrap_or(DefinitionId::MODULE);
        self.inside(owner, |this| {
            let variable = this.builder.variable(name.trim_start_matches('$'), value, at);
            this.builder.export(variable);
        });
    }

    fn destructure(&mut self, list: Node<'t>, value: ExpressionId) {
        let whole = format!("#{}", list.start_byte());
        self.builder.variable(&whole, value, list.start_byte());
        for part in children(list) {
            let object = self.builder.name(&whole, part.start_byte());
            let item = self.builder.add(Value::Element(object), part.start_byte());
            self.assign(part, item);
        }
    }
}
