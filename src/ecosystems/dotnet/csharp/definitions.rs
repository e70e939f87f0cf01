//! C#'s types, methods, properties and variables.

use tree_sitter::Node;

use super::CSharp;
use super::heads::{head, parameters};
use crate::ecosystems::shared::walk::{Definitions, Head, Walk, all, child, children, inside};
use crate::facts::{CallKind, DefinitionId, DefinitionKind, ExpressionId, Lowering, Value};

impl<'t> CSharp<'t> {
    pub(super) fn class(&mut self, node: Node<'t>) {
        let class = self.declare(DefinitionKind::Class, &head(node), node);
        self.export_if_top(class);
        let is_wrapped = |part: &Node| part.kind() == "primary_constructor_base_type";
        let unwrap = |part| if is_wrapped(&part) { children(part) } else { vec![part] };
        let listed = inside(node, "base_list").into_iter().flat_map(unwrap);
        let (given, bases): (Vec<_>, Vec<_>) = listed.partition(|it| it.kind() == "argument_list");
        self.add_bases(class, &bases);
        self.inside(class, |csharp| {
            if let Some(list) = child(node, "parameter_list") {
                let constructor = csharp.primary_constructor(&parameters(list), list);
                csharp.inside(constructor, |csharp| csharp.delegate(given.first().copied()));
            }
            csharp.statements(node.child_by_field_name("body").as_slice());
        });
    }

    /// The call of another constructor.
    fn delegate(&mut self, list: Option<Node<'t>>) {
        if let Some(list) = list {
            let (this, arguments) = (self.add(Value::This, list), self.arguments(Some(list)));
            self.call(CallKind::Plain, this, Vec::new(), arguments);
        }
    }

    /// A method, a lambda or anything else with parameters and a body.
    pub(super) fn function(&mut self, kind: DefinitionKind, node: Node<'t>) -> DefinitionId {
        let head = Head { value: None, ..head(node) };
        let function = self.declare(kind, &head, node);
        let is_static = || all(node, "modifier").into_iter().any(|it| self.source(it) == "static");
        if self.builder.facts[function].name == "Main" && is_static() {
            self.builder.facts.entry.get_or_insert(self.builder.facts[function].offset as usize);
        }
        self.inside(function, |csharp| {
            if let Some(name) = child(node, "implicit_parameter") {
                csharp.declare(DefinitionKind::Parameter, &Head::named(name), name);
            } else if let Some(list) = child(node, "parameter_list") {
                csharp.parameters(list);
            }
            csharp.delegate(inside(node, "constructor_initializer").pop());
            if let Some(body) = node.child_by_field_name("body").or_else(|| child(node, "block")) {
                csharp.body(body);
            }
        });
        function
    }

    fn parameters(&mut self, list: Node<'t>) {
        self.lower_strays(list);
        let modifier = child(list, "parameter").and_then(|first| child(first, "modifier"));
        let has_receiver = modifier.is_some_and(|modifier| self.source(modifier) == "this");
        for (place, head) in parameters(list).iter().enumerate() {
            let is_receiver = has_receiver && place == 0;
            let kind =
                if is_receiver { DefinitionKind::Variable } else { DefinitionKind::Parameter };
            self.declare(kind, head, list);
        }
    }

    /// An accessor that has code is a function of the property's name.
    pub(super) fn property(&mut self, node: Node<'t>) {
        let head = head(node);
        let name = head.name;
        self.variable(head, node);
        for accessor in inside(node, "accessor_list") {
            let Some(body) = accessor.child_by_field_name("body") else { continue };
            let head = Head { name, ..Head::default() };
            let function = self.declare(DefinitionKind::Function, &head, accessor);
            self.inside(function, |csharp| csharp.body(body));
        }
    }

    pub(super) fn variables(&mut self, node: Node<'t>, mut annotations: Vec<Node<'t>>) {
        let declared = node.child_by_field_name("type");
        for declarator in all(node, "variable_declarator") {
            let annotations = std::mem::take(&mut annotations);
            self.variable(Head { declared, annotations, ..head(declarator) }, declarator);
            self.lower_strays(declarator);
        }
    }

    /// `T name = new()` makes a `T`.
    fn variable(&mut self, mut head: Head<'t>, node: Node<'t>) {
        let creation = head.value.take_if(|it| it.kind() == "implicit_object_creation_expression");
        let variable = self.declare(DefinitionKind::Variable, &head, node);
        if let Some(creation) = creation {
            let value = self.creation(head.declared, creation);
            self.builder.set_value(variable, value);
        }
    }

    /// `out T name`, or a pattern that names what it matches. It gives the name.
    pub(super) fn inline_variable(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        let head = head(node);
        let Some(name) = head.name else { return self.unknown(node) };
        self.declare(DefinitionKind::Variable, &head, node);
        Some(self.name(name))
    }
}
