//! What a framework's calls do: making routers, and registering routes on them.

use super::registry::{Entry, Kind};
use super::sketch::Sketch;
use super::value::{Given, RouterId, Thing};
use crate::facts::DefinitionKind;
use crate::knowledge::routing::{Router, method_of};
use crate::knowledge::{Means, UNKNOWN, dotted, fits_exactly};
use crate::program::{DefinitionSite, Evaluator, Site};

const PATH_KEYS: [&str; 6] = ["route", "url", "path", "rule", "pattern", "uri"];
const METHOD_KEYS: [&str; 5] = ["methods", "method", "via", "httpMethods", "http_method_names"];

pub(super) fn lists(names: &[String], name: &str) -> bool {
    names.iter().any(|it| it == name)
}

fn is_verb(record: &Router, name: &str) -> bool {
    let Router {
        methods,
        routes,
        groups,
        mounts,
        middleware,
        plugins,
        prefixes,
        limits,
        opens,
        ..
    } = record;
    [methods, routes, groups, mounts, middleware, plugins, prefixes, limits, opens]
        .iter()
        .any(|it| lists(it, name))
        || record.resources.contains_key(name)
}

impl Sketch<'_, '_> {
    /// Whether a call of this name could make a router or add to one.
    pub fn may_route(&self, name: &str) -> bool {
        self.records.iter().any(|record| {
            let mut makers = record.apps.iter().chain(&record.routers).chain(&record.entries);
            is_verb(record, name)
                || makers.any(|it| it.ends_with(name))
                || record.loaders.keys().any(|it| it.starts_with(name))
        })
    }

    fn paths_of(&self, site: Site) -> Vec<String> {
        let values = Evaluator::new(self.program, self.ecosystem).values(site);
        values.iter().filter_map(|it| it.path().map(str::to_owned)).collect()
    }

    /// A call that makes a router, or that is a static verb.
    pub fn framework_call(&mut self, given: &Given, callee: Site) -> Option<Thing> {
        let facts = self.program.facts(callee.file);
        let is_member = matches!(facts[callee.expression].value, crate::facts::Value::Member(..));
        let is_on_type = || {
            facts.called_name(given.site.expression).is_some()
                && self.records.iter().any(|it| !it.statics.is_empty())
        };
        if is_member && !self.may_route(given.name) && !is_on_type() {
            return None;
        }
        let paths = self.paths_of(callee);
        let is_listed = |patterns: &[String]| {
            patterns.iter().any(|it| paths.iter().any(|path| fits_exactly(&dotted(it), path)))
        };
        for record in self.records.clone() {
            if is_listed(&record.apps) || is_listed(&record.routers) {
                return Some(self.make(
                    record,
                    if is_listed(&record.apps) { Kind::App } else { Kind::Part },
                    given,
                ));
            } else if is_listed(&record.entries) {
                return Some(self.make_entry(record, given));
            } else if self.load_files(record, given) {
                return None;
            }
            let is_static = |owner: &String| {
                paths.iter().any(|path| match path.rsplit_once('.') {
                    Some((own, _)) => !owner.is_empty() && fits_exactly(&dotted(owner), own),
                    None => owner.is_empty() && (self.current.is_some() || record.has_class_apps),
                })
            };
            if record.statics.iter().any(is_static)
                && (is_verb(record, given.name) || is_member && record.names_handlers)
            {
                let router = self.static_router(record, given.site);
                return self.verb(router, given).or(Some(Thing::Router(router)));
            }
        }
        None
    }

    fn static_router(&mut self, record: &'static Router, site: Site) -> RouterId {
        let module = self.program.module(site.file);
        let class =
            module.class_of(module.facts[site.expression].owner).filter(|_| record.has_class_apps);
        self.current
            .unwrap_or_else(|| self.default_router(record, class.map(|it| site.defined(it))))
    }

