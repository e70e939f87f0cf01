//! Where the parts of a declaration lie in the tree of Kotlin.

use tree_sitter::Node;

use crate::ecosystems::shared::walk::{Head, all, child, children};

/// The code that follows `mark` among the children of `node`.
pub fn after<'t>(node: Node<'t>, mark: &str) -> Option<Node<'t>> {
    let end = child(node, mark)?.end_byte();
    children(node).into_iter().find(|part| part.start_byte() >= end)
}

pub fn annotations(modifiers: Option<Node<'_>>) -> Vec<Node<'_>> {
    modifiers.map(|modifiers| all(modifiers, "annotation")).unwrap_or_default()
}

pub fn head(node: Node<'_>) -> Head<'_> {
    Head {
        name: child(node, "identifier"),
        declared: after(node, ":"),
        value: after(node, "="),
        annotations: annotations(child(node, "modifiers")),
    }
}

/// Those of `(a, b)`.
pub fn names(node: Node<'_>) -> Vec<Node<'_>> {
    children(node).into_iter().filter_map(|variable| child(variable, "identifier")).collect()
}
