//! Go, with modules.

mod definitions;
mod expressions;
mod lower;
mod manifest;
mod names;
mod resolve;
mod statements;
#[cfg(test)]
mod tests;

use super::analyser::{Analyser, Habits, Neighbours, Resolver};
use super::manifest::Manifest;
use crate::facts::FileFacts;
use crate::workspace::{File, Workspace, path};

pub struct Go;

impl Analyser for Go {
    fn habits(&self) -> Habits {
        Habits {
            entry_word: "main",
            modules_are_paths: true,
            neighbours: Neighbours::Folder,
            builds_each_entry: true,
            compiles_all: true,
            meets_interfaces_unasked: true,
            initialiser: Some("init"),
            capitalises_methods: true,
            ..Habits::default()
        }
    }

    fn is_manifest(&self, file: &File) -> bool {
        matches!(path::name(file.path()), "go.mod" | "go.work")
    }

    fn manifest(&self, file: &File, workspace: &Workspace) -> Option<Manifest> {
        match path::name(file.path()) {
            "go.work" => manifest::of_workspace(file, workspace),
            _ => manifest::of_module(file),
        }
    }

    fn lower(&self, _path: &str, text: &str) -> FileFacts {
        lower::file(text)
    }

    fn head<'t>(&self, text: &'t str) -> Option<&'t str> {
        let last_import = text.rfind("\nimport")?;
        text[last_import..].find("\nfunc ").map(|end| &text[..last_import + end])
    }

    fn resolver<'w>(
        &self,
        workspace: &'w Workspace,
        manifests: &[(&'w File, &Manifest)],
    ) -> Box<dyn Resolver<'w> + 'w> {
        Box::new(resolve::Modules::new(workspace, manifests))
    }

    fn modules_of(&self, package: &str) -> Vec<String> {
        vec![names::unversioned(package)]
    }

    fn normal_name(&self, package: &str) -> String {
        names::unversioned(package)
    }
}