    pub fn default_router(
        &mut self,
        record: &'static Router,
        class: Option<DefinitionSite>,
    ) -> RouterId {
        // The parts of a class that several files reopen are one application.
        let class = class.and_then(|it| {
            self.reach.class_named(&self.program.facts(it.file)[it.definition].name)
        });
        let known = self.registry.defaults.get(&(&*record.id, class)).copied();
        let router = known.unwrap_or_else(|| self.registry.add(record, Kind::App, String::new()));
        self.registry.routers[router].is_used = true;
        self.registry.defaults.insert((&record.id, class), router);
        router
    }

    fn make(&mut self, record: &'static Router, kind: Kind, given: &Given) -> Thing {
        let placed = given.placed().next().filter(|(_, it)| {
            record.takes_prefix && !matches!(it, Thing::Router(_) | Thing::Function(..))
        });
        let prefixes = self
            .keyed_texts(given, &record.prefix_keys)
            .or(placed.map(|(place, _)| self.texts_of(given, place)));
        let prefix = prefixes.and_then(|it| it.into_iter().next()).unwrap_or_default();
        let router = self.registry.add(record, kind, prefix);
        for (key, thing) in &given.arguments {
            for other in self.routers_in(thing, given.site) {
                // An extension is given the application that it adds to.
                match kind == Kind::Part && key.is_none() {
                    true => self.registry.mount(other, router, String::new(), given.site),
                    false => self.registry.mount(router, other, String::new(), given.site),
                }
            }
        }
        for table in
            record.tables.iter().filter_map(|key| self.keyed(given, key)).collect::<Vec<_>>()
        {
            self.add_table(router, &table.0, given.site);
        }
        if lists(&record.groups, given.name) {
            self.build(router, given);
        }
        self.registry.routers[router].is_used =
            !record.tables.is_empty() || lists(&record.groups, given.name);
        Thing::Router(router)
    }

    /// `{ "/a": handler, "/b": { GET: handler } }`.
    fn add_table(&mut self, router: RouterId, table: &Thing, site: Site) {
        let Thing::Object(table) = table else {
            return self.registry.open(router, String::new(), site);
        };
        for (path, target) in self.objects[*table].entries.clone() {
            let by_method = match &target {
                Thing::Object(id) => self.objects[*id].entries.clone(),
                _ => vec![(None, target)],
            };
            for (method, handler) in by_method {
                let path = path.as_deref().map_or(UNKNOWN.to_string(), str::to_owned);
                self.add_route(
                    router,
                    Vec::from_iter(method.as_deref().and_then(method_of)),
                    &[path],
                    &handler,
                    site,
                );
            }
        }
    }

    /// `path("a/", view)` and `path("a/", include(…))`.
    fn make_entry(&mut self, record: &'static Router, given: &Given) -> Thing {
        let router = self.registry.add(record, Kind::Part, String::new());
        let paths = if given.arguments.is_empty() { Vec::new() } else { self.texts_of(given, 0) };
        let targets = Vec::from_iter(given.arguments.iter().skip(1).map(|it| it.1.clone()));
        let target = targets.first().cloned().unwrap_or_default();
        let mut parts =
            Vec::from_iter(targets.iter().flat_map(|it| self.routers_in(it, given.site)));
        let is_included =
            matches!(&target, Thing::Foreign(it) if it.name == "include" || it.name == "urls");
        if is_included && parts.is_empty() {
            parts = self.included(record, &target, given.site);
        }
        let group = self.registry.group(router, &paths, given.site);
        parts.iter().for_each(|&part| self.registry.mount(group, part, String::new(), given.site));
        match () {
            _ if !parts.is_empty() => {}
            _ if is_included || given.name == "Mount" => {
                self.registry.open(group, String::new(), given.site)
            }
            _ => {
                let methods =
                    self.given_methods(given).or_else(|| method_of(given.name).map(|it| vec![it]));
                let is_function = matches!(target, Thing::Function(..));
                let methods = methods.unwrap_or_else(|| {
                    if is_function { default_methods(record) } else { Vec::new() }
                });
                self.add_route(group, methods, &[String::new()], &target, given.site);
            }
        }
        Thing::Router(router)
    }

