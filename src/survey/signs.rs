//! What each unit shows of itself: that it answers requests, draws pages, or only builds something.

use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::index::Topic;
use super::matching::Sighting;
use super::sightings::Sightings;
use crate::knowledge::{Rule, Shows, Words};
use crate::project::{Evidence, FileId, UnitId};
use crate::workspace::path;

pub struct Signs<'w> {
    pub seen: Sightings<'w>,
    known: Mutex<HashMap<(UnitId, Shows), Option<Evidence<'w>>>>,
    is_tooling: Vec<OnceLock<bool>>,
    units_with_code: usize,
}

pub fn firmly(shows: Shows) -> impl Fn(Rule) -> bool + Copy {
    move |rule| rule.shows() == Some(shows) && !rule.is_faint()
}

impl<'w> Signs<'w> {
    pub fn new(seen: Sightings<'w>) -> Self {
        let units = seen.project().units();
        let is_tooling = units.iter().map(|_| OnceLock::new()).collect();
        let units_with_code = units.iter().filter(|unit| unit.has_code()).count();
        Self { seen, known: Mutex::default(), is_tooling, units_with_code }
    }

    /// Where the unit first shows it.
    pub fn sign(&self, unit: UnitId, shows: Shows) -> Option<Evidence<'w>> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&found) = known().get(&(unit, shows)) {
            return found;
        }
        let is_for_people = |found: &Evidence| {
            !matches!(shows, Shows::Ui | Shows::Renders | Shows::Markup)
                || !self.is_auxiliary(unit, found.path())
        };
        let found = self.each(unit, shows).find(is_for_people);
        known().insert((unit, shows), found);
        found
    }

    pub fn shows(&self, unit: UnitId, shows: Shows) -> bool {
        self.sign(unit, shows).is_some()
    }

    /// Each place where it does, at most one in a source file.
    pub fn each(&self, unit: UnitId, shows: Shows) -> impl Iterator<Item = Evidence<'w>> {
        let is_for_mail = move |found: &Sighting| {
            let around = found.site.filter(|_| shows == Shows::Renders);
            let mut keys = around
                .into_iter()
                .flat_map(|it| self.seen.program.module(it.file).settings_around(it.expression));
            keys.any(|key| Words::of_name(key).has("html, body, message"))
        };
        let by_record = self.seen.each(unit, Topic::Services, firmly(shows));
        let by_record = by_record.filter(move |it| !is_for_mail(it)).map(|it| it.evidence);
        let files = self.seen.unit(unit).runtime.iter().filter(move |_| shows == Shows::Entry);
        by_record.chain(files.filter_map(|&file| self.entry(file)))
    }

    /// Where the language itself starts a process in this file.
    fn entry(&self, file: FileId) -> Option<Evidence<'w>> {
        let program = &self.seen.program;
        let offset = program.may_be_entry(file).then(|| program.facts(file).entry)??;
        Some(Evidence::at(self.seen.project().sources[file].file, offset))
    }

    /// Mail, API documentation, error pages and PDF files: markup that is no user interface.
    pub fn is_auxiliary(&self, unit: UnitId, file: &str) -> bool {
        let project = self.seen.project();
        let is_document = |file| {
            !self.seen.in_file(unit, file, Topic::Services, firmly(Shows::Document), 1).is_empty()
        };
        Words::of_name(self.seen.unit(unit).own_part(file))
            .has_any(&project.names().auxiliary_pages)
            || project.find(file).is_some_and(is_document)
    }

    pub fn declares(&self, unit: UnitId, is_wanted: impl Fn(Rule) -> bool) -> bool {
        self.seen.declared(unit, Topic::Services).iter().any(|found| is_wanted(found.rule))
    }

    pub fn is_hosted(&self, unit: UnitId) -> bool {
        self.declares(unit, |rule| rule.shows() == Some(Shows::Hosted))
    }

    pub fn has_front_page(&self, unit: UnitId) -> bool {
        let (project, folder) = (self.seen.project(), self.seen.unit(unit).folder);
        let mut pages =
            project.names().front_pages.iter().filter_map(|page| path::join(folder, page));
        pages.any(|page| project.find(&page).is_some())
    }

    /// Whether a browser or a platform runs it as it is.
    pub fn has_own_app(&self, unit: UnitId) -> bool {
        self.seen.unit(unit).habits().runs_in_browsers && self.has_front_page(unit)
            || self.is_hosted(unit)
    }

    /// An orchestrator, a test project or a docs site: none of its code is the application's.
    pub fn is_tooling(&self, id: UnitId) -> bool {
        *self.is_tooling[id].get_or_init(|| {
            let unit = self.seen.unit(id);
            let is_tool = |is_faint| {
                self.declares(id, |rule| {
                    rule.shows() == Some(Shows::Tooling) && rule.is_faint() == is_faint
                })
            };
            let is_app = || {
                self.has_own_app(id) || self.shows(id, Shows::Api) || self.shows(id, Shows::Worker)
            };
            let is_tool_package = || {
                is_tool(true)
                    && unit.users.is_empty()
                    && (unit.starts.is_empty() || self.shows(id, Shows::Tooling))
                    && !is_app()
            };
            self.units_with_code > 1
                && (is_tool(false) && !self.shows(id, Shows::Api) || is_tool_package())
        })
    }

    /// The units whose code is the application's.
    pub fn application_units(&self) -> impl Iterator<Item = UnitId> {
        (0..self.is_tooling.len())
            .filter(|&unit| self.seen.unit(unit).has_code() && !self.is_tooling(unit))
    }
}
