//! Kotlin's classes, functions and properties. The grammar names few of their parts.

use tree_sitter::Node;

use super::Kotlin;
use super::heads::{annotations, head, names};
use crate::ecosystems::shared::walk::{Definitions, Head, Walk, all, child, children, inside};
use crate::facts::{DefinitionId, DefinitionKind, ExpressionId, Lowering, Value};

impl<'t> Kotlin<'t> {
    pub(super) fn class(&mut self, node: Node<'t>) -> DefinitionId {
        let class =
            self.declare(DefinitionKind::Class, &Head { declared: None, ..head(node) }, node);
        self.export_if_top(class);
        let mut bases = Vec::new();
        // A base's arguments and delegate are code of the class.
        let mut code = Vec::new();
        for specifier in inside(node, "delegation_specifiers") {
            let Some(base) = children(specifier).pop() else { continue };
            if matches!(base.kind(), "constructor_invocation" | "explicit_delegation") {
                bases.extend(base.named_child(0));
                code.push(base);
            } else {
                bases.push(base);
            }
        }
        self.add_bases(class, &bases);
        code.extend(child(node, "class_body").or(child(node, "enum_class_body")));
        self.inside(class, |kotlin| {
            if let Some(primary) = child(node, "primary_constructor") {
                let heads: Vec<_> =
                    inside(primary, "class_parameters").into_iter().map(head).collect();
                let constructor = kotlin.primary_constructor(&heads, primary);
                for annotation in kotlin.lower_all(&annotations(child(primary, "modifiers"))) {
                    kotlin.builder.annotate(constructor, annotation);
                }
            }
            kotlin.statements(&code);
        });
        class
    }

    pub(super) fn function(&mut self, kind: DefinitionKind, node: Node<'t>) -> DefinitionId {
        let mut head = head(node);
        let delegation = head.declared.take_if(|_| kind == DefinitionKind::Constructor);
        let function = self.declare(kind, &head, node);
        let is_top = self.builder.position().owner == DefinitionId::MODULE;
        let is_static = head.annotations.iter().any(|&it| self.source(it) == "@JvmStatic");
        self.export_if_top(function);
        if self.builder.facts[function].name == "main" && (is_top || is_static) {
            self.builder.facts.entry.get_or_insert(self.builder.facts[function].offset as usize);
        }
        self.inside(function, |kotlin| {
            kotlin.receiver(node, head.name);
            if let Some(list) = child(node, "function_value_parameters") {
                kotlin.parameters(list);
            }
            kotlin.statements(delegation.as_slice());
            kotlin.function_body(node);
        });
        function
    }

    /// `T` in `fun T.name()`.
    fn receiver(&mut self, function: Node<'t>, name: Option<Node<'t>>) {
        let is_before_name =
            |it: &Node| name.is_some_and(|name| it.end_byte() <= name.start_byte());
        let receiver = child(function, "user_type").filter(is_before_name);
        if let Some(declared) = receiver.and_then(|receiver| self.lower(receiver)) {
            let offset = self.builder.facts[declared].offset as usize;
            let this = self.builder.define("this", DefinitionKind::Variable, offset);
            self.builder.set_type(this, declared);
        }
    }

    /// A parameter's modifiers and default lie beside it, not in it.
    fn parameters(&mut self, list: Node<'t>) {
        self.lower_strays(list);
        let mut heads: Vec<Head> = Vec::new();
        let mut modifiers = None;
        for part in children(list) {
            match (part.kind(), heads.last_mut()) {
                ("parameter_modifiers", _) => modifiers = Some(part),
                ("parameter", _) => {
                    heads.push(Head { annotations: annotations(modifiers.take()), ..head(part) });
                }
                (_, Some(last)) => last.value = Some(part),
                _ => {}
            }
        }
        for head in heads {
            self.declare(DefinitionKind::Parameter, &head, list);
        }
    }

    fn function_body(&mut self, function: Node<'t>) {
        if let Some(body) = inside(function, "function_body").pop().or(child(function, "block")) {
            self.body(body);
        }
    }

    pub(super) fn lambda(&mut self, node: Node<'t>) -> ExpressionId {
        let lambda = self.declare(DefinitionKind::Function, &Head::default(), node);
        let mut body = children(node);
        body.retain(|part| part.kind() != "lambda_parameters");
        self.inside(lambda, |kotlin| {
            let parameters = inside(node, "lambda_parameters");
            if parameters.is_empty() {
                kotlin.builder.define("it", DefinitionKind::Parameter, kotlin.at(node));
            }
            for parameter in parameters {
                kotlin.declare(DefinitionKind::Parameter, &head(parameter), parameter);
                if parameter.kind() == "multi_variable_declaration" {
                    let whole = kotlin.part(None, parameter);
                    kotlin.destructure(&names(parameter), whole, parameter);
                }
            }
            if let Some(result) = kotlin.result(&body) {
                kotlin.builder.give(Some(result), kotlin.builder.facts[result].offset as usize);
            }
        });
        self.add(Value::Defined(lambda), node)
    }

    pub(super) fn property(&mut self, node: Node<'t>) {
        let Head { value, annotations, .. } = head(node);
        let value = value.or_else(|| inside(node, "property_delegate").pop());
        if let Some(several) = child(node, "multi_variable_declaration") {
            let value = self.part(value, node);
            return self.destructure(&names(several), value, node);
        }
        let Some(variable) = child(node, "variable_declaration") else { return };
        let mut head = Head { value, annotations, ..head(variable) };
        let mut accessors = [all(node, "getter"), all(node, "setter")].concat();
        // `get() = value` is the property's value.
        let computed = accessors.first().and_then(|&first| inside(first, "function_body").pop());
        if value.is_none() && computed.is_some_and(|body| body.kind() != "block") {
            head.value = computed;
            accessors.remove(0);
        }
        let property = self.declare(DefinitionKind::Variable, &head, node);
        self.export_if_top(property);
        for accessor in accessors {
            let head = Head { name: head.name, ..Head::default() };
            let function = self.declare(DefinitionKind::Function, &head, accessor);
            self.export_if_top(function);
            self.inside(function, |kotlin| kotlin.function_body(accessor));
        }
    }

    pub(super) fn enum_entry(&mut self, node: Node<'t>) {
        let head = Head { value: child(node, "value_arguments"), ..head(node) };
        self.declare(DefinitionKind::Variable, &head, node);
        self.statements(child(node, "class_body").as_slice());
    }

    /// `when (val name = value)` declares.
    pub(super) fn subject(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        let value = children(node).pop();
        let Some(variable) = child(node, "variable_declaration") else { return self.lower(value?) };
        let head = Head { value, ..head(variable) };
        self.declare(DefinitionKind::Variable, &head, node);
        Some(self.name(head.name?))
    }
}
