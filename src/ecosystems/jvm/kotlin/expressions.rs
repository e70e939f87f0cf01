//! Kotlin's expressions and types.

use tree_sitter::Node;

use super::{Kotlin, heads};
use crate::ecosystems::jvm::names::Names;
use crate::ecosystems::shared::walk::{
    Branches, Definitions, Literals, Piece, Walk, child, children, operator,
};
use crate::facts::{CallKind, DefinitionKind, ExpressionId, Operator, Value};

impl<'t> Kotlin<'t> {
    pub(super) fn expression(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        Some(match node.kind() {
            "identifier" => match self.source(node) {
                "null" => self.add(Value::Nothing, node),
                flag @ ("true" | "false") => self.add(Value::Flag(flag == "true"), node),
                "break" | "continue" => return None,
                _ => self.name(node),
            },
            "user_type" => {
                let name = self.type_name(node)?;
                match child(node, "type_arguments") {
                    Some(arguments) => self.generic(name, arguments),
                    None => name,
                }
            }
            "this_expression" | "super_expression" => self.add(Value::This, node),
            "number_literal" | "float_literal" => self.number(node),
            "character_literal" => self.character(node),
            "string_literal" | "multiline_string_literal" => self.string_literal(node),
            "parenthesized_expression"
            | "labeled_expression"
            | "annotated_lambda"
            | "nullable_type"
            | "parenthesized_type"
            | "type_projection"
            | "value_argument" => {
                return self.lower(children(node).pop()?);
            }
            "as_expression" => self.field(node, "left"),
            "spread_expression" => {
                let items = self.part(children(node).pop(), node);
                self.add(Value::Spread(items), node)
            }
            "collection_literal" | "value_arguments" => self.table(node),
            "call_expression" | "navigation_expression" | "index_expression" => self.chain(node),
            "callable_reference" => {
                let object = child(node, "user_type").and_then(|class| self.lower(class));
                match (object, child(node, "identifier")) {
                    (Some(object), Some(name)) => self.member(object, name),
                    (None, Some(name)) => self.name(name),
                    (object, None) => return object,
                }
            }
            "constructor_invocation" | "constructor_delegation_call" => {
                self.invocation(CallKind::Plain, node)
            }
            "annotation" => match child(node, "constructor_invocation") {
                Some(invocation) => self.invocation(CallKind::Annotation, invocation),
                None => self.invocation(CallKind::Annotation, node),
            },
            "infix_expression" => return self.infix(node),
            "binary_expression" => self.generic_call(node).unwrap_or_else(|| self.binary(node)),
            "assignment" => self.binary(node),
            "unary_expression" => match operator(node) {
                "!" => self.operation(Operator::Not, node),
                "!!" => self.field(node, "argument"),
                _ => return self.unknown(node),
            },
            "in_expression" | "is_expression" | "range_test" | "type_test" => {
                self.operation(Operator::Test, node)
            }
            "lambda_literal" => self.lambda(node),
            "anonymous_function" => {
                let function = self.function(DefinitionKind::Function, node);
                self.add(Value::Defined(function), node)
            }
            "object_literal" => {
                let class = self.class(node);
                self.add(Value::Defined(class), node)
            }
            "if_expression" | "when_expression" => {
                let (subject, cases) = self.choice(node);
                self.one_of(subject, cases, node)
            }
            "when_subject" => return self.subject(node),
            "try_expression" => {
                let results = self.attempt(node, Self::result);
                self.add(Value::OneOf(results), node)
            }
            "catch_block" => {
                self.declare(DefinitionKind::Variable, &heads::head(node), node);
                return self.result(child(node, "block").as_slice());
            }
            "throw_expression" => self.throw(node),
            _ => return self.unknown(node),
        })
    }

    fn string_literal(&mut self, node: Node<'t>) -> ExpressionId {
        let mut pieces = Vec::new();
        for part in children(node) {
            let text = self.source(part);
            let starts_name = text.starts_with(|c: char| c.is_alphabetic() || c == '_');
            match part.kind() {
                "escape_sequence" => pieces.push(Piece::Escape(text)),
                "interpolation" => pieces.extend(children(part).pop().map(Piece::Value)),
                // The grammar reads `$name` as two runs of text.
                _ if starts_name && matches!(pieces.last(), Some(Piece::Text("$"))) => {
                    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_');
                    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
                    pieces.pop();
                    pieces.extend([Piece::Name(name), Piece::Text(rest)]);
                }
                _ => pieces.push(Piece::Text(text)),
            }
        }
        self.string(pieces, node)
    }
}
