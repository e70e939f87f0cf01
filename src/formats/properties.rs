//! Java properties. A comment takes a whole line, and quotes are part of a value.
//! No crate fits: `java-properties` compiles regular expressions before it reads a line.

use super::scan::lines_at;
use super::setting::Setting;

pub(super) fn settings(text: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    let mut lines = lines_at(text).map(|(offset, line)| (offset, line.trim_start()));
    while let Some((offset, mut line)) = lines.next() {
        if line.is_empty() || line.starts_with(['#', '!']) {
            continue;
        }
        let mut whole = String::new();
        while (line.len() - line.trim_end_matches('\\').len()) % 2 == 1 {
            whole.push_str(&line[..line.len() - 1]);
            line = lines.next().map_or("", |(_, line)| line);
        }
        whole.push_str(line);
        let (key, rest) = unescaped_until(&whole, &['=', ':', ' ', '\t']);
        let rest = rest.trim_start();
        let (value, _) = unescaped_until(rest.strip_prefix(['=', ':']).unwrap_or(rest).trim(), &[]);
        settings.push(Setting::new(key, value, offset));
    }
    settings
}

/// What comes before the first of `ends` that is not escaped, and the rest.
fn unescaped_until<'a>(text: &'a str, ends: &[char]) -> (String, &'a str) {
    let mut plain = String::new();
    let mut letters = text.chars();
    while !letters.as_str().starts_with(ends)
        && let Some(letter) = letters.next()
    {
        plain.extend(match (letter == '\\').then(|| letters.next()) {
            None => Some(letter),
            Some(Some('n')) => Some('\n'),
            Some(Some('t')) => Some('\t'),
            Some(Some('u')) => {
                let digits: String = letters.by_ref().take(4).collect();
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
            }
            Some(escaped) => escaped,
        });
    }
    (plain, letters.as_str())
}
