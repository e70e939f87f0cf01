//! What the lowerings of Java, Kotlin, Groovy and C# have in common.

mod branches;
mod definitions;
mod imports;
mod literals;
mod nodes;

use tree_sitter::{Node, Tree};

pub use self::branches::{Branches, Case};
pub use self::definitions::{Definitions, Head};
pub use self::imports::Imports;
pub use self::literals::{Literals, Piece};
pub use self::nodes::{all, child, children, inside, operator};
use crate::ecosystems::syntax::source;
use crate::facts::{Argument, Call, CallKind, ExpressionId, Lowering, Operator, Value};

pub trait Walk<'t>: Lowering {
    fn text(&self) -> &'t str;

    /// The language's own dispatch. A node that has no value gives none.
    fn lower_kind(&mut self, node: Node<'t>) -> Option<ExpressionId>;

    /// Where a node starts in the file.
    fn at(&self, node: Node<'t>) -> usize {
        node.start_byte()
    }

    fn statements(&mut self, nodes: &[Node<'t>]) {
        for &node in nodes {
            self.lower(node);
        }
    }

    /// There is no tree where the parser gave up.
    fn lower_file(&mut self, tree: Option<&'t Tree>) {
        match tree {
            Some(tree) => {
                self.builder().facts.is_broken = tree.root_node().has_error();
                self.statements(&[tree.root_node()]);
            }
            None => self.builder().facts.is_partial = true,
        }
    }

    fn source(&self, node: Node<'t>) -> &'t str {
        source(node, self.text())
    }

    /// Without the marks that let a keyword be a name.
    fn identifier(&self, node: Node<'t>) -> &'t str {
        self.source(node).trim_matches(['@', '`'])
    }

    fn lower(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        let lowered = self.nested(|walk| {
            let lowered = walk.lower_kind(node);
            walk.lower_strays(node);
            lowered
        });
        lowered.flatten()
    }

    /// What the parser could not fit into `node`, and so lies in none of its fields.
    fn lower_strays(&mut self, node: Node<'t>) {
        if node.has_error() {
            self.statements(&all(node, "ERROR"));
        }
    }

    fn lower_all(&mut self, nodes: &[Node<'t>]) -> Vec<ExpressionId> {
        nodes.iter().filter_map(|&node| self.lower(node)).collect()
    }

    /// A part that `whole` must have, and that broken code may lack.
    fn part(&mut self, part: Option<Node<'t>>, whole: Node<'t>) -> ExpressionId {
        let lowered = part.and_then(|part| self.lower(part));
        lowered.unwrap_or_else(|| self.add(Value::Unknown(Vec::new()), whole))
    }

    fn field(&mut self, node: Node<'t>, name: &str) -> ExpressionId {
        self.part(node.child_by_field_name(name), node)
    }

    fn add(&mut self, value: Value, node: Node<'t>) -> ExpressionId {
        let offset = self.at(node);
        self.builder().add(value, offset)
    }

    fn name(&mut self, node: Node<'t>) -> ExpressionId {
        self.add(Value::Name(self.identifier(node).into()), node)
    }

    fn member(&mut self, object: ExpressionId, name: Node<'t>) -> ExpressionId {
        self.add(Value::Member(object, self.identifier(name).into()), name)
    }

    fn unknown(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        let parts = self.lower_all(&children(node));
        (!parts.is_empty()).then(|| self.add(Value::Unknown(parts), node))
    }

    fn block(&mut self, node: Node<'t>) {
        self.in_block(|walk| walk.statements(&children(node)));
    }

    /// Lowers statements, and gives the value of the last.
    fn result(&mut self, nodes: &[Node<'t>]) -> Option<ExpressionId> {
        let (&last, others) = nodes.split_last()?;
        self.statements(others);
        if last.kind() == "block" {
            self.nested(|walk| walk.block_result(last)).flatten()
        } else {
            self.lower(last)
        }
    }

    fn block_result(&mut self, block: Node<'t>) -> Option<ExpressionId> {
        self.lower_strays(block);
        self.in_block(|walk| walk.result(&children(block)))
    }

    fn give(&mut self, value: Option<Node<'t>>, node: Node<'t>) {
        let (value, offset) = (value.and_then(|value| self.lower(value)), self.at(node));
        self.builder().give(value, offset);
    }

    /// A function's block, or the expression that it returns.
    fn body(&mut self, body: Node<'t>) {
        if matches!(body.kind(), "block" | "constructor_body") {
            self.lower(body);
        } else {
            self.give(Some(body), body);
        }
    }

    fn throw(&mut self, node: Node<'t>) -> ExpressionId {
        let thrown = self.part(children(node).pop(), node);
        self.add(Value::Throw(thrown), node)
    }

    fn table(&mut self, node: Node<'t>) -> ExpressionId {
        let items = self.lower_all(&children(node));
        self.add(Value::Table(items.into_iter().map(Argument::from).collect()), node)
    }

    fn call(
        &mut self,
        kind: CallKind,
        callee: ExpressionId,
        types: Vec<ExpressionId>,
        arguments: Vec<Argument>,
    ) -> ExpressionId {
        let offset = self.builder().facts[callee].offset as usize;
        self.builder().add(Value::Call(Box::new(Call { callee, arguments, types, kind })), offset)
    }

    fn argument(&mut self, key: Option<Node<'t>>, value: ExpressionId) -> Argument {
        Argument { key: key.map(|key| self.identifier(key).into()), value }
    }

    /// `generic<A, B>` is `generic[A][B]`.
    fn generic(&mut self, generic: ExpressionId, arguments: Node<'t>) -> ExpressionId {
        let offset = self.builder().facts[generic].offset as usize;
        let arguments = self.lower_all(&children(arguments));
        let index = |so_far, argument| self.builder().add(Value::Index(so_far, argument), offset);
        arguments.into_iter().fold(generic, index)
    }

    /// A node with the fields `left`, `operator` and `right`.
    fn binary(&mut self, node: Node<'t>) -> ExpressionId {
        if operator(node) == "+" {
            return self.sum(node);
        }
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        let operation = |operator| Value::Operation(operator, vec![left, right]);
        let value = match operator(node) {
            "=" | "??=" => Value::Assign(left, right),
            "??" | "?:" | "||" => Value::Or(left, right),
            "&&" => operation(Operator::And),
            "==" | "===" => operation(Operator::Equal),
            "!=" | "!==" => operation(Operator::NotEqual),
            "<" | ">" | "<=" | ">=" => operation(Operator::Test),
            _ => Value::Unknown(vec![left, right]),
        };
        self.add(value, node)
    }

    fn sum(&mut self, node: Node<'t>) -> ExpressionId {
        let mut terms = Vec::new();
        let mut left = Some(node);
        while let Some(sum) = left.filter(|&it| it.kind() == node.kind() && operator(it) == "+") {
            terms.extend(sum.child_by_field_name("right"));
            left = sum.child_by_field_name("left");
        }
        terms.extend(left);
        terms.reverse();
        let terms = self.lower_all(&terms);
        self.add(Value::Joined(terms), node)
    }

    fn operation(&mut self, operator: Operator, node: Node<'t>) -> ExpressionId {
        let operands = self.lower_all(&children(node));
        self.add(Value::Operation(operator, operands), node)
    }
}
