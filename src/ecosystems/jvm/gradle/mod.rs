//! A Gradle project: its script, those that it applies, and what the scripts above give it.

mod catalog;
mod groovy;
mod script;

use std::collections::{HashMap, HashSet};

use self::catalog::Catalog;
use self::script::{Declaration, Item, Target, declarations};
use crate::ecosystems::Manifest;
use crate::ecosystems::shared::folders::relative;
use crate::ecosystems::shared::packages::package;
use crate::knowledge::Words;
use crate::workspace::{File, Workspace, path};

struct Project<'w> {
    workspace: &'w Workspace,
    folder: &'w str,
    /// The folder of the whole build.
    root: &'w str,
    manifest: Manifest,
    catalogs: HashMap<String, Option<Catalog>>,
    /// Build scripts that are applied by name, as plugins are.
    conventions: Option<HashMap<&'w str, &'w File>>,
    /// The scripts that are still to be read.
    pending: Vec<&'w File>,
}

pub fn read(file: &File, workspace: &Workspace) -> Manifest {
    let folder = path::parent(file.path());
    let has_settings = |folder: &&str| script_in(folder, "settings", workspace).is_some();
    let root = path::ancestors(file.path()).find(has_settings).unwrap_or(path::parent(folder));
    let mut project = Project {
        workspace,
        folder,
        root,
        manifest: Manifest { name: path::name(folder).to_owned(), ..Manifest::default() },
        catalogs: HashMap::new(),
        conventions: None,
        pending: vec![file],
    };
    // A project below a settings script, with none of its own, is built only as its member.
    project.manifest.lists_members = has_settings(&folder);
    let above = path::ancestors(folder).take_while(|above| path::within(above, root).is_some());
    for script in above.filter_map(|above| script_in(above, "build", workspace)) {
        for declaration in declarations(script) {
            let is_meant = match &declaration.target {
                Target::Own => false,
                Target::Below | Target::All => true,
                Target::Project(name) => project.folder_of(name).as_deref() == Some(folder),
            };
            if is_meant {
                project.take(&declaration, declaration.is_for_tests);
            }
        }
    }
    let mut seen = HashSet::new();
    while let Some(script) = project.pending.pop() {
        for declaration in
            if seen.insert(script.path()) { declarations(script) } else { Vec::new() }
        {
            // A project below may have no script, and so no manifest but this.
            let is_own = matches!(declaration.target, Target::Own | Target::All);
            project.take(&declaration, declaration.is_for_tests || !is_own);
        }
    }
    project.manifest
}

fn script_in<'w>(folder: &str, name: &str, workspace: &'w Workspace) -> Option<&'w File> {
    let find = |extension| workspace.file(&path::join(folder, &format!("{name}.{extension}"))?);
    find("gradle.kts").or_else(|| find("gradle"))
}

impl<'w> Project<'w> {
    fn take(&mut self, declaration: &Declaration, is_side: bool) {
        match &declaration.item {
            Item::Library(coordinates) => self.add(coordinates, is_side),
            Item::Plugin(id) => self.plugin(id, is_side),
            Item::Project(name) => self.refer(name, is_side),
            Item::Accessor(name) => self.accessor(name, is_side),
            Item::Script(name) => {
                let name = name.trim_start_matches('/');
                let find = |folder| self.workspace.file(&path::join(folder, name)?);
                let script = find(self.folder).or_else(|| find(self.root));
                self.pending.extend(script.filter(|_| !is_side));
            }
        }
    }

    fn add(&mut self, coordinates: &str, is_side: bool) {
        let mut parts = coordinates.splitn(4, ':');
        let name = Vec::from_iter(parts.by_ref().take(2)).join(":");
        let Manifest { packages, side_packages, .. } = &mut self.manifest;
        let list = if is_side { side_packages } else { packages };
        list.push(package(&name, parts.next().unwrap_or_default()));
    }

    fn plugin(&mut self, id: &str, is_side: bool) {
        self.add(id, is_side);
        if !is_side {
            self.manifest.is_program |= matches!(id, "application" | "war");
            let conventions = self.conventions.get_or_insert_with(|| conventions(self.workspace));
            // A script's package is a part of its id.
            let mut names = std::iter::successors(Some(id), |id| Some(id.split_once('.')?.1));
            self.pending.extend(names.find_map(|name| conventions.get(name)));
        }
    }

    fn accessor(&mut self, name: &str, is_side: bool) {
        let (owner, alias) = name.split_once('.').unwrap_or((name, ""));
        if owner == "projects" {
            let dashed = |name| Vec::from_iter(Words::of_name(name).iter()).join("-");
            let dashed = Vec::from_iter(alias.split('.').map(dashed)).join(":");
            let is_dashed = self.folder_of(&dashed).is_some_and(|it| self.is_project(&it));
            return self.refer(&if is_dashed { dashed } else { alias.replace('.', ":") }, is_side);
        }
        let find = || Catalog::find(owner, self.folder, self.workspace);
        let catalog = self.catalogs.entry(owner.to_owned()).or_insert_with(find);
        let found = catalog.as_ref().map(|it| it.coordinates(alias)).unwrap_or_default();
        if found.is_empty() {
            // What it stands for cannot be read, and most are named after their artifact.
            self.add(&Vec::from_iter(Words::of_name(name).iter()).join("-"), is_side);
        }
        for coordinates in found {
            if alias.starts_with("plugins.") {
                self.plugin(coordinates.split(':').next().unwrap_or_default(), is_side);
            } else {
                self.add(&coordinates, is_side);
            }
        }
    }

    fn refer(&mut self, name: &str, is_side: bool) {
        match self.folder_of(name).filter(|folder| self.is_project(folder) && !is_side) {
            Some(folder) => self.manifest.references.push(relative(self.folder, &folder)),
            // The settings may have moved it, and then its name finds it.
            None => self.add(name.rsplit(':').next().unwrap_or_default(), is_side),
        }
    }

    fn folder_of(&self, project: &str) -> Option<String> {
        path::join(self.root, &project.trim_start_matches(':').replace(':', "/"))
    }

    fn is_project(&self, folder: &str) -> bool {
        script_in(folder, "build", self.workspace).is_some()
    }
}

fn conventions(workspace: &Workspace) -> HashMap<&str, &File> {
    let named = workspace.files().filter_map(|file| {
        let path = file.path();
        let stem = path.strip_suffix(".gradle.kts").or_else(|| path.strip_suffix(".gradle"))?;
        path.contains("src/main/").then(|| (path::name(stem), file))
    });
    named.collect()
}
