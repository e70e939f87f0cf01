//! Whether a service has a user interface, and whether a frontend has an API of its own.

use std::cell::LazyCell;

use super::index::Topic;
use super::services::{Service, Services};
use super::signs::firmly;
use crate::facts::Value;
use crate::knowledge::{Role, Shows, Words};
use crate::project::{Evidence, FileId, UnitId};
use crate::workspace::path;

#[derive(Clone, Copy, Debug)]
pub struct Ui<'w> {
    pub evidence: Evidence<'w>,
    /// False for a landing page, or a template that nothing is seen to render.
    pub is_certain: bool,
}

/// More templates than this are a site, whatever else the project sends.
const MOST_MAIL_TEMPLATES: usize = 8;

impl<'w> Services<'_, 'w> {
    pub fn ui(self, service: &Service<'w>) -> Option<Ui<'w>> {
        if service.is_extra_program && service.role == Some(Role::Worker) {
            return None;
        }
        let (sources, names) = (&self.project().sources, self.project().names());
        if let Some(evidence) = self.signs.sign(service.unit, Shows::Ui) {
            return Some(Ui { evidence, is_certain: true });
        }
        // A library of components for browsers is used by a UI, and is none.
        let units =
            service.units().filter(|&unit| unit == service.unit || !service.may_be_for_browsers);
        let shows = |sign| units.clone().find_map(|unit| self.signs.sign(unit, sign));
        let pages: Vec<_> = units.clone().flat_map(|unit| self.pages(unit)).collect();
        let is_stock = |page: &FileId| {
            Words::of_name(sources[*page].name()).starts_with_any(&names.stock_pages)
                || Words::of_name(sources[*page].path()).has_any(&names.stock_folders)
        };
        let is_template = |page: &FileId| sources[*page].is_template(names);
        let (templates, plain): (Vec<_>, Vec<_>) =
            pages.iter().copied().filter(|page| !is_stock(page)).partition(is_template);

        let lively = || plain.iter().find(|&&page| self.has_tag(page, &["script", "form"]));
        let site = || plain.first().filter(|_| plain.len() > 1 || self.api(service).is_none());
        // A source file that is a page renders itself.
        let rendered = || {
            templates.first().filter(|&&it| !sources[it].is_page || shows(Shows::Renders).is_some())
        };
        let of_page = |page: &FileId| Evidence::of(sources[*page].file);
        if let Some(page) = lively().or_else(site).or_else(rendered) {
            return Some(Ui { evidence: of_page(page), is_certain: true });
        }
        // Frameworks ship a sample component beside their welcome page.
        if let Some(evidence) = shows(Shows::Ui) {
            return Some(Ui {
                evidence,
                is_certain: pages.is_empty() || !pages.iter().all(is_stock),
            });
        }
        // Templates that nothing renders as pages, beside code that sends mail, are mail.
        let mut code = units.clone().flat_map(|unit| &self.signs.seen.unit(unit).runtime);
        let sends_mail = LazyCell::new(|| {
            let is_for_mail =
                |file: &FileId| Words::of_name(sources[*file].path()).has("mail*, email*");
            templates.len() <= MOST_MAIL_TEMPLATES
                && (code.any(is_for_mail) || shows(Shows::Mail).is_some())
        });
        let unproven =
            pages.iter().find(|page| is_stock(page) || !is_template(page) || !*sends_mail);
        // A base class alone renders nothing, but a call does.
        let is_call = |it: &Evidence| it.rule.is_some_and(|rule| rule.triggers().uses.is_empty());
        let evidence = (unproven.map(of_page))
            .or_else(|| shows(Shows::Markup))
            .or_else(|| shows(Shows::Renders).filter(|it| is_call(it) && !*sends_mail))?;
        Some(Ui { evidence, is_certain: false })
    }

    fn has_tag(self, file: FileId, tags: &[&str]) -> bool {
        let program = &self.signs.seen.program;
        let is_tag =
            |value: &Value| matches!(value, Value::Markup(tag, _) if tags.contains(&tag.as_str()));
        tags.iter().any(|tag| program.may_have_tag(file, tag))
            && program.facts(file).expressions().any(|(_, it)| is_tag(&it.value))
    }

    fn pages(self, id: UnitId) -> impl Iterator<Item = FileId> {
        let (project, unit) = (self.project(), self.signs.seen.unit(id));
        unit.runtime.iter().copied().filter(move |&file| {
            let source = &project.sources[file];
            let holds_markup = || {
                self.signs.seen.program.habits(file).sources_are_pages
                    && self.has_tag(file, &["html", "body", "form", "div"])
            };
            let is_frame = || {
                source.name().starts_with('_')
                    || Words::of_name(unit.own_part(source.path())).has_any(&project.names().frames)
            };
            (source.is_page || holds_markup())
                && !is_frame()
                && !self.signs.is_auxiliary(id, source.path())
                && (source.is_template(project.names()) || !self.shows_documentation(file))
        })
    }

    /// Whether a page's tags, or the scripts and styles that they load, are those of an API viewer.
    fn shows_documentation(self, page: FileId) -> bool {
        let facts = self.signs.seen.program.facts(page);
        let is_viewer = |name: &str| {
            Words::of_name(name).has_any(&self.project().names().documentation_viewers)
        };
        facts.expressions().any(|(_, expression)| match &expression.value {
            Value::Markup(tag, attributes) => {
                let naming =
                    attributes.iter().filter(|it| matches!(it.key.as_deref(), Some("id" | "src")));
                is_viewer(tag) || naming.filter_map(|it| facts.text(it.value)).any(is_viewer)
            }
            Value::Import(import) => is_viewer(&import.module),
            _ => false,
        })
    }

    /// Where a server that no UI framework brings along answers under `/api`.
    pub fn own_backend(self, service: &Service<'w>) -> Option<Evidence<'w>> {
        self.api(service)
            .filter(|_| !self.signs.is_hosted(service.unit) || service.entry.is_some())?;
        let seen = &self.signs.seen;
        let mut files = seen.code(service.unit).filter(|&file| !self.is_for_browser(service, file));
        files.find_map(|file| {
            let of = |shows, most| {
                seen.in_file(service.unit, file, Topic::Services, firmly(shows), most)
            };
            of(Shows::Api, 1).first()?;
            let facts = seen.program.facts(file);
            let forwards =
                Vec::from_iter(of(Shows::Forwards, usize::MAX).iter().filter_map(|it| it.site));
            // A library for proxies makes the whole file one.
            forwards.iter().all(|it| facts.call(it.expression).is_some()).then_some(())?;
            let passed_on: foldhash::HashSet<_> =
                forwards.iter().flat_map(|it| facts.outwards(it.expression).take(2)).collect();
            let (route, _) = facts.expressions().find(|(id, _)| {
                facts.text(*id).is_some_and(|text| path::within(text, "/api").is_some())
                    && !facts.outwards(*id).take(3).any(|outer| passed_on.contains(&outer))
            })?;
            Some(seen.program.evidence(file, route))
        })
    }
}
