//! Turns Markdown, as agents write it, into sections.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::document::{BOLD_LEVEL, Line, Section, Table, TableRow, as_title};
use crate::knowledge::Words;

pub(super) fn parse(text: &str) -> Vec<Section> {
    let text = with_pipes_escaped(&without_wrapping(text));
    let line_starts: Vec<_> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
    let mut reader = Reader { sections: vec![Section::default()], ..Reader::default() };
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    for (event, range) in Parser::new_ext(&text, options).into_offset_iter() {
        let number = line_starts.partition_point(|&start| start <= range.start) + 1;
        reader.read(event, &text[range], number);
    }
    reader.sections
}

/// Blanks out front matter and a fence around the whole plan, and makes odd spaces plain.
fn without_wrapping(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    let first = lines.iter().position(|line| !line.trim().is_empty()).unwrap_or_default();
    match lines.get(first).map(|line| line.trim()) {
        Some(fence @ ("---" | "+++")) => {
            let body = &lines[first + 1..];
            let length = body.iter().position(|line| line.trim() == fence);
            let is_metadata =
                |length: &usize| !body[..*length].iter().any(|line| line.starts_with("##"));
            if let Some(length) = length.filter(is_metadata) {
                lines[first..first + length + 2].fill("");
            }
        }
        Some(line)
            if matches!(
                line.strip_prefix("```").map(|rest| rest.trim_matches('`')),
                Some("markdown" | "md")
            ) =>
        {
            lines[first] = "";
        }
        _ => {}
    }
    let text = lines.join("\n");
    if text.is_ascii() {
        return text;
    }
    let text = text.replace(['\u{a0}', '\u{2007}', '\u{2009}', '\u{202f}', '\u{3000}'], " ");
    text.replace(['\u{200b}', '\u{feff}'], "").replace('：', ": ")
}

/// Escapes the pipes in a row's code spans, where they would give it more cells than its table has.
fn with_pipes_escaped(text: &str) -> String {
    let cells = |line: &str| line.trim().trim_matches('|').replace("\\|", "").split('|').count();
    let mut columns = usize::MAX;
    let mut escaped = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if !line.contains('|') {
            columns = usize::MAX;
        } else if line.chars().all(|c| "|-: \t\n".contains(c)) {
            columns = cells(line);
        } else if cells(line) > columns && line.matches('`').count() % 2 == 0 {
            for (position, part) in line.split_inclusive('`').enumerate() {
                match position % 2 {
                    0 => escaped.push_str(part),
                    _ => escaped.push_str(&part.replace("\\|", "|").replace('|', "\\|")),
                }
            }
            continue;
        }
        escaped.push_str(line);
    }
    escaped
}

/// Items nested deeper than this are read as siblings.
const MAX_DEPTH: usize = 8;

#[derive(Default)]
struct Reader {
    sections: Vec<Section>,
    text: String,
    number: usize,
    /// Where leading bold text ends in `text`.
    bold_end: Option<usize>,
    is_bold_first: bool,
    /// Whether `text` goes on from the line before.
    is_wrapped: bool,
    in_code: bool,
    in_heading: bool,
    struck: usize,
    items: usize,
    quotes: usize,
    cells: Vec<String>,
}

impl Reader {
    fn section(&mut self) -> &mut Section {
        self.sections.last_mut().expect("there is always a first section")
    }

