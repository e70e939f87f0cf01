//! Expressions.

use tree_sitter::Node;

use super::lowerer::Lowerer;
use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::children;
use crate::ecosystems::syntax::operands;
use crate::facts::{Argument, CallKind, ExpressionId, Lowering, Operator, Value};

impl Lowerer<'_> {
    pub fn expression(&mut self, node: Node) -> ExpressionId {
        let lowered = self.nested(|this| this.unbounded_expression(node));
        lowered.unwrap_or_else(|| self.builder.unknown(Vec::new(), node.start_byte()))
    }

    pub fn field_expression(&mut self, node: Node, field: &str) -> ExpressionId {
        match node.child_by_field_name(field) {
            Some(child) => self.expression(child),
            None => self.builder.unknown(Vec::new(), node.start_byte()),
        }
    }

    fn unbounded_expression(&mut self, node: Node) -> ExpressionId {
        let at = node.start_byte();
        let value = match node.kind() {
            "variable_name" => return self.variable(node),
            "name" | "qualified_name" | "relative_name" | "relative_scope" => {
                return self.symbol(node);
            }
            "string" | "encapsed_string" | "heredoc" | "nowdoc" => return self.string(node),
            "integer" | "float" => {
                let number = self.source(node).replace('_', "").parse();
                number.map_or(Value::Unknown(Vec::new()), Value::Number)
            }
            "boolean" => Value::Flag(self.source(node).eq_ignore_ascii_case("true")),
            "null" => Value::Nothing,
            "array_creation_expression" => {
                Value::Table(children(node).into_iter().map(|it| self.entry(it)).collect())
            }
            "parenthesized_expression"
            | "named_type"
            | "by_ref"
            | "error_suppression_expression"
            | "clone_expression" => {
                return self.last_child(node);
            }
            "cast_expression" => return self.field_expression(node, "value"),
            "function_call_expression" if self.define_constant(node) => Value::Flag(true),
            "function_call_expression" => {
                let callee = self.field_expression(node, "function");
                return self.call(callee, node);
            }
            "scoped_call_expression" if self.field_source(node, "name") == "__construct" => {
                let class = self.field_expression(node, "scope");
                let arguments = self.arguments(node.child_by_field_name("arguments"));
                return self.builder.call(CallKind::New, class, arguments);
            }
            "member_call_expression"
            | "nullsafe_member_call_expression"
            | "scoped_call_expression" => {
                let callee = self.member(node);
                return self.call(callee, node);
            }
            "member_access_expression"
            | "nullsafe_member_access_expression"
            | "scoped_property_access_expression" => {
                return self.member(node);
            }
            "class_constant_access_expression" => return self.class_constant(node),
            "subscript_expression" => return self.subscript(node),
            "object_creation_expression" => return self.construction(node),
            "anonymous_function" | "arrow_function" => Value::Defined(self.function(node)),
            "anonymous_class" => Value::Defined(self.class(node)),
            "assignment_expression" | "reference_assignment_expression" => {
                return self.assignment(node).unwrap_or_else(|| self.declared_target(node));
            }
            "augmented_assignment_expression" => return self.augmented_assignment(node),
            "binary_expression" => self.binary(node),
            "unary_op_expression" if self.source(node).starts_with('!') => {
                Value::Operation(Operator::Not, vec![self.last_child(node)])
            }
            "conditional_expression" => return self.conditional(node),
            "match_expression" => return self.match_expression(node),
            "throw_expression" => Value::Throw(self.last_child(node)),
            "variadic_unpacking" => Value::Spread(self.last_child(node)),
            "require_expression"
            | "require_once_expression"
            | "include_expression"
            | "include_once_expression" => {
                return self.include(node, true);
            }
            "ERROR" | "compound_statement" => {
                self.block(node);
                Value::Unknown(Vec::new())
            }
            _ => Value::Unknown(children(node).into_iter().map(|it| self.expression(it)).collect()),
        };
        self.builder.add(value, at)
    }

    /// The last part of a node. Only a syntax error puts others before it.
    fn last_child(&mut self, node: Node) -> ExpressionId {
        let parts = children(node).into_iter().map(|part| self.expression(part));
        parts.last().unwrap_or_else(|| self.builder.unknown(Vec::new(), node.start_byte()))
    }

    fn call(&mut self, callee: ExpressionId, node: Node) -> ExpressionId {
        let list = node.child_by_field_name("arguments");
        // `f(...)` is the function itself.
        if list
            .and_then(|list| list.named_child(0))
            .is_some_and(|it| it.kind() == "variadic_placeholder")
        {
            return callee;
        }
        let arguments = self.arguments(list);
        self.builder.call(CallKind::Plain, callee, arguments)
    }

    pub fn arguments(&mut self, list: Option<Node>) -> Vec<Argument> {
        let lower = |argument: Node| {
            let key = argument.child_by_field_name("name").map(|name| self.source(name).into());
            let value = children(argument).pop().filter(|_| argument.kind() == "argument");
            Argument { key, value: self.expression(value.unwrap_or(argument)) }
        };
        list.map(children).unwrap_or_default().into_iter().map(lower).collect()
    }

    fn entry(&mut self, node: Node) -> Argument {
        let [key, value] = children(node)[..] else { return self.last_child(node).into() };
        let literal = self.literal(key).map(Into::into);
        if literal.is_none() {
            self.expression(key);
        }
        Argument { key: literal, value: self.expression(value) }
    }

    fn construction(&mut self, node: Node) -> ExpressionId {
        let Some(&class) = children(node).first() else { return self.last_child(node) };
        let holder = if class.kind() == "anonymous_class" { class } else { node };
        let callee = self.expression(class);
        let arguments =
            self.arguments(children(holder).into_iter().find(|it| it.kind() == "arguments"));
        self.builder.call(CallKind::New, callee, arguments)
    }

    fn member(&mut self, node: Node) -> ExpressionId {
        let is_static = node.kind().starts_with("scoped");
        let object = self.field_expression(node, if is_static { "scope" } else { "object" });
        match node.child_by_field_name("name") {
            Some(name)
                if name.kind() == "name" || node.kind() == "scoped_property_access_expression" =>
            {
                self.builder.member(
                    object,
                    self.source(name).trim_start_matches('$'),
                    name.start_byte(),
                )
            }
            _ => {
                let key = self.field_expression(node, "name");
                self.builder.index(object, key)
            }
        }
    }

    /// `X::class` stands for the class, since that is how one is handed to a framework.
    fn class_constant(&mut self, node: Node) -> ExpressionId {
        let [class, name] = children(node)[..] else { return self.last_child(node) };
        let class = self.expression(class);
        match self.source(name) {
            "class" => class,
            constant => self.builder.member(class, constant, name.start_byte()),
        }
    }

    fn subscript(&mut self, node: Node) -> ExpressionId {
        let [object, key] = children(node)[..] else {
            let list = self.last_child(node);
            return self.builder.add(Value::Element(list), node.start_byte());
        };
        let object = self.expression(object);
        // In a string, `$a[key]` has no quotes.
        if key.kind() == "name" && self.source(key).starts_with(char::is_lowercase) {
            return self.builder.member(object, self.source(key), key.start_byte());
        }
        let key = self.expression(key);
        self.builder.index(object, key)
    }

    fn binary(&mut self, node: Node) -> Value {
        let operator = self.field_source(node, "operator");
        if operator == "." {
            return Value::Joined(
                self.concatenated(node).into_iter().map(|it| self.expression(it)).collect(),
            );
        }
        let (left, right) =
            (self.field_expression(node, "left"), self.field_expression(node, "right"));
        let operator = match operator {
            "??" | "||" | "or" => return Value::Or(left, right),
            "&&" | "and" => Operator::And,
            "==" | "===" => Operator::Equal,
            "!=" | "!==" | "<>" => Operator::NotEqual,
            "<" | ">" | "<=" | ">=" | "instanceof" => Operator::Test,
            _ => return Value::Unknown(vec![left, right]),
        };
        Value::Operation(operator, vec![left, right])
    }

    /// The operands of a run of `.`, or the node alone.
    pub fn concatenated<'n>(&self, node: Node<'n>) -> Vec<Node<'n>> {
        operands(node, "binary_expression", ".")
    }
}
