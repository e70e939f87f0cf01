//! Telling which files may hold a fact, before any is parsed. It only ever rules files out.
//!
//! Nearly every needle is a word, and those are looked up by their first letters: an automaton over
//! hundreds of them takes longer to build than a small project takes to grade.

use std::collections::HashMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::ecosystems::Alias;
use crate::facts::Name;

/// Text that a file must hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Needle {
    text: Name,
    /// Whether a longer word may run into its start, and into its end.
    is_open: [bool; 2],
    any_case: bool,
    /// It starts a quoted path, or a step of one.
    is_in_path: bool,
}

pub struct Search {
    needles: Vec<Needle>,
    /// By the slot of a word's first letters, the first needle of a chain. `next` has the others.
    slots: Vec<Option<u32>>,
    next: Vec<Option<u32>>,
    /// For the needles that need not start a word, with their numbers.
    parts: Option<(AhoCorasick, Vec<usize>)>,
}

/// A search, with the aliases under which a project may write what it looks for.
pub struct Lens<'s> {
    search: &'s Search,
    aliases: Vec<(String, Vec<usize>)>,
}

const KEY_BYTES: usize = 4;
const SLOT_BITS: u32 = 12;

fn is_in_word(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 256 {
            table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// The same in any letter case.
fn slot(word: &[u8]) -> usize {
    let key = word.iter().take(KEY_BYTES).fold(0u32, |key, byte| key << 8 | u32::from(byte | 0x20));
    (key.wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize
}

impl Needle {
    /// Anywhere, in any letter case.
    pub fn part(text: &str) -> Self {
        Self { text: text.into(), is_open: [true; 2], any_case: true, is_in_path: false }
    }

    /// The words that whatever fits `pattern` must hold, in their order.
    pub fn words_of(pattern: &str, any_case: bool) -> Vec<Self> {
        let is_in_pattern = |c: char| c == '*' || u8::try_from(c).is_ok_and(is_in_word);
        let pieces = pattern.split(|c| !is_in_pattern(c)).flat_map(|word| {
            let last = word.matches('*').count();
            word.split('*').enumerate().map(move |(place, text)| (text, [place > 0, place < last]))
        });
        let pieces = pieces.filter(|(text, _)| !text.is_empty());
        pieces
            .map(|(text, is_open)| Self { text: text.into(), is_open, any_case, is_in_path: false })
            .collect()
    }

    /// Those of a module's name. Where modules are paths, the first follows a quote or a slash.
    pub fn of_module(module: &str, any_case: bool, is_path: bool) -> Vec<Self> {
        let mut words = Self::words_of(module, any_case);
        let starts_path =
            is_path && module.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '@');
        words.iter_mut().take(1).for_each(|first| first.is_in_path = starts_path);
        words
    }

    pub fn starts_a_word(&self) -> bool {
        !self.is_open[0] && (!self.is_open[1] || self.text.len() >= KEY_BYTES)
    }

    fn is_at(&self, text: &[u8], start: usize) -> bool {
        let (own, end) = (self.text.as_bytes(), start + self.text.len());
        let is_word = |byte: Option<&u8>| byte.copied().is_some_and(is_in_word);
        text.get(start..end)
            .is_some_and(|it| it == own || self.any_case && it.eq_ignore_ascii_case(own))
            && (self.is_open[0] || !is_word(text[..start].last()))
            && (self.is_open[1] || !is_word(text.get(end)))
            && (!self.is_in_path || text[..start].last().is_none_or(|it| b"'\"`/\\:@".contains(it)))
    }
}

impl Search {
    /// Gives each of `needles` its number in the search.
    pub fn new(needles: impl IntoIterator<Item = Needle>) -> (Self, Vec<usize>) {
        let (mut distinct, mut known) = (Vec::new(), HashMap::new());
        let number = |needle: Needle| {
            *known.entry(needle).or_insert_with_key(|needle| {
                distinct.push(needle.clone());
                distinct.len() - 1
            })
        };
        let numbers = needles.into_iter().map(number).collect();
        let (words, parts): (Vec<_>, Vec<_>) =
            (0..distinct.len()).partition(|&it| distinct[it].starts_a_word());
        let mut slots = vec![None; if words.is_empty() { 0 } else { 1 << SLOT_BITS }];
        let mut next = vec![None; distinct.len()];
        for word in words {
            next[word] = slots[slot(distinct[word].text.as_bytes())].replace(word as u32);
        }
        let parts = (!parts.is_empty()).then(|| {
            let automaton = AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::ContiguousNFA))
                .ascii_case_insensitive(parts.iter().any(|&part| distinct[part].any_case))
                .build(parts.iter().map(|&part| distinct[part].text.as_bytes()));
            (automaton.expect("needles are far below the automaton's limits"), parts)
        });
        (Self { needles: distinct, slots, next, parts }, numbers)
    }

    pub fn through(&self, aliases: &[Alias]) -> Lens<'_> {
        let hits = aliases.iter().map(|alias| (alias.name.clone(), self.hits(&alias.target)));
        Lens { search: self, aliases: hits.filter(|(_, hits)| !hits.is_empty()).collect() }
    }

    fn hits(&self, text: &str) -> Vec<usize> {
        let (text, mut hits, mut is_found) =
            (text.as_bytes(), Vec::new(), vec![false; self.needles.len()]);
        let mut try_at = |number: usize, start: usize| {
            if !is_found[number] && self.needles[number].is_at(text, start) {
                is_found[number] = true;
                hits.push(number);
            }
        };
        let mut start = if self.slots.is_empty() { text.len() } else { 0 };
        while let Some(skipped) = text[start..].iter().position(|&byte| is_in_word(byte)) {
            start += skipped;
            let length = text[start..].iter().take_while(|&&byte| is_in_word(byte)).count();
            let first = self.slots[slot(&text[start..start + length])];
            std::iter::successors(first, |&it| self.next[it as usize])
                .for_each(|it| try_at(it as usize, start));
            start += length;
        }
        if let Some((automaton, numbers)) = &self.parts {
            automaton
                .find_overlapping_iter(text)
                .for_each(|it| try_at(numbers[it.pattern()], it.start()));
        }
        hits
    }
}

impl Lens<'_> {
    pub(super) fn add(&mut self, aliases: &[Alias]) {
        self.aliases.extend(self.search.through(aliases).aliases);
    }

    /// The numbers of the needles that `text` holds, in order.
    pub(super) fn hits(&self, text: &str) -> Vec<usize> {
        let mut hits = self.search.hits(text);
        let aliased = self.aliases.iter().filter(|(name, _)| text.contains(name));
        hits.extend(aliased.flat_map(|(_, hits)| hits));
        hits.sort_unstable();
        hits.dedup();
        hits
    }
}
