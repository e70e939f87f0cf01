//! What the running application executes, as far as names can tell.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::source::Source;
use super::unit::Declaration;
use crate::ecosystems::{Manifest, habits};
use crate::knowledge::{Knowledge, Names, Place, Scope, ScopeRule, Subject, Words};
use crate::knowledge::{fits_any, fits_exactly};
use crate::workspace::{Workspace, path};

pub(super) struct Scopes<'a, 'w> {
    workspace: &'w Workspace,
    names: &'static Names,
    folder_rules: Vec<&'static ScopeRule>,
    file_rules: Vec<&'static ScopeRule>,
    /// The manifests of each project's folder.
    projects: HashMap<&'w str, Vec<&'a Manifest>>,
    /// Folders that are runtime whatever they are called.
    in_use: HashSet<&'w str>,
    known: HashMap<&'w str, Scope>,
}

impl<'a, 'w> Scopes<'a, 'w> {
    pub fn new(workspace: &'w Workspace, knowledge: Knowledge, all: &'a [Declaration<'w>]) -> Self {
        let mut projects = HashMap::<_, Vec<_>>::default();
        all.iter().for_each(|it| projects.entry(it.folder()).or_default().push(&*it.manifest));
        let (folder_rules, file_rules) =
            knowledge.scope_rules().partition(|rule| rule.of == Subject::Folders);
        let (names, (in_use, known)) = (knowledge.names(), Default::default());
        Self { workspace, names, folder_rules, file_rules, projects, in_use, known }
    }

    pub fn mark_in_use(&mut self, folders: impl IntoIterator<Item = &'w str>) {
        self.in_use.extend(folders);
        self.known.clear();
    }

    /// The workspace's limit on depth bounds this recursion.
    pub fn of_folder(&mut self, folder: &'w str) -> Scope {
        if folder.is_empty() || self.in_use.contains(folder) {
            return Scope::Runtime;
        }
        if let Some(&scope) = self.known.get(folder) {
            return scope;
        }
        let scope = match self.of_folder(path::parent(folder)) {
            outer if outer.is_closed() => outer,
            outer => {
                nested(outer, self.first_fit(self.folder_rules.iter(), folder, path::name(folder)))
            }
        };
        self.known.insert(folder, scope);
        scope
    }

    pub fn of_file(&mut self, source: &Source<'w>) -> Scope {
        let (file, outer) = (source.path(), self.of_folder(path::parent(source.path())));
        // What may be a folder of code, and cannot be entered, is judged as one.
        if source.file.is_closed_door() && !source.name().contains('.') {
            return self.of_folder(file);
        }
        if outer.is_closed() {
            return outer;
        }
        let Some(language) = source.language else {
            let rules = self.file_rules.iter().filter(|rule| rule.of == Subject::Others);
            return nested(outer, self.first_fit(rules, file, source.name()));
        };
        let is_free = !habits(language.ecosystem).compiles_all;
        let applies = |rule: &&&ScopeRule| {
            rule.of == Subject::Sources || rule.of == Subject::FreeSources && is_free
        };
        let own = self.first_fit(self.file_rules.iter().filter(applies), file, path::stem(file));
        let own = match own {
            Scope::Runtime if self.is_compiled(file) => Scope::Output,
            Scope::Runtime if path::extension(file) == "sh" => Scope::Scripts,
            own => own,
        };
        nested(outer, own)
    }

    fn first_fit<'r>(
        &self,
        mut rules: impl Iterator<Item = &'r &'static ScopeRule>,
        entry: &str,
        name: &str,
    ) -> Scope {
        let (parent, words) = (path::parent(entry), LazyCell::new(|| Words::of_name(name)));
        let is_project = LazyCell::new(|| self.projects.contains_key(entry));
        let is_top = LazyCell::new(|| self.is_top(parent) || *is_project);
        let is_named = |rule: &ScopeRule| {
            // Few names need splitting into words.
            let may_start = |phrase: &String| {
                name.bytes().find(u8::is_ascii_alphanumeric).map(|it| it | 0x20)
                    == phrase.bytes().next()
            };
            let is_last = |word: &String| words.iter().next_back() == Some(word);
            rule.names.iter().any(|pattern| fits_exactly(pattern, name))
                || rule.first_words.iter().any(may_start)
                    && words.starts_with_any(&rule.first_words)
                || rule.last_words.iter().any(is_last)
                || !rule.words.is_empty() && words.has_any(&rule.words)
        };
        let is_placed = |rule: &ScopeRule| match rule.place {
            Place::Anywhere => true,
            Place::Top => *is_top,
            Place::Project => parent.is_empty() || self.projects.contains_key(parent),
            Place::Part => !*is_project,
        };
        let fits = |rule: &&&ScopeRule| {
            is_placed(rule)
                && is_named(rule)
                && !rule.except.iter().any(|pattern| fits_exactly(pattern, name))
                && self.has_surroundings(rule, entry)
        };
        rules.find(fits).map_or(Scope::Runtime, |rule| rule.scope)
    }

    fn has_surroundings(&self, rule: &ScopeRule, entry: &str) -> bool {
        let parent = path::parent(entry);
        let unless_empty = |list: &[String], test: &dyn Fn(&str) -> bool| {
            list.is_empty() || list.iter().any(|item| test(item))
        };
        let holds = |folder: &str, name: &str| {
            path::join(folder, name).is_some_and(|file| self.workspace.file(&file).is_some())
        };
        let manifests = self.projects.get(parent).into_iter().flatten();
        let mut packages = manifests.flat_map(|manifest| &manifest.packages);
        unless_empty(&rule.inside, &|name| name == path::name(parent))
            && !rule.outside.iter().any(|name| name == path::name(parent))
            && unless_empty(&rule.below, &|end| path::ancestors(entry).any(|it| it.ends_with(end)))
            && unless_empty(&rule.beside, &|name| holds(parent, name))
            && unless_empty(&rule.holding, &|name| holds(entry, name))
            && (rule.needs.is_empty() || packages.any(|it| fits_any(&rule.needs, &it.name)))
    }

    /// Whether projects, and the folders around a project's code, sit directly in `folder`.
    fn is_top(&self, folder: &str) -> bool {
        let is_root = |folder: &str| folder.is_empty() || self.projects.contains_key(folder);
        let mut upwards = std::iter::once(folder).chain(path::ancestors(folder));
        let is_container =
            |it: &str| self.names.containers.iter().any(|name| name == path::name(it));
        upwards.find(|folder| is_root(folder) || !is_container(folder)).is_some_and(is_root)
    }

    fn is_compiled(&self, file: &str) -> bool {
        let source = file.strip_suffix(".js").map(|stem| [stem, ".ts"].concat());
        source.is_some_and(|source| self.workspace.file(&source).is_some())
    }
}

/// The scope of something that is `own` by its name, in a folder that is `outer`.
fn nested(outer: Scope, own: Scope) -> Scope {
    if outer == Scope::Runtime || own.is_closed() { own } else { outer }
}
