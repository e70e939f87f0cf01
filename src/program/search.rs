//! Telling which files may hold a fact, before any is parsed. It only ever rules files out.
//!
//! Nearly every needle is a word, and those are looked up by their first letters: an automaton over
//! hundreds of them takes longer to build than a small project takes to grade.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use foldhash::HashMap;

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
/// How many bytes are looked at together, and how many of them words may start at.
const WINDOW: usize = 64;
const STRIDE: usize = WINDOW - 8;

/// With no branch, so that a whole window is done at once.
#[inline]
fn is_in_word(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

/// A word's first letters, the same in any letter case.
fn key(start: [u8; KEY_BYTES], length: u32) -> u32 {
    (u32::from_le_bytes(start) | 0x2020_2020) & u32::MAX >> 32u32.saturating_sub(8 * length)
}

/// Visits the start of each word with its key.
fn each_word(text: &[u8], mut visit: impl FnMut(usize, u32)) {
    // Multiplying by it gathers the lowest bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (mut padded, mut runs_on) = ([0; WINDOW], 0);
    for offset in (0..text.len()).step_by(STRIDE) {
        let rest = &text[offset..];
        let window = rest.first_chunk().unwrap_or_else(|| {
            padded = std::array::from_fn(|at| rest.get(at).copied().unwrap_or_default());
            &padded
        });
        let flags = window.map(|byte| u8::from(is_in_word(byte)));
        let gathered = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56;
        let in_words = flags.as_chunks().0.iter().rfold(0, |bits, it| bits << 8 | gathered(it));
        let mut starts = in_words & !(in_words << 1 | runs_on) & ((1 << STRIDE) - 1);
        runs_on = in_words >> (STRIDE - 1) & 1;
        while starts != 0 {
            let at = starts.trailing_zeros() as usize;
            let start = std::array::from_fn(|byte| window[at + byte]);
            visit(offset + at, key(start, (in_words >> at).trailing_ones()));
            starts &= starts - 1;
        }
    }
}

/// `slots` is a power of two.
fn slot(key: u32, slots: usize) -> usize {
    (key.wrapping_mul(0x9e37_79b1) >> 16) as usize & (slots - 1)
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
        let (mut distinct, mut known) = (Vec::new(), HashMap::default());
        let number = |needle: Needle| {
            *known.entry(needle).or_insert_with_key(|needle| {
                distinct.push(needle.clone());
                distinct.len() - 1
            })
        };
        let numbers = needles.into_iter().map(number).collect();
        let (words, parts): (Vec<_>, Vec<_>) =
            (0..distinct.len()).partition(|&it| distinct[it].starts_a_word());
        let size = (16 * words.len()).next_power_of_two().min(1 << 16);
        let mut slots = vec![None; if words.is_empty() { 0 } else { size }];
        let mut next = vec![None; distinct.len()];
        for word in words {
            each_word(distinct[word].text.as_bytes(), |_, key| {
                next[word] = slots[slot(key, size)].replace(word as u32);
            });
        }
        // Only a leftmost search in one letter case uses the fast, vectorised searcher.
        let parts = (!parts.is_empty()).then(|| {
            let automaton = AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .match_kind(MatchKind::LeftmostFirst)
                .build(parts.iter().map(|&part| distinct[part].text.to_ascii_lowercase()));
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
        if !self.slots.is_empty() {
            each_word(text, |start, key| {
                let first = self.slots[slot(key, self.slots.len())];
                std::iter::successors(first, |&it| self.next[it as usize])
                    .for_each(|it| try_at(it as usize, start));
            });
        }
        if let Some((automaton, numbers)) = &self.parts {
            let (lower, mut from) = (text.to_ascii_lowercase(), 0);
            while let Some(found) = lower.get(from..).and_then(|rest| automaton.find(rest)) {
                numbers.iter().for_each(|&number| try_at(number, from + found.start()));
                from += found.start() + 1;
            }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_wherever_it_lies_in_a_window() {
        let needles = ["pg", "mongodb"].into_iter().flat_map(|it| Needle::words_of(it, false));
        let (search, _) = Search::new(needles.chain([Needle::part("URL"), Needle::part("url:")]));
        for gap in 0..3 * WINDOW {
            let (blank, word) = (" ".repeat(gap), "j".repeat(gap + 1));
            assert_eq!(search.hits(&format!("{blank}pg é mongodb")), [0, 1], "{gap}");
            assert_eq!(search.hits(&format!("{word}pg {word}Url: mongodbs")), [2, 3], "{gap}");
        }
    }
}
