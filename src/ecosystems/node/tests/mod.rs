mod broken;
mod lowering;
mod manifests;
mod resolving;
mod templates;

use super::Node;
use crate::ecosystems::Analyser;
use crate::workspace::Workspace;

fn outline(file: &str, text: &str) -> String {
    Node.lower(file, text).outline()
}

fn workspace(files: &[(&str, &str)]) -> Workspace {
    Workspace::from_files(files.iter().map(|(path, text)| (path.to_string(), (*text).into())))
        .unwrap()
}
