//! `require` and its kin.

use tree_sitter::Node;

use super::lowerer::Lowerer;
use crate::ecosystems::shared::interpolation::Part;
use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::children;
use crate::facts::{ExpressionId, Import, Lowering};

/// Stands in a path for what cannot be told.
const UNKNOWN: char = '*';
/// How many calls, such as `sort`, may follow `Dir[...]`.
const MAX_CHAIN: usize = 4;

impl<'t> Lowerer<'t> {
    /// A path from the file's own folder starts with `./`. One from a base that cannot be told, as
    /// in `Rails.root.join("lib/a")`, is given without it. `None` for a `load` of something else.
    pub fn require(&mut self, method: &str, argument: Node<'t>) -> Option<ExpressionId> {
        let path = self.path(argument);
        if method == "load" && !path.ends_with(".rb") && self.glob.is_none() {
            return None;
        }
        let is_literal = !path.contains(UNKNOWN);
        if !is_literal {
            self.expression(argument);
        }
        let path = self.glob.clone().filter(|_| path.starts_with(UNKNOWN)).unwrap_or(path);
        let known = path.strip_prefix("*/").unwrap_or(&path);
        let start = known.split(UNKNOWN).next().unwrap_or_default();
        let is_relative =
            method == "require_relative" && !start.starts_with("./") && !start.is_empty();
        let import = Import {
            module: if is_relative { format!("./{start}").into() } else { start.into() },
            member: None,
            is_open: true,
            is_computed: known.contains(UNKNOWN),
        };
        Some(self.builder.import(import, argument.start_byte()))
    }

    /// The pattern of `Dir[pattern]` or `Dir.glob(pattern)`, where `receiver` lists its files.
    pub fn globbed(&mut self, receiver: Node<'t>) -> Option<String> {
        let chain =
            std::iter::successors(Some(receiver), |call| call.child_by_field_name("receiver"));
        let is_listing = |node: &Node| {
            ["object", "receiver"].iter().any(|it| self.field_source(*node, it) == "Dir")
        };
        let listing = chain.take(MAX_CHAIN).find(is_listing)?;
        let pattern = match listing.child_by_field_name("arguments") {
            Some(arguments) => *children(arguments).first()?,
            None => *children(listing).get(1)?,
        };
        Some(self.path(pattern))
    }

    fn path(&mut self, node: Node<'t>) -> String {
        let path = self.nested(|this| this.known_path(node)).flatten();
        path.map_or_else(|| UNKNOWN.to_string(), |path| path.replace("//", "/"))
    }

    fn known_path(&mut self, node: Node<'t>) -> Option<String> {
        match node.kind() {
            "string" => {
                let parts = self.string_parts(node).into_iter().map(|part| match part {
                    Part::Text(text) => text,
                    Part::Code(code) => self.path(code),
                });
                Some(parts.collect())
            }
            "interpolation" | "parenthesized_statements" => Some(self.path(children(node).pop()?)),
            "binary" => {
                let operands = Some(self.added(node)).filter(|all| all.len() > 1)?;
                Some(operands.into_iter().map(|operand| self.path(operand)).collect())
            }
            "identifier" | "file" => match self.source(node) {
                "__dir__" => Some("./".to_owned()),
                "__FILE__" => Some("./file".to_owned()),
                _ => None,
            },
            "call" => self.built_path(node),
            _ => None,
        }
    }

    fn built_path(&mut self, call: Node<'t>) -> Option<String> {
        let arguments = call.child_by_field_name("arguments").map(children).unwrap_or_default();
        let paths: Vec<_> = arguments.into_iter().map(|argument| self.path(argument)).collect();
        let receiver = call.child_by_field_name("receiver")?;
        match (self.source(receiver), self.field_source(call, "method"), &paths[..]) {
            ("File", "join", _) | ("File", "expand_path", [_]) => Some(paths.join("/")),
            ("File", "expand_path", [path, base]) => Some(format!("{base}/{path}")),
            ("File", "dirname", [path]) if path.starts_with("./") => Some(format!("{path}/..")),
            (_, "join", _) => Some(format!("{}/{}", self.path(receiver), paths.join("/"))),
            (_, "to_s", []) => Some(self.path(receiver)),
            _ => None,
        }
    }
}
