//! Services that state a `Language`, as the template has them do.

use super::folder::folder_in;
use super::label::{PURPOSE, is_library};
use crate::knowledge::{Knowledge, PRODUCTS, Role, Words};
use crate::plan::block::Block;
use crate::plan::document::{Field, Line, Section, Table, lineage};
use crate::plan::heading::role_of_heading;
use crate::plan::labels::{FRAMEWORK, GENERAL, LANGUAGE, field};
use crate::plan::prose::is_blank;
use crate::plan::{PlannedService, stack};

/// The fields that describe one thing: a section, a list item, or a column of a table.
struct Card<'a> {
    name: &'a str,
    line: usize,
    fields: Vec<Field<'a>>,
}

pub(super) fn read(
    sections: &[Section],
    block: &Block,
    knowledge: Knowledge,
) -> Vec<PlannedService> {
    let mut stating = block
        .sections
        .iter()
        .filter_map(|section| Some((section, field(section.fields(), LANGUAGE)?)));
    let Some((section, language)) = stating.next() else {
        return Vec::new();
    };
    let cards = items(section)
        .chain(section.tables.iter().flat_map(columns))
        .chain(halves(section, language));
    let several: Vec<_> = cards.filter_map(|card| from_card(&card, knowledge)).collect();
    if several.len() > 1 {
        return several;
    }
    let named = naming_section(sections, block.index);
    let card = Card { name: &named.heading, line: named.line, fields: block.fields().collect() };
    from_card(&card, knowledge).into_iter().collect()
}

/// Lines whose fields are the items right under them.
fn items(section: &Section) -> impl Iterator<Item = Card<'_>> {
    section.outline().map(|(line, nested)| {
        let children = nested.iter().filter(|child| child.depth == line.depth + 1);
        let name = if line.label.is_empty() { &line.text } else { &line.label };
        Card { name, line: line.number, fields: children.filter_map(Line::field).collect() }
    })
}

/// The columns of a table headed "| | Backend | Frontend |".
fn columns(table: &Table) -> impl Iterator<Item = Card<'_>> {
    let titles = table.titles.cells.iter().enumerate().skip(1);
    titles.filter(|(_, title)| role_of_heading(title).is_some()).map(|(column, name)| {
        let fields = table.rows.iter().map(|row| Field {
            label: row.cell(Some(0)),
            value: row.cell(Some(column)),
            line: row.number,
        });
        Card { name, line: table.titles.number, fields: fields.collect() }
    })
}

/// The two sides of "Language: Python (backend), TypeScript (frontend)".
fn halves<'a>(section: &'a Section, language: Field<'a>) -> impl Iterator<Item = Card<'a>> {
    const SIDES: [&str; 2] = ["Backend", "Frontend"];
    let half = |field: Field<'a>, side: usize| {
        let is_own = |part: &&str| {
            let words = Words::of(part);
            words.has(SIDES[side]) && !words.has(SIDES[1 - side])
        };
        Some(Field { value: field.value.split([',', ';']).find(is_own)?, ..field })
    };
    (0..SIDES.len()).filter(move |&side| half(language, side).is_some()).map(move |side| Card {
        name: SIDES[side],
        line: language.line,
        fields: section.fields().filter_map(|field| half(field, side)).collect(),
    })
}

/// The heading that names a section's service: its own, unless that only says "Stack".
fn naming_section(sections: &[Section], index: usize) -> &Section {
    let names = |section: &&Section| {
        role_of_heading(&section.heading).is_some() || !section.words.has(GENERAL)
    };
    lineage(sections, index)
        .take_while(|section| section.level > 1)
        .find(names)
        .unwrap_or(&sections[index])
}

/// `None` unless the card states a programming language.
fn from_card(card: &Card, knowledge: Knowledge) -> Option<PlannedService> {
    let field = |labels| field(card.fields.iter().copied(), labels);
    let language = field(LANGUAGE)?;
    let languages = stack::languages_in_cell(language.value);
    let value = Words::of(language.value);
    let mut role = role_of_heading(card.name);
    let is_markup = value.has("html, css");
    // An interface language, or a section for infrastructure.
    if languages.is_empty()
        && !is_markup
        && (role.is_none() || value.has("english") || value.has_any(PRODUCTS.other_languages))
    {
        return None;
    }
    // A section of the template that was left empty.
    let is_unused =
        is_blank(language.value) && field(FRAMEWORK).is_none_or(|field| is_blank(field.value));
    if is_unused && !is_markup || value.starts_with("english") {
        return None;
    }
    let stated = field("role, type, kind").and_then(|field| Role::of_name(&Words::of(field.value)));
    role = role.or(stated).or(is_markup.then_some(Role::Frontend));
    if field(PURPOSE).is_some_and(|purpose| is_library(purpose.value, role)) {
        role = Some(Role::Support);
    }
    let framework = field(FRAMEWORK);
    let is_combined = Words::of(language.label).has("framework");
    let framework = framework.or(is_combined.then_some(language));
    let mut service = PlannedService::new(card.name, card.line, role, knowledge);
    service.languages = languages;
    service.language_line = language.line;
    if let Some(framework) = framework.filter(|field| !is_blank(field.value)) {
        service.frameworks = stack::frameworks_in_cell(framework.value, role, knowledge);
        service.framework_line = Some(framework.line);
    }
    service.folder =
        field("folder, path, directory, location").and_then(|field| folder_in(field.value));
    // Signing in through a hosted product does not make the service a hosted one.
    let own = card.fields.iter().filter(|field| !Words::of(field.label).starts_with("auth*"));
    let text = own.fold(card.name.to_owned(), |text, field| text + " " + field.value);
    Some(service.settled(&Words::of(&text)))
}
