//! Which classes a framework finds unaided, and which methods of a reached class can be called.

use super::walk::Walk;
use crate::facts::{DefinitionKind, ExpressionId};
use crate::knowledge::Means;
use crate::program::{DefinitionSite, Evaluator, Known, Site};

impl Walk<'_, '_> {
    pub fn load_class(&mut self, class: DefinitionSite, cause: Option<Site>) {
        let module = self.program.module(class.file);
        let (facts, definition) = (&module.facts, &module.facts[class.definition]);
        self.reach.classes.entry(definition.name.clone()).or_insert(class);
        self.wait(class);
        let members = || module.children(class.definition).map(|it| class.beside(it));
        // A holder of extension methods is never named.
        let has_constructor =
            members().any(|it| facts[it.definition].kind == DefinitionKind::Constructor);
        if self.habits.sees_members && definition.bases.is_empty() && !has_constructor {
            members().for_each(|it| self.wait(it));
        }
        let is_unscanned = |base: &ExpressionId| {
            facts.type_name(*base).is_some_and(|it| self.idioms.is(Means::Unscanned, it))
        };
        let is_found = || {
            self.is_registered(class)
                || members().any(|it| self.is_registered(it))
                || self.roots.scans && !definition.bases.is_empty()
                || self.habits.autoloads
                    && !definition.bases.iter().any(is_unscanned)
                    && self.is_called_from_outside(class)
        };
        if self.is_whole() && is_found() {
            self.reach(class, cause);
        }
    }

    /// Whether an annotation on it, or on a parameter of it, may hand it to a framework.
    pub fn is_registered(&self, site: DefinitionSite) -> bool {
        let module = self.program.module(site.file);
        let facts = &module.facts;
        let is_active = |annotation: &ExpressionId| {
            facts.called_name(*annotation).is_none_or(|name| !self.idioms.is(Means::Inert, name))
        };
        match facts[site.definition].kind {
            DefinitionKind::Class => facts[site.definition].annotations.iter().any(is_active),
            DefinitionKind::Function => {
                let own = std::iter::once(site.definition).chain(module.children(site.definition));
                own.flat_map(|it| &facts[it].annotations).any(is_active)
            }
            _ => false,
        }
    }

    pub fn enter_class(&mut self, class: DefinitionSite, cause: Option<Site>) {
        let module = self.program.module(class.file);
        // Other files may hold further parts of it.
        if self.habits.compiles_all || self.habits.autoloads {
            self.name(&module.facts[class.definition].name, cause);
        }
        if self.habits.meets_interfaces_unasked || self.is_called_from_outside(class) {
            self.open_class(class, cause);
        }
        for member in module.children(class.definition).map(|it| class.beside(it)) {
            let definition = &module.facts[member.definition];
            match (definition.kind, &mut self.methods) {
                (DefinitionKind::Variable | DefinitionKind::Parameter, _) => {}
                (DefinitionKind::Class, _) => self.wait(member),
                (DefinitionKind::Function, Some(methods)) => {
                    methods.push(member);
                    let is_called = definition.name.starts_with("__")
                        || self.idioms.is(Means::Hook, &definition.name)
                        || self.is_registered(member);
                    if is_called { self.reach(member, cause) } else { self.wait(member) }
                }
                _ => self.reach(member, cause),
            }
        }
    }

    /// Reaches every method, if it is a class.
    pub fn open_class(&mut self, class: DefinitionSite, cause: Option<Site>) {
        let module = self.program.module(class.file);
        if module.facts[class.definition].kind == DefinitionKind::Class {
            let members = module.children(class.definition);
            let methods = members.filter(|&it| module.facts[it].kind == DefinitionKind::Function);
            methods.for_each(|it| self.reach(class.beside(it), cause));
        }
    }

    /// Whether it is a controller, or extends a library's type, perhaps through the project's own.
    fn is_called_from_outside(&self, class: DefinitionSite) -> bool {
        const MAX_ANCESTORS: usize = 16;
        let (mut ancestors, mut next) = (vec![class], 0);
        while let Some(&class) = ancestors.get(next).filter(|_| next < MAX_ANCESTORS) {
            next += 1;
            let facts = self.program.facts(class.file);
            if self.idioms.is(Means::Controller, &facts[class.definition].name) {
                return true;
            }
            for &base in &facts[class.definition].bases {
                let name = facts.type_name(base).unwrap_or_default();
                if self.idioms.is(Means::Plain, name) {
                    continue;
                }
                let values = Evaluator::new(self.program, self.ecosystem).values(class.at(base));
                let own = values.iter().filter_map(|it| match it.known {
                    Known::Class(own) => Some(own),
                    _ => None,
                });
                let own: Vec<_> = own.collect();
                let own = if own.is_empty() { self.classes_named(name) } else { own };
                // A type that is imported as a type alone has no facts, and is the project's.
                let is_bound =
                    self.habits.compiles_all || !values.iter().all(|it| it.path() == Some(name));
                if own.is_empty() && (is_bound || self.habits.autoloads) {
                    return true;
                }
                ancestors.extend(own);
            }
        }
        next == MAX_ANCESTORS
    }

    /// The classes of this name, in a language that needs no import to see them.
    fn classes_named(&self, name: &str) -> Vec<DefinitionSite> {
        let index = self.classes.get_or_init(|| {
            let mut index = foldhash::HashMap::<_, Vec<_>>::default();
            for &file in self.roots.scope.iter().filter(|_| self.habits.autoloads) {
                for (definition, it) in self.program.facts(file).definitions() {
                    if it.kind == DefinitionKind::Class {
                        index
                            .entry(&*it.name)
                            .or_default()
                            .push(DefinitionSite { file, definition });
                    }
                }
            }
            index
        });
        index.get(name).cloned().unwrap_or_default()
    }
}