    /// A value that a declared type says is a router, though its making was not seen.
    pub fn typed(&mut self, thing: Thing, site: DefinitionSite) -> Thing {
        let facts = self.program.facts(site.file);
        let is_vague =
            thing.each().iter().all(|it| matches!(it, Thing::Unknown | Thing::Foreign(_)));
        let Some(declared) = facts[site.definition].declared_type.filter(|_| is_vague) else {
            return thing;
        };
        let name = facts.type_name(declared).unwrap_or_default();
        let has_router = thing.each().iter().any(|it| matches!(it, Thing::Foreign(it) if it.arguments.iter().any(|it| matches!(it.1, Thing::Router(_)))));
        match self.records.iter().find(|it| lists(&it.types, name)).filter(|_| !has_router) {
            Some(record) => Thing::Router(self.registry.add(record, Kind::Adrift, String::new())),
            None => match self.program.class_of_type(site.at(declared)).filter(|_| {
                thing.is_unknown() && facts[site.definition].kind != DefinitionKind::Function
            }) {
                Some(class) => self.object(Some(class), Vec::new()),
                None => thing,
            },
        }
    }

    /// An instance of a class that extends a framework's router.
    pub fn heir_of_router(&mut self, class: DefinitionSite, given: &Given) -> Option<Thing> {
        let bases = &self.program.facts(class.file)[class.definition].bases;
        let paths = Vec::from_iter(bases.iter().flat_map(|&it| self.paths_of(class.at(it))));
        let is_listed = |patterns: &[String]| {
            patterns.iter().any(|it| paths.iter().any(|path| fits_exactly(&dotted(it), path)))
        };
        let record =
            *self.records.iter().find(|it| is_listed(&it.apps) || is_listed(&it.routers))?;
        Some(self.make(record, if is_listed(&record.apps) { Kind::App } else { Kind::Part }, given))
    }

    /// A call on a router. `None` if it is none of its framework's verbs.
    pub fn verb(&mut self, router: RouterId, given: &Given) -> Option<Thing> {
        let (record, name) = (self.registry.routers[router].record, given.name);
        let has_routers =
            given.arguments.iter().any(|it| !self.routers_in(&it.1, given.site).is_empty());
        let is_mount = lists(&record.mounts, name)
            || lists(&record.middleware, name)
            || lists(&record.plugins, name);
        if name.contains(UNKNOWN) {
            self.register(router, Some(Vec::new()), given);
        } else if is_mount && (has_routers || !lists(&record.routes, name)) {
            self.mount(router, given);
        } else if lists(&record.groups, name)
            && (!lists(&record.routes, name)
                || given.arguments.len() == 1 && given.arguments[0].1.is_text())
        {
            return Some(self.group(router, given));
        } else if lists(&record.methods, name) {
            self.register(router, Some(Vec::from_iter(method_of(name))), given);
        } else if lists(&record.routes, name) {
            self.register(router, None, given);
        } else if record.resources.contains_key(name) {
            return Some(self.resource(router, given));
        } else if lists(&record.prefixes, name) && !given.arguments.is_empty() {
            self.registry.routers[router].prefix = self.texts_of(given, 0).swap_remove(0);
        } else if lists(&record.asides, name) {
            return Some(Thing::Plain);
        } else if lists(&record.limits, name) {
            self.limit(router, given);
        } else if lists(&record.opens, name) {
            let named = given
                .placed()
                .find(|(_, it)| it.is_text())
                .map(|(place, _)| self.texts_of(given, place));
            let prefixes = self
                .keyed_texts(given, &record.prefix_keys)
                .or(named)
                .unwrap_or(vec![String::new()]);
            prefixes.into_iter().for_each(|it| self.registry.open(router, it, given.site));
        } else {
            return None;
        }
        Some(Thing::Router(router))
    }

