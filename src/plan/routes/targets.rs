//! The methods and paths with which a line or a cell starts.

use super::path;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const ANY_METHOD: [&str; 4] = ["ANY", "ALL", "CRUD", "*"];

/// A longer word is no path. This bounds the work for each route.
const MAX_WORD_BYTES: usize = 300;

/// One method, or any, at one path.
pub(super) type Target = (Option<&'static str>, String);

/// `None` stands for any method.
pub(super) type Methods = Vec<Option<&'static str>>;

/// Paths that are written together, with the methods that they share.
#[derive(Default)]
struct Group<'a> {
    methods: Methods,
    paths: Vec<&'a str>,
    /// Its methods follow its path, as in "/tools (GET, POST)".
    is_path_first: bool,
}

#[derive(Default)]
pub(super) struct Targets<'a> {
    groups: Vec<Group<'a>>,
    /// Everything else that the text says.
    pub notes: String,
}

/// The methods of `GET`, `GET/POST` or `[GET]`.
fn methods_of_word(word: &str) -> Option<Methods> {
    let method = |name: &str| match METHODS.iter().find(|&&method| method == name) {
        Some(&method) => Some(Some(method)),
        None => ANY_METHOD.contains(&name).then_some(None),
    };
    let names = word.split(['/', ',', '|', '+', '&', '·', '(', ')', '[', ']', ':', ';', '`']);
    let methods: Methods =
        names.filter(|name| !name.is_empty()).map(method).collect::<Option<_>>()?;
    (!methods.is_empty() && !word.starts_with('/')).then_some(methods)
}

/// The methods of a cell that holds nothing else but notes in brackets.
pub(super) fn methods_of_cell(cell: &str) -> Option<Methods> {
    let cell = cell.split('(').next()?.to_uppercase();
    let words = cell
        .split_whitespace()
        .filter(|word| !is_link(word) && !matches!(*word, "/" | "AND" | "HTTP"));
    let methods =
        words.map(|word| if word == "OR" { Some(vec![None]) } else { methods_of_word(word) });
    let mut group = Group::default();
    methods.collect::<Option<Vec<_>>>()?.concat().into_iter().for_each(|method| group.add(method));
    Some(group.methods).filter(|methods| !methods.is_empty())
}

/// A mark, an emoji or an "and".
fn is_link(word: &str) -> bool {
    word == "and" || !word.contains(|c: char| c.is_alphanumeric() || matches!(c, '/' | '*'))
}

impl<'a> Targets<'a> {
    pub fn read(text: &'a str) -> Self {
        let mut targets = Self::default();
        if !text.contains('/') {
            return targets;
        }
        let mut group = Group::default();
        let mut words = text.split_whitespace().peekable();
        let mut notes: Vec<&str> = Vec::new();
        while let Some(word) = words.next_if(|word| word.len() <= MAX_WORD_BYTES) {
            let next = words
                .peek()
                .copied()
                .filter(|next| next.len() <= MAX_WORD_BYTES)
                .unwrap_or_default();
            let is_before_target =
                || methods_of_word(next).is_some() || path::of_word(next).is_some();
            if let Some(methods) = methods_of_word(word) {
                if !group.paths.is_empty() && !group.is_path_first {
                    targets.groups.push(std::mem::take(&mut group));
                }
                for method in methods {
                    group.add(method);
                }
            } else if word.starts_with('(') {
                notes.push(word);
                while notes.last().is_some_and(|last| !last.contains(')')) && words.peek().is_some()
                {
                    notes.extend(words.next());
                }
            } else if word == "/" && is_before_target() && !group.is_empty() {
                // It parts two methods or two paths.
            } else if let Some(path) = path::of_word(word) {
                if group.is_path_first && !group.methods.is_empty() {
                    targets.groups.push(std::mem::take(&mut group));
                }
                group.is_path_first |= group.is_empty();
                group.paths.push(path);
            } else if word == "or" && is_before_target() {
                match group.paths.is_empty() {
                    true => group.add(None),
                    false => return Self::default(),
                }
            } else if is_link(word) && !group.ends_at(word, next) {
                notes.push(word);
            } else {
                notes.push(word);
                break;
            }
        }
        targets.groups.push(group);
        targets.groups.retain(|group| !group.paths.is_empty());
        if !targets.is_empty() {
            notes.extend(words);
            targets.notes = notes.join(" ");
        }
        targets
    }

    /// A path that is written without its first slash.
    pub fn relative(path: &'a str) -> Self {
        let is_path = path.len() <= MAX_WORD_BYTES
            && path.starts_with(|c: char| c.is_ascii_lowercase() || c == '{')
            && !path.contains([' ', '.'])
            && path::split_host(path).is_none();
        let group =
            is_path.then(|| Group { paths: vec![path::without_query(path)], ..Group::default() });
        Self { groups: group.into_iter().collect(), notes: String::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    pub fn has_methods(&self) -> bool {
        self.groups.first().is_some_and(|group| !group.methods.is_empty())
    }

    /// Each method and path. `stated` is for the paths that have no method of their own.
    pub fn list(&self, stated: &Methods) -> Vec<Target> {
        let mut list = Vec::new();
        let Some(&first) = self.groups.first().and_then(|group| group.paths.first()) else {
            return list;
        };
        for group in &self.groups {
            let methods = if group.methods.is_empty() { stated } else { &group.methods };
            for &written in group.paths.iter().filter(|&&path| !is_abbreviated(path, first)) {
                let shortened = path::before_optional_end(written);
                let path = shortened.unwrap_or(written);
                // With several of each, the plan does not say which method goes with which path.
                let is_several =
                    group.paths.len() > 1 || shortened.is_some() || path.contains(['*', '?']);
                if path::is_definite(path) {
                    let methods = methods_at(path, methods, is_several);
                    list.extend(methods.into_iter().map(|method| (method, path.to_owned())));
                }
            }
        }
        list
    }
}

impl Group<'_> {
    fn add(&mut self, method: Option<&'static str>) {
        if !self.methods.contains(&method) {
            self.methods.push(method);
        }
    }

    /// What follows an arrow or a dash describes the route, even if it starts with a path.
    fn ends_at(&self, mark: &str, next: &str) -> bool {
        let awaits_methods = self.methods.is_empty() && methods_of_word(next).is_some();
        let is_dash = mark.contains(['→', '>', '⇒', '=', '—', '–', '-', '#']);
        is_dash && !self.paths.is_empty() && !awaits_methods
    }

    fn is_empty(&self) -> bool {
        self.methods.is_empty() && self.paths.is_empty()
    }
}

/// Whether `path` may only be the end of one, as `/logout` is after `/auth/login`.
fn is_abbreviated(path: &str, first: &str) -> bool {
    let starts_with_parameter = path::segments(path).next().is_some_and(path::is_parameter);
    !path::carries(path, first) && (path::segments(first).count() > 1 || starts_with_parameter)
}

fn methods_at(path: &str, methods: &Methods, is_several_paths: bool) -> Methods {
    if methods.is_empty() || methods.contains(&None) || methods.len() > 1 && is_several_paths {
        return vec![None];
    }
    // "GET/POST/PUT/DELETE /tools" is short for a collection and its items. One path is written.
    let changes = |method: &Option<&str>| matches!(method, Some("PUT" | "PATCH" | "DELETE"));
    let mut methods = methods.clone();
    if methods.contains(&Some("POST")) && methods.iter().any(changes) {
        let is_item = path::segments(path).next_back().is_some_and(path::is_parameter);
        methods.retain(|method| if is_item { *method != Some("POST") } else { !changes(method) });
    }
    methods
}
