//! The value of a member: of a library, a module, a table or a class.

use super::evaluate::{Evaluator, unknown};
use super::known::{DefinitionSite, Frame, HOLE, Known, Possible, Site};
use crate::facts::{DefinitionKind, ExpressionId, Value};
use crate::knowledge::record::{Binds, Reader};
use crate::knowledge::{Rule, dotted, fits_exactly};

impl Evaluator<'_, '_> {
    pub(super) fn members(
        &mut self,
        objects: &[Possible],
        name: &str,
        from: Site,
    ) -> Vec<Possible> {
        let modules = objects.iter().filter_map(|object| match object.known {
            Known::Module(file) => Some(file),
            _ => None,
        });
        let mut values = self.of_modules(&Vec::from_iter(modules), name, from);
        for object in objects.iter().take(self.steps_left()) {
            let mut own = self.step(from, |this| this.member(object, name, from));
            let written = self.written_to(object, name, from);
            if !written.is_empty() {
                own = own.into_iter().map(Possible::or_default).chain(written).collect();
            }
            values.extend(own.into_iter().map(|value| value.under(object)));
        }
        if values.is_empty() { vec![Known::Library(format!("?.{name}")).at(from)] } else { values }
    }

    /// What `object.name = …` puts in one of the project's objects, where it is made or read.
    fn written_to(&mut self, object: &Possible, name: &str, from: Site) -> Vec<Possible> {
        if !matches!(object.known, Known::Table(..) | Known::Instance(..) | Known::Class(_)) {
            return Vec::new();
        }
        let (mut files, mut values) = (vec![from.file, object.site.file], Vec::new());
        files.dedup();
        for file in files {
            let module = self.program.module(file);
            let at = |expression| Site { file, expression };
            for (target, value) in module.assignments(name).take(self.steps_left()) {
                if let Value::Member(owner, _) = module.facts[target].value
                    && !matches!(module.facts[owner].value, Value::This)
                    && self.value(at(owner), None).iter().any(|it| it.site == object.site)
                {
                    let is_conditional = module.facts[target].arm.is_some();
                    values.extend(
                        self.value(at(value), None)
                            .into_iter()
                            .map(|it| it.conditional_if(is_conditional)),
                    );
                }
            }
        }
        values
    }

    fn of_modules(&mut self, files: &[usize], name: &str, from: Site) -> Vec<Possible> {
        let exported = self.program.exported(files, name);
        match *files {
            _ if !exported.is_empty() => self.definitions(&exported, from, None),
            [file] if name == "default" => vec![Known::Module(file).at(from)],
            [file] => match self.default_of(file, from) {
                whole if whole.is_empty() => whole,
                whole => self.step(from, |this| this.members(&whole, name, from)),
            },
            _ => Vec::new(),
        }
    }

    fn member(&mut self, object: &Possible, name: &str, from: Site) -> Vec<Possible> {
        match &object.known {
            Known::Library(_)
                if name == "default" && self.program.habits(from.file).exports_defaults =>
            {
                vec![object.clone()]
            }
            // A method of such an object is no variable.
            Known::Library(path) if self.holds_variables(path) && !self.is_called(from) => {
                vec![Known::Variable(name.to_owned()).at(from)]
            }
            Known::Library(path) => vec![object.becomes(Known::Library(format!("{path}.{name}")))],
            Known::Variable(section) => {
                vec![object.becomes(Known::Variable(format!("{section}.{name}")))]
            }
            Known::Table(site, frame) => self.entry(*site, *frame, Some(name), from),
            Known::Class(class) => match self.of_class(*class, None, name, from) {
                // The project may only have reopened a library's module.
                own if own.is_empty() && class.file != from.file => {
                    let class = &self.program.facts(class.file)[class.definition].name;
                    vec![Known::Library(format!("{class}.{name}")).at(from)]
                }
                own => own,
            },
            Known::Instance(class, frame) => self.of_class(*class, *frame, name, from),
            // A property is written as a function.
            Known::Function(_) => {
                let results = self.called_plainly(object.clone());
                self.members(&results, name, from)
            }
            Known::Unknown => vec![Known::Library(format!("?.{name}")).at(from)],
            Known::Text(_) | Known::Number(_) | Known::Module(_) | Known::Nothing => Vec::new(),
        }
    }

