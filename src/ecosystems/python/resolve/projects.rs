//! What the manifests say about where imports come from.

use std::collections::{HashMap, HashSet};

use crate::ecosystems::Manifest;
use crate::ecosystems::python::names;
use crate::workspace::{File, path};

#[derive(Default)]
pub struct Projects<'w> {
    by_folder: HashMap<&'w str, Project<'w>>,
    /// The folders of packaged projects, by the module that their name suggests.
    packaged: HashMap<String, &'w str>,
}

#[derive(Default)]
struct Project<'w> {
    /// The modules that its libraries are likely to provide.
    modules: HashSet<String>,
    /// The folders of the local projects that it installs.
    installs: Vec<&'w str>,
}

impl<'w> Projects<'w> {
    pub fn new(manifests: &[(&'w File, &Manifest)]) -> Self {
        let manifests = manifests.iter().filter(|(_, manifest)| !manifest.is_settings_only);
        let manifests = manifests.map(|(file, manifest)| {
            (path::ancestors(file.path()).nth(manifest.depth).unwrap_or_default(), *manifest)
        });
        let folders: HashSet<&str> = manifests.clone().map(|(folder, _)| folder).collect();
        let named: HashMap<&str, &str> =
            manifests.clone().map(|(folder, manifest)| (manifest.name.as_str(), folder)).collect();
        let mut projects = Self::default();
        for (folder, manifest) in manifests {
            if manifest.is_packaged {
                projects.packaged.insert(manifest.name.replace('-', "_"), folder);
            }
            let project = projects.by_folder.entry(folder).or_default();
            let referenced = manifest.references.iter().filter_map(|it| path::join(folder, it));
            project.installs.extend(referenced.filter_map(|it| folders.get(it.as_str()).copied()));
            for package in &manifest.packages {
                match named.get(package.name.split('[').next().unwrap_or_default()) {
                    Some(local) => project.installs.push(local),
                    None => project.modules.extend(modules(&package.name)),
                }
            }
        }
        projects
    }

    /// The folder of the project that `file` belongs to.
    pub fn root(&self, file: &'w File) -> &'w str {
        let mut folders = path::ancestors(file.path());
        folders.find(|folder| self.by_folder.contains_key(folder)).unwrap_or_default()
    }

    pub fn declares(&self, file: &File, module: &str) -> bool {
        self.around(file).any(|project| project.modules.contains(module))
    }

    /// The folders of the other projects in which `file` could find the module `top`.
    pub fn installed(&self, file: &File, top: &str) -> impl Iterator<Item = &'w str> {
        let mut folders: Vec<_> = self.around(file).flat_map(|it| &it.installs).copied().collect();
        folders.extend(self.packaged.get(top).filter(|_| !self.declares(file, top)));
        folders.into_iter()
    }

    fn around(&self, file: &File) -> impl Iterator<Item = &Project<'w>> {
        path::ancestors(file.path()).filter_map(|folder| self.by_folder.get(folder))
    }
}

/// An extra tends to bear the name of the library that it brings, as in `celery[redis]`.
fn modules(package: &str) -> Vec<String> {
    let name = package.split_once('[').map_or(package, |(_, extra)| extra.trim_end_matches(']'));
    names::modules_of(name)
}
