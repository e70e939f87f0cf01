//! Where a route's parts stand in the source.
//!
//! Facts say only where things start. Indentation suggests where they end, and a suggestion
//! counts only if the facts put all of the thing, and nothing else, inside it.

use std::ops::Range;

use crate::facts::{CallKind, DefinitionKind, ExpressionId, FileFacts, Value};
use crate::knowledge::routing::method_of;
use crate::project::Evidence;
use crate::survey::{Route, Survey};

#[derive(Clone, Copy)]
pub struct Places<'a, 'w>(pub &'a Survey<'w>);

impl<'a> Places<'a, '_> {
    /// The whole lines of the call that registers or mounts here, if they hold nothing else,
    /// and whether it is a statement rather than an annotation or an item of a list.
    pub fn lines_of_call(self, at: Evidence) -> Option<(Range<usize>, bool)> {
        let (facts, call) = self.call_at(at)?;
        let (text, own) = (at.file.text(), &facts[call]);
        let is_annotation = facts.call(call)?.kind == CallKind::Annotation;
        let is_item = own.parent.is_some_and(|it| matches!(facts[it].value, Value::Table(_)));
        let is_statement = own.parent.is_none() && own.describes.is_none() && own.arm.is_none();
        // A chain may make its router too, or register more.
        if facts.parts_of(facts.call(call)?.callee).iter().any(|&it| facts.call(it).is_some()) {
            return None;
        }
        let parts = facts.parts_of(call);
        let first = parts.iter().map(|&it| facts[it].offset).min()?.min(own.offset);
        let start = line_start(text, first as usize);
        let mut end = indented_after(text, start, start);
        if ["}", ")", "]", "end"].iter().any(|it| text[end..].trim_start().starts_with(it))
            && indent(&text[end..]) == indent(&text[start..])
        {
            end = indented_after(text, end, start);
        }
        let mut siblings = facts.expressions().filter(|(_, it)| it.owner == own.owner);
        let is_alone = siblings.all(|(id, it)| {
            (start..end).contains(&(it.offset as usize)) == (id == call || parts.contains(&id))
        });
        let opens_line = !text[start..first as usize].contains(char::is_alphanumeric);
        (is_alone && opens_line && (is_annotation || is_item || is_statement))
            .then_some((start..end, is_statement))
    }

    /// The word with which the registration names `method`, and each place that must change
    /// with it: an imported name is renamed throughout its file.
    pub fn method_word(self, at: Evidence, method: &str) -> Option<(&'a str, Vec<usize>)> {
        let (facts, id) = self.call_at(at)?;
        let call = facts.call(id)?;
        let word = |id| facts.text(id).or(facts.last_name(id));
        let names_it = |id: &ExpressionId| {
            facts.call(*id).is_none() && word(*id).and_then(method_of) == Some(method)
        };
        let given = call.arguments.iter().flat_map(|it| facts.parts_of(it.value));
        let named = Vec::from_iter(given.chain([call.callee]).filter(names_it));
        let [only] = named[..] else { return None };
        let (word, mut places) = (word(only)?, vec![facts[only].offset as usize]);
        let import = facts.definitions().find(|(_, it)| {
            it.name == word && it.value.is_some_and(|value| facts.import(value).is_some())
        });
        if let (Value::Name(_), Some((_, import))) = (&facts[only].value, import) {
            let uses = facts.expressions().filter(|(_, it)| it.value == facts[only].value);
            places = uses.map(|(_, it)| it.offset as usize).collect();
            places.push(import.offset as usize);
        }
        Some((word, places))
    }

    /// The lines of the handler's body, if they hold nothing else. `opener` ends the line before.
    pub fn lines_of_body(self, route: &Route, opener: &str) -> Option<Range<usize>> {
        let (handler, at) = (*route.handlers.last()?, self.0.routes().handler(route)?);
        let (facts, text) = (self.0.program().facts(handler.file), at.file.text());
        let is_inside = |owner| facts.scopes(owner).take(64).any(|it| it == handler.definition);
        let (from, head) = (at.offset?, line_start(text, at.offset?));
        let mut ends = text[from..].match_indices('\n').map(|(end, _)| from + end + 1);
        let start = ends.find(|&end| {
            let count = |bracket| text[from..end].matches(bracket).count();
            text[from..end].trim_end().ends_with(opener) && count('(') <= count(')')
        })?;
        let lines = start..indented_after(text, line_start(text, start - 1), head);
        let parameters = from..from + text[from..start].rfind(')').unwrap_or_default();
        let is_signature = |id| {
            let of = facts.outwards(id).take(64).last().and_then(|it| facts[it].describes);
            let is_pattern =
                parameters.contains(&(facts[id].offset as usize)) && facts.call(id).is_none();
            is_pattern
                || of.is_some_and(|of| {
                    of == handler.definition || facts[of].kind == DefinitionKind::Parameter
                })
        };
        let (body, rest): (Vec<_>, Vec<_>) = facts
            .expressions()
            .map(|(id, _)| id)
            .filter(|&id| !is_signature(id))
            .partition(|&id| is_inside(facts[id].owner));
        let holds = |&id: &ExpressionId| lines.contains(&(facts[id].offset as usize));
        (!body.is_empty() && body.iter().all(holds) && !rest.iter().any(holds)).then_some(lines)
    }

    /// The call that the evidence points at, or at whose path it points.
    fn call_at(self, at: Evidence) -> Option<(&'a FileFacts, ExpressionId)> {
        let program = self.0.program();
        let facts = program.facts(program.project.find(at.path())?);
        let here = facts.expressions().filter(|(_, it)| Some(it.offset as usize) == at.offset);
        let mut around = here.flat_map(|(id, _)| facts.outwards(id).take(4));
        Some((facts, around.find(|&it| facts.call(it).is_some())?))
    }
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |at| at + 1)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The end of the line at `start`, and of those after it that stand deeper than the one at `head`.
fn indented_after(text: &str, start: usize, head: usize) -> usize {
    let is_deeper = |line: &str| line.trim().is_empty() || indent(line) > indent(&text[head..]);
    let lines = text[start..].split_inclusive('\n').enumerate();
    let own = lines.take_while(|(number, line)| *number == 0 || is_deeper(line));
    start + own.map(|(_, line)| line.len()).sum::<usize>()
}
