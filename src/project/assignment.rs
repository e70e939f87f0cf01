//! Which unit each file belongs to.

use std::collections::BTreeMap;

use super::source::Source;
use super::unit::{UnitId, Units};
use crate::ecosystems::habits;
use crate::knowledge::{Names, Role, Scope, Words};
use crate::workspace::path;

/// Adds the folders that are deployed apart, though they install from a manifest above them.
pub(super) fn add_anchors<'w>(units: &mut Units<'w>, sources: &[Source<'w>], names: &Names) {
    let mut anchors = BTreeMap::<_, Vec<_>>::new();
    for source in sources.iter().filter(|it| it.scope == Scope::Runtime && !it.is_code()) {
        let folder = path::parent(source.path());
        let is_among = |list: &[String]| list.iter().any(|name| name == source.name());
        let is_host = is_among(&names.hosts);
        if !(is_host || is_among(&names.anchors)) || !units.at(folder).is_empty() {
            continue;
        }
        let first = sources.partition_point(|source| source.path() < folder);
        let near = sources[first..].iter().take_while(|it| it.path().starts_with(folder));
        let mut inside = near
            .filter(|it| it.scope == Scope::Runtime && path::within(it.path(), folder).is_some());
        let ecosystem = inside.find_map(|source| source.language).map(|it| it.ecosystem);
        if let Some(ecosystem) = ecosystem.filter(|&found| !habits(found).compiles_all) {
            let above = units.above(source.path(), ecosystem).next();
            anchors.entry((above, ecosystem)).or_default().push((folder, is_host));
        }
    }
    for ((_, ecosystem), folders) in anchors {
        for &(folder, _) in folders.iter().filter(|(_, is_host)| *is_host || folders.len() > 1) {
            units.find_or_add(folder, ecosystem);
        }
    }
}

pub(super) fn assign<'w>(units: &mut Units<'w>, sources: &[Source<'w>], names: &Names) {
    let open = || sources.iter().enumerate().filter(|(_, source)| !source.scope.is_closed());
    let mut code: Vec<_> = open().filter_map(|(id, it)| Some((id, it, it.ecosystem()?))).collect();
    // A project that lies whole in one subfolder has its root there.
    let top = |source: &Source<'w>| source.path().split_once('/').map(|it| it.0);
    let wrapper = code.first().and_then(|it| top(it.1)).filter(|&folder| {
        code.iter().all(|it| top(it.1) == Some(folder))
            && units.at(folder).iter().any(|&it| units.list[it].manifest().is_some())
    });
    // Servers come first, so that pages can join them; and a loose folder's top, before its parts.
    code.sort_by_cached_key(|(_, source, _)| {
        (source.scope != Scope::Runtime, source.may_be_for_browsers(), source.path().contains('/'))
    });
    for (id, source, ecosystem) in code {
        let owner = match source.may_be_for_browsers() {
            true => server_of(units, source, names),
            false => units.above(source.path(), ecosystem).next(),
        };
        let loose = || loose_folder(source.path(), wrapper, names);
        let is_apart = |owner: &UnitId| {
            let role = || Role::of_name(&Words::of_name(path::name(loose())));
            let unit = &units.list[*owner];
            unit.folder.is_empty()
                && unit.manifests.is_empty()
                && role().is_some_and(|role| role != Role::Support)
        };
        let owner = owner.filter(|owner| !is_apart(owner));
        if source.scope == Scope::Runtime {
            let owner = owner.unwrap_or_else(|| units.find_or_add(loose(), ecosystem));
            units.list[owner].runtime.push(id);
        } else if let Some(owner) = owner.or_else(|| units.find(loose(), ecosystem)) {
            units.list[owner].aside.push(id);
        }
    }
    for (id, source) in open() {
        let nearest =
            path::ancestors(source.path()).map(|it| units.at(it)).find(|it| !it.is_empty());
        for unit in nearest.unwrap_or_default().to_vec() {
            units.list[unit].files.push(id);
        }
    }
    for unit in &mut units.list {
        unit.runtime.sort_unstable();
        unit.aside.sort_unstable();
    }
}

/// Scripts and pages belong to the nearest project of any ecosystem, which serves them.
fn server_of(units: &Units, source: &Source, names: &Names) -> Option<UnitId> {
    let can_serve = |id: &&UnitId| {
        units.list[**id].ecosystem.is_analysed() || !units.list[**id].manifests.is_empty()
    };
    let is_template = source.language.is_none() && source.is_template(names);
    let misfit = |id: &&UnitId| {
        let unit = &units.list[**id];
        let is_for_browsers = unit.habits().runs_in_browsers;
        (
            !unit.has_code() && !is_for_browsers,
            unit.manifests.is_empty(),
            is_for_browsers == is_template,
        )
    };
    let best = |folder| units.at(folder).iter().filter(can_serve).min_by_key(misfit).copied();
    path::ancestors(source.path()).find_map(best)
}

/// The folder that a file with no manifest above it is taken to be a project in.
fn loose_folder<'w>(file: &'w str, wrapper: Option<&str>, names: &Names) -> &'w str {
    let is_container = |folder: &str| {
        let name = path::name(folder);
        folder.is_empty()
            || wrapper == Some(folder)
            || name != "src" && names.containers.iter().any(|it| it == name)
    };
    let folders: Vec<_> = path::ancestors(file).collect();
    let outermost = folders.iter().rev().find(|folder| !is_container(folder));
    outermost.or(folders.first()).unwrap_or(&"")
}
