//! Every service's routes, from all the ways in which a framework takes them.

use std::sync::OnceLock;

use super::controllers::{Controllers, with_defaults};
use super::proxies::{self, Rewrite};
use super::registry::Kind;
use super::route::{Listing, Route, Standing, joined};
use super::sketch::Sketch;
use super::value::Thing;
use super::{by_hand, files, stubs};
use crate::facts::{DefinitionId, DefinitionKind};
use crate::knowledge::trigger::SettingPattern;
use crate::knowledge::{Means, Scope, Shows, Template, fits_any};
use crate::program::{DefinitionSite, Reach, Site};
use crate::project::{Evidence, UnitId};
use crate::survey::standing::Standing as ServiceStanding;
use crate::survey::usage::Usage;

#[derive(Default)]
pub struct Memo<'w> {
    listings: OnceLock<Vec<Listing<'w>>>,
    rewrites: OnceLock<Vec<Rewrite>>,
}

#[derive(Clone, Copy)]
pub struct Routes<'a, 'w> {
    pub(in crate::survey) usage: Usage<'a, 'w>,
    pub(in crate::survey) memo: &'a Memo<'w>,
}

impl<'a, 'w> Routes<'a, 'w> {
    /// One for each folder whose code may answer requests, in path order.
    pub fn all(self) -> &'a [Listing<'w>] {
        if let Some(listings) = self.memo.listings.get() {
            return listings;
        }
        let listing = |unit| Listing {
            folder: self.usage.seen().unit(unit).folder,
            routes: self.of_unit(unit),
        };
        let listings = self.servers().into_iter().map(listing).collect();
        self.memo.listings.get_or_init(|| listings)
    }

    /// Where the function that answers is defined.
    pub fn handler(self, route: &Route) -> Option<Evidence<'w>> {
        route.handlers.last().map(|&it| stubs::evidence_of(self.usage.program(), it))
    }

    pub(super) fn rewrites(self) -> &'a [Rewrite] {
        self.memo.rewrites.get_or_init(|| proxies::rewrites(self.usage.program()))
    }

    /// The units that are run, but for those that only run in a browser.
    pub(super) fn servers(self) -> Vec<UnitId> {
        let (services, knowledge) = (self.usage.services(), self.usage.seen().knowledge());
        let mut units = self.usage.programs();
        units.retain(|&unit| {
            let has_route_files = || {
                knowledge.routing(self.usage.seen().unit(unit).ecosystem).files.iter().any(|it| {
                    !it.folders.is_empty() && !it.needs.is_empty() && self.has(unit, &it.needs)
                })
            };
            services.at_unit(unit).any(|it| {
                !it.may_be_for_browsers
                    || services.server_code(it).is_some()
                    || has_route_files()
                    || !services.signs.has_front_page(unit)
                        && !services.signs.shows(unit, Shows::Ui)
            })
        });
        units
    }

    fn has(self, unit: UnitId, needs: &[String]) -> bool {
        needs.is_empty()
            || self.usage.seen().installed(unit).any(|(_, it)| fits_any(needs, &it.name))
    }

    /// What settings put before every path. Each profile may have its own.
    fn bases(self, unit: UnitId, patterns: &[SettingPattern], default: &str) -> Vec<String> {
        let project = self.usage.seen().project();
        let files = self.usage.seen().unit(unit).files.iter().map(|&it| &project.sources[it]);
        let mut bases = Vec::new();
        let mut is_always_set = false;
        for source in files.filter(|it| it.scope == Scope::Runtime && !patterns.is_empty()) {
            let own = self.usage.seen().unit(unit).own_part(source.path());
            for pattern in patterns
                .iter()
                .filter(|it| fits_any(&it.files, source.name()) || fits_any(&it.files, own))
            {
                let set = source
                    .settings()
                    .iter()
                    .filter(|it| crate::survey::declared::is_set(it, pattern));
                let before = bases.len();
                bases.extend(set.map(|it| with_defaults(&it.value)));
                is_always_set |= bases.len() > before
                    && !source.name().contains('-')
                    && !own.contains("routes/");
            }
        }
        bases.extend((!is_always_set).then(|| default.to_owned()));
        bases.dedup();
        bases
    }

    fn of_unit(self, id: UnitId) -> Vec<Route<'w>> {
        let (program, unit, reach) =
            (self.usage.program(), self.usage.seen().unit(id), self.usage.reach(id));
        let routing = program.project.knowledge.routing(unit.ecosystem);
        let records =
            routing.routers.iter().copied().filter(|it| self.has(id, &it.needs)).collect();
        let mut sketch = Sketch::new(program, unit.ecosystem, reach, records);
        follow(&mut sketch, reach);
        let mut routes = sketch
            .registry
            .flatten(program, |it| self.bases(id, &it.prefix_settings, &it.default_prefix));
        routes.extend(
            sketch.lost_at.map(|it| Route::open("", program.evidence(it.file, it.expression))),
        );
        for &record in routing.controllers.iter().filter(|it| self.has(id, &it.needs)) {
            let bases = self.bases(id, &record.prefix_settings, &record.default_prefix);
            routes.extend(Controllers { program, reach, record, bases }.routes());
        }
        for record in routing.files.iter().filter(|it| self.has(id, &it.needs)) {
            let (bases, own) = (
                self.bases(id, &record.prefix_settings, &record.default_prefix),
                files::routes(program, unit, record),
            );
            routes.extend(bases.iter().flat_map(|base| {
                own.iter().map(move |it| Route { path: joined(base, &it.path), ..it.clone() })
            }));
        }
        let is_known = !sketch.registry.routers.iter().all(|it| it.kind == Kind::Adrift)
            || routes.iter().any(|it| it.standing != Standing::Adrift);
        self.add_by_hand(&mut routes, reach, is_known);
        for route in routes.iter_mut().filter(|it| it.methods.is_empty()) {
            route.methods = route
                .handlers
                .last()
                .and_then(|&it| stubs::accepted_methods(program, it))
                .unwrap_or_default();
        }
        // A server whose routes no record can list may serve any.
        let services = self.usage.services();
        let server = services
            .at_unit(id)
            .filter(|it| it.standing > ServiceStanding::Unlikely || services.all().len() == 1)
            .find_map(|service| {
                let is_other = services.ui(service).is_some() && service.may_be_for_browsers
                    || services.signs.shows(id, Shows::Worker)
                    || service.role == Some(crate::knowledge::Role::Worker);
                let does_nothing = || self.usage.idle_api(service).is_some();
                services
                    .api(service)
                    .or((!is_other).then_some(service.evidence))
                    .filter(|_| !does_nothing())
            });
        if !is_known && routes.iter().all(|it| it.standing != Standing::Served) {
            routes.extend(server.map(|it| Route::open("", it)));
        }
        routes
    }

    /// Dispatch by hand counts where nothing else lists routes, or behind a catch-all.
    fn add_by_hand(self, routes: &mut Vec<Route<'w>>, reach: &Reach, is_known: bool) {
        let program = self.usage.program();
        let is_catch_all = |route: &&Route| {
            route.standing == Standing::Served
                && Template::forms(&route.path).iter().any(Template::is_open)
        };
        let dispatchers =
            routes.iter().filter(is_catch_all).filter(|it| match it.handlers.last() {
                Some(&handler) => stubs::may_dispatch(program, handler),
                None => it.mounts.is_empty() && it.path.contains("[..."),
            });
        let prefix = |route: &Route| {
            route.path.split(['*', '{', '[', '<', '(', ':']).next().unwrap_or_default().to_owned()
        };
        let open: Vec<_> = dispatchers
            .map(|it| Route {
                methods: it.methods.clone(),
                ..Route::open(&prefix(it), it.evidence)
            })
            .collect();
        let is_raw = |file: &usize| {
            let idioms = program.ecosystem(*file).map(|it| program.project.knowledge.idioms(it));
            let facts = program.facts(*file);
            idioms.is_some_and(|idioms| {
                facts.expressions().filter_map(|(id, _)| facts.call(id)).any(|call| {
                    facts.last_name(call.callee).is_some_and(|it| {
                        it.starts_with("create") && idioms.is(Means::Starts, it) || it == "serve"
                    }) && call.arguments.iter().any(|it| {
                        matches!(
                            facts[it.value].value,
                            crate::facts::Value::Defined(_) | crate::facts::Value::Table(_)
                        )
                    })
                })
            })
        };
        if !is_known || !open.is_empty() || reach.files.iter().any(is_raw) {
            let found: Vec<_> = reach
                .files
                .iter()
                .flat_map(|&file| by_hand::routes(program, reach, file))
                .collect();
            let is_listed = |open: &Route| {
                found.iter().any(|it| {
                    it.path.starts_with(open.path.trim_end_matches('/'))
                        && it.evidence.path() == open.evidence.path()
                })
            };
            routes.extend(open.into_iter().filter(|it| !is_listed(it)));
            routes.extend(found);
        }
    }
}

