//! Expressions that always have a value.

use tree_sitter::Node;

use super::lowerer::Lowerer;
use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::children;
use crate::ecosystems::syntax::operands;
use crate::facts::{Argument, CallKind, DefinitionId, ExpressionId, Lowering, Operator, Value};

impl<'t> Lowerer<'t> {
    pub fn expression(&mut self, node: Node<'t>) -> ExpressionId {
        let value = self.statement(node, true);
        value.unwrap_or_else(|| self.builder.unknown(Vec::new(), node.start_byte()))
    }

    pub fn field_expression(&mut self, node: Node<'t>, field: &str) -> ExpressionId {
        match node.child_by_field_name(field) {
            Some(child) => self.expression(child),
            None => self.builder.unknown(Vec::new(), node.start_byte()),
        }
    }

    pub fn value(&mut self, node: Node<'t>) -> ExpressionId {
        let (at, written) = (node.start_byte(), self.source(node));
        let value = match node.kind() {
            "identifier" => return self.identifier(written, at),
            "constant" | "global_variable" | "file" => {
                Value::Name(written.trim_start_matches('$').into())
            }
            "instance_variable" | "class_variable" => Value::Member(
                self.builder.add(Value::This, at),
                written.trim_start_matches('@').into(),
            ),
            "self" | "super" => Value::This,
            "scope_resolution" => return self.scoped_constant(node),
            "string" | "delimited_symbol" | "bare_string" | "bare_symbol" | "heredoc_beginning" => {
                return self.string(node);
            }
            "simple_symbol" | "hash_key_symbol" => {
                Value::Text(written.trim_start_matches(':').into())
            }
            "chained_string" => Value::Joined(self.parts(node)),
            "integer" | "float" => {
                written.replace('_', "").parse().map_or(Value::Unknown(Vec::new()), Value::Number)
            }
            "true" | "false" => Value::Flag(node.kind() == "true"),
            "nil" => Value::Nothing,
            "array"
            | "hash"
            | "string_array"
            | "symbol_array"
            | "right_assignment_list"
            | "argument_list" => Value::Table(self.arguments(&children(node))),
            "splat_argument" | "hash_splat_argument" | "block_argument" => {
                match self.parts(node)[..] {
                    [only] if node.kind() == "block_argument" => return only,
                    [only] => Value::Spread(only),
                    _ => Value::Unknown(Vec::new()),
                }
            }
            "element_reference" => return self.element(node),
            "lambda" | "block" | "do_block" => Value::Defined(self.block(node)),
            "binary" => self.binary(node),
            "unary" if matches!(self.field_source(node, "operator"), "!" | "not") => {
                Value::Operation(Operator::Not, self.parts(node))
            }
            // Asking whether a constant exists is no use of it.
            "unary" if self.field_source(node, "operator") == "defined?" => {
                Value::Unknown(Vec::new())
            }
            _ => Value::Unknown(self.parts(node)),
        };
        self.builder.add(value, at)
    }

    fn parts(&mut self, node: Node<'t>) -> Vec<ExpressionId> {
        let is_code = |part: &Node| !matches!(part.kind(), "string_content" | "escape_sequence");
        children(node).into_iter().filter(is_code).map(|part| self.expression(part)).collect()
    }

    fn identifier(&mut self, name: &str, at: usize) -> ExpressionId {
        let lowered = self.builder.name(name, at);
        if self.locals.contains(name) || name == "__FILE__" {
            return lowered;
        }
        self.builder.call(CallKind::Plain, lowered, Vec::new())
    }

    fn scoped_constant(&mut self, node: Node<'t>) -> ExpressionId {
        let name = node.child_by_field_name("name").unwrap_or(node);
        match node.child_by_field_name("scope").map(|scope| self.expression(scope)) {
            Some(scope) => self.builder.member(scope, self.source(name), name.start_byte()),
            // `::A` is looked up from the top, past any nearer `A`.
            None => self.inside(DefinitionId::MODULE, |this| {
                this.builder.name(this.source(name), name.start_byte())
            }),
        }
    }

    pub fn arguments(&mut self, nodes: &[Node<'t>]) -> Vec<Argument> {
        nodes.iter().map(|&node| self.argument(node)).collect()
    }

    fn argument(&mut self, node: Node<'t>) -> Argument {
        let Some(key) = node.child_by_field_name("key").filter(|_| node.kind() == "pair") else {
            return self.expression(node).into();
        };
        let literal = self.literal(key);
        if literal.is_none() {
            self.expression(key);
        }
        let value = match node.child_by_field_name("value") {
            Some(value) => self.expression(value),
            None => self.identifier(self.source(key), key.start_byte()),
        };
        Argument { key: literal.map(Into::into), value }
    }

    fn element(&mut self, node: Node<'t>) -> ExpressionId {
        match self.parts(node)[..] {
            [object, key] => self.builder.index(object, key),
            ref parts => self.builder.unknown(parts.to_vec(), node.start_byte()),
        }
    }

    fn binary(&mut self, node: Node<'t>) -> Value {
        let operator = self.field_source(node, "operator");
        if operator == "+" {
            return Value::Joined(
                self.added(node).into_iter().map(|it| self.expression(it)).collect(),
            );
        }
        let sides = ["left", "right"].map(|side| self.field_source(node, side));
        let is_program = |side: &&str| matches!(*side, "$0" | "$PROGRAM_NAME");
        if sides.contains(&"__FILE__") && sides.iter().any(is_program) {
            self.builder.facts.entry.get_or_insert(node.start_byte());
        }
        let (left, right) =
            (self.field_expression(node, "left"), self.field_expression(node, "right"));
        let operator = match operator {
            "||" | "or" => return Value::Or(left, right),
            "&&" | "and" => Operator::And,
            "==" | "===" => Operator::Equal,
            "!=" => Operator::NotEqual,
            "<" | ">" | "<=" | ">=" | "=~" | "!~" => Operator::Test,
            _ => return Value::Unknown(vec![left, right]),
        };
        Value::Operation(operator, vec![left, right])
    }

    /// The operands of a run of `+`, or the node alone.
    pub fn added(&self, node: Node<'t>) -> Vec<Node<'t>> {
        operands(node, "binary", "+")
    }
}
