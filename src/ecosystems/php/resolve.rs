//! What a name or an included path means.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::{composer, declarations, grammar};
use crate::ecosystems::analyser::{Origin, Resolution, Resolver};
use crate::ecosystems::manifest::Manifest;
use crate::facts::Import;
use crate::workspace::{File, Workspace, path};

/// The namespaces of PHP itself and of its extensions, which Composer does not install.
const PROVIDED: [&str; 17] = [
    "BcMath",
    "Cassandra",
    "Dom",
    "Ds",
    "FFI",
    "FTP",
    "LDAP",
    "MongoDB\\BSON",
    "MongoDB\\Driver",
    "OpenSwoole",
    "Pdo",
    "PgSql",
    "Random",
    "RdKafka",
    "Relay",
    "Swoole",
    "Uri",
];
/// How many files that might declare one name are parsed, the nearest first.
const MAX_CANDIDATES: usize = 32;

pub struct Autoloader<'w> {
    workspace: &'w Workspace,
    /// The projects by their folders.
    projects: HashMap<&'w str, Project>,
    /// In path order.
    sources: Vec<Source<'w>>,
    /// By a short name, the sources that might declare it.
    candidates: OnceLock<HashMap<&'w str, Vec<usize>>>,
}

struct Project {
    /// Each PSR-4 prefix with its folder.
    namespaces: Vec<(String, String)>,
    /// The folders of its path repositories.
    references: Vec<String>,
}

struct Source<'w> {
    file: &'w File,
    declared: OnceLock<Vec<(&'w str, &'w str)>>,
}

impl<'w> Resolver<'w> for Autoloader<'w> {
    fn resolve(&self, importer: &'w File, import: &Import) -> Resolution<'w> {
        let module = import.module.as_str();
        if import.is_open || import.member.as_deref() == Some("default") {
            return self.included(importer, import);
        }
        let (namespace, name) = match &import.member {
            Some(member) => (module, member.as_str()),
            None => module.rsplit_once('.').unwrap_or(("", module)),
        };
        let is_bare = import.member.is_none();
        let file = self
            .by_psr4(importer, namespace, name)
            .or_else(|| self.declaring(importer, namespace, name));
        if let Some(file) = file.or_else(|| is_bare.then(|| self.declaring(importer, "", name))?) {
            return Resolution::Files { files: vec![file], member: Some(name.into()) };
        }
        let is_below = |prefix: &str| {
            let rest = namespace.strip_prefix(prefix.trim_end_matches('\\'));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('\\'))
        };
        let mut own = self.project(importer).into_iter().flat_map(|(_, it)| &it.namespaces);
        if is_bare {
            return Resolution::Package { module: name.into(), origin: Origin::Provided };
        } else if own.any(|(prefix, _)| is_below(prefix)) {
            return Resolution::Unknown;
        }
        let origin =
            if PROVIDED.into_iter().any(is_below) { Origin::Provided } else { Origin::Installed };
        Resolution::Package { module: namespace.replace('\\', ".").into(), origin }
    }
}

