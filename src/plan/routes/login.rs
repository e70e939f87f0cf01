//! Where a plan says that callers must log in.

use crate::knowledge::Words;
use crate::plan::document::Section;
use crate::plan::prose::{
    affirmed, calls_optional, clauses, is_hedged, is_placeholder, is_put_off,
};

const CREDENTIALS: &str = "jwt, bearer, token, session, cookie, oauth*, oidc, entra, azure ad, aad, \
    easy auth, api key, basic, password, authenticated, auth, login, logged in, signed in, protected";
const ROLES: &str = "admin*, user, users, owner, member*, staff, manager*, author, editor, moderator, \
    customer, operator, role, roles, teacher, student, organizer, organiser, seller, employee";
const NOBODY: &str = "none, no, not, n a, public*, anon*, open, guest*, anyone, everyone, \
    unauthenticated, false, ninguna, nenhuma, não, nein, non";
/// A Functions key is no login, and neither is one that is only acted.
const NO_LOGIN: &str = "function, functions, host key, master key, admin key, system key, authlevel, \
    auth level, optional*, mock*, stub*, fake, simulated, placeholder, demo, future, later, tbd, \
    x user id, issues, sets, returns, csrf";

/// The line of `API Login: Yes`.
pub(super) fn stated(sections: &[Section]) -> Option<usize> {
    let quoted = sections.iter().flat_map(|section| &section.lines).filter(|line| line.is_quoted);
    let mut fields =
        sections.iter().flat_map(Section::fields).chain(quoted.filter_map(|line| line.field()));
    let field = fields.find(|field| field.label.eq_ignore_ascii_case("api login"))?;
    let answer = clauses(field.value).next().unwrap_or_default();
    let words = Words::of(answer);
    let is_taken_back = clauses(field.value)
        .any(|note| Words::of(note).len() <= 3 && (calls_optional(note) || is_put_off(note)));
    let is_yes = words.starts_with("yes, true, required, sí, si, sim, oui, ja")
        && !words.starts_with("yes no, yes or no");
    (is_yes && !is_taken_back && !is_placeholder(field.value)).then_some(field.line)
}

/// Whether a column or a label tells who may call a route.
pub(super) fn is_label(label: &Words) -> bool {
    label.has("auth, authn, authz, authenticat*, authoriz*, authoris*, autentica*")
        || label.len() <= 2
            && label.has("access, role, roles, permission*, protected, security, login")
}

pub(super) fn is_waived(value: &str) -> bool {
    let words = Words::of(value);
    words.is_empty() && !has_tick(value) || words.starts_with(NOBODY) || words.has(NO_LOGIN)
}

/// Whether the value of such a column or label asks for a login.
pub(super) fn is_demanded(label: &Words, value: &str) -> bool {
    let words = Words::of(clauses(value).next().unwrap_or_default());
    // A "Role" may be what the route is for, and `admin` is a level of Functions keys.
    let is_purpose = label.has("role") && words.len() > 2;
    let is_key_level = label.has("level") && words.len() == 1 && words.has("admin");
    let asks = has_tick(value)
        || words.starts_with("yes, y, true, required, sí, sim, oui, ja")
        || words.has(CREDENTIALS)
        || words.has(ROLES);
    asks && !is_waived(value) && !words.has(NOBODY) && !is_purpose && !is_key_level
}

fn has_tick(text: &str) -> bool {
    text.contains(['✅', '✓', '✔', '🔒', '🔐'])
}

/// Whether a description says that a login is needed.
pub(super) fn is_said(text: &str) -> bool {
    let words = Words::of(text);
    if words.has("function key*, functions key*, host key, authlevel, mock*, future, later") {
        return false;
    }
    let says = |clause: &str| {
        let words = Words::of(&affirmed(clause));
        let is_mark = words.len() <= 2
            && words.has("auth, authenticated, protected, jwt, bearer, admin only, owner only")
            && words.iter().all(|word| word != "check" && word != "callback")
            && (words.len() == 1 || words.ends_with("only, token, auth"));
        let is_needed = words.has("require*, need, needs, must, protected by")
            && words.has(
                "auth, authentication, authenticated, login, jwt, bearer, access token, \
                 sign in, signed in, logged in, admin role, valid session, valid token",
            );
        let is_denied = Words::of(clause).has("no, not, none, without");
        (is_mark || is_needed) && !is_denied && !is_hedged(clause)
    };
    // A cell that is only "Auth" names a group of routes. A mark is in brackets.
    let is_group = |part: &str| part.trim().eq_ignore_ascii_case("auth");
    let parts = text.split(';').filter(|part| !is_group(part));
    text.contains(['🔒', '🔐']) || parts.flat_map(clauses).flat_map(|it| it.split(',')).any(says)
}

/// Whether a heading such as "Protected routes" says so.
pub(super) fn is_said_of_group(title: &str) -> bool {
    let words = Words::of(title);
    let is_named =
        words.starts_with("protected, authenticated") && words.ends_with("routes, endpoints, api");
    is_named || !words.starts_with("auth, jwt") && is_said(title)
}
