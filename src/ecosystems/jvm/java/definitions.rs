//! Java's classes, methods and variables.

use tree_sitter::Node;

use super::Java;
use super::heads::head;
use crate::ecosystems::shared::walk::{Definitions, Head, Walk, all, child, children, inside};
use crate::facts::{DefinitionKind, ExpressionId, Lowering, Value};

impl<'t> Java<'t> {
    pub(super) fn class(&mut self, node: Node<'t>) {
        let class = self.declare(DefinitionKind::Class, &head(node), node);
        self.export_if_top(class);
        let lists = [inside(node, "super_interfaces"), inside(node, "extends_interfaces")];
        let mut bases = inside(node, "superclass");
        bases.extend(lists.into_iter().flatten().flat_map(children));
        self.add_bases(class, &bases);
        self.inside(class, |java| {
            if let Some(components) = node.child_by_field_name("parameters") {
                let heads: Vec<_> = children(components).into_iter().map(head).collect();
                java.primary_constructor(&heads, components);
            }
            java.statements(node.child_by_field_name("body").as_slice());
        });
    }

    /// The body of `new Base() { ... }`.
    pub(super) fn anonymous_class(
        &mut self,
        base: Option<Node<'t>>,
        body: Node<'t>,
    ) -> ExpressionId {
        let class = self.declare(DefinitionKind::Class, &Head::default(), body);
        self.add_bases(class, base.as_slice());
        self.inside(class, |java| java.lower(body));
        self.add(Value::Defined(class), body)
    }

    pub(super) fn method(&mut self, kind: DefinitionKind, node: Node<'t>) {
        let method = self.declare(kind, &head(node), node);
        self.export_if_top(method);
        if self.builder.facts[method].name == "main" && child(node, "void_type").is_some() {
            self.builder.facts.entry.get_or_insert(self.builder.facts[method].offset as usize);
        }
        self.inside(method, |java| {
            java.statements(node.child_by_field_name("parameters").as_slice());
            java.statements(node.child_by_field_name("body").as_slice());
        });
    }

    pub(super) fn lambda(&mut self, node: Node<'t>) -> ExpressionId {
        let lambda = self.declare(DefinitionKind::Function, &Head::default(), node);
        self.inside(lambda, |java| {
            let parameters = node.child_by_field_name("parameters");
            let names = match parameters {
                Some(list) if list.kind() == "inferred_parameters" => children(list),
                Some(name) if name.kind() == "identifier" => vec![name],
                _ => {
                    java.statements(parameters.as_slice());
                    Vec::new()
                }
            };
            for name in names {
                java.declare(DefinitionKind::Parameter, &Head::named(name), name);
            }
            if let Some(body) = node.child_by_field_name("body") {
                java.body(body);
            }
        });
        self.add(Value::Defined(lambda), node)
    }

    pub(super) fn variables(&mut self, node: Node<'t>) {
        let mut shared = head(node);
        for declarator in all(node, "variable_declarator") {
            shared.name = declarator.child_by_field_name("name");
            shared.value = declarator.child_by_field_name("value");
            self.declare(DefinitionKind::Variable, &shared, declarator);
            self.lower_strays(declarator);
            // Lowering them for each of many names would be quadratic.
            shared.annotations.clear();
        }
    }

    pub(super) fn enum_constant(&mut self, node: Node<'t>) {
        let head = Head { value: node.child_by_field_name("arguments"), ..head(node) };
        self.declare(DefinitionKind::Variable, &head, node);
        if let Some(body) = node.child_by_field_name("body") {
            self.anonymous_class(None, body);
        }
    }
}
