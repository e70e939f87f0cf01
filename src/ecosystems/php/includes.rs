//! `require` and `include`.

use tree_sitter::Node;

use super::literals::string_parts;
use super::lowerer::Lowerer;
use crate::ecosystems::shared::interpolation::Part;
use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::children;
use crate::facts::{ExpressionId, Import, Lowering};

/// Stands in a path for what cannot be told.
const UNKNOWN: char = '\0';
const MAX_PARENTS: usize = 64;

impl Lowerer<'_> {
    /// A path from the file's own folder starts with `./`. One from a base that cannot be told, as
    /// in `ROOT . '/db.php'`, is given without it.
    pub fn include(&mut self, node: Node, is_value: bool) -> ExpressionId {
        let argument = children(node).pop().unwrap_or(node);
        let path = if argument == node { String::new() } else { self.path(argument) };
        let known = path.trim_start_matches([UNKNOWN, '/']);
        let is_computed = known.is_empty() || known.contains(UNKNOWN) || known.starts_with(".php");
        if path.contains(UNKNOWN) {
            self.expression(argument);
        }
        let module = known.split(UNKNOWN).next().filter(|it| !it.starts_with(".php"));
        let import = Import {
            module: module.unwrap_or_default().into(),
            member: is_value.then(|| "default".into()),
            is_open: !is_value,
            is_computed,
        };
        self.builder.import(import, argument.start_byte())
    }

    fn path(&mut self, node: Node) -> String {
        let path = self.nested(|this| this.known_path(node)).flatten();
        path.unwrap_or_else(|| UNKNOWN.to_string())
    }

    fn known_path(&mut self, node: Node) -> Option<String> {
        match node.kind() {
            "parenthesized_expression" | "argument" => Some(self.path(children(node).pop()?)),
            "binary_expression" if self.field_source(node, "operator") == "." => {
                let operands = Some(self.concatenated(node)).filter(|all| all.len() > 1)?;
                Some(operands.into_iter().map(|operand| self.path(operand)).collect())
            }
            "string" | "encapsed_string" => {
                let text = |part| if let Part::Text(text) = part { text } else { UNKNOWN.into() };
                Some(string_parts(node, self.text).into_iter().map(text).collect())
            }
            "name" => match self.source(node) {
                "__DIR__" => Some("./".to_owned()),
                "__FILE__" => Some("./file".to_owned()),
                "DIRECTORY_SEPARATOR" => Some("/".to_owned()),
                _ => None,
            },
            "function_call_expression" => {
                let arguments = children(node.child_by_field_name("arguments")?);
                let path = self.path(*arguments.first()?);
                match self.field_source(node, "function").trim_start_matches('\\') {
                    "dirname" if path.starts_with("./") => {
                        let levels = arguments.get(1).map_or(Ok(1), |&it| self.source(it).parse());
                        Some(path + &"/..".repeat(levels.ok()?.min(MAX_PARENTS)))
                    }
                    "realpath" => Some(path),
                    // A helper such as `base_path('routes/web.php')`.
                    _ => path.ends_with(".php").then(|| format!("{UNKNOWN}/{path}")),
                }
            }
            _ => None,
        }
        .map(|path| path.replace("//", "/"))
    }
}
