//! Why a store that is wired is not used, and what holds the data instead.

use super::Usage;
use super::flow::Flow;
use crate::facts::{CallKind, DefinitionId, DefinitionKind, Value};
use crate::knowledge::{Family, Means};
use crate::program::{Reach, Site};
use crate::project::{Evidence, UnitId};
use crate::survey::choice::Wiring;

pub struct Idleness<'w> {
    /// Where its driver is imported, or its ORM is set to it.
    pub wiring: Evidence<'w>,
    /// Why that is no use, as a clause, with the place that shows it.
    reason: String,
    place: Option<Evidence<'w>>,
    /// A collection in memory that reached code adds to, with its name.
    stand_in: Option<(String, Evidence<'w>)>,
}

impl std::fmt::Display for Idleness<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let at = |evidence: &Evidence| format!(" ({}:{})", evidence.path(), evidence.line().0);
        write!(out, "{}{}", self.reason, self.place.as_ref().map(at).unwrap_or_default())?;
        self.stand_in
            .iter()
            .try_for_each(|(name, it)| write!(out, "; `{name}` holds data in memory{}", at(it)))
    }
}

impl<'w> Usage<'_, 'w> {
    pub(super) fn idleness(
        self,
        family: Family,
        wiring: Wiring<'w>,
        programs: &[UnitId],
    ) -> Idleness<'w> {
        let (program, project) = (self.program(), self.seen().project());
        let users = project.with_users(wiring.unit);
        let unit = programs.iter().copied().find(|it| users.contains(it)).unwrap_or(programs[0]);
        let (reach, ecosystem) = (self.reach(unit), self.seen().unit(unit).ecosystem);
        let mut files = [self.scope(unit), self.scope(wiring.unit), reach.files.clone()].concat();
        files.sort_unstable();
        files.dedup();
        let units = [self.units_in(unit, reach), vec![wiring.unit]].concat();
        let seeds = self.seeds(family, &units, &files, reach).sites;
        let unreached = Flow::new(program, ecosystem, &files, None).first_use(&seeds);
        let mut flow = Flow::new(program, ecosystem, &reach.files, Some(reach));
        flow.first_use(&seeds);
        let (reason, place) = (unreached.and_then(|it| self.why_unreached(it, reach)))
            .or_else(|| self.only_chores(&flow.chores))
            .unwrap_or_else(|| ("no reached code calls it".to_owned(), None));
        Idleness { wiring: wiring.evidence, reason, place, stand_in: self.stand_in(reach) }
    }

    /// The outermost thing around a use that nothing reaches.
    fn why_unreached(self, site: Site, reach: &Reach) -> Option<(String, Option<Evidence<'w>>)> {
        let (module, source) =
            (self.program().module(site.file), &self.seen().project().sources[site.file]);
        let facts = &module.facts;
        if !reach.has_file(site.file) {
            return Some((format!("nothing imports {}", source.path()), None));
        }
        let scopes = facts.scopes(facts[site.expression].owner);
        let Some(id) = scopes.filter(|&it| !reach.has(site.defined(it))).last() else {
            let is_ruled_out = !reach.runs(self.program(), site);
            let place = self.program().evidence(site.file, site.expression);
            return is_ruled_out.then(|| ("a constant rules its use out".to_owned(), Some(place)));
        };
        let defined = facts.expressions().find(|(_, it)| it.value == Value::Defined(id));
        let name = defined
            .and_then(|(it, _)| module.key_of(it))
            .filter(|it| *it != "default")
            .unwrap_or(&facts[id].name);
        let verb = if facts[id].kind == DefinitionKind::Class { "constructs" } else { "calls" };
        let what =
            if name.is_empty() { "the code that uses it".to_owned() } else { format!("`{name}`") };
        Some((
            format!("nothing {verb} {what}"),
            Some(Evidence::at(source.file, facts[id].offset as usize)),
        ))
    }

    fn only_chores(self, chores: &[Site]) -> Option<(String, Option<Evidence<'w>>)> {
        const MOST: usize = 3;
        let mut calls: Vec<(String, Site)> = Vec::new();
        for &site in chores.iter().rev() {
            let facts = self.program().facts(site.file);
            let call = facts.call(site.expression).filter(|it| it.kind == CallKind::Plain);
            let text = call.and_then(|it| facts.text(it.arguments.first()?.value));
            // Only a statement's first words are shown: another text may be a secret.
            let statement = text.filter(|it| super::statements::is_trivial(it));
            let start = statement.map(|it| Vec::from_iter(it.split_whitespace().take(2)).join(" "));
            let name = start.or(call.and(facts.called_name(site.expression)).map(str::to_owned));
            let name = name
                .map(|it| format!("`{it}`"))
                .filter(|it| calls.iter().all(|(own, _)| own != it));
            calls.extend(name.map(|name| (name, site)));
        }
        let place = calls.first().map(|(_, it)| self.program().evidence(it.file, it.expression))?;
        let names = Vec::from_iter(calls.iter().take(MOST).map(|(name, _)| &**name));
        let reason = match &names[..] {
            [only] => format!("its only call is {only}"),
            _ => format!("its calls move no data: {}", names.join(", ")),
        };
        Some((reason, Some(place)))
    }

    fn stand_in(self, reach: &Reach) -> Option<(String, Evidence<'w>)> {
        let program = self.program();
        reach.expressions(program).find_map(|site| {
            let module = program.module(site.file);
            let facts = &module.facts;
            let collection = match &facts[site.expression].value {
                Value::Member(object, name) if module.call_of(site.expression).is_some() => {
                    self.idioms_of(site.file).is(Means::Insert, name).then_some(*object)?
                }
                Value::Index(object, _) if module.is_target(site.expression) => *object,
                _ => return None,
            };
            let (name, owner) = (facts.last_name(collection)?, facts[site.expression].owner);
            let field = module.class_of(owner).map_or(&[][..], |class| module.members(class, name));
            let variable = &facts[*module.lookup(owner, name).first().or(field.first())?];
            let is_kept = variable.owner == DefinitionId::MODULE
                || facts[variable.owner].kind == DefinitionKind::Class;
            let is_collection = variable.value.is_some_and(|it| match &facts[it].value {
                Value::Call(call) => call.kind == CallKind::New && call.arguments.is_empty(),
                value => matches!(value, Value::Table(_)),
            });
            let file = self.seen().project().sources[site.file].file;
            (is_kept && is_collection && owner != variable.owner)
                .then(|| (name.to_owned(), Evidence::at(file, variable.offset as usize)))
        })
    }
}
