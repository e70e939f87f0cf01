//! Files of no known format, and what a parser could not read: each line that is no comment.

use super::scan::{find_mark, lines_at, unquoted};
use super::setting::Setting;

/// The lines of `text` from the offset `from` on. One that assigns nothing has an empty key.
pub(super) fn settings(text: &str, from: usize) -> Vec<Setting> {
    let from = text.floor_char_boundary(from);
    let text = &text[from..];
    let mut comments = Comments { last_ends: BLOCKS.map(|(_, end)| text.rfind(end)), end: None };
    let settings = lines_at(text).filter_map(|(offset, line)| {
        let code = comments.removed(line, offset);
        let code = code.trim();
        let (key, value) = assignment(code).unwrap_or(("", code));
        (!code.is_empty()).then(|| Setting::new(key, value, from + offset))
    });
    settings.collect()
}

/// A Procfile: each process and its command.
pub(super) fn processes(text: &str) -> Vec<Setting> {
    let processes = lines_at(text).filter_map(|(offset, line)| {
        let (name, command) = line.trim().split_once(':')?;
        is_name(name.trim()).then(|| Setting::new(name.trim(), command.trim(), offset))
    });
    processes.collect()
}

const BLOCKS: [(&str, &str); 2] = [("/*", "*/"), ("<!--", "-->")];

struct Comments {
    /// Where each kind of block ends for the last time. What never ends is a glob, not a comment.
    last_ends: [Option<usize>; 2],
    /// What ends the block that is open.
    end: Option<&'static str>,
}

impl Comments {
    fn removed(&mut self, mut line: &str, offset: usize) -> String {
        let mut code = String::new();
        if self.end.is_none() && is_comment(line.trim_start()) {
            return code;
        }
        loop {
            if let Some(end) = self.end {
                let Some((_, after)) = line.split_once(end) else { return code };
                (line, self.end) = (after, None);
            }
            let Some(at) = find_mark(line, &["#", "//", "/*", "<!--"]) else { return code + line };
            code.push_str(&line[..at]);
            line = &line[at..];
            match BLOCKS.iter().position(|(start, _)| line.starts_with(start)) {
                Some(block) if self.last_ends[block] >= Some(offset) => {
                    (line, self.end) = (&line[BLOCKS[block].0.len()..], Some(BLOCKS[block].1));
                }
                Some(_) => return code + line,
                None if line.starts_with("#{") => return code + line,
                None => return code,
            }
        }
    }
}

fn is_comment(line: &str) -> bool {
    let word = line.split_whitespace().next().unwrap_or_default();
    let is_option = word.trim_start_matches('-').starts_with(char::is_alphabetic);
    word.starts_with(';')
        || word.starts_with("::")
        || word.starts_with("--") && !is_option
        || word.trim_start_matches('@').eq_ignore_ascii_case("rem")
}

fn assignment(code: &str) -> Option<(&str, &str)> {
    const DECLARERS: [&str; 7] = ["export", "set", "var", "val", "local", "readonly", "const"];
    let code = match code.split_once(' ') {
        Some((word, rest)) if DECLARERS.iter().any(|it| word.eq_ignore_ascii_case(it)) => rest,
        _ => code,
    };
    let (name, rest) = code.split_at(code.find(['=', ':'])?);
    let name = unquoted(name.trim_end_matches(['?', '+']).trim());
    let name = name.strip_prefix('$').unwrap_or(name);
    if !is_name(name) || ["==", "::", "://"].iter().any(|sign| rest.starts_with(sign)) {
        return None;
    }
    let value = rest.strip_prefix(":=").or(rest.strip_prefix("=>")).unwrap_or(&rest[1..]);
    Some((name, unquoted(value.trim().trim_end_matches([',', ';']))))
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c))
}
