//! A Maven project, with what its parents give it.

use std::collections::HashMap;

use crate::ecosystems::Manifest;
use crate::ecosystems::shared::packages::{expand, package, part};
use crate::formats::{Setting, xml};
use crate::workspace::{File, Workspace, path};

const MAX_PARENTS: usize = 8;

pub fn read(file: &File, workspace: &Workspace) -> Option<Manifest> {
    let own = (file, xml(file.text())?);
    let lineage = std::iter::successors(Some(own), |(file, pom)| parent(file, pom, workspace));
    let lineage: Vec<_> = lineage.take(MAX_PARENTS).map(|(_, pom)| pom).collect();
    let properties = properties(&lineage);
    let packaging = part(&lineage[0], "packaging");
    let mut manifest = Manifest {
        name: expand("${project.groupId}:${project.artifactId}", &properties),
        is_program: packaging == Some("war"),
        is_settings_only: packaging == Some("pom"),
        lists_members: lineage[0].iter().any(|it| it.key == "project.modules.module"),
        ..Manifest::default()
    };
    for (depth, pom) in lineage.iter().enumerate() {
        let mut profile = "";
        for (index, setting) in pom.iter().enumerate() {
            // One property may be written in terms of another.
            let value = |name| {
                let written = part(&pom[index..], name).unwrap_or_default();
                expand(&expand(written, &properties), &properties)
            };
            let is_side = match setting.key.as_str() {
                "project.profiles.profile" => {
                    profile = part(&pom[index..], "id").unwrap_or_default();
                    continue;
                }
                "project.parent" if depth + 1 == lineage.len() => false,
                "project.dependencies.dependency" => value("scope") == "test",
                "project.profiles.profile.dependencies.dependency" => {
                    value("scope") == "test" || profile.starts_with("test")
                }
                _ => continue,
            };
            let name = format!("{}:{}", value("groupId"), value("artifactId"));
            let list = if is_side { &mut manifest.side_packages } else { &mut manifest.packages };
            list.push(package(&name, &value("version")));
        }
    }
    Some(manifest)
}

fn parent<'w>(
    file: &File,
    pom: &[Setting],
    workspace: &'w Workspace,
) -> Option<(&'w File, Vec<Setting>)> {
    let name = part(pom, "parent.artifactId")?;
    let place =
        path::join(path::parent(file.path()), part(pom, "parent.relativePath").unwrap_or(".."))?;
    let found =
        workspace.file(&place).or_else(|| workspace.file(&path::join(&place, "pom.xml")?))?;
    let parent = xml(found.text())?;
    (part(&parent, "artifactId") == Some(name)).then_some((found, parent))
}

fn properties(lineage: &[Vec<Setting>]) -> HashMap<String, String> {
    let mut properties = HashMap::new();
    for setting in lineage.iter().rev().flatten() {
        if let Some(name) = setting.key.strip_prefix("project.properties.") {
            properties.insert(name.to_owned(), setting.value.clone());
        }
    }
    for name in ["groupId", "artifactId", "version"] {
        let inherited = part(&lineage[0], &format!("parent.{name}")).unwrap_or_default();
        let own = part(&lineage[0], name).unwrap_or(inherited);
        properties.insert(format!("project.parent.{name}"), inherited.to_owned());
        properties.insert(format!("project.{name}"), own.to_owned());
    }
    properties
}
