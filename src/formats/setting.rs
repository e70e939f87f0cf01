//! One key and its value, whatever the format.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The names from the root down, joined with dots. Lists add none.
    pub key: String,
    pub value: String,
    /// Of the value in JSON, YAML, TOML and Prisma, of the tag in XML, and elsewhere of the first line.
    pub offset: usize,
}

impl Setting {
    pub(super) fn new(key: impl Into<String>, value: impl Into<String>, offset: usize) -> Self {
        Self { key: key.into(), value: value.into(), offset }
    }

    pub fn name(&self) -> &str {
        self.key.rsplit('.').next().unwrap_or_default()
    }
}

pub(super) const MAX_DEPTH: usize = 64;
/// Each setting repeats the names above it, so these are cut to keep the cost linear.
const MAX_KEY_BYTES: usize = 256;

pub(super) fn joined(parent: &str, name: &str) -> String {
    let name = &name[..name.floor_char_boundary(MAX_KEY_BYTES)];
    let parent = &parent[parent.floor_char_boundary(parent.len().saturating_sub(MAX_KEY_BYTES))..];
    if parent.is_empty() { name.to_owned() } else { [parent, ".", name].concat() }
}
