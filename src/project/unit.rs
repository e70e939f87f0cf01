//! One ecosystem's files under one folder: a package, a module, or loose files with no manifest.

use std::sync::Arc;

use foldhash::HashMap;

use super::evidence::Evidence;
use super::source::FileId;
use crate::ecosystems::{Habits, Manifest, habits};
use crate::knowledge::Ecosystem;
use crate::workspace::{File, path};

pub type UnitId = usize;

/// A manifest, with its file.
#[derive(Clone)]
pub struct Declaration<'w> {
    pub file: &'w File,
    pub ecosystem: Ecosystem,
    pub manifest: Arc<Manifest>,
}

/// Every list of files here is in path order.
pub struct Unit<'w> {
    pub folder: &'w str,
    pub ecosystem: Ecosystem,
    pub manifests: Vec<Declaration<'w>>,
    /// Source and pages that are runtime by their names or a start command.
    pub runtime: Vec<FileId>,
    /// Scripts, seeders and the like.
    pub aside: Vec<FileId>,
    /// Every file for which this folder is the nearest project, closed scopes left out.
    pub files: Vec<FileId>,
    pub starts: Vec<Start<'w>>,
    /// The units that it depends on, and those that depend on it.
    pub uses: Vec<UnitId>,
    pub users: Vec<UnitId>,
    /// The units of its ecosystem in the folders above it, nearest first, and in those below.
    pub above: Vec<UnitId>,
    pub below: Vec<UnitId>,
}

/// Something that starts a project.
#[derive(Clone)]
pub struct Start<'w> {
    pub name: String,
    /// The simple commands of its line, each as its words.
    pub commands: Vec<Vec<String>>,
    pub folder: String,
    pub evidence: Evidence<'w>,
    /// It describes a deployment, and is no mere convenience for developers.
    pub is_deployed: bool,
    pub is_worker: bool,
    /// The source file that it runs.
    pub target: Option<FileId>,
}

impl<'w> Declaration<'w> {
    /// The folder of the project that it speaks for.
    pub fn folder(&self) -> &'w str {
        path::ancestors(self.file.path()).nth(self.manifest.depth).unwrap_or_default()
    }
}

impl<'w> Unit<'w> {
    /// The first manifest that describes a project, and not only its tools.
    pub fn manifest(&self) -> Option<&'w File> {
        self.manifests.iter().find(|it| !it.manifest.is_settings_only).map(|it| it.file)
    }

    pub fn is(&self, quality: impl Fn(&Manifest) -> bool) -> bool {
        self.manifests.iter().any(|it| quality(&it.manifest))
    }

    pub fn habits(&self) -> Habits {
        habits(self.ecosystem)
    }

    pub fn has_code(&self) -> bool {
        !self.runtime.is_empty()
    }

    /// A path as seen from the unit's folder.
    pub fn own_part<'p>(&self, file: &'p str) -> &'p str {
        path::within(file, self.folder).unwrap_or(file)
    }
}

#[derive(Default)]
pub(super) struct Units<'w> {
    pub list: Vec<Unit<'w>>,
    by_folder: HashMap<&'w str, Vec<UnitId>>,
}

impl<'w> Units<'w> {
    pub fn at(&self, folder: &str) -> &[UnitId] {
        self.by_folder.get(folder).map_or(&[], Vec::as_slice)
    }

    pub fn find(&self, folder: &str, ecosystem: Ecosystem) -> Option<UnitId> {
        self.at(folder).iter().copied().find(|&unit| self.list[unit].ecosystem == ecosystem)
    }

    pub fn above(&self, file: &str, ecosystem: Ecosystem) -> impl Iterator<Item = UnitId> {
        path::ancestors(file).filter_map(move |folder| self.find(folder, ecosystem))
    }

    pub fn find_or_add(&mut self, folder: &'w str, ecosystem: Ecosystem) -> UnitId {
        self.find(folder, ecosystem).unwrap_or_else(|| {
            self.by_folder.entry(folder).or_default().push(self.list.len());
            self.list.push(Unit {
                folder,
                ecosystem,
                manifests: Vec::new(),
                runtime: Vec::new(),
                aside: Vec::new(),
                files: Vec::new(),
                starts: Vec::new(),
                uses: Vec::new(),
                users: Vec::new(),
                above: Vec::new(),
                below: Vec::new(),
            });
            self.list.len() - 1
        })
    }

    /// Finds which units depend on which, by package name or by path.
    pub fn link(&mut self) {
        if self.list.len() < 2 {
            return;
        }
        let mut by_name = HashMap::default();
        for (id, unit) in self.list.iter().enumerate() {
            let named = unit.manifests.iter().filter(|it| !it.manifest.name.is_empty());
            by_name.extend(named.map(|it| ((unit.ecosystem, artifact(&it.manifest.name)), id)));
        }
        let uses_of = |(id, unit): (UnitId, &Unit)| {
            let mut uses = Vec::new();
            for Declaration { file, manifest, .. } in &unit.manifests {
                let names = manifest.packages.iter().map(|package| artifact(&package.name));
                uses.extend(names.filter_map(|name| by_name.get(&(unit.ecosystem, name))));
                let folders = manifest.references.iter();
                let folders = folders.filter_map(|it| path::join(path::parent(file.path()), it));
                uses.extend(folders.filter_map(|folder| self.find(&folder, unit.ecosystem)));
            }
            uses.sort_unstable();
            uses.dedup();
            uses.retain(|&used| used != id);
            uses
        };
        let uses: Vec<_> = self.list.iter().enumerate().map(uses_of).collect();
        self.list.iter_mut().zip(uses).for_each(|(unit, uses)| unit.uses = uses);
    }

    /// Fills in what follows from the folders and from `uses`.
    pub fn relate(&mut self) {
        for id in 0..self.list.len() {
            let above: Vec<_> = self.above(self.list[id].folder, self.list[id].ecosystem).collect();
            above.iter().for_each(|&outer| self.list[outer].below.push(id));
            self.list[id].above = above;
            self.list[id].uses.clone().iter().for_each(|&used| self.list[used].users.push(id));
        }
    }
}

/// Modules of one build name each other with or without their group.
fn artifact(package: &str) -> &str {
    package.rsplit(':').next().unwrap_or(package)
}
