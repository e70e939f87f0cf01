//! TOML. The parser reads on after a mistake.

use toml::Spanned;
use toml::de::DeValue;

use super::setting::{MAX_DEPTH, Setting, joined};

pub(super) fn settings(text: &str) -> Vec<Setting> {
    let (table, _) = toml::de::DeTable::parse_recoverable(text);
    let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
    let mut settings = Vec::new();
    flatten(text, "", &root, 0, &mut settings);
    settings.sort_by_key(|setting| setting.offset);
    settings
}

fn flatten(text: &str, key: &str, value: &Spanned<DeValue>, depth: usize, into: &mut Vec<Setting>) {
    match value.get_ref() {
        _ if depth > MAX_DEPTH => {}
        DeValue::Table(table) => {
            for (name, value) in table {
                flatten(text, &joined(key, name.get_ref()), value, depth + 1, into);
            }
        }
        DeValue::Array(items) => {
            items.iter().for_each(|item| flatten(text, key, item, depth + 1, into))
        }
        scalar => {
            let written = scalar.as_str().or(text.get(value.span())).unwrap_or_default();
            into.push(Setting::new(key, written, value.span().start));
        }
    }
}
