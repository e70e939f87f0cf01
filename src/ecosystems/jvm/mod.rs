//! Java and Kotlin, with Maven or Gradle. A package is `group:artifact`, or a Gradle plugin's id.

mod gradle;
mod java;
mod kotlin;
mod maven;
mod names;
mod resolve;
#[cfg(test)]
mod tests;

use super::analyser::{Analyser, Habits, Neighbours, Resolver};
use super::manifest::Manifest;
use crate::facts::FileFacts;
use crate::workspace::{File, Workspace, path};

pub struct Jvm;

impl Analyser for Jvm {
    fn habits(&self) -> Habits {
        Habits {
            entry_word: "main",
            loader_words: &["forName"],
            neighbours: Neighbours::Folder,
            sees_members: true,
            compiles_all: true,
            autoloads: true,
            ..Habits::default()
        }
    }

    fn is_manifest(&self, file: &File) -> bool {
        matches!(path::name(file.path()), "pom.xml" | "build.gradle" | "build.gradle.kts")
    }

    fn manifest(&self, file: &File, workspace: &Workspace) -> Option<Manifest> {
        if path::extension(file.path()) == "xml" {
            maven::read(file, workspace)
        } else {
            Some(gradle::read(file, workspace))
        }
    }

    fn lower(&self, path: &str, text: &str) -> FileFacts {
        match path::extension(path) {
            "kt" | "kts" => kotlin::lower(text),
            _ => java::lower(text),
        }
    }

    fn resolver<'w>(
        &self,
        workspace: &'w Workspace,
        _manifests: &[(&'w File, &Manifest)],
    ) -> Box<dyn Resolver<'w> + 'w> {
        Box::new(resolve::Sources::new(workspace))
    }

    /// By custom, an artifact's classes lie below its group.
    fn modules_of(&self, package: &str) -> Vec<String> {
        vec![package.split(':').next().unwrap_or_default().to_owned()]
    }
}
