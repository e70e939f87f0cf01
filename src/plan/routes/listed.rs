//! The routes in a section's heading, its lines and its code blocks.

use super::entry::Entry;
use super::lead::Lead;
use super::login;
use super::targets::Targets;
use crate::knowledge::Words;
use crate::plan::document::{Line, Section};

/// `### GET /tools`, with the section's lines as its details.
pub(super) fn in_heading(section: &Section) -> Option<Entry> {
    let entry = entry(&section.heading, section.line).filter(|entry| !entry.is_bare)?;
    Some(with_details(entry, &section.lines))
}

pub(super) fn in_lines(section: &Section, is_route_section: bool) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut parents: Vec<(usize, Lead)> = Vec::new();
    if !section.lines.iter().any(|line| in_line(line, is_route_section).is_some()) {
        return entries;
    }
    for (line, nested) in section.outline() {
        parents.retain(|(depth, _)| *depth < line.depth);
        let above = parents.last().map(|(_, lead)| lead.clone()).unwrap_or_default();
        let entry = in_line(line, is_route_section);
        if line.is_item() && !nested.is_empty() {
            // What is nested in a route describes it: an example, or a call that it makes.
            let is_route = entry.as_ref().is_some_and(|entry| !entry.is_bare);
            let lead = Lead::of(&line.text);
            parents.push((
                line.depth,
                Lead { is_aside: lead.is_aside || is_route, ..lead }.under(&above),
            ));
        }
        // A path alone above a list is the base of the paths in it.
        let heads_routes = || nested.iter().any(|line| in_line(line, true).is_some());
        if let Some(entry) = entry.filter(|entry| !entry.is_bare || !heads_routes()) {
            let entry = with_details(entry, if line.is_item() { nested } else { &[] });
            entries.push(Entry { lead: entry.lead.under(&above), ..entry });
        }
    }
    entries
}

/// The lines of code blocks that start with a method. A comment heads those below it.
pub(super) fn in_code(section: &Section) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut comment = "";
    let mut lead = None;
    for (number, text) in section.code_lines() {
        let text = text.trim();
        if text.starts_with('#') || text.starts_with("//") || text.ends_with(':') {
            (comment, lead) = (text, None);
        } else if text.starts_with(|c: char| c.is_ascii_uppercase()) && !text.contains(" HTTP/") {
            let Some(entry) = entry(text, number) else { continue };
            let lead = lead.get_or_insert_with(|| Lead::of(comment)).clone();
            entries.push(Entry { lead, ..entry });
        }
    }
    entries
}

/// Whether a label such as `Endpoints` says that the project's own routes follow.
pub(super) fn announces_routes(label: &str) -> bool {
    let words = Words::of(label);
    words.has("endpoint*, route, routes, health") || words.len() == 1 && words.has("api")
}

fn in_line(line: &Line, is_route_section: bool) -> Option<Entry> {
    if line.is_quoted {
        return None;
    }
    let labelled = || {
        let entry = entry(&line.value, line.number).filter(|entry| !entry.is_bare)?;
        let is_announced =
            !line.label.is_empty() && (is_route_section || announces_routes(&line.label));
        is_announced.then(|| Entry { lead: Lead::of(&line.label), ..entry })
    };
    let own = entry(&line.text, line.number);
    own.filter(|entry| !entry.is_bare || line.is_item() && is_route_section).or_else(labelled)
}

fn entry(text: &str, line: usize) -> Option<Entry> {
    let targets = Targets::read(text);
    (!targets.is_empty()).then(|| Entry {
        line,
        targets: targets.list(&Vec::new()),
        is_bare: !targets.has_methods(),
        notes: targets.notes,
        ..Entry::default()
    })
}

fn with_details(mut entry: Entry, details: &[Line]) -> Entry {
    for (position, line) in details.iter().enumerate() {
        let label = Words::of(&line.label);
        if login::is_label(&label) {
            entry.lead.needs_login |= login::is_demanded(&label, &line.value);
            entry.lead.waives_login |= login::is_waived(&line.value);
        } else if label.starts_with("status, priority, phase, scope, description, purpose, note")
            || position == 0
                && (label.is_empty() || label.starts_with("optional, future") && label.len() == 1)
        {
            entry.notes.extend(["; ", &line.text]);
        }
    }
    entry
}