/// Follows set-up code from the entry points, and then what only a framework calls.
fn follow(sketch: &mut Sketch, reach: &Reach) {
    let program = sketch.program;
    let is_compiled = crate::ecosystems::habits(sketch.ecosystem).compiles_all;
    for root in reach.roots().filter(|it| reach.is_entry(it.file)) {
        run(sketch, root);
    }
    for record in sketch.records.clone().into_iter().filter(|it| !it.root_list.is_empty()) {
        for &file in reach.files.iter().filter(|&&it| program.may_mention(it, &record.root_list)) {
            let module = program.module(file);
            let variables = module
                .members(DefinitionId::MODULE, &record.root_list)
                .iter()
                .filter_map(|&it| module.facts[it].value);
            for expression in variables.chain(module.under_key(&record.root_list).iter().copied()) {
                let (site, scope) = (Site { file, expression }, sketch.file(file));
                let (module, root) =
                    (sketch.value(site, scope), sketch.default_router(record, None));
                let lists = sketch.listed_in(record, &module, site);
                if lists.is_empty() {
                    sketch.registry.open(root, String::new(), site);
                }
                lists
                    .into_iter()
                    .for_each(|it| sketch.registry.mount(root, it, String::new(), site));
            }
        }
    }
    let mut candidates = Vec::new();
    for &file in &reach.files {
        let facts = program.facts(file);
        let mut known = foldhash::HashMap::default();
        let calls = facts.expressions().filter(|(id, _)| {
            facts.called_name(*id).is_some_and(|name| {
                *known.entry(name).or_insert_with(|| {
                    sketch.may_route(name) || !is_compiled && name.starts_with("add")
                })
            })
        });
        let owners = calls
            .filter(|(expression, _)| reach.runs(program, Site { file, expression: *expression }));
        candidates.extend(owners.map(|(_, it)| DefinitionSite { file, definition: it.owner }));
    }
    candidates.dedup();
    // A file of routes is first left to whatever loads it.
    let autoloads = crate::ecosystems::habits(sketch.ecosystem).autoloads;
    candidates.sort_by_key(|it| (it.definition == DefinitionId::MODULE) == autoloads);
    for candidate in candidates {
        let is_done = |sketch: &Sketch, it: DefinitionSite| {
            sketch.runs.contains_key(&it)
                || program
                    .facts(it.file)
                    .scopes(it.definition)
                    .any(|scope| sketch.handlers.contains(&it.beside(scope)))
        };
        for caller in reach.callers(program, candidate) {
            if sketch.handlers.contains(&caller) || is_done(sketch, candidate) {
                break;
            } else if !is_done(sketch, caller) {
                run(sketch, caller);
            }
        }
    }
    for &file in reach.files.iter().filter(|&&it| reach.is_entry(it) || reach.exposes(it)) {
        let exports = program.facts(file).definitions().filter(|(_, it)| {
            it.is_exported && it.value.is_some_and(|it| program.facts(file).import(it).is_none())
        });
        for (_, export) in exports.filter(|_| reach.is_entry(file)) {
            let Some(site) = export.value.map(|expression| Site { file, expression }) else {
                continue;
            };
            let thing = sketch.exported(&[file], &export.name, site);
            for router in sketch.routers_in(&thing, site) {
                let own = &mut sketch.registry.routers[router];
                own.is_used |= own.kind == Kind::App;
            }
        }
    }
}

fn run(sketch: &mut Sketch, site: DefinitionSite) {
    match sketch.program.facts(site.file)[site.definition].kind {
        DefinitionKind::Module | DefinitionKind::Class => _ = sketch.home(site),
        DefinitionKind::Function | DefinitionKind::Constructor
            if !sketch.runs.contains_key(&site) =>
        {
            let home = sketch.homes.get(&site).copied().unwrap_or_else(|| sketch.home_of(site));
            if sketch.runs.contains_key(&site) {
                return;
            }
            let owner = sketch.scopes[home].owner;
            let is_method =
                sketch.program.facts(site.file)[owner.definition].kind == DefinitionKind::Class;
            let this = (is_method && matches!(sketch.scopes[home].this, Thing::Class(_)))
                .then(|| sketch.object(Some(owner), Vec::new()));
            let made = sketch.invoke(site, home, this.as_ref(), Vec::new());
            // What a function that only a framework calls gives is that framework's to serve.
            if let Some((expression, _)) = sketch.program.facts(site.file).expressions().next() {
                sketch
                    .routers_in(&made, site.at(expression))
                    .into_iter()
                    .for_each(|it| sketch.registry.routers[it].is_used = true);
            }
        }
        _ => {}
    }
}
