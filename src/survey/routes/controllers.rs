//! Routes that annotations on classes and methods declare.

use super::handlers::texts_at;
use super::route::{Route, Standing, joined};
use super::verbs::lists;
use crate::facts::{DefinitionKind, ExpressionId, FileFacts, Value};
use crate::knowledge::routing::{Controller, method_of};
use crate::knowledge::{Means, UNKNOWN, dotted, fits_any};
use crate::program::{DefinitionSite, Evaluator, Program, Reach, Site};

pub(super) struct Controllers<'a, 'w> {
    pub program: &'a Program<'w>,
    pub reach: &'a Reach,
    pub record: &'static Controller,
    /// What settings put before every path.
    pub bases: Vec<String>,
}

/// The methods and the paths that one annotation gives.
type Mapping = (Vec<&'static str>, Vec<String>, Site);

impl<'w> Controllers<'_, 'w> {
    pub fn routes(&self) -> Vec<Route<'w>> {
        let mut routes = Vec::new();
        for &file in &self.reach.files {
            let facts = self.program.facts(file);
            let classes = facts.definitions().filter(|(_, it)| it.kind == DefinitionKind::Class);
            for class in classes.map(|(definition, _)| DefinitionSite { file, definition }) {
                routes.extend(self.triggers_of(class));
                if self.is_marked(class) {
                    routes.extend(self.routes_of(class));
                }
            }
        }
        if !routes.is_empty() {
            self.place(&mut routes);
        }
        routes
    }

    /// The reached calls and annotations that bear one of these names.
    fn calls<'s>(
        &'s self,
        names: impl Iterator<Item = &'s String> + Clone + 's,
    ) -> impl Iterator<Item = Site> + 's {
        let found = self.reach.files.iter().flat_map(move |&file| {
            let own = names.clone().filter(move |name| self.program.may_mention(file, name));
            own.flat_map(move |name| self.program.module(file).calls_of(name))
                .map(move |expression| Site { file, expression })
        });
        found.filter(|&it| self.reach.runs(self.program, it))
    }

    /// Puts the global prefixes before each path, and says which routes are served at all.
    fn place(&self, routes: &mut Vec<Route<'w>>) {
        let record = self.record;
        let is_enabled =
            record.enabled_by.is_empty() || self.calls(record.enabled_by.iter()).next().is_some();
        let is_doubted = self.reach.files.iter().any(|&file| {
            record.doubts.iter().any(|it| {
                self.program.may_mention(file, it)
                    && self.program.module(file).references().contains_key(it.as_str())
            })
        });
        let mut prefixes = Vec::new();
        let mut excluded = Vec::new();
        for site in self.calls(record.prefixed_by.iter()) {
            let facts = self.program.facts(site.file);
            let mut arguments =
                facts.call(site.expression).into_iter().flat_map(|it| &it.arguments);
            prefixes.extend(
                arguments.next().into_iter().flat_map(|it| self.paths_at(site.at(it.value))),
            );
            let texts =
                arguments.flat_map(|it| facts.parts_of(it.value)).filter_map(|it| facts.text(it));
            excluded
                .extend(texts.map(|it| joined(it.split(['*', '(', '{']).next().unwrap_or(it), "")));
            // A base that a host may strip leaves the bare paths served too.
            prefixes.extend(
                (record.has_absolute_paths || facts[site.expression].arm.is_some())
                    .then(String::new),
            );
        }
        prefixes.extend(prefixes.is_empty().then(String::new));
        let prefixes = Vec::from_iter(
            self.bases.iter().flat_map(|base| prefixes.iter().map(move |it| joined(base, it))),
        );
        for route in std::mem::take(routes) {
            let standing = match route.standing {
                Standing::Served if !is_enabled => Standing::Unmounted,
                Standing::Served if is_doubted => Standing::Adrift,
                standing => standing,
            };
            let is_excluded = excluded
                .iter()
                .any(|it| route.path == *it || it.len() > 1 && route.path.contains(it.as_str()));
            let own = if is_excluded { &self.bases } else { &prefixes };
            routes.extend(own.iter().map(|it| Route {
                standing,
                path: joined(it, &route.path),
                ..route.clone()
            }));
        }
    }

    fn annotations<'s>(
        &'s self,
        on: DefinitionSite,
        names: &'s [String],
    ) -> impl Iterator<Item = Site> + 's {
        let facts = self.program.facts(on.file);
        let own = facts[on.definition].annotations.iter();
        own.filter(move |&&it| facts.called_name(it).is_some_and(|name| lists(names, name)))
            .map(move |&it| on.at(it))
    }

    fn is_marked(&self, class: DefinitionSite) -> bool {
        let (record, facts) = (self.record, self.program.facts(class.file));
        let lineage = || self.program.lineage(class).into_iter();
        let has_heirs = || self.reach.files.iter().any(|&file| self.has_heir(file, class));
        let is_marked = fits_any(&record.marks, &facts[class.definition].name)
            || !facts[class.definition].annotations.is_empty()
                && self.annotations(class, &record.marks).next().is_some()
            || !facts[class.definition].bases.is_empty()
                && !record.marks.is_empty()
                && record.listed_under.is_empty()
                && lineage().any(|it| self.annotations(it, &record.marks).next().is_some());
        (is_marked || record.marks.is_empty() && !record.routes.is_empty())
            && self.annotations(class, &record.clients).next().is_none()
            && !(record.has_absolute_paths
                && has_heirs()
                && self
                    .program
                    .module(class.file)
                    .children(class.definition)
                    .all(|it| facts[it].annotations.is_empty()))
    }

    fn has_heir(&self, file: usize, class: DefinitionSite) -> bool {
        let name = &self.program.facts(class.file)[class.definition].name;
        let facts = self.program.facts(file);
        self.program.may_mention(file, name)
            && facts
                .definitions()
                .flat_map(|(_, it)| &it.bases)
                .any(|&it| facts.type_name(it) == Some(name))
    }

    fn is_listed(&self, class: DefinitionSite) -> bool {
        let name = &self.program.facts(class.file)[class.definition].name;
        self.record.listed_under.is_empty()
            || self
                .reach
                .files
                .iter()
                .filter(|&&it| {
                    self.record.listed_under.iter().any(|key| self.program.may_mention(it, key))
                })
                .any(|&file| {
                    let (module, facts) = (self.program.module(file), self.program.facts(file));
                    let lists =
                        self.record.listed_under.iter().flat_map(|key| module.under_key(key));
                    // A list that is put together elsewhere may hold any.
                    lists
                        .filter(|&&it| self.reach.runs(self.program, Site { file, expression: it }))
                        .any(|&list| match &facts[list].value {
                            Value::Table(entries) => entries.iter().any(|it| {
                                facts.last_name(it.value).is_none_or(|own| {
                                    own == name || !own.starts_with(char::is_uppercase)
                                })
                            }),
                            _ => true,
                        })
                })
    }

    fn routes_of(&self, class: DefinitionSite) -> Vec<Route<'w>> {
        let (record, lineage) = (self.record, self.program.lineage(class));
        let own = &self.program.facts(class.file)[class.definition];
        let name = own.name.strip_suffix("Controller").unwrap_or(&own.name);
        let prefixes = lineage
            .iter()
            .map(|&it| Vec::from_iter(self.annotations(it, &record.prefixes)))
            .find(|it| !it.is_empty());
        let marks = prefixes.clone().unwrap_or_default();
        let prefixes =
            prefixes.map(|all| Vec::from_iter(all.into_iter().flat_map(|it| self.mapping(it).1)));
        let area = lineage
            .iter()
            .find_map(|&it| self.first_text(self.annotations(it, &["Area".to_owned()]).next()?))
            .unwrap_or_default();
        let is_foreign = marks.first().is_some_and(|&it| !self.is_from_framework(it));
        let mut routes = Vec::new();
        let outer = self.module_prefix(class);
        for part in &lineage {
            let module = self.program.module(part.file);
            for function in module
                .children(part.definition)
                .filter(|&it| module.facts[it].kind == DefinitionKind::Function)
            {
                let function = part.beside(function);
                let renamed = self
                    .annotations(function, &record.names)
                    .next()
                    .and_then(|it| self.first_text(it));
                let own_name = &module.facts[function.definition].name;
                let action = renamed
                    .as_deref()
                    .unwrap_or(own_name.strip_suffix("Async").unwrap_or(own_name));
                // An interface only declares what the class answers.
                let handler = self
                    .program
                    .module(class.file)
                    .members(class.definition, own_name)
                    .first()
                    .filter(|_| *part != class)
                    .map_or(function, |&it| class.beside(it));
                for (methods, path, site) in
                    self.paths_of(function, prefixes.as_deref(), (name, action))
                {
                    let path = path
                        .replace("[controller]", name)
                        .replace("[action]", action)
                        .replace("[area]", &area);
                    let evidence = site.map_or_else(
                        || super::stubs::evidence_of(self.program, function),
                        |it| self.program.evidence(it.file, it.expression),
                    );
                    for version in self.versions(class, function) {
                        routes.push(Route {
                            standing: if is_foreign { Standing::Adrift } else { Standing::Served },
                            handlers: vec![handler],
                            mounts: marks
                                .iter()
                                .map(|it| self.program.evidence(it.file, it.expression))
                                .collect(),
                            ..Route::new(
                                methods.clone(),
                                joined(&joined(&version, &outer), &path),
                                evidence,
                            )
                        });
                    }
                }
            }
        }
        routes.extend(self.unseen_base(class, &lineage).map(|it| {
            Route::open(
                &joined(prefixes.iter().flatten().next().map_or("", |it| it), ""),
                self.program.evidence(it.file, it.expression),
            )
        }));
        if !routes.is_empty() && !is_foreign && !self.is_listed(class) {
            routes.iter_mut().for_each(|it| it.standing = Standing::Unmounted);
        }
        routes
    }

    /// The path that a tree of `{ path, module, children }` gives the module that lists the class.
    fn module_prefix(&self, class: DefinitionSite) -> String {
        let name = &self.program.facts(class.file)[class.definition].name;
        let lists_it = |site: Site| {
            self.program.class_of_type(site).is_some_and(|it| {
                let facts = self.program.facts(it.file);
                let mut parts =
                    facts[it.definition].annotations.iter().flat_map(|&it| facts.parts_of(it));
                parts.any(|it| facts.last_name(it) == Some(name))
            })
        };
        let trees = self.reach.files.iter().filter(|&&file| {
            self.record.module_trees.iter().any(|it| self.program.may_mention(file, it))
        });
        let found = trees.copied().find_map(|file| {
            let (module, facts) = (self.program.module(file), self.program.facts(file));
            let listed = module.under_key("module").iter().chain(module.under_key("children"));
            let own = listed
                .flat_map(|&it| items(facts, it))
                .find(|&expression| lists_it(Site { file, expression }))?;
            let paths = facts.outwards(own).filter_map(|it| match &facts[it].value {
                Value::Table(entries) => {
                    entries.iter().find(|it| it.key.as_deref() == Some("path"))
                }
                _ => None,
            });
            Some(paths.fold(String::new(), |inner, it| {
                joined(&self.paths_at(Site { file, expression: it.value }).swap_remove(0), &inner)
            }))
        });
        found.unwrap_or_default()
    }

    /// A base that the build generates, or a library's with routes of its own.
    fn unseen_base(&self, class: DefinitionSite, lineage: &[DefinitionSite]) -> Option<Site> {
        let facts = self.program.facts(class.file);
        let idioms = self.program.project.knowledge.idioms(self.program.ecosystem(class.file)?);
        let is_unseen = |base: &&ExpressionId| {
            facts.type_name(**base).is_some_and(|name| {
                idioms.is(Means::Routes, name)
                    && lineage
                        .iter()
                        .all(|it| self.program.facts(it.file)[it.definition].name != name)
            })
        };
        facts[class.definition].bases.iter().find(is_unseen).map(|&it| class.at(it))
    }

    fn is_from_framework(&self, annotation: Site) -> bool {
        let (modules, facts) = (&self.record.modules, self.program.facts(annotation.file));
        let callee = facts.call(annotation.expression).map(|it| annotation.at(it.callee));
        let values = self
            .program
            .ecosystem(annotation.file)
            .zip(callee)
            .map(|(ecosystem, it)| Evaluator::new(self.program, ecosystem).values(it));
        modules.is_empty()
            || values
                .iter()
                .flatten()
                .filter_map(|it| it.path())
                .any(|path| modules.iter().any(|it| path.starts_with(&*dotted(it))))
    }

    /// Each path of one method, below its class's prefixes or by a convention.
    fn paths_of(
        &self,
        function: DefinitionSite,
        prefixes: Option<&[String]>,
        names: (&str, &str),
    ) -> Vec<(Vec<&'static str>, String, Option<Site>)> {
        let record = self.record;
        let (verbs, routes): (Vec<_>, Vec<_>) = (
            self.annotations(function, &record.methods).map(|it| self.mapping(it)).collect(),
            self.annotations(function, &record.routes).map(|it| self.mapping(it)).collect(),
        );
        let has_path = |it: &&Mapping| it.1.iter().any(|path| !path.is_empty());
        let bare: Vec<_> = verbs.iter().chain(&routes).filter(|it| !has_path(it)).collect();
        let bare_methods = Vec::from_iter(bare.iter().flat_map(|it| it.0.clone()));
        let mut mappings: Vec<_> = verbs.iter().filter(has_path).cloned().collect();
        let located = routes.iter().filter(has_path);
        mappings.extend(located.clone().map(|(own, paths, site)| {
            (if own.is_empty() { bare_methods.clone() } else { own.clone() }, paths.clone(), *site)
        }));
        if located.count() == 0
            && let Some(first) = bare.first()
        {
            mappings.push((bare_methods.clone(), vec![String::new()], first.2));
        }
        let is_conventional = prefixes.is_none() && mappings.iter().all(|it| it.1 == [""]);
        if !record.conventions.is_empty() && is_conventional {
            let site = mappings.first().map(|it| it.2);
            return self
                .conventional(names)
                .into_iter()
                .map(|path| (bare_methods.clone(), path, site))
                .collect();
        }
        let mut found = Vec::new();
        let by_action = prefixes
            .into_iter()
            .flatten()
            .filter(|it| mappings.is_empty() && it.contains("[action]"));
        found.extend(by_action.map(|it| (Vec::new(), joined(it, ""), None)));
        for (methods, path, site) in mappings
            .iter()
            .flat_map(|(methods, paths, site)| paths.iter().map(move |it| (methods, it, site)))
        {
            let is_absolute = record.has_absolute_paths && path.starts_with(['/', '~']);
            for prefix in prefixes.filter(|_| !is_absolute).unwrap_or(&[String::new()]) {
                found.push((
                    methods.clone(),
                    joined(prefix, path.trim_start_matches('~')),
                    Some(*site),
                ));
            }
        }
        found
    }

    /// The paths that each reached pattern such as `{controller=Home}/{action=Index}/{id?}` gives.
    fn conventional(&self, (controller, action): (&str, &str)) -> Vec<String> {
        let mut paths = Vec::new();
        for site in self.calls(self.record.conventions.keys()) {
            let facts = self.program.facts(site.file);
            let arguments = facts.call(site.expression).into_iter().flat_map(|it| &it.arguments);
            let given = arguments
                .flat_map(|it| texts_at(self.program, site.at(it.value)))
                .find(|it| it.contains(['{', '/']));
            let own =
                facts.called_name(site.expression).and_then(|it| self.record.conventions.get(it));
            let Some(pattern) = given.as_ref().or(own).filter(|it| !it.is_empty()) else {
                continue;
            };
            let mut own = vec![String::new()];
            for piece in pattern.split('/') {
                let inner = piece.trim_matches(['{', '}']);
                let (token, default) = inner.split_once('=').unwrap_or((inner, ""));
                let name = match token.split(':').next() {
                    Some("controller") => controller,
                    Some("action") => action,
                    Some("area") => "[area]",
                    _ => piece,
                };
                paths.extend(
                    own.last()
                        .filter(|_| default.eq_ignore_ascii_case(name) && token == "action")
                        .cloned(),
                );
                own.push(joined(&own[own.len() - 1], name));
            }
            paths.extend(own.pop());
            let is_home =
                [controller, action].iter().all(|it| pattern.contains(&format!("={it}}}")));
            paths.extend(is_home.then(|| "/".to_owned()));
        }
        paths
    }

    /// `v1`, for each version that a method answers under.
    fn versions(&self, class: DefinitionSite, function: DefinitionSite) -> Vec<String> {
        let names = &self.record.versioned_by;
        let Some(enabling) = self.calls(names.iter().take(1)).next() else {
            return vec![String::new()];
        };
        let keyed = |site: Site, key: &str| {
            let (module, facts) = (self.program.module(site.file), self.program.facts(site.file));
            facts
                .parts_of(site.expression)
                .into_iter()
                .find(|&it| module.key_of(it) == Some(key))
                .map(|it| site.at(it))
        };
        let is_in_path = keyed(enabling, "type")
            .is_none_or(|it| self.program.facts(it.file).last_name(it.expression) == Some("URI"));
        let on_method = self.annotations(function, names).next().and_then(|it| {
            Some(it.at(self.program.facts(it.file).call(it.expression)?.arguments.first()?.value))
        });
        let on_class =
            || self.annotations(class, &self.record.prefixes).find_map(|it| keyed(it, "version"));
        let Some(version) = on_method
            .or_else(on_class)
            .or_else(|| keyed(enabling, "defaultVersion"))
            .filter(|_| is_in_path)
        else {
            return vec![String::new()];
        };
        let start = keyed(enabling, "prefix")
            .map_or("v".to_owned(), |it| texts_at(self.program, it).pop().unwrap_or_default());
        let versions = self.paths_at(version).into_iter();
        versions
            .map(|it| if it.contains(UNKNOWN) { String::new() } else { format!("{start}{it}") })
            .collect()
    }

    /// The functions of a class that a parameter's annotation makes routes.
    fn triggers_of(&self, class: DefinitionSite) -> Vec<Route<'w>> {
        let module = self.program.module(class.file);
        let functions =
            module.children(class.definition).take_while(|_| !self.record.triggers.is_empty());
        let routes = functions.flat_map(|function| {
            let triggers = module
                .children(function)
                .flat_map(|it| self.annotations(class.beside(it), &self.record.triggers));
            triggers.flat_map(move |site| {
                let name = self
                    .annotations(class.beside(function), &self.record.names)
                    .next()
                    .and_then(|it| self.first_text(it));
                let arguments =
                    &module.facts.call(site.expression).map_or(&[][..], |it| &it.arguments);
                let route = arguments.iter().find(|it| {
                    it.key.as_deref().is_some_and(|key| key.eq_ignore_ascii_case("route"))
                        && module.facts[it.value].value != Value::Nothing
                });
                let paths = route
                    .map_or_else(|| Vec::from_iter(name), |it| self.paths_at(site.at(it.value)));
                let named = arguments
                    .iter()
                    .filter(|it| it.key.as_deref().is_none_or(|key| key == "methods"));
                let methods =
                    Vec::from_iter(named.flat_map(|it| self.methods_at(site.at(it.value))));
                let evidence = self.program.evidence(site.file, site.expression);
                paths.into_iter().map(move |path| Route {
                    handlers: vec![class.beside(function)],
                    ..Route::new(methods.clone(), joined(&path, ""), evidence)
                })
            })
        });
        routes.collect()
    }

    fn mapping(&self, site: Site) -> Mapping {
        let facts = self.program.facts(site.file);
        let arguments = facts.call(site.expression).map_or(&[][..], |it| &it.arguments);
        let is_key =
            |key: &str| matches!(key, "value" | "path" | "uri" | "template" | "Template" | "uris");
        let name = facts.called_name(site.expression).unwrap_or_default();
        let lists_methods = name == "AcceptVerbs";
        let placed =
            arguments.iter().filter(|it| it.key.as_deref().is_none_or(is_key) && !lists_methods);
        // Only a language with lists of arguments for one key gives several paths so.
        let most = if self.record.has_absolute_paths
            || self.record.prefix_settings.iter().all(|it| it.key == "prefix")
        {
            1
        } else {
            usize::MAX
        };
        let mut paths =
            Vec::from_iter(placed.take(most).flat_map(|it| self.paths_at(site.at(it.value))));
        paths.extend(paths.is_empty().then(String::new));
        let keyed = arguments
            .iter()
            .filter(|it| lists_methods || matches!(it.key.as_deref(), Some("method" | "methods")));
        (
            method_of(name)
                .into_iter()
                .chain(keyed.flat_map(|it| self.methods_at(site.at(it.value))))
                .collect(),
            paths,
            site,
        )
    }

    /// The texts of a path, a list of paths, or options with a `path`.
    fn paths_at(&self, site: Site) -> Vec<String> {
        let facts = self.program.facts(site.file);
        let parts = match &facts[site.expression].value {
            Value::Table(entries) => {
                let is_options =
                    entries.iter().any(|it| it.key.as_deref().is_some_and(|key| key.len() > 2));
                let own =
                    entries.iter().filter(|it| !is_options || it.key.as_deref() == Some("path"));
                Vec::from_iter(own.flat_map(|it| items(facts, it.value)))
            }
            _ => vec![site.expression],
        };
        let each = parts.iter().flat_map(|&part| {
            let texts = texts_at(self.program, site.at(part));
            if texts.is_empty() {
                vec![UNKNOWN.to_string()]
            } else {
                texts.iter().map(|it| with_defaults(it)).collect()
            }
        });
        if parts.is_empty() { vec![String::new()] } else { each.collect() }
    }

    fn methods_at(&self, site: Site) -> Vec<&'static str> {
        let facts = self.program.facts(site.file);
        let named = |id| {
            facts
                .text(id)
                .or(facts.last_name(id))
                .and_then(method_of)
                .or_else(|| method_of(&texts_at(self.program, site.at(id)).pop()?))
        };
        items(facts, site.expression).into_iter().filter_map(named).collect()
    }

    fn first_text(&self, annotation: Site) -> Option<String> {
        let first =
            self.program.facts(annotation.file).call(annotation.expression)?.arguments.first()?;
        texts_at(self.program, annotation.at(first.value)).pop()
    }
}

fn items(facts: &FileFacts, id: ExpressionId) -> Vec<ExpressionId> {
    match &facts[id].value {
        Value::Table(entries) => entries.iter().map(|it| it.value).collect(),
        _ => vec![id],
    }
}

/// A placeholder such as `${api.base:/api}` is its default.
pub(super) fn with_defaults(text: &str) -> String {
    use crate::formats::{Piece, interpolated};
    if !text.contains("${") && !text.contains('%') {
        return text.to_owned();
    }
    let pieces = interpolated(text).into_iter().map(|piece| match piece {
        Piece::Text(text) => text,
        Piece::Variable { default, .. } => default.unwrap_or(UNKNOWN.to_string()),
    });
    pieces.collect()
}
