//! Dockerfiles: each instruction, in upper case, with its arguments as one shell line.
//! No crate fits: the parsers stop at the first mistake, and a later `CMD` still counts here.

use super::scan::lines_at;
use super::setting::Setting;

pub(super) fn settings(text: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    let lines = lines_at(text).map(|(offset, line)| (offset, line.trim()));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    while let Some((offset, mut line)) = lines.next() {
        let mut whole = String::new();
        while let Some(part) = line.strip_suffix('\\') {
            whole.extend([part.trim_end(), " "]);
            line = lines.next().map_or("", |(_, line)| line);
        }
        whole.push_str(line);
        let (instruction, rest) = whole.split_once([' ', '\t']).unwrap_or((&whole, ""));
        let mut value = exec_form(rest).unwrap_or_else(|| rest.trim().to_owned());
        if let Some(end) = heredoc_end(rest) {
            let body = lines.by_ref().map(|(_, line)| line).take_while(|&line| line != end);
            value.extend(body.flat_map(|line| ["\n", line]));
        }
        settings.push(Setting::new(instruction.to_ascii_uppercase(), value, offset));
    }
    settings
}

fn exec_form(arguments: &str) -> Option<String> {
    let words: Vec<String> = serde_json::from_str(arguments).ok()?;
    shlex::try_join(words.iter().map(String::as_str)).ok()
}

/// The word that ends the here-document which `arguments` open.
fn heredoc_end(arguments: &str) -> Option<&str> {
    let word = arguments.split_whitespace().find_map(|word| word.strip_prefix("<<"))?;
    Some(word.trim_matches(['-', '"', '\''])).filter(|word| word.starts_with(char::is_alphabetic))
}