    /// Any other member gives the router back, and may start it.
    pub fn other_member(&mut self, router: RouterId, given: &Given) -> Thing {
        let idioms = self.program.project.knowledge.idioms(self.ecosystem);
        if idioms.is(Means::Starts, given.name) {
            let mut groups =
                std::iter::successors(Some(router), |&it| self.registry.routers[it].parent);
            let root = groups.by_ref().last().unwrap_or(router);
            self.registry.routers[root].is_used = true;
        }
        Thing::Router(router)
    }

    fn register(&mut self, router: RouterId, named: Option<Vec<&'static str>>, given: &Given) {
        let record = self.registry.routers[router].record;
        let tables = given.placed().next().map(|(_, it)| self.items(it)).unwrap_or_default();
        if tables.iter().any(|it| matches!(it, Thing::Object(_)))
            && given.arguments.len() == 1
            && named.is_none()
        {
            for table in tables {
                let places = given.places[..1].to_vec();
                self.register(
                    router,
                    None,
                    &Given { arguments: vec![(None, table)], places, annotated: None, ..*given },
                );
            }
            return;
        }
        let mut handlers =
            given.placed().map(|(_, it)| it).filter(|it| !it.is_text() && self.is_handler(it));
        let last = if record.takes_handler_first { handlers.next() } else { handlers.next_back() };
        let keyed = ["handler", "view_func", "endpoint"]
            .iter()
            .find_map(|key| self.keyed(given, key))
            .map(|it| it.0)
            .filter(|it| !it.is_text());
        let Some(handler) = given
            .annotated
            .clone()
            .or(keyed)
            .or(last.cloned())
            .or(record.names_handlers.then_some(Thing::Plain))
        else {
            return;
        };
        let is_method = |thing: &Thing| {
            !self.methods_in(thing).is_empty()
                && !matches!(thing, Thing::Text(it) if it.starts_with('/') || it.contains(char::is_lowercase) && named.is_some())
        };
        let by_place = given.placed().find(|(_, it)| {
            named.is_none() && is_method(it) && self.method_handlers(it).is_empty()
        });
        let placed: Vec<_> =
            given.placed().filter(|(place, _)| by_place.is_none_or(|it| it.0 != *place)).collect();
        let is_slashed = |thing: &Thing| matches!(thing, Thing::Text(it) if it.starts_with('/'));
        let is_path = |(place, thing): &&(usize, &Thing)| {
            thing.is_text()
                || self.items(thing).iter().any(Thing::is_text) && given.arguments.len() > 1
                || !matches!(thing, Thing::Function(..) | Thing::Class(_) | Thing::Object(_))
                    && (given.annotated.is_some()
                        || place + 1 < given.arguments.len() && self.is_text_like(thing))
        };
        let first = placed
            .iter()
            .take(2)
            .find(|it| is_slashed(it.1))
            .or(placed.first().filter(is_path))
            .map(|it| self.texts_of(given, it.0));
        // `get "a/:id" => "a#show"`.
        let as_key = given
            .arguments
            .first()
            .and_then(|it| it.0.as_deref())
            .filter(|_| record.names_handlers && placed.is_empty());
        let own = &self.registry.routers[router];
        let inherited = match &handler {
            Thing::Function(function, _) if given.annotated.is_some() => {
                self.program.facts(function.file)[function.definition].name.to_string()
            }
            _ if own.parent.is_none() => {
                own.entries.last().map(|it| it.path.clone()).unwrap_or_default()
            }
            _ => String::new(),
        };
        let keys = PATH_KEYS.map(String::from);
        let mut paths = self
            .keyed_texts(given, &keys)
            .or(first)
            .or(as_key.map(|it| vec![it.to_owned()]))
            .unwrap_or(vec![inherited]);
        let mut methods = self
            .given_methods(given)
            .filter(|_| named.as_ref().is_none_or(Vec::is_empty))
            .or(named)
            .or(by_place.map(|it| self.methods_in(it.1)));
        for path in &mut paths {
            // `"GET /loans"`.
            if let Some((method, rest)) =
                path.split_once(' ').and_then(|(method, rest)| Some((method_of(method)?, rest)))
            {
                (methods, *path) = (Some(vec![method]), rest.trim().to_owned());
            }
        }
        let router = match self.keyed(given, "on").map(|it| it.0) {
            Some(Thing::Text(on)) if &*on == "collection" => {
                self.registry.routers[router].parent.unwrap_or(router)
            }
            _ => router,
        };
        let is_class = self.view_class(&handler).is_some();
        let methods =
            methods.unwrap_or_else(|| if is_class { Vec::new() } else { default_methods(record) });
        self.add_route(router, methods, &paths, &handler, given.site);
    }

