//! Where the parts of a declaration lie in the tree of C#.

use tree_sitter::Node;

use crate::ecosystems::shared::walk::{Head, all, child, children};

pub fn head(node: Node<'_>) -> Head<'_> {
    let lists = all(node, "attribute_list").into_iter();
    Head {
        name: node.child_by_field_name("name"),
        declared: node.child_by_field_name("type").or_else(|| node.child_by_field_name("returns")),
        value: node.child_by_field_name("value").or_else(|| initial_value(node)),
        annotations: lists.flat_map(|list| all(list, "attribute")).collect(),
    }
}

fn initial_value(node: Node<'_>) -> Option<Node<'_>> {
    child(node, "=").and_then(|_| children(node).pop())
}

/// The names in `var (a, b)` or `(var a, int b)`.
pub fn designated(node: Node<'_>) -> Vec<Node<'_>> {
    let mut names = Vec::new();
    let mut pending = vec![node];
    while let Some(node) = pending.pop() {
        let declared = node.child_by_field_name("type");
        names.extend((node.kind() == "identifier").then_some(node));
        pending.extend(children(node).into_iter().rev().filter(|&part| Some(part) != declared));
    }
    names
}

/// A `params` array lies in the list itself.
pub fn parameters(list: Node<'_>) -> Vec<Head<'_>> {
    let mut heads: Vec<_> = all(list, "parameter").into_iter().map(head).collect();
    heads.extend(list.child_by_field_name("name").map(Head::named));
    heads
}
