//! Groups, mounts and plugins: how routers come to stand under prefixes.

use super::route::joined;
use super::sketch::Sketch;
use super::value::{Given, RouterId, Thing};
use super::verbs::lists;
use crate::knowledge::routing::{Router, method_of};
use crate::knowledge::{Language, Means, UNKNOWN};
use crate::program::{DefinitionSite, Site};
use crate::project::FileId;
use crate::workspace::path;

const MAX_NESTING: usize = 6;

impl Sketch<'_, '_> {
    /// The routers that a value is, lists or wraps.
    pub fn routers_in(&mut self, thing: &Thing, site: Site) -> Vec<RouterId> {
        let (mut found, mut pending) = (Vec::new(), vec![(thing.clone(), 0)]);
        while let Some((thing, depth)) = pending.pop() {
            let inner: Vec<_> = match self.unwrapped(&thing, site) {
                Thing::Router(router) => {
                    found.push(router);
                    continue;
                }
                Thing::Either(all) => all.to_vec(),
                Thing::Object(id) if self.objects[id].class.is_none() => self.objects[id]
                    .entries
                    .iter()
                    .filter(|it| it.0.is_none())
                    .map(|it| it.1.clone())
                    .collect(),
                Thing::Foreign(it) => it.arguments.iter().map(|it| it.1.clone()).collect(),
                _ => continue,
            };
            pending.extend(
                inner.into_iter().rev().filter(|_| depth < MAX_NESTING).map(|it| (it, depth + 1)),
            );
        }
        found
    }

    /// The prefix that a group or a mount is given, if it is given one.
    fn given_prefixes(&self, record: &Router, given: &Given) -> Option<Vec<String>> {
        let placed = given.placed().next().filter(|(place, thing)| match thing {
            Thing::Text(text) => Language::of_extension(path::extension(text)).is_none(),
            Thing::Either(_) | Thing::Object(_) => thing.is_text() || self.items(thing).iter().all(|it| matches!(it, Thing::Text(_))) && !self.items(thing).is_empty(),
            Thing::Foreign(_) | Thing::Unknown => {
                let is_followed = given.placed().count() > 1 || lists(&record.groups, given.name);
                let is_called = matches!(thing, Thing::Foreign(it) if self.program.facts(it.site.file).call(it.site.expression).is_some());
                let is_known = !super::handlers::texts_at(self.program, given.site.at(given.places[*place])).is_empty();
                is_known || is_followed && !is_called && (!lists(&record.middleware, given.name) || self.is_setting(given.site.at(given.places[*place])))
            }
            _ => false,
        });
        self.keyed_texts(given, &record.prefix_keys)
            .or(placed.map(|(place, _)| self.texts_of(given, place)))
    }

    fn is_setting(&self, site: Site) -> bool {
        let values = crate::program::Evaluator::new(self.program, self.ecosystem).values(site);
        values.iter().any(|it| {
            matches!(it.known, crate::program::Known::Variable(_) | crate::program::Known::Unknown)
        })
    }

    pub fn group(&mut self, router: RouterId, given: &Given) -> Thing {
        let record = self.registry.routers[router].record;
        let is_bare = lists(&record.blocks, given.name);
        let prefixes =
            self.given_prefixes(record, given).filter(|_| !is_bare).unwrap_or(vec![String::new()]);
        let parent = match given.name {
            "collection" => self.registry.routers[router].parent.unwrap_or(router),
            _ => router,
        };
        let group = self.registry.group(parent, &prefixes, given.site);
        self.registry.routers[group].is_shallow |= given.name == "shallow";
        self.build(group, given);
        let has_block = given.arguments.iter().any(|it| matches!(it.1, Thing::Function(..)));
        Thing::Router(if has_block && is_bare { router } else { group })
    }

    /// Follows the functions and files that a verb is given, with the router that they add to.
    pub fn build(&mut self, router: RouterId, given: &Given) {
        let current = self.current.replace(router);
        for (place, (_, thing)) in given.arguments.iter().enumerate() {
            // Middleware may stand before the function that builds the group.
            let is_builder = !self.registry.routers[router].record.groups_take_middleware;
            if is_builder {
                let thing = self.unwrapped(thing, given.site);
                self.call_back(&thing, vec![Thing::Router(router)]);
            }
            if let Some(file) = self.named_file(given, place) {
                self.file(file);
            }
        }
        self.current = current;
    }

