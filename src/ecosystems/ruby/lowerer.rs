//! The state of one file's lowering, and lists of statements.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::{self, children};
use crate::facts::{Builder, ExpressionId, FileFacts, Lowering};

#[derive(Default)]
pub struct Lowerer<'t> {
    pub text: &'t str,
    pub builder: Builder,
    /// The local variables in sight. Any other bare name is a call.
    pub locals: HashSet<&'t str>,
    /// The same in the order of their coming, so that a block's own can be forgotten.
    pub local_order: Vec<&'t str>,
    /// The body of each heredoc, by the offset of its opening.
    pub heredocs: HashMap<usize, Node<'t>>,
    /// The pattern whose files the current block goes through.
    pub glob: Option<String>,
}

pub struct Lowered {
    pub facts: FileFacts,
    pub has_error: bool,
}

impl Lowering for Lowerer<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'t> Reading<'t> for Lowerer<'t> {
    fn text(&self) -> &'t str {
        self.text
    }

    fn built(&self) -> &Builder {
        &self.builder
    }
}

pub fn lower(text: &str) -> Lowered {
    let Some(tree) = syntax::parse(&tree_sitter_ruby::LANGUAGE.into(), text) else {
        let mut facts = Builder::default().facts;
        facts.is_partial = true;
        return Lowered { facts, has_error: true };
    };
    let root = tree.root_node();
    let mut lowerer =
        Lowerer { text, heredocs: super::heredocs::bodies(root, text), ..Lowerer::default() };
    lowerer.statements(&children(root), false);
    Lowered { facts: lowerer.builder.facts, has_error: root.has_error() }
}

impl<'t> Lowerer<'t> {
    /// Whether the name is new.
    pub fn declare_local(&mut self, name: &'t str) -> bool {
        let is_new = self.locals.insert(name);
        self.local_order.extend(is_new.then_some(name));
        is_new
    }

    /// Gives the value of the last, if it `is_wanted`.
    pub fn statements(&mut self, nodes: &[Node<'t>], is_wanted: bool) -> Option<ExpressionId> {
        let (&last, others) = nodes.split_last()?;
        for &node in others {
            self.statement(node, false);
        }
        self.statement(last, is_wanted)
    }

    /// Every statement is an expression. One whose value is not wanted is lowered without it.
    pub fn statement(&mut self, node: Node<'t>, is_wanted: bool) -> Option<ExpressionId> {
        self.nested(|this| this.unbounded_statement(node, is_wanted))
            .flatten()
            .filter(|_| is_wanted)
    }

    fn unbounded_statement(&mut self, node: Node<'t>, is_wanted: bool) -> Option<ExpressionId> {
        match node.kind() {
            "empty_statement" | "uninterpreted" | "alias" | "undef" => None,
            "then"
            | "else"
            | "ensure"
            | "do"
            | "block_body"
            | "parenthesized_statements"
            | "interpolation"
            | "pattern"
            | "in"
            | "begin_block"
            | "end_block"
            | "ERROR" => self.statements(&children(node), is_wanted),
            "begin" | "body_statement" => self.attempt(node, is_wanted),
            "rescue_modifier" => self.rescue_modifier(node, is_wanted),
            "if" | "unless" | "if_modifier" | "unless_modifier" | "conditional" => {
                self.conditional(node, is_wanted)
            }
            "case" | "case_match" => self.case(node, is_wanted),
            "while" | "until" | "while_modifier" | "until_modifier" => {
                self.in_block(|this| this.statements(&children(node), false))
            }
            "for" => self.for_loop(node),
            "return" => self.return_statement(node),
            "class" | "module" => self.class(node),
            "singleton_class" => self.statement(node.child_by_field_name("body")?, false),
            "method" | "singleton_method" => self.method(node),
            "assignment" | "operator_assignment" => self.assignment(node, is_wanted),
            "call" => self.call(node),
            _ => Some(self.value(node)),
        }
    }

    fn return_statement(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        let value = children(node).pop().map(|list| match children(list)[..] {
            [only] if only.kind() != "pair" => self.expression(only),
            _ => self.expression(list),
        });
        self.builder.give(value, node.start_byte());
        None
    }
}
