//! YAML, also as templates leave it, and NEON as far as it is YAML.

use std::collections::{HashMap, HashSet};

use saphyr_parser::{Event, Parser};

use super::lines;
use super::setting::{MAX_DEPTH, Setting, joined};

/// How many lines that stop the parser are blanked before the rest is read as plain lines.
const MAX_BAD_LINES: usize = 12;
/// No alias is followed once aliases have yielded this much.
const MAX_EXPANDED_BYTES: usize = 4 << 20;
/// A character of a template hides from the parser this far up, in the private use area.
const MASK: u32 = 0xE000;

pub(super) fn settings(text: &str) -> Vec<Setting> {
    // The parser counts characters, and masking keeps their number.
    let mut letters = masked(text);
    let offsets: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    let mut blanked = Vec::new();
    let (tree, read) = loop {
        let mut tree = Tree::default();
        let Err(bad) = tree.parse(&letters.iter().collect::<String>(), &offsets) else {
            break (tree, text.len());
        };
        let bad = bad.min(letters.len());
        let start = letters[..bad].iter().rposition(|&c| c == '\n').map_or(0, |at| at + 1);
        let end = bad + letters[bad..].iter().take_while(|&&c| c != '\n').count();
        if blanked.len() == MAX_BAD_LINES || letters[start..end].iter().all(|c| c.is_whitespace()) {
            let read = tree.read;
            break (tree, read);
        }
        letters[start..end].fill(' ');
        blanked.push(offsets[start]..offsets[end]);
    };
    let mut flat = Flattening { tree: &tree, settings: Vec::new(), expanded: 0, aliases: 0 };
    tree.roots.iter().for_each(|&root| flat.node("", root, 0));
    let mut settings = flat.settings;
    for line in blanked.into_iter().filter(|line| line.start < read) {
        settings.extend(lines::settings(&text[..line.end], line.start));
    }
    settings.extend(lines::settings(text, read));
    settings
}

/// `text` with what YAML forbids made harmless: templates, tabs that indent, and a value that
/// begins with `%` or `@`. A line that holds only a template is blanked.
fn masked(text: &str) -> Vec<char> {
    let hidden =
        |c: char| if c.is_ascii() { char::from_u32(MASK + c as u32).unwrap_or(c) } else { c };
    let mut marks = [("<%", "%>"), ("{{", "}}"), ("{%", "%}"), ("{#", "#}")].to_vec();
    let mut letters = Vec::with_capacity(text.len());
    let (mut rest, mut is_indent, mut is_comment) = (text, true, false);
    while let Some(letter) = rest.chars().next() {
        let mark = marks.iter().position(|(open, _)| !is_comment && rest.starts_with(open));
        if let Some(mark) = mark {
            let Some(end) = rest[2..].find(marks[mark].1) else {
                marks.remove(mark);
                continue;
            };
            let (template, after) = rest.split_at(end + 4);
            let is_alone = is_indent
                && after.trim_start_matches([' ', '\r']).chars().next().is_none_or(|c| c == '\n');
            letters.extend(template.chars().map(|c| if is_alone { ' ' } else { hidden(c) }));
            (rest, is_indent) = (after, false);
            continue;
        }
        letters.push(match letter {
            '\t' if is_indent => ' ',
            '%' | '@' if matches!(letters[..], [.., ':' | '-', ' ']) => hidden(letter),
            _ => letter,
        });
        is_comment = letter != '\n' && (is_comment || is_indent && letter == '#');
        is_indent = letter == '\n' || is_indent && letter.is_whitespace();
        rest = &rest[letter.len_utf8()..];
    }
    letters
}

fn unmasked(text: &str) -> String {
    let shown =
        |c: char| (c as u32).checked_sub(MASK).and_then(char::from_u32).filter(char::is_ascii);
    text.chars().map(|c| shown(c).unwrap_or(c)).collect()
}

enum Node {
    Scalar {
        value: String,
        offset: usize,
    },
    List(Vec<usize>),
    /// Names and values in turn.
    Mapping(Vec<usize>),
    Alias(Option<usize>),
}

