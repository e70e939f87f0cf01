//! `if`, `switch`, `match`, `?:` and `try`.

use tree_sitter::Node;

use super::lowerer::Lowerer;
use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::{children, fields};
use crate::facts::{BranchId, BranchKind, ExpressionId, Lowering, Value};

impl Lowerer<'_> {
    /// The truth of a condition that is a literal.
    pub fn constant(&self, condition: Option<Node>) -> Option<bool> {
        let is_wrapper = |node: &&Node| node.kind() == "parenthesized_expression";
        let inner =
            std::iter::successors(condition, |node| Some(node).filter(is_wrapper)?.named_child(0))
                .last()?;
        match inner.kind() {
            "boolean" => Some(self.source(inner).eq_ignore_ascii_case("true")),
            "integer" => Some(self.source(inner) != "0"),
            _ => None,
        }
    }

    fn add_condition(&mut self, branch: BranchId, condition: Option<Node>) {
        if let Some(condition) = condition {
            let condition = self.expression(condition);
            self.builder.add_condition(branch, condition);
        }
    }

    pub fn if_statement(&mut self, node: Node) {
        let mut arms = if_arms(node);
        arms.retain(|&(condition, _)| self.constant(condition) != Some(false));
        let is_sure = |&(condition, _): &(Option<Node>, _)| {
            condition.is_none() || self.constant(condition) == Some(true)
        };
        let last = arms.iter().position(is_sure);
        arms.truncate(last.map_or(arms.len(), |last| last + 1));
        if last == Some(0) || arms.is_empty() {
            return arms.into_iter().for_each(|(_, body)| self.statement(body));
        }
        let branch = self.builder.branch(BranchKind::Condition);
        for &(condition, body) in &arms {
            self.add_condition(branch, condition);
            self.in_arm(branch, |this| this.statement(body));
        }
        if last.is_none() && arms.iter().any(|&(_, body)| ends_in_return(body)) {
            self.builder.rest_is_arm(branch);
        }
    }

    pub fn switch(&mut self, node: Node) {
        let branch = self.builder.branch(BranchKind::Condition);
        self.add_condition(branch, node.child_by_field_name("condition"));
        let cases = node.child_by_field_name("body").map(children).unwrap_or_default();
        for &case in &cases {
            let label = case.child_by_field_name("value");
            self.add_condition(branch, label);
            let mut body = children(case);
            body.retain(|&statement| Some(statement) != label);
            if !body.is_empty() {
                self.in_arm(branch, |this| body.into_iter().for_each(|it| this.statement(it)));
            }
        }
        let has_default = cases.iter().any(|case| case.kind() == "default_statement");
        if !has_default && cases.into_iter().any(ends_in_return) {
            self.builder.rest_is_arm(branch);
        }
    }

    pub fn try_statement(&mut self, node: Node) {
        let parts = children(node);
        if !parts.iter().any(|part| part.kind() == "catch_clause") {
            return self.block(node);
        }
        let branch = self.builder.branch(BranchKind::Attempt);
        for part in parts {
            match part.kind() {
                "finally_clause" => self.statement(part),
                "catch_clause" => self.in_arm(branch, |this| this.catch(part)),
                _ => self.in_arm(branch, |this| this.statement(part)),
            }
        }
    }

    fn catch(&mut self, clause: Node) {
        let caught = self.field_expression(clause, "type");
        if let Some(name) = clause.child_by_field_name("name") {
            self.assign(name, caught);
        }
        clause.child_by_field_name("body").into_iter().for_each(|body| self.statement(body));
    }

    pub fn conditional(&mut self, node: Node) -> ExpressionId {
        let condition = node.child_by_field_name("condition");
        if node.child_by_field_name("body").is_none() {
            let first = self.field_expression(node, "condition");
            let other = self.field_expression(node, "alternative");
            return self.builder.add(Value::Or(first, other), node.start_byte());
        }
        if let Some(truth) = self.constant(condition) {
            return self.field_expression(node, if truth { "body" } else { "alternative" });
        }
        let branch = self.builder.branch(BranchKind::Condition);
        self.add_condition(branch, condition);
        let results = ["body", "alternative"]
            .map(|field| self.in_arm(branch, |this| this.field_expression(node, field)));
        self.builder.add(Value::OneOf(results.into()), node.start_byte())
    }

    pub fn match_expression(&mut self, node: Node) -> ExpressionId {
        let branch = self.builder.branch(BranchKind::Condition);
        self.add_condition(branch, node.child_by_field_name("condition"));
        let mut results = Vec::new();
        for arm in node.child_by_field_name("body").map(children).unwrap_or_default() {
            let labels = arm.child_by_field_name("conditional_expressions").map(children);
            labels.into_iter().flatten().for_each(|label| self.add_condition(branch, Some(label)));
            let result = arm.child_by_field_name("return_expression").unwrap_or(arm);
            results.push(self.in_arm(branch, |this| this.expression(result)));
        }
        self.builder.add(Value::OneOf(results), node.start_byte())
    }
}

/// Each condition, with its body, through `elseif` and `else if`.
fn if_arms(node: Node<'_>) -> Vec<(Option<Node<'_>>, Node<'_>)> {
    let mut arms = Vec::new();
    let mut next = Some(node);
    while let Some(statement) = next.take() {
        for clause in std::iter::once(statement).chain(fields(statement, "alternative")) {
            match (clause.child_by_field_name("condition"), clause.child_by_field_name("body")) {
                (None, Some(body)) if body.kind() == "if_statement" => next = Some(body),
                (condition, body) => arms.extend(body.map(|body| (condition, body))),
            }
        }
    }
    arms
}

fn ends_in_return(body: Node) -> bool {
    let is_block = |node: &Node| {
        matches!(node.kind(), "compound_statement" | "colon_block" | "case_statement")
    };
    let last =
        std::iter::successors(Some(body), |node| is_block(node).then(|| children(*node).pop())?)
            .last();
    last.is_some_and(|last| last.kind() == "return_statement")
}
