//! Files of routes that a framework is given by their names.

use super::sketch::Sketch;
use super::value::{Given, RouterId, Thing};
use crate::knowledge::Language;
use crate::knowledge::routing::Router;
use crate::program::Site;
use crate::project::FileId;
use crate::workspace::path;

impl Sketch<'_, '_> {
    /// The source file whose path an argument spells, as `base_path("routes/api.php")` does.
    pub fn named_file(&self, given: &Given, place: usize) -> Option<FileId> {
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

    /// `draw(:admin)` loads the file of that name from the folder of routes.
    pub fn draw(&mut self, router: RouterId, name: &str, site: Site) {
        let own = self.program.project.sources[site.file].path();
        let name = format!("{}/{name}.{}", path::stem(own), path::extension(own));
        let Some(file) = self.files_ending(&name).next() else {
            return self.registry.open(router, String::new(), site);
        };
        let current = self.current.replace(router);
        self.file(file);
        self.current = current;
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
}
