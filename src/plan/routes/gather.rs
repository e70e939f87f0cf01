//! Puts the routes of all sections together.

use std::collections::HashSet;

use super::context::{Context, Found, ROUTES, is_headed};
use super::entry::Entry;
use super::owed::Pages;
use super::{listed, login, path, table};
use crate::plan::PlannedRoute;
use crate::plan::document::Section;
use crate::plan::heading::design;

/// The routes that are owed, and the line that promises a login.
pub(in crate::plan) fn read(
    sections: &[Section],
    pages: Pages,
) -> (Vec<PlannedRoute>, Option<usize>) {
    let entries: Vec<_> = (0..sections.len()).map(|index| entries(sections, index)).collect();
    let mut found = Vec::new();
    if entries.iter().any(|entries| !entries.is_empty()) {
        let plan = Context::of(sections, &entries, pages);
        for index in design(sections) {
            found.extend(plan.routes(index, &entries[index]));
        }
    }
    let found = owed(found);
    let marked = found.iter().find(|it| it.needs_login).map(|it| it.route.line);
    let mut seen = HashSet::new();
    let routes = found.into_iter().map(|it| it.route).filter(|route| seen.insert(key(route)));
    (routes.collect(), login::stated(sections).or(marked))
}

fn entries(sections: &[Section], index: usize) -> Vec<Entry> {
    let section = &sections[index];
    if let Some(entry) = listed::in_heading(section) {
        return vec![entry];
    }
    let is_route_section = is_headed(sections, index, ROUTES);
    let mut entries = listed::in_lines(section, is_route_section);
    entries.extend(section.tables.iter().flat_map(|it| table::entries(it, is_route_section)));
    entries.extend(listed::in_code(section));
    entries
}

fn key(route: &PlannedRoute) -> (Option<&'static str>, String) {
    (route.method, path::shape(&route.path))
}

/// `found` in the plan's order, without what is put off anywhere or only repeats a route loosely.
fn owed(mut found: Vec<Found>) -> Vec<Found> {
    found.sort_by_key(|it| it.route.line);
    let put_off: HashSet<_> =
        found.iter().filter(|it| it.is_put_off).map(|it| key(&it.route)).collect();
    let with_method = found.iter().filter(|it| it.route.method.is_some());
    let with_method: HashSet<_> = with_method.map(|it| path::shape(&it.route.path)).collect();
    let mut endings = HashSet::new();
    for (method, shape) in found.iter().filter(|it| it.is_defined).map(|it| key(&it.route)) {
        endings.extend(shape.match_indices('/').map(|(at, _)| (method, shape[at..].to_owned())));
    }
    found.retain(|it| {
        let (method, shape) = key(&it.route);
        let is_covered = method.is_none() && with_method.contains(&shape) && !it.needs_login;
        // `GET /tools/hammer` in a walk-through is `GET /api/tools/:name`.
        let general = shape.rsplit_once('/').map(|(start, _)| (method, format!("{start}/:")));
        let is_repeated = endings.contains(&(method, shape.clone()))
            || general.is_some_and(|it| endings.contains(&it));
        !is_covered && !put_off.contains(&(method, shape)) && (it.is_defined || !is_repeated)
    });
    found
}
