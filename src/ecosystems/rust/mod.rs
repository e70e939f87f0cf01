//! Rust, with Cargo.

mod attributes;
mod branches;
mod crates;
mod declarations;
mod expressions;
mod items;
mod lower;
mod macros;
mod manifest;
mod paths;
mod patterns;
mod resolve;
mod test_only;
#[cfg(test)]
mod tests;
mod tokens;

use super::analyser::{Analyser, Habits, Resolver};
use super::manifest::Manifest;
use crate::facts::FileFacts;
use crate::workspace::{File, Workspace, path};

pub struct Rust;

impl Analyser for Rust {
    fn habits(&self) -> Habits {
        Habits {
            entry_word: "main",
            builds_each_entry: true,
            compiles_all: true,
            exports_imports: true,
            ..Habits::default()
        }
    }

    fn is_manifest(&self, file: &File) -> bool {
        path::name(file.path()) == "Cargo.toml"
    }

    fn manifest(&self, file: &File, workspace: &Workspace) -> Option<Manifest> {
        manifest::Crate::read(file, workspace).map(manifest::Crate::into_manifest)
    }

    fn lower(&self, _path: &str, text: &str) -> FileFacts {
        lower::file(text)
    }

    fn resolver<'w>(
        &self,
        workspace: &'w Workspace,
        manifests: &[(&'w File, &Manifest)],
    ) -> Box<dyn Resolver<'w> + 'w> {
        Box::new(resolve::Modules::new(workspace, manifests.iter().map(|(file, _)| *file)))
    }

    fn modules_of(&self, package: &str) -> Vec<String> {
        vec![manifest::identifier(package.split('[').next().unwrap_or(package))]
    }

    fn normal_name(&self, package: &str) -> String {
        manifest::normal_name(package)
    }
}
