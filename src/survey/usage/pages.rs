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
        let mut others = Vec::new();
        for file in files.into_iter().filter(is_shown) {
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
                    && words.has_any(&names.placeholder_phrases) =>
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

    /// Whether the markup takes input, repeats over data, or uses a library's components.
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
