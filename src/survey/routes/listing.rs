//! Every service's routes, from all the ways in which a framework takes them.

use std::sync::OnceLock;

use super::controllers::Controllers;
use super::proxies::{self, Rewrite};
use super::texts::with_defaults;

use super::route::{Listing, Route, Standing, joined};
use super::setup::{Registered, registered};

use super::{by_hand, files, stubs};
use crate::knowledge::trigger::SettingPattern;
use crate::knowledge::{Means, Scope, Shows, Template, fits_any};
use crate::program::Reach;
use crate::project::{Evidence, UnitId};
use crate::survey::declared::is_set;
use crate::survey::standing::Standing as ServiceStanding;
use crate::survey::usage::Usage;

const MAX_BASES: usize = 16;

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
        let mut listings: Vec<_> = self.servers().into_iter().map(listing).collect();
        drop_handovers(&mut listings);
        self.memo.listings.get_or_init(|| listings)
    }

    /// Whether a route of the service is neither a health check nor a sample.
    pub fn answers_in(self, service: &crate::survey::services::Service) -> bool {
        let folder = self.usage.seen().unit(service.unit).folder;
        let own = self.all().iter().filter(|it| it.folder == folder).flat_map(|it| &it.routes);
        own.filter(|it| it.standing == Standing::Served).any(|it| {
            it.path.contains(crate::knowledge::UNKNOWN)
                || self.usage.says_more_than_health(&Template::forms(&it.path)[0].literals())
        })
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

    /// What settings put before every path, one after another. Each profile may have its own.
    fn bases(self, unit: UnitId, patterns: &[SettingPattern], default: &str) -> Vec<String> {
        let mut bases = vec![String::new()];
        for pattern in patterns {
            let (mut own, holds): (Vec<_>, Vec<_>) = self.values_of(unit, pattern).unzip();
            own.extend((!holds.contains(&true)).then(|| default.to_owned()));
            own.sort();
            own.dedup();
            bases = bases
                .iter()
                .flat_map(|base| own.iter().map(|it| joined(base, it)))
                .take(MAX_BASES)
                .collect();
        }
        if patterns.is_empty() { vec![default.to_owned()] } else { bases }
    }

    /// Each value of a setting, and whether it holds in every profile and for every route.
    fn values_of(
        self,
        unit: UnitId,
        pattern: &SettingPattern,
    ) -> impl Iterator<Item = (String, bool)> {
        let (project, unit) = (self.usage.seen().project(), self.usage.seen().unit(unit));
        let files = unit
            .files
            .iter()
            .map(|&it| (&project.sources[it], unit.own_part(project.sources[it].path())));
        let named = files.filter(|(source, own)| {
            source.scope == Scope::Runtime
                && (fits_any(&pattern.files, source.name()) || fits_any(&pattern.files, own))
        });
        named.flat_map(move |(source, own)| {
            let holds = !source.name().contains('-') && !own.contains("routes/");
            let set = source.settings().iter().filter(move |it| is_set(it, pattern));
            set.map(move |it| (with_defaults(&it.value).replace('*', ""), holds))
        })
    }

    fn of_unit(self, id: UnitId) -> Vec<Route<'w>> {
        let (program, unit, reach) =
            (self.usage.program(), self.usage.seen().unit(id), self.usage.reach(id));
        let routing = program.project.knowledge.routing(unit.ecosystem);
        let records =
            routing.routers.iter().copied().filter(|it| self.has(id, &it.needs)).collect();
        let Registered { mut routes, has_router } =
            registered(program, unit.ecosystem, reach, records, |it| {
                self.bases(id, &it.prefix_settings, &it.default_prefix)
            });
        let setting = |key: &str| {
            let pattern = SettingPattern {
                files: vec!["application.*".to_owned()],
                key: key.to_owned(),
                value: None,
            };
            self.values_of(id, &pattern).next().map(|it| it.0)
        };
        for &record in routing.controllers.iter().filter(|it| self.has(id, &it.needs)) {
            let bases = self.bases(id, &record.prefix_settings, &record.default_prefix);
            routes
                .extend(Controllers { program, reach, record, bases, setting: &setting }.routes());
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
        let is_known = has_router || routes.iter().any(|it| it.standing != Standing::Adrift);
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
                framework: it.framework,
                handlers: it.handlers.clone(),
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

/// A catch-all before another application's routes hands over to it, and adds none.
fn drop_handovers(listings: &mut [Listing]) {
    for own in 0..listings.len() {
        let hands_over = |open: &Route| {
            listings.iter().enumerate().any(|(other, listing)| {
                listing.routes.iter().any(|it| {
                    it.standing == Standing::Served
                        && (other != own
                            || it.framework != open.framework && !it.framework.is_empty())
                        && it.path.starts_with(open.path.trim_end_matches('/'))
                        && !Template::forms(&it.path).iter().any(Template::is_open)
                })
            })
        };
        let is_kept = |it: &&Route| {
            it.standing != Standing::Open || it.handlers.is_empty() || !hands_over(it)
        };
        listings[own].routes = listings[own].routes.iter().filter(is_kept).cloned().collect();
    }
}
