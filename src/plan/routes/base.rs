//! The base path that a plan states, and the full paths that it gives.

use super::owed::Kind;
use super::path::{self, carries, segments};
use super::targets::Targets;
use crate::knowledge::Words;
use crate::plan::document::{Section, as_title};
use crate::plan::prose::affirmed;

#[derive(Clone)]
pub(super) struct Base {
    pub line: usize,
    pub path: String,
    /// It is said of all routes. Otherwise it may be that of some only.
    pub is_sure: bool,
    /// It is part of a URL on a host that may be somebody else's.
    pub is_remote: bool,
    /// The words after "except".
    exceptions: Words,
}

const STATES: &str = "base path, base url, base uri, base route, basepath, baseurl, base, prefix*, \
    routeprefix, context path, api root, relative to, under, mounted, rooted, start with, \
    starts with, begin with, prefijo, prefixo, préfixe";
const SUBJECTS: &str = "routes, route, endpoint*, paths, router, api, prefix*, routeprefix, base*, \
    context path, everything, prefijo, prefixo, préfixe";
/// The words of a statement that is about all routes.
const GENERAL: &str = "all, every, everything, each, the, a, these, following, below, above, of, \
    for, in, this, table, api, rest, http, json, backend, server, global, common, default, local, \
    route*, endpoint*, path*, url*, uri, base*, prefix*, context, root*, is, are, will, be, live*, \
    sit*, share*, use*, have, has, served, exposed, mounted, listed, under, with, at, on, relative, \
    to, start*, begin*, note, other, prefijo, prefixo, préfixe";

/// The base paths that a section states, in the order of their lines.
pub(super) fn stated(section: &Section) -> Vec<Base> {
    let lines = section.lines.iter().map(|line| (line.number, line.text.clone()));
    let pairs = section.tables.iter().filter(|table| table.header.len() == 2);
    let rows = pairs.flat_map(|table| &table.rows).map(|row| (row.number, row.cells.join(": ")));
    let code = section.code_lines().take(1).map(|(number, text)| (number, text.to_owned()));
    let mut bases = Vec::new();
    for (line, text) in lines.chain(rows).chain(code) {
        if (text.contains('/') || text.contains("api")) && Targets::read(&text).is_empty() {
            bases.extend(
                text.split(". ").flat_map(|it| it.split(';')).find_map(|it| in_sentence(it, line)),
            );
        }
    }
    bases.sort_by_key(|base| base.line);
    bases
}

fn in_sentence(sentence: &str, line: usize) -> Option<Base> {
    let sentence = as_title(sentence);
    let exceptions = sentence.split_once("except").map_or("", |(_, rest)| rest);
    let text = affirmed(sentence);
    let words: Vec<_> = text.split_whitespace().map(path::bare).collect();
    let is_path = |word: &&str| path::of_word(word).is_some() || path::split_host(word).is_some();
    // "Route prefix: api"
    let last_word = || words.len().checked_sub(1).filter(|&last| words[last] == "api");
    // In "All routes except /health are under /api", the base is the last path.
    let is_excepted = |at: usize| at > 0 && matches!(words[at - 1], "except" | "for");
    let at =
        (0..words.len()).find(|&at| is_path(&words[at]) && !is_excepted(at)).or_else(last_word)?;
    let before = words[..at].join(" ");
    let is_named_after = words.get(at + 1).is_some_and(|word| matches!(*word, "prefix" | "base"));
    let lead_in = Words::of(&before);
    let is_stated = is_named_after || lead_in.has(STATES) && lead_in.has(SUBJECTS);
    // `VITE_API_BASE_URL` is a client's setting.
    if !is_stated || before.contains('_') || lead_in.has("get, post, put, patch, delete") {
        return None;
    }
    let written = path::split_host(words[at]).map_or(words[at], |(_, path)| path);
    let written = written.trim_end_matches(['*', '.', '…']);
    let is_general = lead_in.iter().all(|word| Words::of(word).has(GENERAL));
    let is_conventional = path::is_api(written) && segments(written).skip(1).all(path::is_version);
    Some(Base {
        line,
        path: path::join(written, ""),
        is_sure: is_general || is_conventional,
        is_remote: path::split_host(words[at]).is_some() && path::of_word(words[at]).is_none(),
        exceptions: Words::of(&exceptions.replace(words[at], "")),
    })
}

/// The one path in a short title such as "Tools (/api/tools)".
pub(super) fn in_title(title: &str) -> Option<String> {
    const MAX_WORDS: usize = 7;
    let words: Vec<_> = title.split_whitespace().collect();
    let mut paths =
        words.iter().filter(|word| **word != "/").filter_map(|word| path::of_word(word));
    let path = paths.next().filter(|_| paths.next().is_none() && words.len() <= MAX_WORDS)?;
    let is_other = Words::of(title).has("get, post, put, patch, delete, no, not, without, except");
    (!is_other).then(|| path::join(path.trim_end_matches('*'), ""))
}

/// `path` under `base`, unless it is written in full.
pub(super) fn put_under(base: &str, path: &str) -> String {
    if carries(path, base) || path::is_api(path) { path.to_owned() } else { path::join(base, path) }
}

impl Base {
    /// The full form of `path`, or `None` where the plan leaves that in doubt. Of the `total` paths
    /// that it is listed with, `in_full` are written with this base.
    pub fn full_path(
        &self,
        path: &str,
        kind: &Kind,
        in_full: usize,
        total: usize,
    ) -> Option<String> {
        let first = segments(path).next().unwrap_or_default();
        let is_outside = self.exceptions.iter().any(|word| word == first) || kind.is_unprefixed;
        let is_at_root = Words::of(first).has("health*, ready*, live*, metrics, docs, swagger")
            || first.is_empty();
        // A list that spells the base out means the rest of its paths as they stand.
        let is_spelled_out = in_full * 2 > total || in_full > 0 && (is_at_root || !self.is_sure);
        if self.path == "/" || carries(path, &self.path) || is_outside || is_spelled_out {
            return Some(path.to_owned());
        }
        (self.is_sure && !kind.is_page && !path::is_api(path)).then(|| path::join(&self.path, path))
    }
}
