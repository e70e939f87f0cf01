//! The aliases that the script of a bundler or a framework declares, as `vite.config.ts` does.

use std::sync::OnceLock;

use super::settings::{Map, Target};
use crate::ecosystems::node::{lower, parse};
use crate::facts::{Argument, Call, Definition, DefinitionKind, ExpressionId, FileFacts, Value};
use crate::workspace::{File, path};

const KEY: &str = "alias";
/// How many expressions and definitions one script's aliases may take to work out.
const MAX_STEPS: usize = 1_000_000;
const MAX_DEPTH: usize = 16;
/// Stands for the script's own name, as `.` stands for its folder.
const OWN_FILE: &str = "./file";

pub struct Script<'w> {
    pub file: &'w File,
    aliases: OnceLock<Map>,
}

impl<'w> Script<'w> {
    pub fn of(file: &'w File) -> Option<Self> {
        let name = path::name(file.path());
        let is_script = parse::dialect(path::extension(name)).is_some()
            && (name.starts_with("webpack.") || name.split('.').skip(1).any(|it| it == "config"));
        is_script.then(|| Self { file, aliases: OnceLock::new() })
    }

    pub fn may_have_aliases(&self) -> bool {
        self.file.text().contains(KEY)
    }

    pub fn aliases(&self) -> &Map {
        self.aliases.get_or_init(|| {
            if !self.may_have_aliases() {
                return Map::default();
            }
            let facts = lower::file(self.file.path(), self.file.text());
            let folder = path::parent(self.file.path());
            let mut reader = Reader { facts: &facts, folder, map: Map::default(), steps: 0 };
            facts.expressions().for_each(|(_, it)| reader.look_at(&it.value));
            reader.map
        })
    }
}

struct Reader<'f> {
    facts: &'f FileFacts,
    folder: &'f str,
    map: Map,
    steps: usize,
}

impl<'f> Reader<'f> {
    fn look_at(&mut self, value: &'f Value) {
        let facts = self.facts;
        let is_key = |id| facts.last_name(id) == Some(KEY);
        let member_of_key = |id: ExpressionId| match &facts[id].value {
            Value::Member(object, name) if is_key(*object) => Some(name.as_str()),
            _ => None,
        };
        match value {
            Value::Table(entries) => {
                under(entries, &[KEY]).into_iter().for_each(|all| self.add_all(all, 0));
            }
            Value::Assign(target, all) if is_key(*target) => self.add_all(*all, 0),
            Value::Assign(target, to) if let Some(name) = member_of_key(*target) => {
                self.add(name, *to);
            }
            Value::Call(call) if member_of_key(call.callee) == Some("set") => {
                if let [name, to] = &call.arguments[..] {
                    self.add(facts.text(name.value).unwrap_or_default(), to.value);
                }
            }
            _ => {}
        }
    }

    fn takes_step(&mut self, depth: usize) -> bool {
        self.steps += 1;
        depth < MAX_DEPTH && self.steps < MAX_STEPS
    }

    /// A table of names and targets, or a list of tables that each give one name and its target.
    fn add_all(&mut self, all: ExpressionId, depth: usize) {
        if !self.takes_step(depth) {
            return;
        }
        let facts = self.facts;
        let inner = match &facts[all].value {
            Value::Table(entries) => return self.add_entries(entries, depth),
            Value::Name(name) => self.definition(name).and_then(|it| it.value),
            Value::Spread(inner) => Some(*inner),
            _ => None,
        };
        inner.into_iter().for_each(|inner| self.add_all(inner, depth + 1));
    }

    fn add_entries(&mut self, entries: &'f [Argument], depth: usize) {
        self.steps += entries.len();
        let (name, to) = (under(entries, &["find", "name"]), under(entries, &["replacement", KEY]));
        if let Some((name, to)) = name.zip(to) {
            return self.add(self.facts.text(name).unwrap_or_default(), to);
        }
        for entry in entries {
            match &entry.key {
                Some(name) => self.add(name, entry.value),
                None => self.add_all(entry.value, depth + 1),
            }
        }
    }

