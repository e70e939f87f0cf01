//! `setup.py` and `setup.cfg`.

use std::collections::{HashMap, HashSet};

use super::reader::Reader;
use crate::ecosystems::Command;
use crate::ecosystems::python::{lower, names};
use crate::facts::{ExpressionId, FileFacts, Value};
use crate::formats;
use crate::workspace::File;

/// Applications have modules of this name too.
pub fn is_setup_script(file: &File) -> bool {
    let facts = lower::file(file.path(), file.text());
    let mut tops = facts.imports().filter_map(|(_, import)| import.module.split('.').next());
    tops.any(|top| matches!(top, "setuptools" | "distutils"))
}

impl Reader<'_> {
    /// The options may be arguments of `setup`, or entries of a table that is spread into it.
    pub(super) fn setup_script(&mut self, file: &File) {
        self.manifest.is_packaged = true;
        let facts = lower::file(file.path(), file.text());
        let options = facts.expressions().flat_map(|(_, expression)| match &expression.value {
            Value::Call(call) if facts.last_name(call.callee) == Some("setup") => {
                &call.arguments[..]
            }
            Value::Table(entries) => entries,
            _ => &[],
        });
        let options: Vec<_> = options.collect();
        let texts = |keys: &[&str]| {
            let is_wanted = |key: &str| keys.contains(&key);
            let given = options.iter().filter(|it| it.key.as_deref().is_some_and(is_wanted));
            texts_behind(&facts, given.map(|option| option.value).collect())
        };
        if let Some(&(_, name)) = texts(&["name"]).first() {
            self.manifest.name = names::normal_name(name);
        }
        for (id, text) in texts(&["install_requires", "extras_require", "tests_require"]) {
            let is_argument = facts[id].parent.is_some_and(|parent| facts.call(parent).is_some());
            if text.ends_with(".txt") || text.ends_with(".in") {
                self.include(text);
            } else if !is_argument {
                self.requirements(text);
            }
        }
        for (id, text) in texts(&["console_scripts", "gui_scripts"]) {
            self.entry_points(text, facts[id].offset as usize);
        }
    }

    pub(super) fn setup_config(&mut self, file: &File) {
        for formats::Setting { key, value, offset, .. } in formats::read(file) {
            let is_list = matches!(&*key, "options.install_requires" | "options.tests_require")
                || key.starts_with("options.extras_require.");
            if key == "metadata.name" {
                self.manifest.name = names::normal_name(&value);
            } else if key.starts_with("options.entry_points.") && key.ends_with("_scripts") {
                self.entry_points(&value, offset);
            } else if is_list {
                match value.trim().strip_prefix("file:") {
                    Some(files) => files.split(',').for_each(|file| self.include(file.trim())),
                    None => self.requirements(&value),
                }
            }
        }
        let manifest = &mut self.manifest;
        manifest.is_packaged = !manifest.name.is_empty();
        manifest.is_settings_only =
            !manifest.is_packaged && manifest.packages.is_empty() && self.unread.is_empty();
    }

    /// Lines of `name = module:function`.
    fn entry_points(&mut self, lines: &str, offset: usize) {
        let commands = lines.lines().filter_map(|line| line.split_once('=')).map(|(name, line)| {
            Command { name: name.trim().to_owned(), line: line.trim().to_owned(), offset }
        });
        self.manifest.commands.extend(commands);
    }
}

/// The texts that go into some expressions, through the file's own variables and functions.
fn texts_behind(facts: &FileFacts, mut pending: Vec<ExpressionId>) -> Vec<(ExpressionId, &str)> {
    let mut values: HashMap<&str, Vec<ExpressionId>> = HashMap::new();
    for (_, definition) in facts.definitions() {
        let given = definition.value.iter().chain(&definition.returns);
        values.entry(&definition.name).or_default().extend(given);
    }
    for (_, expression) in facts.expressions() {
        if let Value::Assign(target, value) = expression.value {
            values.entry(facts.last_name(target).unwrap_or_default()).or_default().push(value);
        }
    }
    let mut seen = HashSet::new();
    let mut texts = Vec::new();
    while let Some(id) = pending.pop() {
        match &facts[id].value {
            _ if !seen.insert(id) => {}
            Value::Text(text) => texts.push((id, text.as_str())),
            Value::Name(name) => pending.extend(values.remove(name.as_str()).unwrap_or_default()),
            value => value.each_part(|part| pending.push(part)),
        }
    }
    texts.sort_unstable();
    texts
}
