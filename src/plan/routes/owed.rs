//! Which of the routes that a plan lists are not owed, by what their own row says.

use super::path;
use super::targets::Target;
use crate::knowledge::{Role, Words};
use crate::plan::prose::{self, calls_optional, clauses};
use crate::plan::{AppType, PlannedService};

/// Who shows the pages of the planned application.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::plan) enum Pages {
    /// A server, if there are any. They are routes like the rest.
    Served,
    /// A client, which has an API too.
    BesideApi,
    /// A client, and no server is planned.
    ClientOnly,
}

impl Pages {
    pub fn of(app_type: Option<&AppType>, services: &[PlannedService]) -> Self {
        let is_client = |service: &PlannedService| service.role == Some(Role::Frontend);
        let is_support = |service: &PlannedService| service.role == Some(Role::Support);
        if app_type.is_some_and(|it| it.is_server_rendered) || !services.iter().any(is_client) {
            Self::Served
        } else if services.iter().all(|service| is_client(service) || is_support(service)) {
            Self::ClientOnly
        } else {
            Self::BesideApi
        }
    }
}

/// Whether `text` calls a route optional or leaves it for later.
pub(super) fn is_put_off(text: &str) -> bool {
    const DATA: &str = "optionally, filter*, param*, query, field*, body, search, pagina*, sort*, \
        header*, auth, authentication, login, token, with optional, an optional";
    const DROPPED: &str = "not implemented, not built, not planned, not part, not in this, \
        if time, time permitting, post launch, next release, next phase, won t, could have, phase 2, phase 3";
    clauses(text).flat_map(|clause| clause.split([',', ':'])).any(|clause| {
        let words = Words::of(clause);
        let is_about_data = (words.has(DATA) || clause.contains(['?', '=']))
            && !words.has("endpoint*, route, routes, future, deferred");
        let is_mark =
            words.len() == 1 && words.has("removed, deprecated, dropped, tbd, could, maybe, v2");
        is_mark
            || words.has(DROPPED)
            || prose::is_put_off(clause)
            || calls_optional(clause) && !is_about_data
    })
}

/// What the notes of an entry say about the kind of its routes.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    is_no_route: bool,
    pub is_page: bool,
    /// They lie outside the base path.
    pub is_unprefixed: bool,
}

impl Kind {
    pub fn of(notes: &str, has_no_method: bool) -> Self {
        let words = Words::of(notes);
        let is_triggered =
            has_no_method && words.has("timer*, cron, queue*, schedule*, blob trigger, topic");
        // "Proxies an external API" is the project's own. "(external)" is not.
        let is_marked =
            clauses(notes).flat_map(|it| it.split([',', ':'])).map(Words::of).any(|note| {
                let is_label = note.len() == 1
                    || note.len() <= 3 && note.ends_with("api, service, call, endpoint");
                is_label && note.starts_with("external, upstream, outbound, example, ws")
                    || note.len() <= 4 && note.starts_with("third party")
                    || note.starts_with("not ours, not our")
            });
        let is_socket = words.has("websocket*, web socket*, socket.io, signalr hub");
        Self {
            is_no_route: is_triggered
                || is_marked
                || is_socket
                || words
                    .has("client side route, client route, spa route, react router, vue router"),
            is_page: words.ends_with("view")
                || words.has("page, screen, html, shell, spa, static, client side, frontend, ui")
                    && !words.has("page of, per page, by page, page size, page number"),
            is_unprefixed: words.has(
                "no prefix, unprefixed, not prefixed, without prefix, without the prefix, \
                 outside the base, outside the prefix, not under, at the root, at root, root level",
            ),
        }
    }

    /// Whether a server is to answer `target` over HTTP.
    pub fn is_route(&self, (method, path): &Target, pages: Pages) -> bool {
        let is_socket = path::segments(path).any(|it| matches!(it, "ws" | "socket.io"));
        let may_be_page = matches!(method, None | Some("GET")) && !path::is_api(path);
        let is_page = match pages {
            Pages::Served => false,
            Pages::BesideApi => self.is_page || path == "/" || path.ends_with(".html"),
            Pages::ClientOnly => true,
        };
        !(self.is_no_route || is_socket || may_be_page && is_page)
    }
}
