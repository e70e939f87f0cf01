//! What could not be seen, what was skipped, and whether there is a project at all.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::answer::BlindSpot;
use super::services::Services;
use super::standing::Standing;
use crate::ecosystems::Origin;
use crate::knowledge::Scope;
use crate::program::Target;
use crate::project::{Evidence, FileId, Source};
use crate::workspace::path;

impl<'w> Services<'_, 'w> {
    /// `Some` if the workspace holds no project, with the source that needs a manifest if that is why.
    pub fn lacks_project(self) -> Option<Option<Evidence<'w>>> {
        let units = self.project().units();
        if units.iter().all(|unit| self.signs.seen.program.are_blank(&unit.runtime)) {
            return Some(None);
        }
        if units.iter().any(|unit| unit.manifest().is_some()) {
            return None;
        }
        let best = self.all().iter().map(|service| service.standing.min(Standing::Likely)).max();
        let services = self.all().iter().filter(|service| Some(service.standing) >= best);
        let mut files = services.flat_map(|service| &units[service.unit].runtime);
        files.find_map(|&file| self.need_of_packages(file)).map(Some)
    }

    fn need_of_packages(self, file: FileId) -> Option<Evidence<'w>> {
        let (program, source) = (&self.signs.seen.program, &self.project().sources[file]);
        if source.is_page {
            return None;
        } else if program.habits(file).needs_manifest {
            return Some(Evidence::of(source.file));
        }
        // Without a manifest, a name that the workspace has anywhere may be put on the path by hand.
        let is_local = |module: &str| {
            !program.namesakes(module.split(['.', '/']).next().unwrap_or(module)).is_empty()
        };
        let (import, _) = program.imports(file).iter().find(|(_, target)| {
            matches!(target, Target::Package { module, origin: Origin::Installed, .. } if !is_local(module))
        })?;
        Some(program.evidence(file, *import))
    }

    /// The first link out of the workspace, or over-deep folder, that could be runtime code.
    pub fn closed_door(self) -> Option<BlindSpot> {
        let (sources, names) = (&self.project().sources, self.project().names());
        let could_be_code = |source: &Source| {
            let is_document = source.name().chars().any(char::is_uppercase)
                && !source.name().contains(char::is_lowercase);
            let could_be_folder = !source.name().contains('.')
                && !is_document
                && !source.is_config()
                && !names.data_folders.iter().any(|name| name == source.name());
            source.scope == Scope::Runtime
                && source.file.is_closed_door()
                && (source.is_code() || could_be_folder)
        };
        self.signs.seen.unread(sources.iter().position(could_be_code)?)
    }

    /// The source files outside runtime scope: how many, by their topmost folder and the reason.
    pub fn skipped(self) -> BTreeMap<(&'w str, Scope), usize> {
        let code = self.project().sources.iter().enumerate().filter(|(_, source)| source.is_code());
        let (running, skipped): (Vec<_>, Vec<_>) =
            code.partition(|(file, _)| self.signs.seen.is_runtime(*file));
        let running: HashSet<_> =
            running.iter().flat_map(|(_, it)| path::ancestors(it.path())).collect();
        let mut counts = BTreeMap::new();
        for (_, source) in skipped {
            let outside = path::ancestors(source.path())
                .take_while(|it| !it.is_empty() && !running.contains(it));
            let scope = if source.scope == Scope::Runtime { Scope::Output } else { source.scope };
            *counts.entry((outside.last().unwrap_or(source.path()), scope)).or_default() += 1;
        }
        counts
    }
}
