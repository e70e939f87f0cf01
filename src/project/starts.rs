//! Each unit's start commands, and the files that they run.

use foldhash::HashMap;

use super::evidence::Evidence;
use super::source::{FileId, Source};
use super::unit::{Declaration, Start, Unit};
use crate::knowledge::{Language, Names, Scope, Words};
use crate::workspace::path;

/// What a start command runs is runtime, wherever it lies.
pub(super) fn attach<'w>(
    deployments: Vec<Start<'w>>,
    sources: &mut [Source<'w>],
    units: &mut [Unit<'w>],
    names: &Names,
) {
    let mut deployed = HashMap::<_, Vec<_>>::default();
    deployments.iter().for_each(|start| deployed.entry(&*start.folder).or_default().push(start));
    for unit in units {
        let scripts = unit.manifests.iter().flat_map(|it| scripts(it, unit.folder, names));
        let deployed = deployed.get(unit.folder).into_iter().flatten().copied().cloned();
        let mut starts: Vec<_> = scripts.chain(deployed).collect();
        starts.retain_mut(|start| {
            start.target = target(start, sources, unit, names)
                .or_else(|| script_without_extension(start, sources, unit, names));
            !start.is_worker
                || start.target.is_some_and(|target| !sources[target].is_blank())
                || !operands(start)
                    .any(|word| names_source(word) || names_lost_module(word, sources, unit))
        });
        // One step may run several files: a preloaded one, or two side by side.
        let others = starts.iter().flat_map(|start| {
            let named = operands(start).filter(|word| names_source(word));
            named.filter_map(|word| named_file(word, false, sources, unit, names))
        });
        let started = Vec::from_iter(starts.iter().filter_map(|start| start.target).chain(others));
        for target in started {
            sources[target].is_started = true;
            if let Err(place) = unit.runtime.binary_search(&target) {
                sources[target].scope = Scope::Runtime;
                unit.aside.retain(|&other| other != target);
                unit.runtime.insert(place, target);
            }
        }
        unit.starts = starts;
    }
}

/// The manifest's scripts that start the application, and do not build, test or seed it.
fn scripts<'w>(from: &Declaration<'w>, folder: &str, names: &Names) -> Vec<Start<'w>> {
    let starts = from.manifest.commands.iter().filter_map(|script| {
        let name = Words::of_name(&script.name);
        let is_starting = name.starts_with_any(&names.starting_scripts) || name.has("worker");
        (is_starting && !name.has_any(&names.chore_scripts)).then_some(())?;
        let evidence = Evidence::at(from.file, script.offset);
        let start = Start::new(&script.name, &script.line, folder, evidence, names);
        let builds = |command: &Vec<String>| {
            let words = Words::of_name(&command.join(" "));
            words.starts_with_any(&names.builders) && !words.has("on success")
        };
        (!start.commands.iter().all(builds)).then_some(Start { is_deployed: false, ..start })
    });
    starts.collect()
}

/// The last step's words but for its options: `a && b` prepares with `a` and starts `b`.
/// A quoted word may be a command of its own, as `concurrently` takes.
fn operands<'s>(start: &'s Start) -> impl Iterator<Item = &'s str> {
    let words = start.commands.last().into_iter().flatten().flat_map(|word| word.split(' '));
    words.filter(|word| !word.is_empty() && !word.starts_with('-'))
}

fn names_source(word: &str) -> bool {
    Language::of_extension(path::extension(word)).is_some_and(|it| it.ecosystem.is_analysed())
}

/// Whether `app.worker` names a module of the unit's package `app`, which has no such thing.
fn names_lost_module(word: &str, sources: &[Source], unit: &Unit) -> bool {
    let module = word.split(':').next().unwrap_or(word);
    let Some((package, name)) = module.rsplit_once('.') else { return false };
    let package = package.replace('.', "/");
    let files = unit.runtime.iter().map(|&file| &sources[file]);
    let mut inside = files
        .filter_map(|it| Some((it, path::within(unit.own_part(it.path()), &package)?)))
        .peekable();
    // The package's own file could define the name.
    let could_be = |(source, rest): (&Source, &str)| {
        rest.starts_with(name) || rest.starts_with("__") && !source.is_blank()
    };
    inside.peek().is_some() && !inside.any(could_be)
}

fn find(sources: &[Source], file: &str) -> Option<FileId> {
    sources.binary_search_by(|source| source.path().cmp(file)).ok()
}

/// `node bin/www` runs JavaScript, though no extension says so.
fn script_without_extension(
    start: &Start,
    sources: &mut [Source],
    unit: &Unit,
    names: &Names,
) -> Option<FileId> {
    let extension = operands(start).find_map(|word| names.interpreters.get(word))?;
    let language = Language::of_extension(extension).filter(|it| it.ecosystem == unit.ecosystem)?;
    let bare = operands(start).filter(|word| path::extension(word).is_empty());
    let script = { bare }.find_map(|word| find(sources, &path::join(unit.folder, word)?))?;
    sources[script].language = Some(language);
    Some(script)
}

/// The first source file that the command names, as a path or as a module.
fn target(start: &Start, sources: &[Source], unit: &Unit, names: &Names) -> Option<FileId> {
    let words = start.commands.last()?;
    let takes_modules =
        words.iter().any(|word| word == "-m" || names.interpreters.contains_key(word));
    operands(start).find_map(|word| named_file(word, takes_modules, sources, unit, names))
}

fn named_file(
    word: &str,
    takes_modules: bool,
    sources: &[Source],
    unit: &Unit,
    names: &Names,
) -> Option<FileId> {
    let module = word.split(':').next()?;
    let stem = match names_source(word) {
        true => module.rsplit_once('.')?.0.to_owned(),
        false if takes_modules || word.contains(['/', '.', ':']) => module.replace('.', "/"),
        false => return None,
    };
    // Compiled files stand for their source, and a container's paths for the project's.
    let is_prefix = |part: &&str| {
        matches!(*part, "" | ".") || names.output_folders.iter().any(|name| name == part)
    };
    let inner = Vec::from_iter(stem.split('/').skip_while(is_prefix)).join("/");
    let roots = std::iter::once("").chain(names.source_folders.iter().map(String::as_str));
    let of_source = roots.filter_map(|root| {
        source_at(sources, unit, &path::join(&path::join(unit.folder, root)?, &inner)?)
    });
    let mut of_source = of_source.filter(|&file| sources[file].scope != Scope::Output);
    of_source.next().or_else(|| source_at(sources, unit, &path::join(unit.folder, &stem)?))
}

/// The unit's source file with this path and any extension, one that is no output first.
fn source_at(sources: &[Source], unit: &Unit, stem: &str) -> Option<FileId> {
    let start = format!("{stem}.");
    let first = sources.partition_point(|source| source.path() < &*start);
    let named = (first..sources.len())
        .map_while(|file| Some((file, sources[file].path().strip_prefix(&start)?)));
    let files =
        named.filter(|(_, end)| Language::of_extension(end).is_some()).map(|(file, _)| file);
    let is_own = |file: &FileId| match sources[*file].scope {
        Scope::ToolConfig => false,
        scope if scope.is_closed() => sources[*file].ecosystem() == Some(unit.ecosystem),
        _ => unit.runtime.binary_search(file).or(unit.aside.binary_search(file)).is_ok(),
    };
    files.filter(is_own).min_by_key(|&file| sources[file].scope == Scope::Output)
}
