//! Whether a user interface is only its generator's starter page, or says that it is still to come.

use super::Usage;
use super::activity::Emptiness;
use crate::facts::{DefinitionId, Value};
use crate::knowledge::Words;
use crate::project::{Evidence, FileId};
use crate::survey::services::Service;

/// A page that says no more than this only frames others, or is an icon.
const FEW_WORDS: usize = 6;
/// A page that says more than this is no mere placeholder.
const MOST_PLACEHOLDER_WORDS: usize = 40;
/// Components that only frame a page or its text.
const FRAMES: &str = "route*, link, outlet, provider, strict mode, head, fragment, suspense, container, box, typography, text, title*, css baseline";
/// No generator writes more files with markup.
const MOST_FILES: usize = 16;

impl<'w> Usage<'_, 'w> {
    pub fn idle_ui(self, service: &Service<'w>) -> Option<Emptiness<'w>> {
        let (program, project) = (self.program(), self.seen().project());
        let names = project.names();
        let has_markup = |file: &FileId| {
            project.sources[*file].is_page
                || program.may_have_markup(*file)
                    && program
                        .facts(*file)
                        .expressions()
                        .any(|(_, it)| matches!(it.value, Value::Markup(..)))
        };
        let files = service.units().flat_map(|unit| self.seen().code(unit)).filter(has_markup);
        let files: Vec<_> = files.take(MOST_FILES + 1).collect();
        (files.len() <= MOST_FILES).then_some(())?;
        let is_shown = |file: &FileId| {
            !service.may_be_for_browsers
                || project.sources[*file].is_page
                || self.reach(service.unit).has_file(*file)
        };
        let mut found = None;
        let is_alive = || files.iter().copied().filter(is_shown).any(|it| self.is_interactive(it));
        let mut others = Vec::new();
        for file in files.iter().copied().filter(is_shown) {
            if !project.sources[file].may_be_for_browsers() || self.shows_data(file) {
                return None;
            }
            let shown: Vec<_> = program.prose(file).collect();
            let words = Words::of(&Vec::from_iter(shown.iter().map(|it| it.1)).join(" "));
            let (reason, phrases) = match () {
                _ if words.has_any(&names.starter_phrases) => {
                    ("is still its generator's starter page", &names.starter_phrases)
                }
                _ if words.len() <= MOST_PLACEHOLDER_WORDS
                    && words.has_any(&names.placeholder_phrases)
                    && !is_alive() =>
                {
                    ("only says that it is still to come", &names.placeholder_phrases)
                }
                _ => {
                    others.extend((words.len() > FEW_WORDS).then_some(file));
                    continue;
                }
            };
            let telling =
                shown.iter().find(|it| Words::of(it.1).has_any(phrases)).or(shown.first());
            let offset = telling.map_or(0, |(at, text)| at + text.len() - text.trim_start().len());
            found.get_or_insert(Emptiness {
                reason,
                evidence: Evidence::at(project.sources[file].file, offset),
            });
        }
        found.filter(|_| others.is_empty())
    }

    /// Whether the markup answers events, draws, or shows a library's components.
    fn is_interactive(self, file: FileId) -> bool {
        let module = self.program().module(file);
        module.facts.expressions().any(|(_, expression)| {
            let Value::Markup(tag, attributes) = &expression.value else { return false };
            let is_event = |key: &str| {
                key.starts_with(['@', '(']) || Words::of_name(key).starts_with("on, onclick, v on")
            };
            let import =
                module.lookup(expression.owner, tag).first().and_then(|&it| module.facts[it].value);
            let is_library = import.is_some_and(|it| {
                matches!(self.program().target(file, it), crate::program::Target::Package { .. })
            });
            tag == "canvas"
                || attributes.iter().filter_map(|it| it.key.as_deref()).any(is_event)
                || is_library && !Words::of_name(tag).has(FRAMES)
        })
    }

    /// Whether the markup takes input, or repeats over data.
    fn shows_data(self, file: FileId) -> bool {
        let (facts, names) = (self.program().facts(file), self.seen().project().names());
        facts.expressions().any(|(id, expression)| match &expression.value {
            Value::Markup(tag, attributes) => {
                let repeats =
                    |key: &str| Words::of_name(key).has("v for, ng for, ngfor, x for, th each");
                names.input_tags.iter().any(|it| tag.eq_ignore_ascii_case(it))
                    || attributes.iter().filter_map(|it| it.key.as_deref()).any(repeats)
            }
            Value::Element(_) => expression.owner == DefinitionId::MODULE,
            _ => matches!(facts.called_name(id), Some("map" | "fetch")),
        })
    }
}
