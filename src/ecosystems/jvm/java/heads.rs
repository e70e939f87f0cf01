//! Where the parts of a declaration lie in the tree of Java.

use tree_sitter::Node;

use crate::ecosystems::shared::walk::{Head, child, inside};

pub fn head(node: Node<'_>) -> Head<'_> {
    let named =
        if node.kind() == "spread_parameter" { child(node, "variable_declarator") } else { None };
    Head {
        name: named.unwrap_or(node).child_by_field_name("name"),
        declared: node.child_by_field_name("type"),
        value: node.child_by_field_name("value"),
        annotations: inside(node, "modifiers"),
    }
}
