//! Classes, functions, their members and their attributes.

use tree_sitter::Node;

use super::declarations;
use super::lowerer::Lowerer;
use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::children;
use crate::facts::{CallKind, DefinitionId, DefinitionKind, Lowering, Value};

impl Lowerer<'_> {
    pub fn class(&mut self, node: Node) -> DefinitionId {
        let class = self.define_named(node, DefinitionKind::Class);
        for clause in children(node) {
            if matches!(clause.kind(), "base_clause" | "class_interface_clause") {
                self.add_bases(class, clause);
            }
        }
        let base = children(node).into_iter().find(|clause| clause.kind() == "base_clause");
        let parent = base.and_then(|clause| clause.named_child(0)).map(|name| self.source(name));
        let outer = std::mem::replace(&mut self.parent, parent);
        if let Some(body) = node.child_by_field_name("body") {
            self.inside(class, |this| this.block(body));
        }
        self.parent = outer;
        class
    }

    pub fn add_bases(&mut self, class: DefinitionId, clause: Node) {
        for name in children(clause).into_iter().filter(|name| name.kind() != "use_list") {
            let base = self.expression(name);
            self.builder.add_base(class, base);
        }
    }

    pub fn function(&mut self, node: Node) -> DefinitionId {
        let is_constructor = self.field_source(node, "name") == "__construct";
        let kind =
            if is_constructor { DefinitionKind::Constructor } else { DefinitionKind::Function };
        let class = self.owner();
        let function = self.define_named(node, kind);
        self.set_type(function, node.child_by_field_name("return_type"));
        self.inside(function, |this| {
            for parameter in
                node.child_by_field_name("parameters").map(children).unwrap_or_default()
            {
                this.parameter(parameter, class);
            }
            let shared =
                children(node).into_iter().find(|it| it.kind() == "anonymous_function_use_clause");
            shared.into_iter().for_each(|list| this.share_variables(list));
            match node.child_by_field_name("body") {
                Some(body) if body.kind() == "compound_statement" => this.statement(body),
                Some(body) => {
                    let value = this.expression(body);
                    this.builder.give(Some(value), body.start_byte());
                }
                None => {}
            }
        });
        function
    }

    fn define_named(&mut self, node: Node, kind: DefinitionKind) -> DefinitionId {
        let at = node.child_by_field_name("name").unwrap_or(node).start_byte();
        let definition = self.builder.define(self.field_source(node, "name"), kind, at);
        self.annotate(definition, node);
        definition
    }

    fn parameter(&mut self, node: Node, class: DefinitionId) {
        let Some(variable) = node.child_by_field_name("name") else { return self.statement(node) };
        let (name, at) = (self.variable_name(variable), variable.start_byte());
        let parameter = self.builder.define(name, DefinitionKind::Parameter, at);
        self.variables.insert((self.owner(), name));
        self.annotate(parameter, node);
        self.set_type(parameter, node.child_by_field_name("type"));
        if let Some(default) = node.child_by_field_name("default_value") {
            let default = self.expression(default);
            self.builder.set_value(parameter, default);
        }
        if node.kind() == "property_promotion_parameter" {
            let property = name.trim_start_matches('$');
            self.inside(class, |this| {
                let field = this.builder.define(property, DefinitionKind::Variable, at);
                this.set_type(field, node.child_by_field_name("type"));
            });
            let this = self.builder.add(Value::This, at);
            let (target, value) =
                (self.builder.member(this, property, at), self.builder.name(name, at));
            self.builder.add(Value::Assign(target, value), at);
        }
    }

    /// A declaration of properties or constants.
    pub fn fields(&mut self, declaration: Node) {
        for part in children(declaration) {
            match part.kind() {
                "property_element" | "const_element" => self.field(part, declaration),
                "property_hook_list" => children(part).into_iter().for_each(|hook| {
                    self.function(hook);
                }),
                _ => {}
            }
        }
    }

    pub fn field(&mut self, element: Node, declaration: Node) {
        let mut parts =
            children(element).into_iter().filter(|part| part.kind() != "attribute_list");
        let Some(name) = parts.next() else { return };
        let bare = self.source(name).trim_start_matches('$');
        let field = self.builder.define(bare, DefinitionKind::Variable, name.start_byte());
        self.export_at_top(field);
        self.annotate(field, declaration);
        self.set_type(field, declaration.child_by_field_name("type"));
        if let Some(value) = parts.next() {
            let value = self.expression(value);
            self.builder.set_value(field, value);
        }
    }

    /// Lowers `call` if it is `define('NAME', value)`, which makes a global wherever it stands.
    pub fn define_constant(&mut self, call: Node) -> bool {
        let Some((name, value)) = declarations::defined(call, self.text) else { return false };
        let value = self.expression(value);
        self.inside(DefinitionId::MODULE, |this| {
            let constant = this.builder.variable(name, value, call.start_byte());
            this.builder.export(constant);
        });
        self.declared.insert(name);
        true
    }

    /// Of a union, the first class is the type. The others are still named.
    fn set_type(&mut self, of: DefinitionId, declared: Option<Node>) {
        let mut pending = Vec::from_iter(declared);
        while let Some(node) = pending.pop() {
            if node.kind() != "named_type" {
                pending.extend(children(node).into_iter().rev());
                continue;
            }
            let class = self.expression(node);
            if self.builder.facts[of].declared_type.is_none() {
                self.builder.set_type(of, class);
            }
        }
    }

    fn annotate(&mut self, definition: DefinitionId, node: Node) {
        let groups = node.child_by_field_name("attributes").map(children).unwrap_or_default();
        for attribute in groups.into_iter().flat_map(children) {
            let Some(name) = attribute.named_child(0) else { continue };
            let callee = self.expression(name);
            let arguments = self.arguments(attribute.child_by_field_name("parameters"));
            let call = self.builder.call(CallKind::Annotation, callee, arguments);
            self.builder.annotate(definition, call);
        }
    }
}
