//! The files that say what a Python project installs.

mod conda;
mod pip;
mod reader;
mod requirement;
mod setuptools;
mod tables;

use ruff_python_ast::script::ScriptTag;

use self::reader::Reader;
use crate::ecosystems::Manifest;
use crate::workspace::{File, Workspace, path};

#[derive(Clone, Copy)]
enum Kind {
    Requirements,
    Pyproject,
    Pipfile,
    Pixi,
    SetupScript,
    SetupConfig,
    Conda,
}

pub fn is_manifest(file: &File) -> bool {
    match kind(file.path()) {
        Some(Kind::SetupScript) => setuptools::is_setup_script(file),
        Some(Kind::Conda) => conda::is_environment(file),
        kind => kind.is_some(),
    }
}

pub fn read(file: &File, workspace: &Workspace) -> Option<Manifest> {
    let mut reader = Reader::new(workspace, path::parent(file.path()));
    match kind(file.path())? {
        Kind::Requirements => {
            reader.manifest.depth = usize::from(is_in_requirements_folder(file.path()));
            reader.include(path::name(file.path()));
        }
        Kind::Pyproject => reader.pyproject(&tables::parse(file.text())?),
        Kind::Pipfile => reader.pipfile(&tables::parse(file.text())?),
        Kind::Pixi => reader.pixi(&tables::parse(file.text())?),
        Kind::SetupScript => reader.setup_script(file),
        Kind::SetupConfig => reader.setup_config(file),
        Kind::Conda => reader.conda(file),
    }
    Some(reader.finish())
}

/// The metadata of PEP 723.
pub fn read_script(file: &File) -> Option<Manifest> {
    let tag = ScriptTag::parse(file.text().as_bytes())?;
    let Some(root) = tables::parse(tag.metadata()) else {
        return Some(Manifest::salvage(tag.metadata()));
    };
    let no_files = Workspace::default();
    let mut reader = Reader::new(&no_files, "");
    reader.script(&root);
    Some(reader.finish())
}

fn kind(file: &str) -> Option<Kind> {
    let stem = path::stem(file);
    Some(match (stem, path::extension(file)) {
        ("pyproject", "toml") => Kind::Pyproject,
        ("pixi", "toml") => Kind::Pixi,
        ("Pipfile", "") => Kind::Pipfile,
        ("setup", "py") => Kind::SetupScript,
        ("setup", "cfg") => Kind::SetupConfig,
        (_, "yml" | "yaml") if stem.starts_with("environment") || stem.starts_with("conda") => {
            Kind::Conda
        }
        (_, "txt" | "in" | "pip") => {
            let stem = stem.to_lowercase();
            let is_list = stem.contains("requirement") || is_in_requirements_folder(file);
            return (is_list && !stem.contains("constraint")).then_some(Kind::Requirements);
        }
        _ => return None,
    })
}

fn is_in_requirements_folder(file: &str) -> bool {
    path::name(path::parent(file)) == "requirements"
}