impl<'w> Autoloader<'w> {
    pub fn new(workspace: &'w Workspace, manifests: &[(&'w File, &Manifest)]) -> Self {
        let project = |&(file, manifest): &(&'w File, &Manifest)| {
            let folder = path::parent(file.path());
            let namespaces = composer::namespaces(file.text()).into_iter();
            let namespaces =
                namespaces.filter_map(|(prefix, to)| Some((prefix, path::join(folder, &to)?)));
            let references = manifest.references.iter();
            let references = references.filter_map(|to| path::join(folder, to.split('*').next()?));
            (folder, Project { namespaces: namespaces.collect(), references: references.collect() })
        };
        let is_source =
            |file: &&File| matches!(path::extension(file.path()), "php" | "inc" | "phtml");
        let sources = workspace.files().filter(is_source);
        Self {
            workspace,
            projects: manifests.iter().map(project).collect(),
            sources: sources.map(|file| Source { file, declared: OnceLock::new() }).collect(),
            candidates: OnceLock::new(),
        }
    }

    fn project(&self, file: &'w File) -> Option<(&'w str, &Project)> {
        path::ancestors(file.path()).find_map(|folder| Some((folder, self.projects.get(folder)?)))
    }

    fn by_psr4(&self, importer: &'w File, namespace: &str, name: &str) -> Option<&'w File> {
        // Only classes are autoloaded: `config()` is not what `config.php` holds.
        let full =
            name.starts_with(char::is_uppercase).then(|| [namespace, "\\", name].concat())?;
        self.project(importer)?.1.namespaces.iter().find_map(|(prefix, folder)| {
            let rest = full.strip_prefix(prefix.as_str())?.trim_start_matches('\\');
            self.workspace.file(&path::join(folder, &(rest.replace('\\', "/") + ".php"))?)
        })
    }

    /// The file that declares a name, as a class map, an `include` or a custom autoloader finds it.
    fn declaring(&self, importer: &'w File, namespace: &str, name: &str) -> Option<&'w File> {
        let candidates = self.candidates.get_or_init(|| self.index()).get(name)?;
        let near = path::ancestors(importer.path()).flat_map(|folder| {
            let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
            let path = |&source: &usize| self.sources[source].file.path();
            let first = candidates.partition_point(|source| path(source) < prefix.as_str());
            let inside =
                candidates[first..].iter().take_while(move |it| path(it).starts_with(&prefix));
            inside.take(MAX_CANDIDATES)
        });
        near.map(|&source| &self.sources[source])
            .filter(|source| self.can_load(importer, source.file))
            .find(|source| source.declared().contains(&(namespace, name)))
            .map(|source| source.file)
    }

    fn index(&self) -> HashMap<&'w str, Vec<usize>> {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for (place, source) in self.sources.iter().enumerate() {
            for name in declarations::candidates(source.file.text()) {
                let places = index.entry(name).or_default();
                places.extend((places.last() != Some(&place)).then_some(place));
            }
        }
        index
    }

    /// Another project's files are out of reach, and a stub hides no real class.
    fn can_load(&self, importer: &'w File, file: &'w File) -> bool {
        let is_stub = |file: &File| {
            let is_for_tools = |part: &str| {
                matches!(part, "test" | "tests" | "Tests" | "stubs")
                    || part.starts_with("_ide_helper")
            };
            file.path().split('/').any(is_for_tools)
        };
        let is_in_reach = match (self.project(importer), self.project(file)) {
            (Some((own, project)), Some((other, _))) => {
                path::within(own, other).is_some()
                    || project.references.iter().any(|folder| path::within(other, folder).is_some())
            }
            _ => true,
        };
        is_in_reach && (is_stub(importer) || !is_stub(file))
    }

    fn included(&self, importer: &'w File, import: &Import) -> Resolution<'w> {
        let module = import.module.as_str();
        // A path that is not from the file's own folder is from the script's, which lies above.
        let folders = path::ancestors(importer.path());
        let mut paths = folders.filter_map(|folder| path::join(folder, module));
        let files = match import.is_computed {
            _ if module.is_empty() => None,
            true => paths.map(|start| self.starting_with(&start, module)).find(|it| !it.is_empty()),
            false => paths.find_map(|path| self.workspace.file(&path)).map(|file| vec![file]),
        };
        match files {
            Some(files) => Resolution::Files { files, member: import.member.clone() },
            None if module.ends_with("vendor/autoload.php")
                || module.ends_with("vendor/autoload_runtime.php") =>
            {
                Resolution::Package {
                    module: "Composer.Autoload".into(),
                    origin: Origin::Installed,
                }
            }
            None => Resolution::Unknown,
        }
    }

    fn starting_with(&self, start: &str, written: &str) -> Vec<&'w File> {
        let start = if written.ends_with('/') && !start.is_empty() {
            format!("{start}/")
        } else {
            start.to_owned()
        };
        let first = self.sources.partition_point(|source| source.file.path() < start.as_str());
        let files = self.sources[first..].iter().map(|source| source.file);
        files.take_while(|file| file.path().starts_with(&start)).collect()
    }
}

impl<'w> Source<'w> {
    fn declared(&self) -> &[(&'w str, &'w str)] {
        self.declared.get_or_init(|| {
            let text = self.file.text();
            grammar::parse(text)
                .map(|tree| declarations::declared(tree.root_node(), text))
                .unwrap_or_default()
        })
    }
}
