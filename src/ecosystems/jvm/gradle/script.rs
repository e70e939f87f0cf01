//! What one build script declares. It is a program, so only its plain forms can be read.

use std::collections::HashMap;

use super::groovy;
use crate::ecosystems::jvm::kotlin;
use crate::facts::{Call, DefinitionId, ExpressionId, FileFacts, Value};
use crate::workspace::{File, path};

const MAX_DEPTH: usize = 8;
/// The most parts of values that are followed, in one script.
const MAX_STEPS: usize = 200_000;

pub struct Declaration {
    pub item: Item,
    pub target: Target,
    pub is_for_tests: bool,
}

#[derive(Clone)]
pub enum Item {
    /// `group:artifact:version`.
    Library(String),
    Plugin(String),
    /// As `:a:b`.
    Project(String),
    /// A dotted name that is defined elsewhere, such as `libs.a.b`.
    Accessor(String),
    /// Another script that this one takes in.
    Script(String),
}

/// The projects that a block configures.
#[derive(Clone, Default, PartialEq)]
pub enum Target {
    #[default]
    Own,
    Below,
    All,
    Project(String),
}

#[derive(Clone, Default)]
struct Block {
    /// The function that it is given to.
    name: String,
    target: Target,
    is_for_tests: bool,
    /// It configures the build itself, or only pins versions.
    is_idle: bool,
}

struct Script<'f> {
    facts: &'f FileFacts,
    variables: HashMap<&'f str, ExpressionId>,
    steps: usize,
}

pub fn declarations(file: &File) -> Vec<Declaration> {
    let is_kotlin = path::extension(file.path()) == "kts";
    let lower = if is_kotlin { kotlin::lower } else { groovy::lower };
    let facts = lower(file.text());
    let mut declarations = declared_by(&facts);
    // The grammar may lose the rest of a script to one line, so each dependency is read alone too.
    if facts.is_broken && is_kotlin {
        let is_dependency = |line: &&str| {
            let configuration = line.trim_start().split(['(', ' ']).next().unwrap_or_default();
            matches!(configuration, "api" | "implementation" | "runtimeOnly" | "compileOnly")
        };
        let lines = Vec::from_iter(file.text().lines().filter(is_dependency)).join("\n");
        declarations.extend(declared_by(&lower(&format!("dependencies {{\n{lines}\n}}\n"))));
    }
    declarations
}

fn declared_by(facts: &FileFacts) -> Vec<Declaration> {
    let variables = facts.definitions().filter_map(|(_, it)| Some((it.name.as_str(), it.value?)));
    let mut script = Script { facts, variables: variables.collect(), steps: 0 };
    let blocks = script.blocks();
    let mut declarations = Vec::new();
    for (id, expression) in facts.expressions() {
        let block = &blocks[expression.owner.index()];
        if block.is_idle || !script.is_statement(id) {
            continue;
        }
        let is_for_tests = block.is_for_tests || script.is_for_tests(id);
        let declare = |item| Declaration { item, target: block.target.clone(), is_for_tests };
        declarations.extend(script.statement(id, &block.name).into_iter().map(declare));
    }
    declarations
}

fn is_test(name: &str) -> bool {
    name.starts_with("test") || name.contains("Test")
}

impl<'f> Script<'f> {
    /// For each definition, the block that it is or lies in.
    fn blocks(&mut self) -> Vec<Block> {
        let facts = self.facts;
        let given_to = facts.expressions().filter_map(|(_, it)| match it.value {
            Value::Defined(closure) => Some((closure, facts.call(it.parent?)?)),
            _ => None,
        });
        let given_to: HashMap<DefinitionId, &Call> = given_to.collect();
        let mut blocks = vec![Block::default()];
        for (id, definition) in facts.definitions().skip(1) {
            let mut block = blocks[definition.owner.index()].clone();
            if let Some(call) = given_to.get(&id) {
                let name = facts.last_name(call.callee).unwrap_or_default();
                let path = self.path(call.callee, 0);
                block.is_for_tests |= is_test(&path);
                block.is_idle |=
                    matches!(name, "buildscript" | "constraints" | "dependencyManagement");
                match name {
                    "subprojects" | "configure" => block.target = Target::Below,
                    "allprojects" => block.target = Target::All,
                    "project" => block.target = Target::Project(self.first_text(call)),
                    _ => {}
                }
                if !matches!(name, "each" | "forEach" | "with") {
                    name.clone_into(&mut block.name);
                }
            }
            blocks.push(block);
        }
        blocks
    }

    /// It stands alone, but that a block may give its value or make it conditional.
    fn is_statement(&self, id: ExpressionId) -> bool {
        let parent = self.facts[id].parent.map(|parent| &self.facts[parent].value);
        let is_wrapper =
            |it: &Value| matches!(it, Value::Return(_) | Value::OneOf(_) | Value::Unknown(_));
        parent.is_none_or(is_wrapper)
    }

    fn is_for_tests(&mut self, id: ExpressionId) -> bool {
        self.facts.call(id).is_some_and(|call| match self.path(call.callee, 0).as_str() {
            "add" => is_test(&self.first_text(call)),
            configuration => is_test(configuration),
        })
    }

