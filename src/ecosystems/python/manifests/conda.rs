//! Conda's environment files.

use super::reader::Reader;
use crate::formats;
use crate::workspace::File;

pub fn is_environment(file: &File) -> bool {
    let is_dependency = |key: &str| matches!(key, "dependencies" | "dependencies.pip");
    formats::read(file).iter().any(|setting| is_dependency(&setting.key))
}

impl Reader<'_> {
    pub(super) fn conda(&mut self, file: &File) {
        for setting in formats::read(file) {
            match setting.key.as_str() {
                "dependencies" => self.match_spec(&setting.value),
                "dependencies.pip" => self.line(&setting.value),
                _ => {}
            }
        }
    }

    /// `channel::name=version=build`, where one `=` allows any version that starts so.
    fn match_spec(&mut self, spec: &str) {
        let spec = spec.rsplit("::").next().unwrap_or_default();
        let end = spec.find([' ', '=', '<', '>', '~', '!', '[']).unwrap_or(spec.len());
        let (name, versions) = spec.split_at(end);
        let versions = match versions.split('=').collect::<Vec<_>>()[..] {
            ["", start, ..] if !start.is_empty() => {
                format!("=={}.*", start.trim_end_matches(['.', '*']))
            }
            _ => versions.to_owned(),
        };
        self.constrained(name, &versions, std::iter::empty());
    }
}
