//! Which body belongs to which heredoc.

use std::collections::HashMap;

use tree_sitter::Node;

/// The bodies stand apart from their openings, in the same order.
pub fn bodies<'t>(root: Node<'t>, text: &str) -> HashMap<usize, Node<'t>> {
    let is_opening = |rest: &str| rest.starts_with(|c: char| !c.is_whitespace());
    if !text.split("<<").skip(1).any(is_opening) {
        return HashMap::new();
    }
    let (mut openings, mut bodies) = (Vec::new(), Vec::new());
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        match node.kind() {
            "heredoc_beginning" => openings.push(node.start_byte()),
            "heredoc_body" => bodies.push(node),
            _ => pending.extend(node.named_children(&mut node.walk())),
        }
    }
    openings.sort_unstable();
    bodies.sort_by_key(Node::start_byte);
    openings.into_iter().zip(bodies).collect()
}
