//! PHP as it stands in a file, with the page around it.

use tree_sitter::Tree;

use crate::ecosystems::syntax;

pub fn parse(text: &str) -> Option<Tree> {
    syntax::parse(&tree_sitter_php::LANGUAGE_PHP.into(), text)
}
