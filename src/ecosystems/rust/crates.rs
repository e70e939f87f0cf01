//! A path leads to a module's file, or to a crate from elsewhere.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::manifest::{Crate, identifier};
use crate::ecosystems::{Alias, Origin, Resolution};
use crate::facts::Import;
use crate::workspace::{File, Workspace, path};

const STANDARD: [&str; 5] = ["std", "core", "alloc", "proc_macro", "test"];
/// Each file directly in one of these is the root of a crate.
const TARGET_FOLDERS: [&str; 4] = ["bin", "examples", "tests", "benches"];

pub struct Crates<'w> {
    workspace: &'w Workspace,
    /// By a crate's folder, what the first name of a path may be.
    names: BTreeMap<&'w str, BTreeMap<String, Target<'w>>>,
    /// Every library of the workspace, by its name.
    libraries: HashMap<String, &'w File>,
    /// By folder, the root files that manifests name.
    declared_roots: HashMap<&'w str, Vec<&'w File>>,
}

enum Target<'w> {
    Library(&'w File),
    Package(String),
}

/// A module: the files that may be its own, and the folder of those inside it.
struct Module<'w> {
    files: Vec<&'w File>,
    folder: String,
}

impl<'w> Module<'w> {
    fn rooted_at(root: &'w File) -> Self {
        Self { files: vec![root], folder: path::parent(root.path()).to_owned() }
    }
}

impl<'w> Crates<'w> {
    pub fn new(workspace: &'w Workspace, manifests: impl Iterator<Item = &'w File>) -> Self {
        let read =
            |file: &'w File| Some((path::parent(file.path()), Crate::read(file, workspace)?));
        let crates: BTreeMap<_, _> = manifests.filter_map(read).collect();
        let (names, libraries, declared_roots) = Default::default();
        let mut all = Self { workspace, names, libraries, declared_roots };
        for (folder, own) in &crates {
            let names = all.names.entry(folder).or_default();
            if let Some(library) = workspace.file(&own.library) {
                names.insert(own.library_name.clone(), Target::Library(library));
                all.libraries.entry(own.library_name.clone()).or_insert(library);
            }
            for dependency in &own.dependencies {
                let local = dependency.folder.as_deref().and_then(|folder| crates.get(folder));
                let target = match local.and_then(|it| workspace.file(&it.library)) {
                    Some(library) => Target::Library(library),
                    None => Target::Package(identifier(&dependency.package.name)),
                };
                names.entry(dependency.identifier.clone()).or_insert(target);
            }
            for root in own.programs.iter().chain([&own.library]) {
                if let Some(root) = workspace.file(root) {
                    all.declared_roots.entry(path::parent(root.path())).or_default().push(root);
                }
            }
        }
        all
    }