    fn is_text_like(&self, thing: &Thing) -> bool {
        match thing {
            Thing::Foreign(it) => {
                it.arguments.iter().all(|it| it.1.is_text())
                    && !super::handlers::texts_at(self.program, it.site).is_empty()
                    || it.name == "RegExp"
                    || it.arguments.is_empty() && matches!(it.receiver, Thing::Foreign(_))
            }
            _ => true,
        }
    }

    fn is_handler(&self, thing: &Thing) -> bool {
        match thing {
            // `[Controller::class, "action"]`, or a list of middleware.
            Thing::Object(id) => {
                self.objects[*id].entries.iter().any(|it| {
                    it.0.is_none() && !it.1.is_text() && self.methods_in(&it.1).is_empty()
                }) || self.objects[*id].class.is_some()
            }
            Thing::Plain => false,
            _ => true,
        }
    }

    pub fn add_route(
        &mut self,
        router: RouterId,
        methods: Vec<&'static str>,
        paths: &[String],
        handler: &Thing,
        site: Site,
    ) {
        let record = self.registry.routers[router].record;
        let start = self.registry.routers[router].entries.len();
        for (methods, handler) in self.by_method(record, methods, handler) {
            let handlers = self.handler_chain(&handler);
            let is_library = handlers.is_empty() && self.adds_routes(&handler);
            for path in paths {
                let entries = &mut self.registry.routers[router].entries;
                let entry = Entry {
                    handlers: handlers.clone(),
                    ..Entry::new(methods.clone(), path.clone(), site)
                };
                if record.takes_subtrees && path.ends_with('/') {
                    entries.push(Entry { path: format!("{path}*"), ..entry.clone() });
                }
                if is_library {
                    let prefix = path.split(['*', '{', '[']).next().unwrap_or_default().to_owned();
                    entries.push(Entry { path: prefix, is_open: true, ..entry.clone() });
                }
                entries.push(entry);
            }
        }
        self.registry.routers[router].last = start..self.registry.routers[router].entries.len();
    }

    /// `.Methods("GET")`, `.only(["index"])`.
    fn limit(&mut self, router: RouterId, given: &Given) {
        let methods = Vec::from_iter(given.arguments.iter().flat_map(|it| self.methods_in(&it.1)));
        let words = Vec::from_iter(
            (0..given.arguments.len()).flat_map(|place| self.texts_of(given, place)),
        );
        let own = &mut self.registry.routers[router];
        for entry in &mut own.entries[own.last.clone()] {
            match entry.action {
                "" if !methods.is_empty() => entry.methods.clone_from(&methods),
                "" => {}
                action => {
                    entry.is_dropped |=
                        words.iter().any(|it| it == action) == (given.name == "except")
                }
            }
        }
    }

