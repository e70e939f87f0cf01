//! Env files. Placeholders stay text.
//! No crate fits: they fill them from our own environment, give no places, or leave values raw.

use super::scan::{before_comment, lines_at};
use super::setting::Setting;

pub(super) fn settings(text: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    let mut read = 0;
    for (offset, line) in lines_at(text) {
        let Some((name, value)) = assignment(line).filter(|_| offset >= read) else { continue };
        let start = offset + line.len() - value.trim_start().len();
        let value = match quoted(&text[start..], value.trim_start().len()) {
            Some(inside) => {
                read = start + inside.len() + 2;
                if text[start..].starts_with('"') { unescaped(inside) } else { inside.to_owned() }
            }
            None if value.starts_with('#') => value.trim().to_owned(),
            None => before_comment(value, &["#"]).trim().trim_start_matches(QUOTES).to_owned(),
        };
        settings.push(Setting::new(name, value, offset));
    }
    settings
}

const QUOTES: [char; 3] = ['"', '\'', '`'];

fn assignment(line: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.-:".contains(c))
    };
    ["=", ": "].into_iter().find_map(|sign| {
        let (name, value) = line.split_once(sign)?;
        let name = name.trim();
        let name = name.strip_prefix("export ").unwrap_or(name).trim_start();
        is_name(name).then_some((name, value))
    })
}

/// What lies between the quote that opens `text` and its partner. Past the first line the partner
/// must end its own line, lest a forgotten quote swallow the settings that follow.
fn quoted(text: &str, first_line: usize) -> Option<&str> {
    let quote = text.chars().next().filter(|letter| QUOTES.contains(letter))?;
    let rest = &text[1..];
    let is_escaped = |at: usize| (at - rest[..at].trim_end_matches('\\').len()) % 2 == 1;
    let (end, _) = rest.match_indices(quote).find(|&(at, _)| quote != '"' || !is_escaped(at))?;
    let after = rest[end + 1..].trim_start_matches([' ', '\t']);
    let ends_line = after.is_empty() || after.starts_with(['\r', '\n', '#']);
    (end < first_line || ends_line).then_some(&rest[..end])
}

fn unescaped(text: &str) -> String {
    let parts = text.split("\\\\").map(|part| part.replace("\\n", "\n").replace("\\\"", "\""));
    parts.collect::<Vec<_>>().join("\\")
}