    fn is_called(&self, site: Site) -> bool {
        self.program.module(site.file).call_of(site.expression).is_some()
    }

    /// `object[key]`. Under a key that is not known, it is any entry.
    pub(super) fn indexed(
        &mut self,
        objects: &[Possible],
        keys: &[Possible],
        from: Site,
    ) -> Vec<Possible> {
        let names: Vec<_> =
            keys.iter().filter_map(Possible::text).filter(|it| !it.contains(HOLE)).collect();
        let mut values = Vec::new();
        for name in &names {
            values.extend(self.members(objects, name, from));
        }
        for object in objects.iter().filter(|_| names.len() < keys.len()) {
            let any = match &object.known {
                Known::Table(site, frame) => self.entry(*site, *frame, None, from),
                Known::Library(path) if self.holds_variables(path) => {
                    vec![Known::Variable(String::new()).at(from)]
                }
                // A generic type is its base.
                Known::Library(_) | Known::Class(_) => vec![object.clone()],
                _ => unknown(from),
            };
            let is_choice = matches!(object.known, Known::Table(..));
            values.extend(any.into_iter().map(|it| it.under(object).conditional_if(is_choice)));
        }
        values
    }

    /// The entries under `name`, or with none, all of them.
    fn entry(
        &mut self,
        table: Site,
        frame: Frame,
        name: Option<&str>,
        from: Site,
    ) -> Vec<Possible> {
        let facts = self.program.facts(table.file);
        let entries = match &facts[table.expression].value {
            Value::Table(entries) => entries,
            Value::Call(call) => &call.arguments,
            _ => return Vec::new(),
        };
        let mut values = Vec::new();
        for entry in entries.iter().take(self.steps_left()) {
            let site = table.at(entry.value);
            match name {
                Some(name) if matches!(facts[entry.value].value, Value::Spread(_)) => {
                    let spread = self.value(site, frame);
                    let own = self.members(&spread, name, from).into_iter();
                    values.extend(own.filter(|it| it.path().is_none()));
                }
                Some(name) if entry.key.as_deref() != Some(name) => {}
                _ => values.extend(self.value(site, frame)),
            }
        }
        values
    }

