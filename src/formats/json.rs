//! JSON, with comments and trailing commas allowed.

use std::borrow::Cow;

use jsonc_parser::Scanner;
use jsonc_parser::tokens::Token;

use super::lines;
use super::setting::{MAX_DEPTH, Setting, joined};

/// The object that `text` is. `None` if it is broken, or no object.
pub fn json(text: &str) -> Option<serde_json::Value> {
    let strict = serde_json::from_str(text).ok();
    let value =
        strict.or_else(|| jsonc_parser::parse_to_serde_value(text, &Default::default()).ok());
    value.filter(serde_json::Value::is_object)
}

struct Level<'a> {
    key: String,
    is_object: bool,
    /// In an object, the name whose value comes next.
    name: Option<Cow<'a, str>>,
}

/// Reads tokens, not a tree, so that what comes before a mistake keeps its keys.
pub(super) fn settings(text: &str) -> Vec<Setting> {
    let mut scanner = Scanner::new(text, &Default::default());
    let mut settings = Vec::new();
    let mut levels: Vec<Level> = Vec::new();
    loop {
        let read = scanner.token_end();
        let token = match scanner.scan() {
            Ok(Some(token)) => token,
            Ok(None) => return settings,
            Err(_) => {
                settings.extend(lines::settings(text, read));
                return settings;
            }
        };
        let value = match token {
            Token::String(value) => value,
            Token::Word(value) | Token::Number(value) => value.into(),
            Token::Boolean(value) => value.to_string().into(),
            Token::Null => "".into(),
            Token::OpenBrace | Token::OpenBracket => {
                let (key, is_object) = (next_key(&mut levels), token == Token::OpenBrace);
                levels.push(Level { key, is_object, name: None });
                continue;
            }
            Token::CloseBrace | Token::CloseBracket => {
                levels.pop();
                continue;
            }
            _ => continue,
        };
        match levels.last_mut() {
            Some(Level { is_object: true, name: name @ None, .. }) => *name = Some(value),
            _ => settings.push(Setting::new(next_key(&mut levels), value, scanner.token_start())),
        }
    }
}

fn next_key(levels: &mut [Level]) -> String {
    let is_shallow = levels.len() <= MAX_DEPTH;
    let Some(level) = levels.last_mut() else { return String::new() };
    match level.name.take() {
        Some(name) => joined(&level.key, &name),
        None if is_shallow => level.key.clone(),
        None => String::new(),
    }
}
