//! Classes, modules, methods and blocks.

use tree_sitter::Node;

use super::lowerer::Lowerer;
use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::children;
use crate::facts::{DefinitionId, DefinitionKind, ExpressionId, Lowering};

/// The most modules that a class's own name may list.
const MAX_SCOPES: usize = 16;

impl<'t> Lowerer<'t> {
    pub fn class(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        let written = node.child_by_field_name("name")?;
        let name = written.child_by_field_name("name").unwrap_or(written);
        // `class A::B` lies in `A`, which is not exported here, as it is only named.
        let scope = self.field_source(written, "scope").split("::").map(str::trim);
        let top = if self.source(written).starts_with("::") {
            DefinitionId::MODULE
        } else {
            self.owner()
        };
        let outer = scope.filter(|name| !name.is_empty()).take(MAX_SCOPES);
        let owner = outer.fold(top, |owner, outer| self.define_class(owner, outer, written));
        let class = self.define_class(owner, self.source(name), name);
        self.builder.export(class);
        if let Some(base) = node.child_by_field_name("superclass").and_then(|it| children(it).pop())
        {
            self.add_base(class, base);
        }
        self.with_own_locals(|this| {
            this.inside(class, |this| this.statement(node.child_by_field_name("body")?, false))
        })
    }

    fn define_class(&mut self, owner: DefinitionId, name: &str, node: Node) -> DefinitionId {
        self.inside(owner, |this| {
            this.builder.define(name, DefinitionKind::Class, node.start_byte())
        })
    }

    pub fn add_base(&mut self, class: DefinitionId, base: Node<'t>) {
        if base.kind() != "self" {
            let base = self.expression(base);
            self.builder.add_base(class, base);
        }
    }

    pub fn method(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        let name = node.child_by_field_name("name")?;
        let kind = match self.source(name) {
            "initialize" => DefinitionKind::Constructor,
            _ => DefinitionKind::Function,
        };
        let method = self.builder.define(self.source(name), kind, name.start_byte());
        if self.owner() == DefinitionId::MODULE {
            self.builder.export(method);
        }
        self.with_own_locals(|this| this.function_body(method, node, node));
        None
    }

    /// A block or a lambda, which sees the locals around it.
    pub fn block(&mut self, node: Node<'t>) -> DefinitionId {
        let block = self.builder.define("", DefinitionKind::Function, node.start_byte());
        let inner = node.child_by_field_name("body").filter(|_| node.kind() == "lambda");
        let outer = self.local_order.len();
        self.function_body(block, node, inner.unwrap_or(node));
        for name in self.local_order.split_off(outer) {
            self.locals.remove(name);
        }
        block
    }

    fn with_own_locals<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::take(&mut self.locals), std::mem::take(&mut self.local_order));
        let lowered = lower(self);
        (self.locals, self.local_order) = outer;
        lowered
    }

    fn function_body(&mut self, function: DefinitionId, head: Node<'t>, holder: Node<'t>) {
        let gives = self.builder.facts[function].kind == DefinitionKind::Function;
        self.inside(function, |this| {
            head.child_by_field_name("parameters")
                .into_iter()
                .for_each(|list| this.parameters(list));
            let value =
                holder.child_by_field_name("body").and_then(|body| this.statement(body, gives));
            if let Some(value) = value {
                let at = this.builder.facts[value].offset as usize;
                this.builder.give(Some(value), at);
            }
        });
    }

    fn parameters(&mut self, list: Node<'t>) {
        for node in children(list) {
            let name = node.child_by_field_name("name").unwrap_or(node);
            if node.kind() == "destructured_parameter" {
                self.nested(|this| this.parameters(node));
            } else if name.kind() == "identifier" {
                self.declare_local(self.source(name));
                let parameter = self.builder.define(
                    self.source(name),
                    DefinitionKind::Parameter,
                    name.start_byte(),
                );
                if let Some(default) = node.child_by_field_name("value") {
                    let default = self.expression(default);
                    self.builder.set_value(parameter, default);
                }
            }
        }
    }
}
