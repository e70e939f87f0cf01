//! C#, with MSBuild projects.

mod csharp;
mod globals;
mod msbuild;
mod razor;
mod resolve;
mod script;
#[cfg(test)]
mod tests;

use super::analyser::{Analyser, Habits, Neighbours, Resolver};
use super::manifest::Manifest;
use crate::facts::FileFacts;
use crate::workspace::{File, Workspace, path};

pub struct Dotnet;

impl Analyser for Dotnet {
    fn habits(&self) -> Habits {
        Habits {
            entry_word: "Main",
            loader_words: &["GetType"],
            neighbours: Neighbours::Namesakes,
            shares_imports: true,
            sees_members: true,
            compiles_all: true,
            needs_manifest: true,
            annotation_suffix: "Attribute",
            autoloads: true,
            capitalises_methods: true,
            ..Habits::default()
        }
    }

    fn is_manifest(&self, file: &File) -> bool {
        let name = path::name(file.path());
        path::extension(name) == "csproj" || name == "packages.config" || msbuild::is_shared(name)
    }

    fn manifest(&self, file: &File, workspace: &Workspace) -> Option<Manifest> {
        msbuild::read(file, workspace)
    }

    fn inline_manifest(&self, file: &File) -> Option<Manifest> {
        script::read(file)
    }

    fn lower(&self, path: &str, text: &str) -> FileFacts {
        match path::extension(path) {
            "razor" | "cshtml" => razor::lower(text),
            _ => csharp::lower(text),
        }
    }

    fn resolver<'w>(
        &self,
        workspace: &'w Workspace,
        manifests: &[(&'w File, &Manifest)],
    ) -> Box<dyn Resolver<'w> + 'w> {
        Box::new(resolve::Namespaces::new(workspace, manifests))
    }
}
