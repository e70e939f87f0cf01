//! The `datasource` and `generator` blocks of a Prisma schema. `env("X")` is given as `${X}`.
//! No crate fits: the tree-sitter grammar would parse every model to give these few lines.

use super::scan::{before_comment, lines_at, unquoted};
use super::setting::{Setting, joined};

pub(super) fn settings(text: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    let mut block = "";
    for (offset, line) in lines_at(text) {
        let mut code = before_comment(line, &["//"]).trim();
        if block.is_empty()
            && let Some((head, body)) = code.split_once('{')
        {
            (block, code) = (head.split_whitespace().next().unwrap_or_default(), body);
        }
        while matches!(block, "datasource" | "generator")
            && let Some((name, rest)) = code.split_once('=')
        {
            let written;
            (written, code) = split_value(rest.trim_start());
            let offset = offset + line.find(written).unwrap_or_default();
            settings.push(Setting::new(joined(block, name.trim()), value(written), offset));
        }
        if code.ends_with('}') {
            block = "";
        }
    }
    settings
}

/// The value that begins `text`, and what follows it on the line.
fn split_value(text: &str) -> (&str, &str) {
    let close = match text.chars().next() {
        Some('"') => '"',
        Some('[') => ']',
        _ if text.starts_with("env") => ')',
        _ => ' ',
    };
    let end = text.match_indices(close).find(|&(at, _)| at > 0);
    text.split_at(end.map_or(text.len(), |(at, _)| at + 1))
}

fn value(written: &str) -> String {
    let variable = written.strip_prefix("env").and_then(|call| call.split('"').nth(1));
    variable.map_or_else(|| unquoted(written.trim()).to_owned(), |name| format!("${{{name}}}"))
}
