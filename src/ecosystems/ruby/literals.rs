//! Strings, symbols and heredocs.

use tree_sitter::Node;

use super::lowerer::Lowerer;
use crate::ecosystems::shared::interpolation::{self, Part};
use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::children;
use crate::facts::ExpressionId;

impl<'t> Lowerer<'t> {
    pub fn string(&mut self, node: Node<'t>) -> ExpressionId {
        let at = node.start_byte();
        let parts = self.string_parts(self.heredocs.get(&at).copied().unwrap_or(node));
        interpolation::lower(self, parts, at, Self::expression)
    }

    /// The text of a symbol, of a whole number, or of a string with nothing put into it.
    pub fn literal(&self, node: Node<'t>) -> Option<String> {
        match node.kind() {
            "simple_symbol" | "hash_key_symbol" | "integer" => {
                Some(self.source(node).trim_start_matches(':').to_owned())
            }
            "string" | "delimited_symbol" => interpolation::plain_text(self.string_parts(node)),
            _ => None,
        }
    }

    pub fn string_parts(&self, node: Node<'t>) -> Vec<Part<'t>> {
        let mut parts = Vec::new();
        for child in children(node) {
            let written = self.source(child);
            let piece = match child.kind() {
                "heredoc_end" => continue,
                "heredoc_content" if parts.is_empty() => written.trim_start(),
                "string_content" | "heredoc_content" => written,
                "escape_sequence" => unescaped(written),
                _ => {
                    parts.push(Part::Code(child));
                    continue;
                }
            };
            match parts.last_mut() {
                Some(Part::Text(text)) => text.push_str(piece),
                _ => parts.push(Part::Text(piece.to_owned())),
            }
        }
        parts
    }
}

fn unescaped(escape: &str) -> &str {
    match escape {
        "\\n" => "\n",
        "\\r" => "\r",
        "\\t" => "\t",
        "\\\\" | "\\'" | "\\\"" | "\\#" | "\\/" => &escape[1..],
        _ => escape,
    }
}