    /// The source file whose path an argument spells, as `base_path("routes/api.php")` does.
    fn named_file(&self, given: &Given, place: usize) -> Option<FileId> {
        let facts = self.program.facts(given.site.file);
        let texts = facts.parts_of(given.places[place]).into_iter().filter_map(|it| facts.text(it));
        let name = { texts }.find(|it| Language::of_extension(path::extension(it)).is_some())?;
        let name = name.rsplit("../").next().unwrap_or(name).trim_start_matches(['/', '.']);
        self.files_ending(name).next()
    }

    fn files_ending<'s>(&'s self, end: &'s str) -> impl Iterator<Item = FileId> + 's {
        self.reach.files.iter().copied().filter(move |&file| {
            let own = self.program.project.sources[file].path();
            own.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with('/'))
        })
    }

    /// `withRouting(api: "routes/api.php")`. Says whether the call is one.
    pub fn load_files(&mut self, record: &'static Router, given: &Given) -> bool {
        let own = record.loaders.iter().filter_map(|(name, prefix)| {
            Some((name.strip_prefix(given.name)?.strip_prefix('.')?, prefix))
        });
        let own: Vec<_> = own.collect();
        for (key, prefix) in &own {
            let Some((thing, Some(place))) = self.keyed(given, key) else { continue };
            let prefixes = self
                .keyed_texts(given, &[format!("{key}Prefix")])
                .unwrap_or(vec![(*prefix).clone()]);
            let root = self.default_router(record, None);
            let group = self.registry.group(root, &prefixes, given.site);
            let facts = self.program.facts(given.site.file);
            let listed = match &facts[given.places[place]].value {
                crate::facts::Value::Table(all) => all.iter().map(|it| it.value).collect(),
                _ => vec![given.places[place]],
            };
            let arguments = vec![(None, thing.clone()); listed.len()];
            self.build(group, &Given { arguments, places: listed, annotated: None, ..*given });
            if self.named_file(given, place).is_none() && thing.is_text() {
                let paths = self.texts_of(given, place);
                self.add_route(root, vec!["GET"], &paths, &Thing::Plain, given.site);
            }
        }
        !own.is_empty()
    }

    /// The routers of a module that is named by a text or given whole: `include("shop.urls")`.
    pub fn included(&mut self, record: &Router, target: &Thing, site: Site) -> Vec<RouterId> {
        let Thing::Foreign(call) = target else { return Vec::new() };
        let first = call.arguments.first().map(|it| it.1.clone()).unwrap_or_default();
        let first = if matches!(first, Thing::Object(_)) {
            self.items(&first).into_iter().next().unwrap_or_default()
        } else {
            first
        };
        self.listed_in(record, &first, site)
    }

    pub fn listed_in(&mut self, record: &Router, module: &Thing, site: Site) -> Vec<RouterId> {
        let files: Vec<_> = match module {
            Thing::Module(file) => vec![*file],
            Thing::Text(name) => {
                let (stem, extension) = (
                    name.replace('.', "/"),
                    path::extension(self.program.project.sources[site.file].path()),
                );
                let names = [format!("{stem}.{extension}"), format!("{stem}/__init__.{extension}")];
                names.iter().flat_map(|it| self.files_ending(it)).take(1).collect()
            }
            _ => Vec::new(),
        };
        let mut routers = Vec::new();
        for name in record.lists.iter().filter(|_| !files.is_empty()) {
            let list = self.exported(&files, name, site);
            let holder = self.registry.add(
                self.record_of(record),
                super::registry::Kind::Part,
                String::new(),
            );
            self.routers_in(&list, site)
                .into_iter()
                .for_each(|it| self.registry.mount(holder, it, String::new(), site));
            if list.is_unknown() {
                self.registry.open(holder, String::new(), site);
            }
            routers.push(holder);
        }
        routers
    }

    fn record_of(&self, record: &Router) -> &'static Router {
        self.records.iter().find(|it| it.id == record.id).unwrap_or(&self.records[0])
    }

    pub fn mount(&mut self, router: RouterId, given: &Given) {
        let record = self.registry.routers[router].record;
        let prefixes = self.given_prefixes(record, given);
        let replaces = record.replaces_prefix && prefixes.is_some();
        let skipped = usize::from(
            prefixes.is_some() && self.keyed_texts(given, &record.prefix_keys).is_none(),
        );
        let prefixes = prefixes.unwrap_or(vec![String::new()]);
        let targets = given.arguments.iter().skip(skipped).filter(|it| {
            it.0.as_deref().is_none_or(|key| matches!(key, "app" | "router" | "blueprint"))
        });
        let targets: Vec<_> = targets.map(|it| it.1.clone()).collect();
        let is_plugin = lists(&record.plugins, given.name);
        let mut is_listed = false;
        for target in targets.iter().take(if is_plugin { 1 } else { usize::MAX }) {
            let target = self.unwrapped(target, given.site);
            let stripped = self.stripped_prefix(&target);
            let mut parts = self.routers_in(&target, given.site);
            parts.extend(self.class_routers(record, &target));
            for (&part, prefix) in
                parts.iter().flat_map(|part| prefixes.iter().map(move |it| (part, it)))
            {
                // Such a router is handed the whole path, unless a wrapper takes its start off.
                let is_whole = lists(&record.routes, given.name) && record.hands_over_whole_paths;
                let prefix = stripped.clone().unwrap_or(if is_whole {
                    String::new()
                } else {
                    prefix.trim_end_matches('*').to_owned()
                });
                self.registry.mount(router, part, prefix, given.site);
                self.registry.routers[router]
                    .mounts
                    .iter_mut()
                    .last()
                    .into_iter()
                    .for_each(|it| it.replaces = replaces);
            }
            is_listed |=
                !parts.is_empty() || self.mount_functions(router, &prefixes, &target, given);
            let is_lost = target.each().iter().any(Thing::is_unknown)
                && (skipped > 0
                    || !lists(&record.middleware, given.name)
                    || targets.len() == 1 && self.is_computed(given));
            if is_lost && (parts.is_empty() || target.each().len() > 1) && !is_listed
                || self.adds_routes(&target)
            {
                prefixes.iter().for_each(|it| self.registry.open(router, it.clone(), given.site));
                is_listed = true;
            }
        }
        let is_static = |it: &Thing| matches!(it, Thing::Foreign(it) if self.program.project.knowledge.idioms(self.ecosystem).is(Means::Files, &it.name));
        if !is_listed && lists(&record.mounts, given.name) && !targets.iter().any(is_static) {
            prefixes.into_iter().for_each(|it| self.registry.open(router, it, given.site));
        } else if !is_listed
            && skipped > 0
            && let Some(handler @ Thing::Function(function, _)) = targets.last()
        {
            // `app.use("/health", handler)` answers every method there, unless it passes requests on.
            let module = self.program.module(function.file);
            if module
                .children(function.definition)
                .filter(|&it| module.facts[it].kind == crate::facts::DefinitionKind::Parameter)
                .count()
                == 2
            {
                self.add_route(router, Vec::new(), &prefixes, handler, given.site);
            }
        }
    }

    /// Whether what is mounted is loaded by a name that is worked out.
    fn is_computed(&self, given: &Given) -> bool {
        let facts = self.program.facts(given.site.file);
        facts.imports().any(|(_, import)| import.is_computed)
    }

    /// `http.StripPrefix("/api", router)`.
    fn stripped_prefix(&self, target: &Thing) -> Option<String> {
        let wrappers = std::iter::successors(Some(target), |it| match it {
            Thing::Foreign(it) => it.arguments.last().map(|it| &it.1),
            _ => None,
        });
        wrappers.take(MAX_NESTING).find_map(|thing| match thing {
            Thing::Foreign(it) if it.name == "StripPrefix" => {
                self.texts(&it.arguments.first()?.1, it.site).pop()
            }
            _ => None,
        })
    }

    fn class_routers(&mut self, record: &'static Router, target: &Thing) -> Option<RouterId> {
        let class = match target {
            Thing::Class(class) => *class,
            Thing::Object(id) => self.objects[*id].class?,
            _ => return None,
        };
        record.has_class_apps.then(|| {
            self.home(class);
            self.default_router(record, Some(class))
        })
    }

    /// Mounts plugins, and handlers that carry their own path. Says whether it was one.
    fn mount_functions(
        &mut self,
        router: RouterId,
        prefixes: &[String],
        target: &Thing,
        given: &Given,
    ) -> bool {
        let record = self.registry.routers[router].record;
        let is_plugin = lists(&record.plugins, given.name);
        if let Thing::Foreign(it) = target
            && is_plugin
            && self.comes_from(it.site, &record.autoloaders)
        {
            self.autoload(router, prefixes, given);
            return true;
        }
        let (functions, is_unscoped) = match target {
            Thing::Foreign(it) => (
                it.arguments.iter().map(|it| it.1.clone()).collect(),
                self.comes_from(it.site, &record.unscoped),
            ),
            Thing::Object(_) => (self.items(target), false),
            _ => (target.each().to_vec(), false),
        };
        let none = [String::new()];
        let group =
            self.registry.group(router, if is_unscoped { &none } else { prefixes }, given.site);
        let mut is_listed = false;
        for thing in functions {
            let thing = self.unwrapped(&thing, given.site);
            let Thing::Function(function, _) = thing else { continue };
            if is_plugin {
                let options = given.arguments.get(1).map(|it| it.1.clone()).unwrap_or(Thing::Plain);
                self.call_back(&thing, vec![Thing::Router(group), options]);
            }
            is_listed |= is_plugin | self.add_annotated(group, function, &thing);
        }
        is_listed
    }

    /// `#[get("/loans")] fn list()`.
    fn add_annotated(
        &mut self,
        router: RouterId,
        function: DefinitionSite,
        handler: &Thing,
    ) -> bool {
        let facts = self.program.facts(function.file);
        let mut is_route = false;
        for &annotation in &facts[function.definition].annotations {
            let (Some(name), Some(call)) = (facts.called_name(annotation), facts.call(annotation))
            else {
                continue;
            };
            let keyed = call
                .arguments
                .iter()
                .filter(|it| it.key.as_deref() == Some("method"))
                .filter_map(|it| method_of(facts.text(it.value)?));
            let methods: Vec<_> = method_of(name).into_iter().chain(keyed).collect();
            if let Some(path) = call
                .arguments
                .first()
                .and_then(|it| facts.text(it.value))
                .filter(|_| !methods.is_empty())
            {
                self.add_route(
                    router,
                    methods,
                    &[path.to_owned()],
                    handler,
                    function.at(annotation),
                );
                is_route = true;
            }
        }
        is_route
    }

    fn comes_from(&self, site: Site, modules: &[String]) -> bool {
        let values = crate::program::Evaluator::new(self.program, self.ecosystem).values(site);
        values
            .iter()
            .filter_map(|it| it.path())
            .any(|path| modules.iter().any(|it| path.starts_with(it)))
    }

    /// Each file below the folder that the options name is a plugin, under its folders' names.
    fn autoload(&mut self, router: RouterId, prefixes: &[String], given: &Given) {
        let facts = self.program.facts(given.site.file);
        let module = self.program.module(given.site.file);
        let parts = Vec::from_iter(given.places.iter().flat_map(|&it| facts.parts_of(it)));
        let under = |key| {
            parts.iter().find(|&&it| module.key_of(it) == Some(key)).map(|&it| facts.parts_of(it))
        };
        let texts =
            |key| Vec::from_iter(under(key).into_iter().flatten().filter_map(|it| facts.text(it)));
        let folder = texts("dir").last().map(|it| path::name(it.trim_end_matches('/')));
        let Some(folder) = folder else {
            return self.registry.open(router, String::new(), given.site);
        };
        let base = texts("prefix").first().map_or(prefixes[0].clone(), |it| (*it).to_owned());
        let is_flat = under("dirNameRoutePrefix").is_some();
        for &file in &self.reach.files {
            let own = self.program.project.sources[file].path();
            let Some((_, inner)) = format!("/{own}")
                .rsplit_once(&format!("/{folder}/"))
                .map(|(a, b)| (a.to_owned(), b.to_owned()))
            else {
                continue;
            };
            let names = path::parent(&inner)
                .split('/')
                .map(|it| it.strip_prefix('_').map_or(it.to_owned(), |it| format!(":{it}")));
            let own_prefix = match self.exported(&[file], "autoPrefix", given.site) {
                Thing::Text(prefix) => prefix.to_string(),
                _ if is_flat => UNKNOWN.to_string(),
                _ => Vec::from_iter(names).join("/"),
            };
            let plugin = self.exported(&[file], "default", given.site);
            self.mount_functions(
                router,
                &[joined(&base, &own_prefix)],
                &plugin,
                &Given { arguments: Vec::new(), places: Vec::new(), annotated: None, ..*given },
            );
        }
    }

    /// Whether it is a library's handler or middleware that has routes of its own.
    pub fn adds_routes(&self, thing: &Thing) -> bool {
        let idioms = self.program.project.knowledge.idioms(self.ecosystem);
        let makers = std::iter::successors(Some(thing), |it| match it {
            Thing::Foreign(it) => Some(&it.receiver),
            _ => None,
        });
        makers
            .take(MAX_NESTING)
            .any(|it| matches!(it, Thing::Foreign(it) if idioms.is(Means::Routes, &it.name)))
    }
}
