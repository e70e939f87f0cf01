//! What a heading, a label or an opening line says of the routes under it.

use super::targets::Targets;
use super::{base, login, owed};
use crate::knowledge::Words;
use crate::plan::document::{Section, as_title};
use crate::plan::prose::affirmed;

#[derive(Clone, Default)]
pub(super) struct Lead {
    /// They are pages, examples or somebody else's.
    pub is_aside: bool,
    /// They are optional or for later.
    pub is_put_off: bool,
    pub needs_login: bool,
    pub waives_login: bool,
    /// The path in "Tools (/api/tools)".
    pub base: Option<String>,
}

const ANOTHER: &str = "external, third party, 3rd party, upstream, downstream, outbound, outgoing, \
    legacy, old, integration, integrations, vendor api*, remote api*, consume*, we call, it calls, calls to, \
    api calls, apis called, apis used, calls out, calls the, fetches, \
    externa*, externo*, externe*";
const NO_ROUTES: &str = "example*, sample*, e.g, curl, removed, deprecated, dropped, rejected, \
    client side, client route*, spa route*, ui route*, router routes, navigation";
const PAGES: &str = "pages, page routes, screens, frontend, front end, páginas, pantallas, telas";

impl Lead {
    pub fn of(text: &str) -> Self {
        let text = as_title(text);
        let prose: Vec<_> =
            text.split(' ').filter(|word| !word.trim_start_matches('(').starts_with('/')).collect();
        let prose = prose.join(" ");
        let words = Words::of(&affirmed(&prose));
        let is_pages = words.has(PAGES) && !words.has("api, endpoint*, backend, server*");
        let is_sockets = words.has("websocket*, socket*") && !words.has("http, rest");
        let is_earlier = words.has("existing") && !words.has("new");
        Self {
            is_aside: is_pages
                || is_sockets
                || is_earlier
                || words.has(ANOTHER)
                || words.has(NO_ROUTES)
                || words.ends_with("calls"),
            is_put_off: owed::is_put_off(&prose) || words.has("roadmap, backlog, later, bonus"),
            needs_login: login::is_said_of_group(&prose),
            waives_login: words.starts_with("public, anonymous, open"),
            base: base::in_title(text),
        }
    }

    /// This, with what a lead further out says too.
    pub fn under(self, outer: &Self) -> Self {
        Self {
            is_aside: self.is_aside || outer.is_aside,
            is_put_off: self.is_put_off || outer.is_put_off,
            needs_login: self.needs_login || outer.needs_login && !self.waives_login,
            waives_login: self.waives_login,
            base: match (self.base, &outer.base) {
                (Some(inner), Some(outer)) => Some(base::put_under(outer, &inner)),
                (inner, outer) => inner.or(outer.clone()),
            },
        }
    }
}

/// What each paragraph of a section says of the table, list or code after it, with its line.
pub(super) fn of_paragraphs(section: &Section) -> Vec<(usize, Lead)> {
    let paragraphs = section.lines.iter().filter(|line| !line.is_item());
    let paragraphs = paragraphs.filter(|line| Targets::read(&line.text).is_empty());
    paragraphs.map(|line| (line.number, of_paragraph(&line.text))).collect()
}

/// A label or a sentence that ends in a colon is read like a heading. Other prose must be plain.
fn of_paragraph(text: &str) -> Lead {
    const MAX_LABEL_WORDS: usize = 4;
    let last = text.rsplit(". ").next().unwrap_or_default();
    let is_label = text.split(' ').count() <= MAX_LABEL_WORDS && !text.contains(": ");
    let mut lead = if is_label || last.ends_with(':') { Lead::of(last) } else { Lead::default() };
    for sentence in text.split(". ") {
        let words = Words::of(&affirmed(sentence));
        if words.has("these, following, below") && !words.has("marked, unless, except, some") {
            lead.is_aside |= words.has(ANOTHER);
            lead.is_put_off |= owed::is_put_off(sentence);
        }
        lead.is_aside |=
            Words::of(sentence).starts_with("no backend, no new backend, there is no backend");
        lead.needs_login |= words.has("route, routes, endpoint*") && login::is_said(sentence);
    }
    lead
}
