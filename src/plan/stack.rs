//! The languages and frameworks that a cell or a sentence names.

use std::collections::HashSet;

use super::prose::{affirmed, is_blank, offers_choice, without_notes};
use crate::knowledge::record::Framework;
use crate::knowledge::{Ecosystem, Knowledge, LANGUAGES, Language, PRODUCTS, Role, Shows, Words};

/// The words of a sentence that could name technology.
pub(super) fn technical_words(sentence: &str) -> Words {
    Words::of(&without_ordinary_words(&affirmed(sentence)))
}

/// A product's name that is an ordinary word too counts only with a capital.
pub(super) fn without_ordinary_words(text: &str) -> String {
    let is_plain = |word: &&str| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric() && c != '#' && c != '+');
        PRODUCTS.ordinary_words.contains(&word)
            || ["shell", "c", "r"].iter().any(|never| never.eq_ignore_ascii_case(word))
    };
    text.split(' ').filter(|word| !is_plain(word)).collect::<Vec<_>>().join(" ")
}

/// The languages named outright, or else those of the platforms named.
pub(super) fn languages(words: &Words) -> Vec<&'static Language> {
    let spellings = LANGUAGES.iter().flat_map(|language| {
        let names = std::iter::once(&language.id).chain(language.spelled);
        names.map(move |name| (*name, Some(language)))
    });
    let look_alikes = PRODUCTS.language_look_alikes.iter();
    let mut named: Vec<_> = words
        .named(spellings.chain(look_alikes.map(|name| (*name, None))))
        .into_iter()
        .flatten()
        .collect();
    if named.is_empty() {
        let is_implied =
            |language: &&Language| language.platforms.iter().any(|name| words.has(name));
        named.extend(LANGUAGES.iter().filter(is_implied));
    }
    once_each(named, |language| language.id)
}

/// The first of each name, in order.
pub(super) fn once_each<T>(mut items: Vec<T>, name: impl Fn(&T) -> &str) -> Vec<T> {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(name(item).to_owned()));
    items
}

/// The languages of a `Language` cell. A note in brackets counts only if the rest names none.
pub(super) fn languages_in_cell(cell: &str) -> Vec<&'static Language> {
    let main = Words::of(&affirmed(&without_notes(cell)));
    let whole = languages(&Words::of(&affirmed(cell)));
    let named = languages(&main);
    let is_refined = whole.iter().all(|language| named.contains(language));
    if named.is_empty() || is_refined { whole } else { named }
}

fn frameworks(words: &Words, knowledge: Knowledge) -> Vec<&'static Framework> {
    let spellings = knowledge.frameworks().flat_map(|row| {
        std::iter::once(&row.name).chain(&row.spelled).map(move |name| (&**name, row))
    });
    once_each(words.named(spellings), |row| &*row.name)
}

/// Whether the framework is one for user interfaces.
pub(super) fn draws(framework: &str, knowledge: Knowledge) -> bool {
    let is_ui = |name: &str| {
        knowledge.frameworks().any(|row| row.name == name && row.shows == Some(Shows::Ui))
    };
    let rows = || knowledge.frameworks().filter(|row| row.name == framework);
    is_ui(framework)
        || PRODUCTS.desktop_shells.contains(&framework)
        || rows().flat_map(|row| &row.implies).any(|name| is_ui(name))
}

/// Whether the words name a framework with which a server's own language draws pages.
pub(super) fn names_server_ui(words: &Words, knowledge: Knowledge) -> bool {
    frameworks(words, knowledge).iter().any(|row| {
        let is_for_browsers =
            [Ecosystem::Node.id(), Ecosystem::Any.id()].contains(&&*row.ecosystem);
        row.shows == Some(Shows::Ui) && !is_for_browsers
    })
}

/// The ecosystem of a framework that has only one.
pub(super) fn ecosystem_of(framework: &str, knowledge: Knowledge) -> Option<Ecosystem> {
    let mut ecosystems = knowledge
        .frameworks()
        .filter(|row| row.name == framework)
        .filter_map(|row| Ecosystem::from_id(&row.ecosystem));
    let first = ecosystems.next()?;
    ecosystems.all(|ecosystem| ecosystem == first).then_some(first)
}

/// The frameworks of a `Framework` cell, of which the service must use one.
pub(super) fn frameworks_in_cell(
    cell: &str,
    role: Option<Role>,
    knowledge: Knowledge,
) -> Vec<&'static str> {
    if is_blank(cell) {
        return Vec::new();
    }
    // "Express-style routing" is a comparison.
    let is_likeness = |word: &&str| {
        ["-style", "-like", "-inspired"].iter().any(|end| word.to_lowercase().contains(end))
    };
    let parts = cell.split_inclusive([' ', '(', ')']);
    let cell: &String = &parts
        .map(|part| {
            if is_likeness(&part) { part.trim_start_matches(|c| !" ()".contains(c)) } else { part }
        })
        .collect();
    let main = without_notes(cell);
    let main = Words::of(&affirmed(main.split(';').next().unwrap_or_default()));
    let is_choice = offers_choice(&main) || cell.contains('/');
    let promised = promised(&main, is_choice, role, knowledge);
    // "Node.js (Express)" names its framework in brackets. "Plain HTML (React later)" names none.
    if promised.is_empty() && !main.has("plain, vanilla, html, static, standard") {
        return self::promised(&Words::of(&affirmed(cell)), true, role, knowledge);
    }
    promised
}

/// The main framework named, or each of them where there is a choice.
pub(super) fn promised(
    words: &Words,
    is_choice: bool,
    role: Option<Role>,
    knowledge: Knowledge,
) -> Vec<&'static str> {
    let named = frameworks(words, knowledge);
    let is_implied = |name: &str| named.iter().any(|row| row.implies.iter().any(|it| it == name));
    let mut names: Vec<_> = named.iter().map(|row| &*row.name).collect();
    if !offers_choice(words) {
        names.retain(|name| !is_implied(name));
    }
    // In "Laravel + Vue", each half of the application answers for its own framework.
    let fits = |name: &&str| draws(name, knowledge) == (role == Some(Role::Frontend));
    if matches!(role, Some(Role::Frontend | Role::Backend)) && names.iter().any(fits) {
        names.retain(fits);
    }
    if !is_choice {
        names.truncate(1);
    }
    names
}
