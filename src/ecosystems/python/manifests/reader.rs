//! The state of one manifest's reading. The files beside this one add to it, a format each.

use std::collections::HashSet;

use crate::ecosystems::Manifest;
use crate::workspace::{File, Workspace, path};

/// A manifest as it is read, with the requirements files that it names.
pub struct Reader<'w> {
    pub manifest: Manifest,
    pub workspace: &'w Workspace,
    /// What the names of further files start from.
    pub folder: &'w str,
    pub unread: Vec<&'w File>,
    seen: HashSet<&'w str>,
}

impl<'w> Reader<'w> {
    pub fn new(workspace: &'w Workspace, folder: &'w str) -> Self {
        let (manifest, unread, seen) = Default::default();
        Self { manifest, workspace, folder, unread, seen }
    }

    /// Has a requirements file read, once.
    pub fn include(&mut self, relative: &str) {
        let file = path::join(self.folder, relative).and_then(|path| self.workspace.file(&path));
        self.unread.extend(file.filter(|file| self.seen.insert(file.path())));
    }

    pub fn finish(mut self) -> Manifest {
        while let Some(file) = self.unread.pop() {
            self.folder = path::parent(file.path());
            self.requirements(file.text());
        }
        self.manifest
    }
}
