//! What the tests of the ecosystems share.

use crate::ecosystems::{Analyser, Manifest, Package, Resolution, Resolver};
use crate::facts::Import;
use crate::knowledge::Knowledge;
use crate::program::{Evaluator, Known, Program, Site};
use crate::project::Project;
use crate::workspace::Workspace;

pub fn workspace(files: &[(&str, &str)]) -> Workspace {
    Workspace::from_files(files.iter().map(|(path, text)| (path.to_string(), (*text).into())))
        .unwrap()
}

/// That of the first file.
pub fn manifest(analyser: &dyn Analyser, files: &[(&str, &str)]) -> Option<Manifest> {
    let workspace = workspace(files);
    analyser.manifest(workspace.file(files[0].0).unwrap(), &workspace)
}

pub fn names(packages: &[Package]) -> String {
    Vec::from_iter(packages.iter().map(|package| package.name.as_str())).join(" ")
}

/// With every manifest of the workspace.
pub fn resolver<'w>(
    analyser: &dyn Analyser,
    workspace: &'w Workspace,
) -> Box<dyn Resolver<'w> + 'w> {
    let manifests: Vec<_> = (workspace.files().filter(|file| analyser.is_manifest(file)))
        .map(|file| (file, analyser.manifest(file, workspace).unwrap()))
        .collect();
    let manifests: Vec<_> = manifests.iter().map(|(file, manifest)| (*file, manifest)).collect();
    analyser.resolver(workspace, &manifests)
}

/// What `module` and `member` mean to the first file.
pub fn meaning(
    analyser: &dyn Analyser,
    files: &[(&str, &str)],
    module: &str,
    member: Option<&str>,
) -> String {
    let workspace = workspace(files);
    let import =
        Import { module: module.into(), member: member.map(Into::into), ..Import::default() };
    match resolver(analyser, &workspace).resolve(workspace.file(files[0].0).unwrap(), &import) {
        Resolution::Files { files, .. } => {
            Vec::from_iter(files.iter().map(|it| it.path())).join(" ")
        }
        Resolution::Package { module, origin } => format!("{origin:?} {module}"),
        Resolution::Unknown => "unknown".to_owned(),
    }
}

/// A line for each import of the file `importer`, with what it resolves to.
pub fn resolved(analyser: &dyn Analyser, files: &[(&str, &str)], importer: &str) -> String {
    let workspace = workspace(files);
    let resolver = resolver(analyser, &workspace);
    let file = workspace.file(importer).unwrap();
    let line = |import: &Import| {
        let meaning = match resolver.resolve(file, import) {
            Resolution::Files { files, member } => {
                let paths = Vec::from_iter(files.iter().map(|file| file.path())).join(" ");
                format!("{paths} {}", member.unwrap_or_default())
            }
            Resolution::Package { module, origin } => format!("{module} {origin:?}"),
            Resolution::Unknown => "unknown".to_owned(),
        };
        let member = import.member.as_ref().map(|it| format!(" {it}")).unwrap_or_default();
        format!("{}{member} -> {}\n", import.module, meaning.trim_end())
    };
    analyser.lower(importer, file.text()).imports().map(|(_, import)| line(import)).collect()
}

/// What each argument of `probe(…)` in the first file may be: a text, a library's path, or the
/// file of a class.
pub fn probed(files: &[(&str, &str)]) -> Vec<String> {
    let workspace = workspace(files);
    let program = Program::new(Project::new(&workspace, Knowledge::default()));
    let file = program.project.find(files[0].0).unwrap();
    let mut evaluator = Evaluator::new(&program, program.ecosystem(file).unwrap());
    let shown = |known| match known {
        Known::Text(text) | Known::Library(text) => text,
        Known::Class(class) | Known::Instance(class, _) => {
            program.project.sources[class.file].path().to_owned()
        }
        other => format!("{other:?}"),
    };
    let calls = program.module(file).calls_of("probe");
    let arguments = calls.flat_map(|call| &program.facts(file).call(call).unwrap().arguments);
    let values = arguments.map(|it| evaluator.values(Site { file, expression: it.value }));
    values.map(|all| Vec::from_iter(all.into_iter().map(|it| shown(it.known))).join(" ")).collect()
}

/// The words of `sources` that are spelled like node kinds and are none of the grammar's.
pub fn unknown_kinds<'s>(language: &tree_sitter::Language, sources: &[&'s str]) -> Vec<&'s str> {
    let quoted = sources.iter().flat_map(|source| source.split('"'));
    let is_spelled = |word: &&str| {
        word.trim_matches('_') == *word
            && word.contains('_')
            && word.bytes().all(|it| it == b'_' || it.is_ascii_lowercase())
    };
    let is_unknown = |word: &&str| {
        language.id_for_node_kind(word, true) == 0 && language.field_id_for_name(word).is_none()
    };
    quoted.filter(is_spelled).filter(is_unknown).collect()
}

/// Code that is deep or long in each way, for the body of a method in Java or C#.
pub fn extremes() -> [String; 5] {
    const TIMES: usize = 100_000;
    [
        format!("x = {}1{};", "(".repeat(TIMES), ")".repeat(TIMES)),
        format!("x{};", ".f()".repeat(TIMES)),
        format!("x = a{};", " + a".repeat(TIMES)),
        format!("{} f();", "if (a) f() ; else ".repeat(TIMES / 10)),
        "{".repeat(TIMES),
    ]
}
