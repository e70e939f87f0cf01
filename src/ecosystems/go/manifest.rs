//! `go.mod` and `go.work`.

use gomod_parser::{GoMod, ModuleDependency, Replacement};

use super::names::unversioned;
use crate::ecosystems::{Manifest, Package};
use crate::workspace::{File, Workspace, path};

pub fn of_module(file: &File) -> Option<Manifest> {
    let module = parse(file.text())?;
    let required = |indirect| {
        module.require.iter().filter(|it| it.indirect == indirect).map(package).collect()
    };
    Some(Manifest {
        name: module.module.clone(),
        packages: required(false),
        side_packages: required(true),
        references: local_replacements(&module).map(|(_, folder)| folder.to_owned()).collect(),
        is_sealed: true,
        ..Manifest::default()
    })
}

/// The modules of a workspace are built with the requirements of them all.
pub fn of_workspace(file: &File, workspace: &Workspace) -> Option<Manifest> {
    let mut folders = directives(file.text())?;
    folders.retain(|(verb, _)| *verb == "use");
    folders.sort_unstable();
    folders.dedup();
    let members = folders.iter().filter_map(|(_, entry)| {
        let folder = entry.split_whitespace().next()?.trim_matches('"');
        let member = path::join(path::parent(file.path()), &format!("{folder}/go.mod"))?;
        parse(workspace.file(&member)?.text())
    });
    let side_packages = members.flat_map(|it| it.require).map(|it| package(&it)).collect();
    Some(Manifest { side_packages, lists_members: true, ..Manifest::default() })
}

/// Each module path that is replaced by a folder, with that folder.
pub fn local_replacements(module: &GoMod) -> impl Iterator<Item = (&str, &str)> {
    module.replace.iter().filter_map(|replace| match &replace.replacement {
        Replacement::FilePath(folder) => Some((replace.module_path.as_str(), folder.as_str())),
        Replacement::Module(_) => None,
    })
}

/// The parser takes only the layout that `go mod tidy` writes, so it is given a directive a line.
pub fn parse(text: &str) -> Option<GoMod> {
    let mut tidy = String::with_capacity(text.len());
    for (verb, entry) in directives(text)? {
        let (entry, comment) = entry.split_once("//").unwrap_or((entry, ""));
        let entry = entry.trim_end().replace('"', "");
        match verb {
            "require" if comment.trim_start().starts_with("indirect") => {
                tidy.extend([verb, " ", &entry, " // indirect\n"]);
            }
            "module" | "require" | "replace" => tidy.extend([verb, " ", &entry, "\n"]),
            "go" | "toolchain" | "godebug" | "tool" | "exclude" | "retract" | "ignore" | "use" => {}
            _ => return None,
        }
    }
    tidy.parse().ok()
}

/// Each entry with its verb, which may be that of its block. `None` if a block is left open.
fn directives(text: &str) -> Option<Vec<(&str, &str)>> {
    let mut found = Vec::new();
    let mut block = None;
    for line in text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with("//")) {
        let (verb, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
        match (block, rest.trim_start().strip_prefix('(')) {
            (Some(_), _) if line.starts_with(')') => block = None,
            (Some(verb), _) => found.push((verb, line)),
            (None, Some(inside)) if inside.trim_start().starts_with(')') => {}
            (None, Some(_)) => block = Some(verb),
            (None, None) => found.push((verb, rest.trim_start())),
        }
    }
    block.is_none().then_some(found)
}

fn package(required: &ModuleDependency) -> Package {
    let version = semver::Version::parse(required.module.version.trim_start_matches('v')).ok();
    let at_least = version.map(|it| [it.major, it.minor, it.patch].map(|part| part as u32));
    let below = at_least.map(|[major, ..]| [major.max(1).saturating_add(1), 0, 0]);
    Package { name: unversioned(&required.module.module_path), at_least, below }
}
