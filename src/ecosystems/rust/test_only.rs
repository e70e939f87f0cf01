//! The files that only `#[cfg(test)] mod name;` brings into a crate, and those below them.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::crates::Crates;
use super::declarations::{self, Declarations};
use crate::workspace::{File, Workspace, path};

/// A file with more possible holders than this counts as built.
const MAX_HOLDERS: usize = 64;

pub struct ModuleTree<'w> {
    /// By path.
    sources: HashMap<&'w str, Source>,
    /// By a file's name, the files whose `#[path]` may name it.
    namers: HashMap<&'w str, Vec<&'w File>>,
}

struct Source {
    may_leave_out: bool,
    declarations: OnceLock<Declarations>,
}

impl<'w> ModuleTree<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        let mut tree = Self { sources: HashMap::new(), namers: HashMap::new() };
        for file in workspace.files().filter(|file| path::extension(file.path()) == "rs") {
            let may_leave_out = declarations::may_leave_out(file.text());
            tree.sources
                .insert(file.path(), Source { may_leave_out, declarations: OnceLock::new() });
            for name in declarations::may_name(file.text()) {
                tree.namers.entry(name).or_default().push(file);
            }
        }
        tree.namers.values_mut().for_each(|files| files.dedup_by_key(|file| file.path()));
        tree
    }

    /// Whether every way up from the file to a crate's root passes a declaration that no build has.
    pub fn is_test_only(&self, crates: &Crates<'w>, file: &'w File) -> bool {
        if !self.may_be_left_out(crates, file) {
            return false;
        }
        let mut is_left_out = false;
        let reached = climb(file, |module| {
            let declaring = |holder| Some((holder, self.is_built(crates, holder, module)?));
            let holders: Vec<_> = self.holders(crates, module).filter_map(declaring).collect();
            // What nothing is seen to declare may be a root, or come from a macro.
            if holders.is_empty() || crates.is_root(module) {
                return None;
            }
            is_left_out |= holders.iter().any(|(_, is_built)| !is_built);
            Some(holders.into_iter().filter(|(_, is_built)| *is_built).map(|it| it.0).collect())
        });
        reached.is_some() && is_left_out
    }

    /// It parses nothing.
    fn may_be_left_out(&self, crates: &Crates<'w>, file: &'w File) -> bool {
        let holders = |module| Some(self.holders(crates, module).take(MAX_HOLDERS + 1).collect());
        let sources = climb(file, holders).into_iter().flatten();
        sources.filter_map(|it| self.sources.get(it.path())).any(|source| source.may_leave_out)
    }

    /// The files that may declare this one.
    fn holders(&self, crates: &Crates<'w>, file: &'w File) -> impl Iterator<Item = &'w File> {
        let namers = self.namers.get(path::name(file.path())).into_iter().flatten();
        crates.files_above(file).into_iter().chain(namers.copied())
    }

    /// `None` if `holder` does not declare `module`.
    fn is_built(&self, crates: &Crates<'w>, holder: &'w File, module: &File) -> Option<bool> {
        let read = || declarations::read(holder, &crates.inner_folder(holder));
        self.sources.get(holder.path())?.declarations.get_or_init(read).get(module.path()).copied()
    }
}

/// `start` and all that `above` leads to. `None` if it gives none, or they are too many.
fn climb<'w>(
    start: &'w File,
    mut above: impl FnMut(&'w File) -> Option<Vec<&'w File>>,
) -> Option<Vec<&'w File>> {
    let (mut reached, mut pending) = (vec![start], vec![start]);
    while let Some(file) = pending.pop() {
        for holder in above(file)? {
            if reached.iter().all(|known| known.path() != holder.path()) {
                reached.push(holder);
                pending.push(holder);
            }
        }
        if reached.len() > MAX_HOLDERS {
            return None;
        }
    }
    Some(reached)
}