    fn read(&mut self, event: Event, source: &str, number: usize) {
        match event {
            Event::Text(text) if self.in_code => {
                let section = self.section();
                let start = section.code.len();
                section.code.push_str(&text);
                section.code_pieces.push((start..section.code.len(), number));
            }
            Event::InlineHtml(tag) if tag.to_lowercase().starts_with("<br") => {
                self.text.push_str(", ")
            }
            Event::Text(text) | Event::Code(text) if self.struck == 0 => {
                if self.text.is_empty() {
                    self.number = number;
                }
                self.text.push_str(&text);
            }
            Event::SoftBreak | Event::HardBreak => {
                self.end_line();
                self.is_wrapped = true;
            }
            Event::Start(tag) => self.start(tag, source),
            Event::End(tag) => self.end(tag, number),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag, source: &str) {
        match tag {
            Tag::Strong => self.is_bold_first = self.text.is_empty(),
            Tag::Strikethrough => self.struck += 1,
            Tag::Emphasis | Tag::Link { .. } | Tag::Image { .. } => {}
            block => {
                self.end_line();
                match block {
                    // `Mode: NEW` above a rule is a labelled line, whatever Markdown makes of it.
                    Tag::Heading { .. } => {
                        self.in_heading = source.starts_with('#') || !source.contains(':')
                    }
                    Tag::CodeBlock(_) => self.in_code = true,
                    Tag::Item => self.items += 1,
                    Tag::BlockQuote(_) => self.quotes += 1,
                    Tag::Table(_) => self.section().tables.push(Table::default()),
                    _ => {}
                }
            }
        }
    }

    fn end(&mut self, tag: TagEnd, number: usize) {
        match tag {
            TagEnd::Strong if self.is_bold_first => self.bold_end = Some(self.text.len()),
            TagEnd::Strikethrough => self.struck -= 1,
            TagEnd::Heading(level) if self.in_heading => self.begin_section(level as usize),
            TagEnd::Heading(_) | TagEnd::Paragraph => self.end_line(),
            TagEnd::CodeBlock => self.in_code = false,
            TagEnd::BlockQuote(_) => self.quotes -= 1,
            TagEnd::Item => {
                self.end_line();
                self.items -= 1;
            }
            TagEnd::TableCell => {
                let cell = self.take();
                self.cells.push(cell);
            }
            TagEnd::TableHead | TagEnd::TableRow => {
                let cells = std::mem::take(&mut self.cells);
                let table = self.section().tables.last_mut().expect("a row is in a table");
                if tag == TagEnd::TableHead {
                    table.header = cells.iter().map(|cell| Words::of(as_title(cell))).collect();
                    table.titles = TableRow { number, cells };
                } else {
                    table.rows.push(TableRow { number, cells });
                }
            }
            _ => {}
        }
    }

    fn take(&mut self) -> String {
        self.bold_end = None;
        std::mem::take(&mut self.text).trim().to_owned()
    }

    fn begin_section(&mut self, level: usize) {
        self.in_heading = false;
        let text = self.take();
        let numbering = text.split(' ').next().filter(|first| {
            first.starts_with(|c: char| c.is_ascii_digit()) && first.contains(['.', ')'])
        });
        let heading = as_title(text[numbering.map_or(0, str::len)..].trim());
        let heading = heading.trim_end_matches(':').to_owned();
        let mut parent = Some(self.sections.len() - 1);
        while let Some(index) = parent.filter(|&index| self.sections[index].level >= level) {
            parent = self.sections[index].parent;
        }
        let (words, line) = (Words::of(&heading), self.number);
        self.sections.push(Section { heading, words, level, line, parent, ..Section::default() });
    }

    fn end_line(&mut self) {
        let is_wrapped = std::mem::take(&mut self.is_wrapped);
        if self.text.trim().is_empty() || self.in_heading {
            return;
        }
        let (label, value) = split_label(&self.text, self.bold_end);
        let is_short = label.split(' ').count() <= 6;
        if self.items == 0
            && self.quotes == 0
            && self.bold_end.is_some()
            && value.is_empty()
            && is_short
        {
            return self.begin_section(BOLD_LEVEL);
        }
        let (label, value) = (label.to_owned(), value.to_owned());
        let (number, depth, is_quoted) = (self.number, self.items.min(MAX_DEPTH), self.quotes > 0);
        let text = self.take();
        let lines = &mut self.section().lines;
        match lines.last_mut().filter(|_| is_wrapped && label.is_empty()) {
            Some(line) => {
                line.text.extend([" ", &text]);
                line.value.extend([" ", &text]);
            }
            None => lines.push(Line { number, text, label, value, depth, is_quoted }),
        }
    }
}

fn split_label(text: &str, bold_end: Option<usize>) -> (&str, &str) {
    const MAX_WORDS: usize = 7;
    const MARKS: [char; 6] = [' ', ':', '—', '–', '-', '→'];
    let is_label = |end: &usize| text[..*end].split_whitespace().count() <= MAX_WORDS;
    let colon = text.find(": ").or(text.ends_with(':').then(|| text.len() - 1));
    let dash = || [" — ", " – ", " - ", " → "].iter().filter_map(|dash| text.find(dash)).min();
    match colon.filter(is_label).or(bold_end).or_else(|| dash().filter(is_label)) {
        Some(end) => {
            (text[..end].trim_matches(MARKS), text[end..].trim_start_matches(MARKS).trim())
        }
        None => ("", text),
    }
}
