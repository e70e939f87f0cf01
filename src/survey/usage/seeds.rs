//! Where a program's code first touches the libraries of one store.

use foldhash::HashSet;

use super::Usage;
use crate::facts::{CallKind, ExpressionId, Value};
use crate::knowledge::{Family, Means, Rule, fits_any};
use crate::program::{Reach, Site, Target};
use crate::project::{Evidence, FileId, UnitId};
use crate::survey::index::Topic;
use crate::survey::matching::Sighting;
use crate::survey::stores::is_driver_of;

#[derive(Default)]
pub(super) struct Seeds<'w> {
    pub sites: Vec<Site>,
    /// A framework works with the store where no code shows it.
    pub managed: Option<Evidence<'w>>,
}

impl<'w> Usage<'_, 'w> {
    /// `files` are those of `units` that are looked at.
    pub(super) fn seeds(
        self,
        family: Family,
        units: &[UnitId],
        files: &[FileId],
        reach: &Reach,
    ) -> Seeds<'w> {
        let (seen, program) = (self.seen(), self.program());
        let wirings: Vec<_> =
            self.stores.wirings(family).filter(|it| units.contains(&it.unit)).collect();
        let orms: Vec<_> = wirings.iter().filter_map(|it| it.evidence.rule).map(Rule::id).collect();
        let wires = |rule: Rule| {
            is_driver_of(family)(rule) || matches!(rule, Rule::Orm(_)) && orms.contains(&rule.id())
        };
        let serves = |rule: Rule| matches!(rule, Rule::Layer(layer) if layer.serves(family));
        let sightings = |topic, is_wanted: &dyn Fn(Rule) -> bool| {
            let declared = units.iter().flat_map(|&unit| seen.declared(unit, topic));
            let in_code = files.iter().flat_map(|&file| {
                seen.in_file(self.unit_of(file, units), file, topic, is_wanted, usize::MAX)
            });
            declared.filter(|it| is_wanted(it.rule)).copied().chain(in_code).collect::<Vec<_>>()
        };
        let (direct, layers) = (sightings(Topic::Stores, &wires), sightings(Topic::Usage, &serves));
        if direct.is_empty() && wirings.is_empty() {
            return Seeds::default();
        }
        let is_covered = |rule: Rule| {
            let mut layers = seen.knowledge().rules(seen.unit(units[0]).ecosystem);
            layers.any(|it| matches!(it, Rule::Layer(layer) if layer.serves(family) && fits_any(&layer.covers, rule.id())))
        };
        let is_followed = |it: &Sighting| {
            it.site.is_some_and(|site| match &program.facts(site.file)[site.expression].value {
                // A driver that is only loaded serves a library that no record may know.
                Value::Import(_) => {
                    !self.is_only_loaded(site)
                        || !layers.is_empty()
                        || !program.habits(site.file).compiles_all
                }
                Value::Name(_) | Value::Member(..) | Value::Call(_) => {
                    it.rule.triggers().settings.is_empty() || it.import.is_some()
                }
                _ => false,
            })
        };
        let works = |it: &&Sighting| {
            matches!(it.rule, Rule::Layer(layer) if layer.works)
                && it.site.is_none_or(|it| reach.has_file(it.file))
        };
        // A connection string beside the code that connects with it adds nothing.
        let followed: HashSet<_> =
            direct.iter().filter(|it| is_followed(it)).map(|it| it.evidence.path()).collect();
        let unseen =
            direct.iter().find(|it| !followed.contains(it.evidence.path()) && !is_covered(it.rule));
        let mut seeds = Seeds {
            sites: Vec::new(),
            managed: unseen.or(layers.iter().find(works)).map(|it| it.evidence),
        };
        let mut opened = Vec::new();
        for site in direct.iter().chain(&layers).filter_map(|it| it.site) {
            let facts = program.facts(site.file);
            match (facts.call(site.expression), program.target(site.file, site.expression)) {
                (Some(call), _) => seeds.sites.push(site.at(call.callee)),
                (_, Target::Package { module, .. })
                    if facts.import(site.expression).is_some_and(|it| it.is_open) =>
                {
                    opened.push((site.file, module));
                }
                _ => seeds.sites.push(site),
            }
        }
        for &file in files.iter().take_while(|_| !opened.is_empty()) {
            let is_shared = |module: &str| {
                program.library_paths(file, "_").iter().any(|it| it.starts_with(module))
            };
            if opened.iter().any(|(own, module)| *own == file || is_shared(module)) {
                seeds.sites.extend(self.bare_names(file, reach));
            }
        }
        seeds
    }

    fn unit_of(self, file: FileId, units: &[UnitId]) -> UnitId {
        let owns = |unit: &UnitId| self.seen().unit(*unit).runtime.binary_search(&file).is_ok();
        units.iter().copied().find(owns).unwrap_or(units[0])
    }

    /// Whether an import binds no name.
    fn is_only_loaded(self, site: Site) -> bool {
        let facts = self.program().facts(site.file);
        let expression = &facts[site.expression];
        expression.parent.is_none()
            && expression.describes.is_none()
            && facts.import(site.expression).is_some_and(|it| !it.is_open)
    }

    /// In a file that opens a store's library, the names that may be that library's.
    fn bare_names(self, file: FileId, reach: &Reach) -> Vec<Site> {
        let (module, facts) = (self.program().module(file), self.program().facts(file));
        let idioms = self.idioms_of(file);
        let may_be = |id: ExpressionId, name: &str| {
            let call = module.call_of(id).and_then(|it| facts.call(it));
            let is_type = name.starts_with(char::is_uppercase);
            let is_placed = match call.map(|it| it.kind) {
                Some(CallKind::Annotation) => {
                    idioms.is_any(&[Means::Work, Means::Declaration], name)
                }
                Some(CallKind::New) => true,
                // Where a method needs no `this`, a bare call is as likely an inherited one.
                Some(CallKind::Plain) => !is_type || !self.program().habits(file).sees_members,
                None => is_type,
            };
            is_placed
                && module.lookup(facts[id].owner, name).is_empty()
                && !reach.has_class(name)
                && !idioms.is_any(&[Means::Plain, Means::Logging, Means::Idle], name)
                && self.program().definitions_named(Site { file, expression: id }, name).is_empty()
        };
        let names = facts
            .expressions()
            .filter(|(id, it)| matches!(&it.value, Value::Name(name) if may_be(*id, name)));
        names.map(|(expression, _)| Site { file, expression }).collect()
    }

    pub(super) fn idioms_of(self, file: FileId) -> &'static crate::knowledge::Idioms {
        let ecosystem = self.program().ecosystem(file);
        self.seen().knowledge().idioms(ecosystem.unwrap_or(crate::knowledge::Ecosystem::Other))
    }
}
