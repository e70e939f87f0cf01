//! An import names a class or a function by its package, wherever its file lies.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::names::is_class;
use crate::ecosystems::shared::packages::declared_namespace;
use crate::ecosystems::{Origin, Resolution, Resolver};
use crate::facts::{Import, Name};
use crate::workspace::{File, Workspace, path};

/// The packages of the JDK, of Kotlin's standard library and of Android.
const PROVIDED: [&str; 11] = [
    "java",
    "javax",
    "jdk",
    "sun",
    "com.sun",
    "org.w3c.dom",
    "org.xml.sax",
    "org.ietf.jgss",
    "kotlin",
    "android",
    "dalvik",
];

pub struct Sources<'w> {
    workspace: &'w Workspace,
    index: OnceLock<Index<'w>>,
}

#[derive(Default)]
struct Index<'w> {
    by_package: HashMap<Name, Vec<&'w File>>,
    by_class: HashMap<(Name, &'w str), Vec<&'w File>>,
}

impl<'w> Sources<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, index: OnceLock::new() }
    }

    fn index(&self) -> &Index<'w> {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for file in self.workspace.files() {
                if !matches!(path::extension(file.path()), "java" | "kt") {
                    continue;
                }
                let package = declared_namespace(file.text(), "package").unwrap_or_default();
                index.by_package.entry(package.clone()).or_default().push(file);
                index.by_class.entry((package, path::stem(file.path()))).or_default().push(file);
            }
            index
        })
    }

    /// The files of `package` that could define `name`.
    fn definers(&self, package: &str, name: Option<&str>, importer: &File) -> Vec<&'w File> {
        let Index { by_package, by_class } = self.index();
        let Some(files) = by_package.get(package) else { return Vec::new() };
        let Some(name) = name else { return visible(files.iter().copied(), importer) };
        let namesakes = by_class.get(&(package.into(), name)).into_iter().flatten();
        let namesakes = visible(namesakes.copied(), importer);
        if !namesakes.is_empty() {
            return namesakes;
        }
        // A Kotlin file may define any name, and Java sees its functions in a class `FileKt`.
        let could_define = |file: &&File| {
            path::extension(file.path()) == "kt"
                && (name.strip_suffix("Kt") == Some(path::stem(file.path()))
                    || file.text().contains(name))
        };
        visible(files.iter().copied().filter(could_define), importer)
    }
}

impl<'w> Resolver<'w> for Sources<'w> {
    fn resolve(&self, importer: &'w File, import: &Import) -> Resolution<'w> {
        let module = import.module.as_str();
        if import.is_computed {
            return Resolution::Unknown;
        }
        let is_below = |root: &&str| {
            module.strip_prefix(root).is_some_and(|it| it.is_empty() || it.starts_with('.'))
        };
        if PROVIDED.iter().any(is_below) {
            return Resolution::Package { module: module.into(), origin: Origin::Provided };
        }
        // `import static a.B.*` opens a class.
        let class_start = module.match_indices('.').find(|(at, _)| is_class(&module[at + 1..]));
        let (package, name) = match class_start {
            Some((at, _)) => (&module[..at], module[at + 1..].split('.').next()),
            None => (module, import.member.as_deref()),
        };
        let files = self.definers(package, name, importer);
        if !files.is_empty() {
            Resolution::Files { files, member: name.map(Name::from) }
        } else if self.definers(package, None, importer).is_empty() {
            Resolution::Package { module: module.into(), origin: Origin::Installed }
        } else {
            // The build generates it.
            Resolution::Unknown
        }
    }
}

/// A file's module and source set, as in `module/src/set/`.
fn place(file: &File) -> (&str, &str) {
    let path = file.path();
    let split = path.split_once("/src/").or_else(|| Some(("", path.strip_prefix("src/")?)));
    let (module, rest) = split.unwrap_or_default();
    (module, rest.split_once('/').map_or("", |(set, _)| set))
}

/// Only tests see tests, and a module's own classes hide those of others.
fn visible<'w>(files: impl Iterator<Item = &'w File>, importer: &File) -> Vec<&'w File> {
    let is_test = |set: &str| set.starts_with("test") || set.ends_with("Test") || set == "it";
    let (module, set) = place(importer);
    let mut files: Vec<_> = files.filter(|file| is_test(set) || !is_test(place(file).1)).collect();
    if files.iter().any(|file| place(file).0 == module) {
        files.retain(|file| place(file).0 == module);
    }
    files
}
