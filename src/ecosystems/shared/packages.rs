//! What JVM and .NET projects write alike: versions, properties and namespaces.

use std::collections::HashMap;

use crate::ecosystems::Package;
use crate::facts::Name;
use crate::formats::Setting;
use crate::knowledge::record::Version;

/// `version` is one number, or a range such as `[1.2,2)`.
pub fn package(name: &str, version: &str) -> Package {
    let next_major = |[major, ..]: Version| [major.saturating_add(1), 0, 0];
    let (at_least, below) = match version.trim().split_once(',') {
        Some((low, high)) if high.ends_with(')') => (number(low), number(high)),
        Some((low, high)) => (number(low), number(high).map(next_major)),
        None => (number(version), number(version).map(next_major)),
    };
    Package { name: name.to_owned(), at_least, below }
}

fn number(text: &str) -> Option<Version> {
    let mut parts = text.trim_matches(['[', ']', '(', ')', ' ']).split(['.', '-']);
    let mut next = || parts.next()?.parse().ok();
    Some([next()?, next().unwrap_or(0), next().unwrap_or(0)])
}

/// `text` with each `${name}` or `$(name)` that has a value put in.
pub fn expand(text: &str, properties: &HashMap<String, String>) -> String {
    const MAX_BYTES: usize = 4 << 10;
    let mut pieces = text.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let reference = piece.strip_prefix(['{', '(']).and_then(|it| it.split_once(['}', ')']));
        match reference.and_then(|(name, rest)| Some((properties.get(name)?, rest))) {
            Some((value, rest)) if expanded.len() + value.len() < MAX_BYTES => {
                expanded.extend([value.as_str(), rest]);
            }
            _ => expanded.extend(["$", piece]),
        }
    }
    expanded
}

/// The attribute or child `name` of the element that `settings` starts with.
pub fn part<'s>(settings: &'s [Setting], name: &str) -> Option<&'s str> {
    let (element, rest) = settings.split_first()?;
    let below = |it: &'s Setting| Some((it.key.strip_prefix(&element.key)?.strip_prefix('.')?, it));
    let found = rest.iter().map_while(below).find(|(key, _)| *key == name);
    found.map(|(_, setting)| setting.value.as_str())
}

/// The first dotted name after a `keyword` that starts a line. An index cannot afford to parse
/// every file.
pub fn declared_namespace(text: &str, keyword: &str) -> Option<Name> {
    let starts = memchr::memmem::find_iter(text.as_bytes(), keyword);
    { starts }.find_map(|at| {
        let before = text[..at].trim_end_matches([' ', '\t', '\u{feff}']);
        let rest = &text[at + keyword.len()..];
        let is_alone = (before.is_empty() || before.ends_with(['\n', '\r']))
            && rest.starts_with(char::is_whitespace);
        is_alone.then(|| dotted_name(rest))?
    })
}

/// The name that `text` starts with, if its statement ends there. Lines may break at its dots.
fn dotted_name(mut text: &str) -> Option<Name> {
    let mut name = Name::default();
    loop {
        text = text.trim_start();
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        let (word, rest) = text.split_at(end);
        name.push_str((!word.is_empty()).then_some(word)?);
        let Some(more) = rest.trim_start().strip_prefix('.') else {
            let next = rest.trim_start_matches([' ', '\t']).chars().next();
            return next.is_none_or(|next| ";{/\r\n".contains(next)).then_some(name);
        };
        name.push('.');
        text = more;
    }
}
