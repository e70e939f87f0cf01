//! Razor has no grammar here. Its directives and code blocks are lowered as C#, in their places,
//! and the rest is one piece of markup, with each `@page` as an attribute.

use super::csharp;
use crate::facts::{Argument, FileFacts, Value};

pub fn lower(text: &str) -> FileFacts {
    let mut builder = csharp::build(&code(text));
    let mut routes = Vec::new();
    for (offset, _) in
        text.match_indices("@page").filter(|(at, _)| *at == 0 || text[..*at].ends_with('\n'))
    {
        let line = text[offset..].lines().next().unwrap_or_default();
        let value = builder.text(line.split('"').nth(1).unwrap_or_default(), offset);
        routes.push(Argument { key: Some("page".into()), value });
    }
    builder.add(Value::Markup("razor".into(), routes), 0);
    builder.facts.entry = None;
    builder.facts
}

/// The page with spaces for all that is no C#.
fn code(page: &str) -> String {
    const CLASS: &str = "class _";
    let mut code = String::with_capacity(page.len() + 1);
    let (mut in_block, mut in_comment) = (false, false);
    let blank = |code: &mut String, bytes| code.extend(std::iter::repeat_n(' ', bytes));
    for line in page.split_inclusive('\n') {
        let (start, words) = (code.len(), line.trim());
        let indent = line.len() - line.trim_start().len();
        let (directive, rest) = words.split_once([' ', '\t']).unwrap_or((words, ""));
        in_comment |= !in_block && words.starts_with("@*");
        match directive {
            _ if in_comment => in_comment = !words.contains("*@"),
            _ if in_block => {
                code.push_str(line);
                in_block = !line.starts_with('}');
            }
            "@using" | "@inject" if !rest.starts_with('(') => {
                let skipped = if directive == "@using" { 1 } else { directive.len() };
                blank(&mut code, indent + skipped);
                code.extend([words[skipped..].trim_end_matches(';'), ";"]);
            }
            "@code" | "@functions" | "@{" => {
                let skipped = if directive == "@{" { 1 } else { directive.len() };
                blank(&mut code, indent + skipped);
                // The members need a class, whose head takes the place of spaces.
                if directive != "@{" && code.ends_with(&" ".repeat(CLASS.len())) {
                    code.replace_range(code.len() - CLASS.len().., CLASS);
                }
                code.push_str(&line[indent + skipped..]);
                in_block = indent == 0 && !words.ends_with('}');
            }
            _ => {}
        }
        let missing = (start + line.len()).saturating_sub(code.len());
        blank(&mut code, missing);
    }
    code
}