    /// A registration on something that was not followed, or that no record knows.
    pub fn stray_route(&mut self, receiver: &Thing, given: &Given) {
        let is_path = |thing: &Thing| matches!(thing, Thing::Text(it) if it.starts_with('/') && !it.contains(' ') || it.split_once(" /").is_some_and(|it| method_of(it.0).is_some()));
        let is_code = |thing: &Thing| {
            thing.each().iter().any(|it| matches!(it, Thing::Function(..) | Thing::Class(_)))
                || !self.method_handlers(thing).is_empty()
        };
        let is_verb = receiver.is_unknown()
            && given.arguments.len() > 1
            && self.may_route(given.name)
            && !matches!(given.arguments[1].1, Thing::Object(_) | Thing::Plain | Thing::Text(_));
        let has_handler = given.annotated.is_some() && !matches!(receiver, Thing::Unknown)
            || given.arguments.iter().any(|it| is_code(&it.1))
            || is_verb;
        let Some((place, _)) = given.placed().find(|(_, it)| is_path(it)).filter(|_| has_handler)
        else {
            return;
        };
        let Some(&record) =
            self.records.iter().find(|it| is_verb_of(it, given.name)).or(self.records.first())
        else {
            return;
        };
        let router = self.registry.add(record, Kind::Adrift, String::new());
        if self.verb(router, given).is_none() {
            let paths = self.texts_of(given, place);
            let handler = given
                .annotated
                .clone()
                .or(given.arguments.iter().map(|it| it.1.clone()).rfind(|it| !it.is_text()))
                .unwrap_or_default();
            self.add_route(
                router,
                Vec::from_iter(method_of(given.name)),
                &paths,
                &handler,
                given.site,
            );
        }
    }

    /// The argument under a key, or the entry of a table that is passed, with where it is written.
    pub fn keyed(&self, given: &Given, key: &str) -> Option<(Thing, Option<usize>)> {
        let own = given.arguments.iter().position(|it| it.0.as_deref() == Some(key));
        let in_table = || {
            given.arguments.iter().find_map(|(_, thing)| match thing {
                Thing::Object(id) if self.objects[*id].class.is_none() => {
                    self.objects[*id].entries.iter().rfind(|it| it.0.as_deref() == Some(key))
                }
                _ => None,
            })
        };
        let found = own.map(|place| (given.arguments[place].1.clone(), Some(place)));
        found
            .or_else(|| in_table().map(|it| (it.1.clone(), None)))
            .filter(|it| !matches!(it.0, Thing::Plain))
    }

    pub fn keyed_texts(&self, given: &Given, keys: &[String]) -> Option<Vec<String>> {
        Some(match keys.iter().find_map(|key| self.keyed(given, key))? {
            (_, Some(place)) => self.texts_of(given, place),
            (Thing::Foreign(it), _) => self.texts(&Thing::Unknown, it.site),
            (thing @ Thing::Object(_), _) => {
                self.items(&thing).iter().flat_map(|it| self.texts(it, given.site)).collect()
            }
            (thing, _) => self.texts(&thing, given.site),
        })
    }

    /// The texts of one argument, which may be a list of them.
    pub fn texts_of(&self, given: &Given, place: usize) -> Vec<String> {
        let (thing, site) = (&given.arguments[place].1, given.site.at(given.places[place]));
        match thing {
            Thing::Object(id) if !self.objects[*id].entries.is_empty() => {
                self.items(thing).iter().flat_map(|it| self.texts(it, site)).collect()
            }
            Thing::Foreign(it) if it.name == "RegExp" && !it.arguments.is_empty() => {
                self.texts(&it.arguments[0].1, site)
            }
            _ => self.texts(thing, site),
        }
    }

    /// The methods that a call is given under a key. One that is not known may be any.
    pub fn given_methods(&self, given: &Given) -> Option<Vec<&'static str>> {
        Some(self.methods_in(&METHOD_KEYS.iter().find_map(|key| self.keyed(given, key))?.0))
    }

    /// The methods that a text, a library's constant or a list of them names. With a doubt, none.
    pub fn methods_in(&self, thing: &Thing) -> Vec<&'static str> {
        let things =
            if matches!(thing, Thing::Object(_)) { self.items(thing) } else { vec![thing.clone()] };
        let methods = things.iter().flat_map(Thing::each).map(|it| match it {
            Thing::Text(text) => method_of(text),
            Thing::Foreign(it) if it.arguments.is_empty() => method_of(&it.name),
            _ => None,
        });
        methods.collect::<Option<_>>().unwrap_or_default()
    }
}

fn is_verb_of(record: &Router, name: &str) -> bool {
    is_verb(record, name) && !record.names_handlers
}

pub(super) fn default_methods(record: &Router) -> Vec<&'static str> {
    record.default_methods.iter().filter_map(|it| method_of(it)).collect()
}