    fn of_class(
        &mut self,
        class: DefinitionSite,
        frame: Frame,
        name: &str,
        from: Site,
    ) -> Vec<Possible> {
        let module = self.program.module(class.file);
        let facts = &module.facts;
        // A type's methods may stand in several blocks.
        let parts = module.members(facts[class.definition].owner, &facts[class.definition].name);
        let parts = if parts.is_empty() { &[class.definition][..] } else { parts };
        let is_of_class = |owner| module.class_of(owner).is_some_and(|own| parts.contains(&own));

        let made = frame.map(|frame| self.frames[frame]).filter(|(callee, ..)| *callee == class);
        let mut values = made
            .map(|(_, call, outer)| self.entry(call, outer, Some(name), from))
            .unwrap_or_default();
        let declared = parts.iter().flat_map(|&part| module.members(part, name));
        let mut declared: Vec<_> = declared.map(|&member| class.beside(member)).collect();
        if declared.is_empty() {
            for part in self.program.parts_elsewhere(class) {
                let own = self.program.module(part.file).members(part.definition, name);
                declared.extend(own.iter().map(|&member| part.beside(member)));
            }
        }
        if values.is_empty() {
            values = self.definitions(&declared, from, frame);
            // With no constructor to read, an argument that has no name may fill any field.
            let call =
                made.and_then(|(_, call, _)| self.program.facts(call.file).call(call.expression));
            let has_constructor = || {
                facts.definitions().any(|(_, it)| {
                    it.kind == DefinitionKind::Constructor && parts.contains(&it.owner)
                })
            };
            if !values.is_empty()
                && values.iter().all(|it| it.text().is_some())
                && call.is_some_and(|call| call.arguments.iter().any(|it| it.key.is_none()))
                && !has_constructor()
            {
                values =
                    values.into_iter().map(Possible::or_default).chain(unknown(from)).collect();
            }
        }
        for (target, value) in module.assignments(name).take(self.steps_left()) {
            let is_own = |object: ExpressionId| {
                matches!(facts[object].value, Value::This) && is_of_class(facts[target].owner)
            };
            if matches!(facts[target].value, Value::Member(object, _) if is_own(object)) {
                values.extend(self.value(class.at(value), frame));
            }
        }
        let is_field = declared
            .iter()
            .any(|it| self.program.facts(it.file)[it.definition].kind == DefinitionKind::Variable);
        if !is_field && !values.is_empty() {
            return values;
        }
        let bases = facts[class.definition].bases.iter();
        let bases: Vec<_> = bases.flat_map(|&base| self.instances(class.at(base))).collect();
        match is_field.then(|| self.inherited_binder(&bases)).flatten() {
            Some(binder) => {
                let prefixes = binder.prefix_keys.iter().flat_map(|key| module.under_key(key));
                let mut prefixes = prefixes
                    .filter(|&&it| facts.scopes(facts[it].owner).any(|it| it == class.definition));
                let prefix = prefixes.find_map(|&prefix| facts.text(prefix)).unwrap_or_default();
                let is_of_field = |id: &&ExpressionId| {
                    let described = facts.outwards(**id).take(4).find_map(|it| facts[it].describes);
                    described.is_some_and(|it| declared.contains(&class.beside(it)))
                };
                let aliases = binder.alias_keys.iter().flat_map(|key| module.under_key(key));
                let alias = aliases
                    .take(self.steps_left())
                    .filter(is_of_field)
                    .find_map(|&it| facts.text(it));
                let variable = alias.map_or_else(|| format!("{prefix}{name}"), str::to_owned);
                let variable = Known::Variable(variable.to_uppercase()).at(from);
                values.retain(|value| value.path().is_none() && value.known != Known::Unknown);
                values.into_iter().map(Possible::or_default).chain([variable]).collect()
            }
            None if values.is_empty() && !bases.is_empty() => {
                let mut inherited = self.members(&bases, name, from);
                // A library's base may have any member, so one that the project defines is meant.
                if inherited.iter().any(|value| value.path().is_none()) {
                    inherited.retain(|value| value.path().is_none());
                }
                inherited
            }
            None => values,
        }
    }

    /// The binder of these bases, or of the bases of those that the project defines.
    fn inherited_binder(&mut self, bases: &[Possible]) -> Option<&'static Reader> {
        const MAX_GENERATIONS: usize = 4;
        let mut bases = bases.to_vec();
        for _ in 0..MAX_GENERATIONS {
            if let Some(binder) = self.binder(&bases) {
                return Some(binder);
            }
            for base in std::mem::take(&mut bases).into_iter().take(self.steps_left()) {
                if let Known::Instance(class, _) = base.known {
                    let own = self.program.facts(class.file)[class.definition].bases.iter();
                    bases.extend(own.flat_map(|&it| self.instances(class.at(it))));
                }
            }
        }
        None
    }

    /// The library that fills the fields of a class with these bases from the environment.
    fn binder(&self, bases: &[Possible]) -> Option<&'static Reader> {
        let paths = bases.iter().filter_map(|base| base.path()?.strip_suffix("()"));
        let paths: Vec<_> = paths.collect();
        let is_base =
            |pattern: &String| paths.iter().any(|path| fits_exactly(&dotted(pattern), path));
        paths.first()?;
        self.program.project.knowledge.rules(self.ecosystem).find_map(|rule| match rule {
            Rule::Reader(it) if it.binds == Some(Binds::Fields) && it.uses.iter().any(is_base) => {
                Some(it)
            }
            _ => None,
        })
    }
}