    /// A final `$` asks webpack for the whole name, and SvelteKit allows a final `/*`.
    fn add(&mut self, name: &str, to: ExpressionId) {
        let name = name.strip_suffix('$').filter(|it| !it.is_empty()).unwrap_or(name);
        let name = name.trim_end_matches(['*', '/']);
        let Some(written) = self.path(to, None, 0).filter(|_| !name.is_empty()) else { return };
        let written = written.trim_start_matches('/').trim_end_matches('*');
        let Some(target) = path::join(self.folder, written) else { return };
        let below = path::join(&target, "*").unwrap_or_default();
        self.map.add(name, Target::Path(target));
        self.map.add(&format!("{name}/*"), Target::Path(below));
    }

    fn definition(&mut self, name: &str) -> Option<&'f Definition> {
        let mut all = self.facts.definitions().map(|(_, it)| it).inspect(|_| self.steps += 1);
        all.find(|it| it.name == name)
    }

    /// A path from the script's folder. `given` is the argument of the helper that it lies in.
    fn path(&mut self, id: ExpressionId, given: Option<&str>, depth: usize) -> Option<String> {
        const MAX_BYTES: usize = 1 << 10;
        self.takes_step(depth).then_some(())?;
        let (facts, depth) = (self.facts, depth + 1);
        let path = match &facts[id].value {
            Value::Text(text) => Some(text.to_string()),
            Value::Name(name) if name == "__dirname" => Some(".".to_owned()),
            Value::Name(name) if name == "__filename" => Some(OWN_FILE.to_owned()),
            Value::Name(name) => match self.definition(name)? {
                it if it.kind == DefinitionKind::Parameter => given.map(str::to_owned),
                it => self.path(it.value?, given, depth),
            },
            Value::Member(object, name) => match name.as_str() {
                "dirname" => Some(".".to_owned()),
                "url" | "filename" => Some(OWN_FILE.to_owned()),
                "pathname" | "href" => self.path(*object, given, depth),
                _ => None,
            },
            Value::Joined(parts) => parts.iter().map(|&it| self.path(it, given, depth)).collect(),
            Value::Call(call) => self.built_path(call, given, depth),
            _ => None,
        };
        path.filter(|path| path.len() < MAX_BYTES)
    }

    fn built_path(&mut self, call: &Call, given: Option<&str>, depth: usize) -> Option<String> {
        let parts = call.arguments.iter().map(|it| self.path(it.value, given, depth));
        let parts = parts.collect::<Option<Vec<_>>>()?;
        if let Some(result) = self.result_of(call.callee) {
            return self.path(result, parts.first().map(String::as_str), depth);
        }
        match (self.facts.last_name(call.callee)?, &parts[..]) {
            ("resolve" | "join", _) | ("fileURLToPath" | "normalizePath", [_]) => {
                Some(parts.join("/"))
            }
            ("URL", [path, base]) => Some(format!("{base}/../{path}")),
            ("dirname", [path]) => Some(format!("{path}/..")),
            ("cwd", []) => Some(".".to_owned()),
            _ => None,
        }
    }

    /// What one of the script's own functions returns.
    fn result_of(&mut self, callee: ExpressionId) -> Option<ExpressionId> {
        let facts = self.facts;
        let Value::Name(name) = &facts[callee].value else { return None };
        let definition = self.definition(name)?;
        let function = match definition.value.map(|value| &facts[value].value) {
            Some(Value::Defined(function)) => &facts[*function],
            _ => definition,
        };
        function.returns.first().copied()
    }
}

fn under(entries: &[Argument], keys: &[&str]) -> Option<ExpressionId> {
    let entry = entries.iter().find(|it| it.key.as_deref().is_some_and(|key| keys.contains(&key)));
    entry.map(|entry| entry.value)
}