    fn statement(&mut self, id: ExpressionId, block: &str) -> Vec<Item> {
        let call = self.facts.call(id);
        let name = call.and_then(|call| self.facts.last_name(call.callee));
        match (block, call) {
            ("plugins", _) => Vec::from_iter(self.plugin(id, 0)),
            ("dependencies", Some(call)) if !matches!(name, Some("classpath" | "exclude")) => {
                self.dependencies(call, 0)
            }
            (_, Some(call)) if name == Some("apply") => {
                let plugin = self.keyed(call, "plugin").map(Item::Plugin);
                plugin.into_iter().chain(self.keyed(call, "from").map(Item::Script)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn plugin(&mut self, id: ExpressionId, depth: usize) -> Option<Item> {
        let facts = self.facts;
        let Some(call) = facts.call(id).filter(|_| depth < MAX_DEPTH) else {
            return Some(Item::Plugin(facts.last_name(id)?.to_owned()));
        };
        let first = call.arguments.first()?.value;
        match &facts[call.callee].value {
            Value::Member(..) if facts[first].value == Value::Flag(false) => None,
            Value::Member(plugin, _) => self.plugin(*plugin, depth + 1),
            Value::Name(name) if name == "alias" => Some(Item::Accessor(self.path(first, 0))),
            Value::Name(name) if name == "kotlin" => {
                Some(Item::Plugin(format!("org.jetbrains.kotlin.{}", self.text(first, 0))))
            }
            _ => Some(Item::Plugin(self.text(first, 0))),
        }
    }

    /// What the arguments of a configuration name.
    fn dependencies(&mut self, call: &Call, depth: usize) -> Vec<Item> {
        let [group, name, version] = ["group", "name", "version"].map(|key| self.keyed(call, key));
        if let (Some(group), Some(name)) = (group, name) {
            return vec![Item::Library(format!("{group}:{name}:{}", version.unwrap_or_default()))];
        }
        let texts: Vec<_> =
            call.arguments.iter().map_while(|it| self.facts.text(it.value)).collect();
        if texts.len() > 1 && !texts.iter().any(|text| text.contains(':')) {
            return vec![Item::Library(texts.join(":"))];
        }
        call.arguments.iter().flat_map(|it| self.dependency(it.value, depth + 1)).collect()
    }

    fn dependency(&mut self, id: ExpressionId, depth: usize) -> Vec<Item> {
        let facts = self.facts;
        match &facts[id].value {
            _ if self.is_spent(depth) => Vec::new(),
            Value::Text(_) | Value::Joined(_) => {
                let text = self.text(id, 0);
                Vec::from_iter(text.contains(':').then_some(Item::Library(text)))
            }
            Value::Table(items) => {
                items.iter().flat_map(|item| self.dependency(item.value, depth + 1)).collect()
            }
            Value::Name(name) if self.variables.contains_key(name.as_str()) => {
                self.dependency(self.variables[name.as_str()], depth + 1)
            }
            Value::Name(_) | Value::Member(..) => vec![Item::Accessor(self.path(id, 0))],
            Value::Call(call) => match facts.last_name(call.callee).unwrap_or_default() {
                "project" => vec![Item::Project(self.first_text(call))],
                "kotlin" => {
                    vec![Item::Library(format!(
                        "org.jetbrains.kotlin:kotlin-{}",
                        self.first_text(call)
                    ))]
                }
                "platform" | "enforcedPlatform" | "files" | "fileTree" => Vec::new(),
                "get" => vec![Item::Accessor(self.path(id, 0))],
                _ => self.dependencies(call, depth),
            },
            _ => Vec::new(),
        }
    }

    fn keyed(&mut self, call: &Call, key: &str) -> Option<String> {
        let argument = call.arguments.iter().find(|it| it.key.as_deref() == Some(key))?;
        Some(self.text(argument.value, 0))
    }

    fn first_text(&mut self, call: &Call) -> String {
        call.arguments.first().map(|first| self.text(first.value, 0)).unwrap_or_default()
    }

    /// What is not known of it is left out. Of `file("a")` and its like, it is the argument.
    fn text(&mut self, id: ExpressionId, depth: usize) -> String {
        const MAX_BYTES: usize = 400;
        let facts = self.facts;
        let parts = match &facts[id].value {
            _ if self.is_spent(depth) => Vec::new(),
            Value::Text(text) => return text[..text.floor_char_boundary(MAX_BYTES)].to_owned(),
            Value::Joined(parts) => parts.clone(),
            Value::Name(name) => Vec::from_iter(self.variables.get(name.as_str()).copied()),
            Value::Call(call) if facts.last_name(call.callee) == Some("file") => {
                call.arguments.iter().map(|argument| argument.value).collect()
            }
            _ => Vec::new(),
        };
        parts.into_iter().map(|part| self.text(part, depth + 1)).collect()
    }

    /// `libs.a.b`, however it is asked for.
    fn path(&mut self, id: ExpressionId, depth: usize) -> String {
        let facts = self.facts;
        match &facts[id].value {
            _ if depth > 2 * MAX_DEPTH => String::new(),
            Value::Name(name) | Value::Text(name) => name.to_string(),
            Value::Member(object, name) => {
                let object = self.path(*object, depth + 1);
                match name.as_str() {
                    "get" | "asProvider" | "findLibrary" => object,
                    "findBundle" => object + ".bundles",
                    name => format!("{object}.{name}"),
                }
            }
            Value::Call(call) => match (self.path(call.callee, depth + 1), self.first_text(call)) {
                (callee, alias) if alias.is_empty() => callee,
                (callee, alias) => format!("{callee}.{alias}"),
            },
            _ => String::new(),
        }
    }

    fn is_spent(&mut self, depth: usize) -> bool {
        self.steps += 1;
        depth > MAX_DEPTH || self.steps > MAX_STEPS
    }
}
