//! `Cargo.toml`.

use std::collections::HashMap;

use semver::{Comparator, Op, VersionReq};
use toml::{Table, Value};

use crate::ecosystems::shared::folders::relative;
use crate::ecosystems::{Manifest, Package};
use crate::knowledge::record::Version;
use crate::workspace::{File, Workspace, path};

/// The tables of dependencies, and whether the running application gets them.
const GROUPS: [(&str, bool); 3] =
    [("dependencies", true), ("dev-dependencies", false), ("build-dependencies", false)];

pub struct Crate {
    name: String,
    /// What code calls its library.
    pub library_name: String,
    /// From the workspace's root, whether it is there or not.
    pub library: String,
    /// The root files of the programs that it declares.
    pub programs: Vec<String>,
    pub dependencies: Vec<Dependency>,
    is_program: bool,
    lists_members: bool,
}

pub struct Dependency {
    /// What code calls it.
    pub identifier: String,
    pub package: Package,
    /// Where it is a crate of the workspace: its folder, from the root.
    pub folder: Option<String>,
    /// The same folder, from the crate's own.
    reference: Option<String>,
    features: Vec<String>,
    is_runtime: bool,
}

/// The registry does not tell `_` from `-`.
pub fn normal_name(package: &str) -> String {
    package.replace('_', "-")
}

pub fn identifier(package: &str) -> String {
    package.replace('-', "_")
}

fn parse(file: &File) -> Option<Value> {
    file.text().parse::<Table>().ok().map(Value::Table)
}

fn text<'v>(table: Option<&'v Value>, key: &str) -> Option<&'v str> {
    table?.get(key)?.as_str()
}

fn entries<'v>(table: &'v Value, key: &str) -> impl Iterator<Item = (&'v String, &'v Value)> {
    table.get(key).and_then(Value::as_table).into_iter().flatten()
}

fn items(list: Option<&Value>) -> impl Iterator<Item = &Value> {
    list.and_then(Value::as_array).into_iter().flatten()
}

impl Crate {
    pub fn read(file: &File, workspace: &Workspace) -> Option<Self> {
        let (root, folder) = (parse(file)?, path::parent(file.path()));
        let name = text(root.get("package"), "name").unwrap_or_default();
        let programs = items(root.get("bin"));
        let has_main = path::join(folder, "src/main.rs").and_then(|it| workspace.file(&it));
        let library = text(root.get("lib"), "path").unwrap_or("src/lib.rs");
        Some(Self {
            name: normal_name(name),
            library_name: identifier(text(root.get("lib"), "name").unwrap_or(name)),
            library: path::join(folder, library).unwrap_or_default(),
            programs: programs
                .filter_map(|it| path::join(folder, text(Some(it), "path")?))
                .collect(),
            dependencies: dependencies(&root, file, workspace),
            is_program: !name.is_empty() && (has_main.is_some() || root.get("bin").is_some()),
            lists_members: root.get("workspace").is_some_and(|it| it.get("members").is_some()),
        })
    }

    pub fn into_manifest(self) -> Manifest {
        let mut manifest = Manifest {
            is_settings_only: self.name.is_empty() && self.dependencies.is_empty(),
            name: self.name,
            is_program: self.is_program,
            lists_members: self.lists_members,
            is_sealed: true,
            ..Manifest::default()
        };
        for Dependency { package, reference, features, is_runtime, .. } in self.dependencies {
            manifest.references.extend(reference.filter(|_| is_runtime));
            let list =
                if is_runtime { &mut manifest.packages } else { &mut manifest.side_packages };
            let with_feature = |feature: &String| Package {
                name: format!("{}[{}]", package.name, normal_name(feature)),
                ..package.clone()
            };
            list.push(package.clone());
            list.extend(features.iter().map(with_feature));
        }
        manifest
    }
}

