//! Python, with pip, uv, Poetry, PDM, Hatch, Pipenv, setuptools, conda or pixi.

mod lower;
mod manifests;
mod names;
mod resolve;
#[cfg(test)]
mod tests;

use super::analyser::{Analyser, Habits, Resolver};
use super::manifest::Manifest;
use crate::facts::FileFacts;
use crate::workspace::{File, Workspace};

pub struct Python;

impl Analyser for Python {
    fn habits(&self) -> Habits {
        Habits {
            entry_word: "__main__",
            loader_words: &["import_module", "__import__"],
            exports_imports: true,
            ..Habits::default()
        }
    }

    fn is_manifest(&self, file: &File) -> bool {
        manifests::is_manifest(file)
    }

    fn manifest(&self, file: &File, workspace: &Workspace) -> Option<Manifest> {
        manifests::read(file, workspace)
    }

    fn inline_manifest(&self, file: &File) -> Option<Manifest> {
        manifests::read_script(file)
    }

    fn lower(&self, path: &str, text: &str) -> FileFacts {
        lower::file(path, text)
    }

    fn resolver<'w>(
        &self,
        workspace: &'w Workspace,
        manifests: &[(&'w File, &Manifest)],
    ) -> Box<dyn Resolver<'w> + 'w> {
        Box::new(resolve::Modules::new(workspace, manifests))
    }

    fn modules_of(&self, package: &str) -> Vec<String> {
        names::modules_of(package)
    }

    fn normal_name(&self, package: &str) -> String {
        names::normal_name(package)
    }
}