#[derive(Default)]
struct Tree {
    nodes: Vec<Node>,
    /// One for each document.
    roots: Vec<usize>,
    /// The offset up to which `nodes` hold the text.
    read: usize,
}

impl Tree {
    /// The error is the index of the character that stopped the parser.
    fn parse(&mut self, text: &str, offsets: &[usize]) -> Result<(), usize> {
        let offset = |index: usize| offsets[index.min(offsets.len() - 1)];
        let mut anchors = HashMap::new();
        let mut open = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| error.marker().index())?;
            let id = self.nodes.len();
            let (node, anchor) = match event {
                Event::Scalar(value, _, anchor, _) => {
                    self.read = offset(span.end.index());
                    let offset = offset(span.start.index());
                    (Node::Scalar { value: unmasked(&value), offset }, anchor)
                }
                Event::Alias(anchor) => (Node::Alias(anchors.get(&anchor).copied()), 0),
                Event::SequenceStart(anchor, _) => (Node::List(Vec::new()), anchor),
                Event::MappingStart(anchor, _) => (Node::Mapping(Vec::new()), anchor),
                Event::SequenceEnd | Event::MappingEnd => {
                    open.pop();
                    continue;
                }
                _ => continue,
            };
            anchors.insert(anchor, id);
            match open.last().map(|&parent| &mut self.nodes[parent]) {
                Some(Node::List(children) | Node::Mapping(children)) => children.push(id),
                _ => self.roots.push(id),
            }
            open.extend(matches!(node, Node::List(_) | Node::Mapping(_)).then_some(id));
            self.nodes.push(node);
        }
        Ok(())
    }
}

struct Flattening<'a> {
    tree: &'a Tree,
    settings: Vec<Setting>,
    expanded: usize,
    /// How many aliases are being followed.
    aliases: usize,
}

impl<'a> Flattening<'a> {
    fn node(&mut self, key: &str, id: usize, depth: usize) {
        self.merged(key, id, depth, &mut HashSet::new());
    }

    /// Flattens a node, but for the names in `taken`: a mapping's own win over those it merges.
    fn merged(&mut self, key: &str, id: usize, depth: usize, taken: &mut HashSet<&'a str>) {
        if depth > MAX_DEPTH || !self.affords(key.len() + size_of::<Setting>()) {
            return;
        }
        match &self.tree.nodes[id] {
            Node::Scalar { value, offset } => {
                if self.affords(value.len()) {
                    self.settings.push(Setting::new(key, value, *offset));
                }
            }
            Node::List(items) => items.iter().for_each(|&item| self.node(key, item, depth + 1)),
            Node::Mapping(children) => self.mapping(key, children, depth + 1, taken),
            Node::Alias(target) => {
                self.aliases += 1;
                target.iter().for_each(|&target| self.merged(key, target, depth + 1, taken));
                self.aliases -= 1;
            }
        }
    }

    fn mapping(
        &mut self,
        key: &str,
        children: &[usize],
        depth: usize,
        taken: &mut HashSet<&'a str>,
    ) {
        let tree = self.tree;
        let (mut own, mut sources) = (Vec::new(), Vec::new());
        for &[name, value] in children.as_chunks().0 {
            let Node::Scalar { value: name, .. } = &tree.nodes[name] else { continue };
            match &tree.nodes[value] {
                _ if !self.affords(name.len() + 1) => return,
                Node::List(items) if name == "<<" => sources.extend(items),
                _ if name == "<<" => sources.push(value),
                _ if taken.contains(name.as_str()) => {}
                _ => {
                    own.push(name.as_str());
                    self.node(&joined(key, name), value, depth);
                }
            }
        }
        taken.extend(own);
        sources.into_iter().for_each(|source| self.merged(key, source, depth, taken));
    }

    fn affords(&mut self, bytes: usize) -> bool {
        if self.aliases > 0 {
            self.expanded += bytes;
        }
        self.aliases == 0 || self.expanded < MAX_EXPANDED_BYTES
    }
}