fn dependencies(root: &Value, file: &File, workspace: &Workspace) -> Vec<Dependency> {
    let folder = path::parent(file.path());
    let shared = std::cell::LazyCell::new(|| shared_dependencies(root, file, workspace));
    let mut switched = switched_features(root);
    let mut found = Vec::new();
    let owners: Vec<_> = [root].into_iter().chain(entries(root, "target").map(|it| it.1)).collect();
    for (group, is_runtime) in GROUPS {
        for (key, own) in owners.iter().flat_map(|owner| entries(owner, group)) {
            let (base, entry) = match own.get("workspace") {
                None => (folder, own),
                Some(_) => match shared.as_ref().and_then(|(at, all)| Some((at, all.get(key)?))) {
                    Some((base, entry)) => (base.as_str(), entry),
                    None => continue,
                },
            };
            let listed = items(entry.get("features")).chain(items(own.get("features")));
            let listed = listed.filter_map(Value::as_str);
            let listed = listed.chain(switched.remove(key.as_str()).unwrap_or_default());
            let mut features: Vec<_> = listed.map(str::to_owned).collect();
            features.sort();
            features.dedup();
            let target = text(Some(entry), "path").and_then(|it| path::join(base, it));
            found.push(Dependency {
                identifier: identifier(key),
                package: package(key, entry),
                reference: target.as_ref().map(|target| relative(folder, target)),
                folder: target,
                features,
                is_runtime,
            });
        }
    }
    found
}

/// The `[workspace.dependencies]` that a member may inherit, with the folder of their manifest.
fn shared_dependencies(root: &Value, file: &File, all: &Workspace) -> Option<(String, Value)> {
    let named = text(root.get("package"), "workspace");
    let named = named.and_then(|it| path::join(path::parent(file.path()), it));
    named.as_deref().into_iter().chain(path::ancestors(file.path())).find_map(|folder| {
        let manifest = parse(all.file(&path::join(folder, "Cargo.toml")?)?)?;
        Some((folder.to_owned(), manifest.get("workspace")?.get("dependencies")?.clone()))
    })
}

/// By dependency, the features that the crate's own turn on, as `sqlx/postgres` does.
fn switched_features(root: &Value) -> HashMap<&str, Vec<&str>> {
    let mut switched = HashMap::<_, Vec<_>>::new();
    let listed = entries(root, "features").flat_map(|(_, list)| items(Some(list)));
    for (dependency, feature) in listed.filter_map(|it| it.as_str()?.split_once('/')) {
        switched.entry(dependency.trim_end_matches('?')).or_default().push(feature);
    }
    switched
}

fn package(key: &str, entry: &Value) -> Package {
    let name = normal_name(text(Some(entry), "package").unwrap_or(key));
    let version = entry.as_str().or(text(Some(entry), "version"));
    let range = version.and_then(|it| VersionReq::parse(it).ok()).unwrap_or_default();
    let bounds = || range.comparators.iter().map(bounds);
    let at_least = bounds().filter_map(|(least, _)| least).max();
    Package { name, at_least, below: bounds().filter_map(|(_, below)| below).min() }
}

fn bounds(comparator: &Comparator) -> (Option<Version>, Option<Version>) {
    let given = [Some(comparator.major), comparator.minor, comparator.patch];
    let version = given.map(|part| part.unwrap_or(0) as u32);
    let last = given.iter().flatten().count() - 1;
    let raised = |place: usize| {
        let mut next = version;
        next[place] = next[place].saturating_add(1);
        next[place + 1..].fill(0);
        Some(next)
    };
    match comparator.op {
        Op::Caret => (Some(version), raised(version.iter().position(|it| *it > 0).unwrap_or(last))),
        Op::Tilde => (Some(version), raised(last.min(1))),
        Op::Greater => (raised(last), None),
        Op::GreaterEq => (Some(version), None),
        Op::Less => (None, Some(version)),
        Op::LessEq => (None, raised(last)),
        _ => (Some(version), raised(last)),
    }
}
