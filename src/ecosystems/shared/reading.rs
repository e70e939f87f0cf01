//! What the lowerings of PHP and Ruby ask of their own state.

use tree_sitter::Node;

use crate::ecosystems::syntax;
use crate::facts::{Builder, DefinitionId};

pub trait Reading<'t> {
    fn text(&self) -> &'t str;

    fn built(&self) -> &Builder;

    fn source(&self, node: Node) -> &'t str {
        syntax::source(node, self.text())
    }

    /// Empty where the node has no such field.
    fn field_source(&self, node: Node, field: &str) -> &'t str {
        node.child_by_field_name(field).map_or("", |child| self.source(child))
    }

    /// The function, class or file that is being lowered.
    fn owner(&self) -> DefinitionId {
        self.built().position().owner
    }
}
