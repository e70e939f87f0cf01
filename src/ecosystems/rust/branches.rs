//! Blocks, `if`, `match` and loops.

use tree_sitter::Node;

use super::lower::{Built, Walk};
use super::tokens::tokens;
use crate::ecosystems::syntax::children;
use crate::facts::{BranchKind, ExpressionId, Lowering, Operator, Value};

impl Walk<'_> {
    /// The value that it ends in.
    pub fn block(&mut self, node: Node) -> Option<ExpressionId> {
        self.scoped(|walk| walk.in_block(|walk| walk.list(node)))
    }

    fn one_of(&mut self, mut results: Vec<ExpressionId>, node: Node) -> Option<ExpressionId> {
        results
            .retain(|it| !matches!(self.out.facts[*it].value, Value::Return(_) | Value::Throw(_)));
        (!results.is_empty()).then(|| self.out.add(Value::OneOf(results), node.start_byte()))
    }

    pub fn conditional(&mut self, node: Node, is_statement: bool) -> Option<ExpressionId> {
        let branch = self.out.branch(BranchKind::Condition);
        let (mut results, mut returns) = (Vec::new(), false);
        let mut next = Some(node);
        while let Some(clause) = next {
            if clause.kind() != "if_expression" {
                results.extend(self.in_arm(branch, |walk| walk.block(clause)));
                return self.one_of(results, node);
            }
            next = clause.child_by_field_name("alternative").and_then(|it| children(it).pop());
            let Some(body) = clause.child_by_field_name("consequence") else { continue };
            match clause.child_by_field_name("condition").map(|it| self.constant(it)) {
                Some(Built::Never) => continue,
                Some(Built::Always) => next = None,
                _ => {}
            }
            self.scoped(|walk| {
                let condition = walk.field(clause, "condition");
                walk.out.add_condition(branch, condition);
                results.extend(walk.in_arm(branch, |walk| walk.block(body)));
            });
            returns |= ends_in_return(body);
        }
        let result = self.one_of(results, node);
        if returns && is_statement {
            self.out.rest_is_arm(branch);
        }
        result
    }

    fn constant(&mut self, condition: Node) -> Built {
        let name = condition.child_by_field_name("macro").map(|it| self.source(it));
        match (self.source(condition), name) {
            ("false", _) => Built::Never,
            ("true", _) => Built::Always,
            (_, Some("cfg")) => {
                self.holds(&children(condition).pop().map(tokens).unwrap_or_default())
            }
            _ => Built::Sometimes,
        }
    }

    /// `let pattern = value` as a condition.
    pub fn let_condition(&mut self, node: Node) -> ExpressionId {
        let value = self.field(node, "value");
        let Some(pattern) = node.child_by_field_name("pattern") else { return value };
        let (variable, mut operands) = self.bind(pattern, Some(value));
        let name = self.out.facts[variable].name.clone();
        let subject = self.out.name(&name, node.start_byte());
        if operands.is_empty() {
            return subject;
        }
        operands.insert(0, subject);
        self.out.add(Value::Operation(Operator::Test, operands), node.start_byte())
    }

    pub fn matching(&mut self, node: Node) -> Option<ExpressionId> {
        let (value, offset) = (self.field(node, "value"), node.start_byte());
        let subject = [self.locals.numbered("")];
        self.out.variable(&subject[0], value, offset);
        let branch = self.out.branch(BranchKind::Condition);
        let mut labels = vec![self.out.name(&subject[0], offset)];
        let mut results = Vec::new();
        for arm in children(node.child_by_field_name("body")?) {
            let parts = arm.child_by_field_name("pattern").zip(arm.child_by_field_name("value"));
            let Some((head, value)) = parts else {
                self.list(arm);
                continue;
            };
            let attributes = children(arm).into_iter().filter(|it| it.kind() == "attribute_item");
            if self.built(&Vec::from_iter(attributes.flat_map(children))) == Built::Never {
                continue;
            }
            self.scoped(|walk| {
                head.child(0).inspect(|it| walk.pattern(*it, &subject, &mut labels));
                labels.extend(head.child_by_field_name("condition").map(|it| walk.expression(it)));
                results.extend(walk.in_arm(branch, |walk| match value.kind() {
                    "block" => walk.block(value),
                    _ => Some(walk.expression(value)),
                }));
            });
        }
        labels.into_iter().for_each(|label| self.out.add_condition(branch, label));
        self.one_of(results, node)
    }

    /// `for`, `while` and `loop`.
    pub fn repetition(&mut self, node: Node) {
        self.scoped(|walk| {
            node.child_by_field_name("condition").map(|it| walk.expression(it));
            if let Some(pattern) = node.child_by_field_name("pattern") {
                let collection = walk.field(node, "value");
                let element = walk.out.add(Value::Element(collection), pattern.start_byte());
                walk.bind(pattern, Some(element));
            }
            node.child_by_field_name("body").map(|body| walk.block(body));
        });
    }
}

pub fn ends_in_return(block: Node) -> bool {
    let last = children(block).pop().and_then(|last| match last.kind() {
        "expression_statement" => last.named_child(0),
        _ => Some(last),
    });
    last.is_some_and(|last| last.kind() == "return_expression")
}
