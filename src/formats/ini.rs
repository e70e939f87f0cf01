//! INI. A line indented beyond its key continues the value, as in `setup.cfg`.
//! No crate fits: those that continue values give no places, and those that give places know no `:`.

use super::scan::{before_comment, lines_at, unquoted};
use super::setting::{Setting, joined};

pub(super) fn settings(text: &str) -> Vec<Setting> {
    let mut settings: Vec<Setting> = Vec::new();
    let mut section = "";
    let mut key_indent = None;
    for (offset, line) in lines_at(text) {
        let code = before_comment(line, &["#", ";"]).trim();
        let indent = line.len() - line.trim_start().len();
        if code.is_empty() {
            continue;
        }
        if let Some(last) = settings.last_mut()
            && key_indent.is_some_and(|key_indent| indent > key_indent)
        {
            last.value.extend((!last.value.is_empty()).then_some('\n'));
            last.value.push_str(code);
        } else if let Some(name) = code.strip_prefix('[') {
            (section, key_indent) = (name.trim_end_matches(']').trim(), None);
        } else {
            let (name, value) = code.split_once(['=', ':']).unwrap_or((code, ""));
            settings.push(Setting::new(
                joined(section, name.trim()),
                unquoted(value.trim()),
                offset,
            ));
            key_indent = Some(indent);
        }
    }
    settings
}
