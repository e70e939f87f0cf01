//! Ruby, with Bundler.

mod assignments;
mod branches;
mod bundler;
mod calls;
mod definitions;
mod expressions;
mod heredocs;
mod literals;
mod lowerer;
mod requires;
mod resolve;
#[cfg(test)]
mod tests;

use super::analyser::{Analyser, Habits, Neighbours, Resolver};
use super::manifest::Manifest;
use crate::facts::FileFacts;
use crate::workspace::{File, Workspace, path};

pub struct Ruby;

impl Analyser for Ruby {
    fn habits(&self) -> Habits {
        Habits {
            entry_word: "__FILE__",
            loader_words: &["require", "load"],
            modules_are_paths: true,
            neighbours: Neighbours::Namesakes,
            reopens_modules: true,
            sees_members: true,
            autoloads: true,
            ..Habits::default()
        }
    }

    fn is_manifest(&self, file: &File) -> bool {
        let name = path::name(file.path());
        matches!(name, "Gemfile" | "gems.rb") || path::extension(name) == "gemspec"
    }

    fn manifest(&self, file: &File, workspace: &Workspace) -> Option<Manifest> {
        bundler::manifest(file, workspace)
    }

    fn inline_manifest(&self, file: &File) -> Option<Manifest> {
        bundler::inline_manifest(file.text())
    }

    fn lower(&self, _path: &str, text: &str) -> FileFacts {
        lowerer::lower(text).facts
    }

    fn resolver<'w>(
        &self,
        workspace: &'w Workspace,
        manifests: &[(&'w File, &Manifest)],
    ) -> Box<dyn Resolver<'w> + 'w> {
        Box::new(resolve::LoadPath::new(workspace, manifests))
    }

    fn modules_of(&self, package: &str) -> Vec<String> {
        resolve::features_of(package)
    }
}
