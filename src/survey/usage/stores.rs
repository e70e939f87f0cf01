//! Whether reached code reads from a store or writes to it.

use super::Usage;
use super::flow::Flow;
use super::idleness::Idleness;
use super::statements::moves_data;
use crate::knowledge::Family;
use crate::program::{Reach, Site};
use crate::project::{Evidence, UnitId};
use crate::survey::answer::BlindSpot;
use crate::survey::services::Service;
use crate::survey::standing::Standing;

pub enum StoreUse<'w> {
    /// The references that lead from an entry point to its first use, which is last.
    Used(Vec<Evidence<'w>>),
    Idle(Idleness<'w>),
    NotWired,
}

impl<'w> Usage<'_, 'w> {
    pub fn of(self, family: Family) -> StoreUse<'w> {
        let Some(wiring) = self.stores.wiring(family) else { return StoreUse::NotWired };
        // No record says how its library is used.
        if self.stores.wirings(family).next().is_none() {
            return StoreUse::Used(vec![wiring.evidence]);
        }
        let mut programs = self.programs();
        let wired: Vec<_> = self.stores.wirings(family).map(|it| it.unit).collect();
        let project = self.seen().project();
        programs.retain(|&it| {
            wired.iter().any(|&own| project.units()[own].ecosystem == project.units()[it].ecosystem)
        });
        // A library that no program of its language is seen to run may be run by anything.
        if programs.is_empty() {
            programs.clone_from(&wired);
        }
        programs.sort_by_key(|unit| !wired.contains(unit));
        let foreign = self.stores.wirings(family).find(|it| {
            let file = project.find(it.evidence.path());
            file.is_some_and(|file| {
                project.sources[file].is_page
                    || self
                        .program()
                        .ecosystem(file)
                        .is_some_and(|own| own != project.units()[it.unit].ecosystem)
            })
        });
        let used = programs.iter().find_map(|&unit| self.use_in(unit, family, self.reach(unit)));
        match used.or(foreign.map(|it| vec![it.evidence])) {
            Some(chain) => StoreUse::Used(chain),
            None => StoreUse::Idle(self.idleness(family, wiring, &programs)),
        }
    }

    /// A runtime file that is partly out of sight. Any code there could use a store.
    pub fn could_hide(self) -> Option<BlindSpot> {
        self.blind_spot(self.services().signs.application_units())
    }

    pub fn could_hide_in(self, service: &Service) -> Option<BlindSpot> {
        self.blind_spot(service.units())
    }

    fn blind_spot(self, units: impl Iterator<Item = UnitId>) -> Option<BlindSpot> {
        let (seen, program) = (self.seen(), self.program());
        let tangled = |file: crate::project::FileId| {
            let path = seen.project().sources[file].path().to_owned();
            program
                .facts(file)
                .is_partial
                .then(|| BlindSpot { path, why: "is too tangled to parse".into() })
        };
        let mut files = units.flat_map(|unit| seen.code(unit)).filter(|&it| seen.is_runtime(it));
        files
            .find_map(|file| seen.unread(file).or_else(|| tangled(file)))
            .or_else(|| self.services().closed_door())
    }

    /// The units that are run.
    pub(super) fn programs(self) -> Vec<UnitId> {
        let services = self.services().all().iter().filter(|it| it.ecosystem.is_analysed());
        let services = services
            .filter(|it| it.standing > Standing::LastResort || !self.services().is_tool(it));
        let mut units: Vec<UnitId> = services.map(|it| it.unit).collect();
        units.dedup();
        units
    }

    /// The unit, those that it depends on, and those that it only imports files from.
    pub(super) fn units_in(self, unit: UnitId, reach: &Reach) -> Vec<UnitId> {
        let project = self.seen().project();
        let mut units = project.with_dependencies(unit);
        for &file in &reach.files {
            let owns = |unit: &UnitId| project.units()[*unit].runtime.binary_search(&file).is_ok();
            if !units.iter().any(owns) {
                let folders = crate::workspace::path::ancestors(project.sources[file].path());
                units.extend(folders.flat_map(|it| project.units_at(it)).copied().find(owns));
            }
        }
        units
    }

    /// How what is reached in a unit uses the store, if it does.
    pub(super) fn use_in(
        self,
        unit: UnitId,
        family: Family,
        reach: &Reach,
    ) -> Option<Vec<Evidence<'w>>> {
        let program = self.program();
        let seeds = self.seeds(family, &self.units_in(unit, reach), &reach.files, reach);
        let mut flow =
            Flow::new(program, self.seen().unit(unit).ecosystem, &reach.files, Some(reach));
        // A statement that reached code holds is run somewhere, however it gets there.
        let statement = |flow: &Flow| {
            let is_statement = |site: &Site| {
                let facts = program.facts(site.file);
                facts.text(site.expression).is_some_and(moves_data)
            };
            (family.is_relational() && !flow.seen.is_empty())
                .then(|| reach.expressions(program).find(is_statement))?
        };
        let Some(site) = flow.first_use(&seeds.sites).or_else(|| statement(&flow)) else {
            return seeds.managed.map(|it| vec![it]);
        };
        let chain = reach.chain(program, site).into_iter();
        Some(chain.map(|it| program.evidence(it.file, it.expression)).collect())
    }
}