    fn file(&self, folder: &str, name: &str) -> Option<&'w File> {
        self.workspace.file(&path::join(folder, name)?)
    }

    /// The file of the module whose inner modules lie in `folder`, unless that is a crate's root.
    fn module_file(&self, folder: &str) -> Option<&'w File> {
        self.workspace.file(&format!("{folder}.rs")).or_else(|| self.file(folder, "mod.rs"))
    }

    fn roots_in(&self, folder: &str) -> Vec<&'w File> {
        let mut roots = self.declared_roots.get(folder).cloned().unwrap_or_default();
        if self.module_file(folder).is_none() {
            roots.extend(["lib.rs", "main.rs"].iter().filter_map(|name| self.file(folder, name)));
        }
        roots.sort_by_key(|root| root.path());
        roots.dedup_by_key(|root| root.path());
        roots
    }

    pub fn is_root(&self, file: &File) -> bool {
        let folder = path::parent(file.path());
        (TARGET_FOLDERS.contains(&path::name(folder)) && self.module_file(folder).is_none())
            || self.roots_in(folder).iter().any(|root| root.path() == file.path())
    }

    fn own_module(&self, file: &'w File) -> Module<'w> {
        if path::name(file.path()) == "mod.rs" || self.is_root(file) {
            return Module::rooted_at(file);
        }
        Module { files: vec![file], folder: file.path().trim_end_matches(".rs").to_owned() }
    }

    /// The folder of the modules inside the file.
    pub fn inner_folder(&self, file: &'w File) -> String {
        self.own_module(file).folder
    }

    /// The files of the nearest module around this one that is not written inline.
    pub fn files_above(&self, file: &File) -> Vec<&'w File> {
        let files_of = |folder| {
            let mut files = self.roots_in(folder);
            files.extend(self.module_file(folder));
            files.retain(|other| other.path() != file.path());
            (!files.is_empty()).then_some(files)
        };
        path::ancestors(file.path()).find_map(files_of).unwrap_or_default()
    }

    /// A library and a program that share a folder may each be the root.
    fn crate_module(&self, file: &'w File) -> Module<'w> {
        let module_in = |folder: &str| {
            let files = self.roots_in(folder);
            let is_root = !files.is_empty() || path::name(folder) == "bin";
            is_root.then(|| Module { files, folder: folder.to_owned() })
        };
        let above = || path::ancestors(file.path()).find_map(module_in);
        (!self.is_root(file)).then(above).flatten().unwrap_or_else(|| Module::rooted_at(file))
    }

    fn parent_module(&self, module: &Module) -> Module<'w> {
        let folder = path::parent(&module.folder);
        let files = self.module_file(folder).map_or_else(|| self.roots_in(folder), |it| vec![it]);
        Module { files, folder: folder.to_owned() }
    }

    /// The module that a path's first name stands for, or else the package's real name.
    fn start<'a>(&'a self, importer: &'w File, name: &'a str) -> Result<Module<'w>, &'a str> {
        match name {
            "crate" => return Ok(self.crate_module(importer)),
            "self" => return Ok(self.own_module(importer)),
            "super" => return Ok(self.parent_module(&self.own_module(importer))),
            _ if STANDARD.contains(&name) => return Err(name),
            _ => {}
        }
        if name.ends_with(".rs") {
            let folder = path::parent(importer.path());
            let missing = || Module { files: Vec::new(), folder: folder.to_owned() };
            return Ok(self.file(folder, name).map_or_else(missing, Module::rooted_at));
        }
        let names = path::ancestors(importer.path()).find_map(|folder| self.names.get(folder));
        match names.and_then(|names| names.get(name)) {
            Some(Target::Library(root)) => Ok(Module::rooted_at(root)),
            Some(Target::Package(real)) => Err(real),
            None => self.undeclared(importer, name).ok_or(name),
        }
    }

    /// A name that no manifest gives may be a module that `use super::*` or `use crate::*` did.
    fn undeclared(&self, importer: &'w File, name: &str) -> Option<Module<'w>> {
        let holders = [self.parent_module(&self.own_module(importer)), self.crate_module(importer)];
        let module = holders.iter().find_map(|holder| {
            let folder = path::join(&holder.folder, name)?;
            let file = self.module_file(&folder).filter(|it| it.path() != importer.path())?;
            path::within(importer.path(), &folder)
                .is_none()
                .then(|| Module { files: vec![file], folder })
        });
        let library = || self.libraries.get(name).map(|root| Module::rooted_at(root));
        module.or_else(library)
    }

    pub fn resolve(&self, importer: &'w File, import: &Import) -> Resolution<'w> {
        let mut names = import.module.split("::");
        let mut module = match self.start(importer, names.next().unwrap_or_default()) {
            Ok(module) => module,
            Err(package) => {
                let is_standard = STANDARD.contains(&package);
                let origin = if is_standard { Origin::Provided } else { Origin::Installed };
                let module = names.fold(package.to_owned(), |path, name| path + "." + name);
                return Resolution::Package { module: module.into(), origin };
            }
        };
        // A module without a file is written inline, and its items are those of the file around it.
        let mut has_file = true;
        for name in names.chain(import.member.as_deref()) {
            if name == "super" {
                module = self.parent_module(&module);
                continue;
            }
            module.folder = path::join(&module.folder, name).unwrap_or_default();
            let file = self.module_file(&module.folder);
            has_file = file.is_some();
            module.files = file.map_or(module.files, |file| vec![file]);
        }
        if module.files.is_empty() || !(has_file || import.is_open || import.member.is_some()) {
            return Resolution::Unknown;
        }
        Resolution::Files {
            files: module.files,
            member: import.member.clone().filter(|_| !has_file),
        }
    }

    pub fn aliases(&self) -> Vec<Alias> {
        let renamed = self.names.values().flatten().filter_map(|(name, target)| match target {
            Target::Package(real) if real != name => Some((name, real)),
            _ => None,
        });
        let alias =
            |(name, real): (&String, &String)| Alias { name: name.clone(), target: real.clone() };
        BTreeSet::from_iter(renamed).into_iter().map(alias).collect()
    }
}
