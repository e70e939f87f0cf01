//! The manifests that are TOML. In the keys below, `*` stands for every entry of a table.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::reader::Reader;
use crate::ecosystems::Command;
use crate::ecosystems::python::names;

type Item<'t> = Spanned<DeValue<'t>>;

/// Lists of requirements.
const LISTS: [&str; 9] = [
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "tool.uv.dev-dependencies",
    "tool.rye.dev-dependencies",
    "tool.pdm.dev-dependencies.*",
    "tool.hatch.envs.*.dependencies",
    "tool.hatch.envs.*.extra-dependencies",
    "tool.flit.metadata.requires",
];

/// Tables with an entry for each package. `project.dependencies` is often mistaken for one.
const TABLES: [&str; 4] = [
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.group.*.dependencies",
    "project.dependencies",
];

/// The names of requirements files.
const FILES: [&str; 3] = [
    "tool.setuptools.dynamic.dependencies.file",
    "tool.setuptools.dynamic.optional-dependencies.*.file",
    "tool.hatch.metadata.hooks.requirements_txt.files",
];

/// Tables of commands.
const COMMANDS: [&str; 8] = [
    "project.scripts",
    "project.gui-scripts",
    "tool.poetry.scripts",
    "tool.pdm.scripts",
    "tool.rye.scripts",
    "tool.hatch.envs.*.scripts",
    "tool.poe.tasks",
    "tool.taskipy.tasks",
];

pub fn parse(text: &str) -> Option<Item<'_>> {
    let root = DeTable::parse(text).ok()?;
    Some(Spanned::new(root.span(), DeValue::Table(root.into_inner())))
}

impl Reader<'_> {
    pub(super) fn pyproject(&mut self, root: &Item) {
        let all = |keys: &'static [&str]| keys.iter().flat_map(|key| select(root, key));
        all(&LISTS).flat_map(texts).for_each(|line| self.line(line));
        all(&TABLES).for_each(|table| self.packages(table));
        all(&FILES).flat_map(texts).for_each(|file| self.include(file));
        all(&COMMANDS).for_each(|table| self.commands(table));
        select(root, "tool.pixi").into_iter().for_each(|pixi| self.pixi(pixi));
        self.sources(root);

        let name = all(&["project.name", "tool.poetry.name"]).flat_map(texts).next();
        let is_application = all(&["tool.poetry.package-mode", "tool.uv.package"])
            .any(|flag| flag.get_ref().as_bool() == Some(false));
        let is_project = all(&["project", "tool.poetry"]).next().is_some();
        let manifest = &mut self.manifest;
        manifest.name = names::normal_name(name.unwrap_or_default());
        manifest.is_packaged = root.get_ref().get("build-system").is_some() && !is_application;
        manifest.lists_members = all(&["tool.uv.workspace.members"]).next().is_some();
        manifest.is_settings_only = !is_project && manifest.packages.is_empty();
    }

    /// Any table but these is a category of packages.
    pub(super) fn pipfile(&mut self, root: &Item) {
        for (name, table) in entries(root) {
            match name {
                "scripts" => self.commands(table),
                "source" | "requires" | "pipenv" => {}
                _ => self.packages(table),
            }
        }
    }

    pub(super) fn pixi(&mut self, root: &Item) {
        let parts = ["feature.*", "target.*", "feature.*.target.*"].map(|key| select(root, key));
        for (name, table) in std::iter::once(root).chain(parts.concat()).flat_map(entries) {
            match name {
                "dependencies" | "pypi-dependencies" => self.packages(table),
                "tasks" => self.commands(table),
                _ => {}
            }
        }
    }

    pub(super) fn script(&mut self, root: &Item) {
        select(root, "dependencies").into_iter().flat_map(texts).for_each(|line| self.line(line));
        self.sources(root);
    }

    /// A source that is a member of the uv workspace is known by its name.
    fn sources(&mut self, root: &Item) {
        for source in select(root, "tool.uv.sources.*").into_iter().flat_map(items) {
            self.manifest.references.extend(text(source, "path").map(str::to_owned));
        }
    }

    /// An entry is a constraint, a table, or a list of tables for different platforms.
    fn packages(&mut self, table: &Item) {
        for (name, entry) in entries(table).filter(|(name, _)| *name != "python") {
            for choice in items(entry) {
                let constraint = choice.get_ref().as_str().or_else(|| text(choice, "version"));
                let extras = select(choice, "extras").into_iter().flat_map(texts);
                self.constrained(name, constraint.unwrap_or_default(), extras);
                self.manifest.references.extend(text(choice, "path").map(str::to_owned));
            }
        }
    }

    /// A list under a key is the words of one command, and a bare list is several commands.
    fn commands(&mut self, table: &Item) {
        const KEYS: [&str; 6] = ["cmd", "shell", "call", "script", "callable", "reference"];
        for (name, entry) in entries(table) {
            let line = match KEYS.iter().find_map(|key| entry.get_ref().get(*key)) {
                Some(words) => Vec::from_iter(texts(words)).join(" "),
                None => Vec::from_iter(texts(entry)).join(" && "),
            };
            let command = Command { name: name.to_owned(), line, offset: entry.span().start };
            self.manifest.commands.extend((!command.line.is_empty()).then_some(command));
        }
    }
}

fn select<'a, 't>(root: &'a Item<'t>, key: &str) -> Vec<&'a Item<'t>> {
    key.split('.').fold(vec![root], |found, name| match name {
        "*" => found.into_iter().flat_map(entries).map(|(_, item)| item).collect(),
        _ => found.into_iter().filter_map(|item| item.get_ref().get(name)).collect(),
    })
}

fn entries<'a, 't>(table: &'a Item<'t>) -> impl Iterator<Item = (&'a str, &'a Item<'t>)> {
    let entries = table.get_ref().as_table().into_iter().flatten();
    entries.map(|(name, item)| (&**name.get_ref(), item))
}

/// The items of a list. Anything else is a list of one.
fn items<'a, 't>(list: &'a Item<'t>) -> &'a [Item<'t>] {
    list.get_ref().as_array().map_or(std::slice::from_ref(list), |list| list)
}

fn texts<'a>(list: &'a Item) -> impl Iterator<Item = &'a str> {
    items(list).iter().filter_map(|item| item.get_ref().as_str())
}

fn text<'a>(table: &'a Item, key: &str) -> Option<&'a str> {
    table.get_ref().get(key)?.get_ref().as_str()
}
