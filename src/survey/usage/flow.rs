//! Following a store's client from where it is made, through names, members and calls, until
//! something works with it or it goes where it cannot be followed. Either is use.

use std::collections::VecDeque;

use foldhash::HashSet;

use crate::facts::{DefinitionId, DefinitionKind, ExpressionId, Value};
use crate::knowledge::{Ecosystem, Idioms, Means};
use crate::program::{DefinitionSite, Program, Reach, Site, Target};
use crate::project::FileId;

/// Each name costs a search of the program. Past this many, the client is lost from sight.
const MAX_NAMES: usize = 400;
/// And each definition a search of its file.
const MAX_DEFINITIONS: usize = 2_000;

/// What an expression has to do with the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Held {
    Client,
    /// A table with the client under a key.
    Holder,
    /// A function that returns it.
    Maker,
}

/// Where the store is used, which ends the search.
pub(super) type Step = Result<(), Site>;

pub(super) struct Flow<'a, 'w> {
    pub program: &'a Program<'w>,
    pub ecosystem: Ecosystem,
    pub idioms: &'static Idioms,
    pub files: &'a [FileId],
    /// With none, all code counts.
    reach: Option<&'a Reach>,
    pending: VecDeque<(Site, Held)>,
    /// Arguments wait until it is known whether their callee is the library's own.
    arguments: VecDeque<(Site, Held)>,
    /// Fields wait until it is known whether their class is a model.
    fields: VecDeque<(DefinitionSite, Held)>,
    pub seen: HashSet<(Site, Held)>,
    pub definitions: HashSet<(DefinitionSite, Held)>,
    names: HashSet<(&'a str, Option<&'a str>, Held)>,
    /// The calls that were only housekeeping.
    pub chores: Vec<Site>,
}

impl<'a, 'w> Flow<'a, 'w> {
    pub fn new(
        program: &'a Program<'w>,
        ecosystem: Ecosystem,
        files: &'a [FileId],
        reach: Option<&'a Reach>,
    ) -> Self {
        let (pending, arguments, fields, seen, definitions, names, chores) = Default::default();
        let idioms = program.project.knowledge.idioms(ecosystem);
        Self {
            program,
            ecosystem,
            idioms,
            files,
            reach,
            pending,
            arguments,
            fields,
            seen,
            definitions,
            names,
            chores,
        }
    }

    pub fn first_use(&mut self, seeds: &[Site]) -> Option<Site> {
        seeds.iter().for_each(|&site| self.push(site, Held::Client));
        loop {
            let step = if let Some((site, held)) = self.pending.pop_front() {
                self.follow(site, held)
            } else if let Some((field, held)) = self.fields.pop_front() {
                self.hold_in_field(field, held)
            } else {
                let (site, held) = self.arguments.pop_front()?;
                self.passed(site, held)
            };
            if let Err(site) = step {
                return Some(site);
            }
        }
    }

    /// An import or an export passes the client on as soon as its file is loaded.
    pub fn counts(&self, site: Site) -> bool {
        self.reach.is_none_or(|reach| {
            let module = self.program.module(site.file);
            let holder = module.holders().of(site.expression);
            reach.runs(self.program, site)
                || module.facts[holder].kind == DefinitionKind::Variable
                    && reach.has_file(site.file)
        })
    }

    pub fn push(&mut self, site: Site, held: Held) {
        if self.counts(site) && self.seen.insert((site, held)) {
            self.pending.push_back((site, held));
        }
    }

    fn follow(&mut self, site: Site, held: Held) -> Step {
        let module = self.program.module(site.file);
        let (facts, expression) = (&module.facts, &module.facts[site.expression]);
        if let Some(described) = expression.describes {
            self.describe(site, site.defined(described), held)?;
        }
        let Some(parent) = expression.parent.map(|it| site.at(it)) else { return Ok(()) };
        match &facts[parent.expression].value {
            Value::Member(..) if held == Held::Holder || module.is_target(parent.expression) => {}
            Value::Member(_, name) => {
                let outer = facts[parent.expression].parent;
                let is_last = !outer.is_some_and(|it| matches!(facts[it].value, Value::Member(..)));
                if module.call_of(parent.expression).is_some()
                    || !is_last
                    || !self.idioms.is(Means::Probe, name)
                {
                    self.push(parent, Held::Client);
                }
            }
            Value::Index(..) if module.is_target(parent.expression) && held == Held::Client => {
                return Err(parent);
            }
            Value::Element(_) if held == Held::Client => return Err(parent),
            Value::Index(..) | Value::Element(_) => self.push(parent, Held::Client),
            Value::Call(call) if call.callee == site.expression => {
                return self.called(parent, held);
            }
            Value::Call(_) => self.arguments.push_back((site, held)),
            Value::Table(entries) => {
                let entry = entries.iter().find(|it| it.value == site.expression);
                match entry.and_then(|it| it.key.as_deref()) {
                    Some(key) if self.idioms.is(Means::Work, key) => return Err(site),
                    Some(key) => {
                        self.hold_in_member(key, None, held, site)?;
                        self.push(parent, Held::Holder);
                    }
                    None => self.push(parent, held),
                }
            }
            Value::Assign(target, value) if *value == site.expression => {
                self.push(parent, held);
                return self.assign(site.at(*target), held);
            }
            Value::Return(_) => return self.give(parent, held),
            Value::Markup(..) => return Err(site),
            Value::Or(..) | Value::OneOf(_) | Value::Spread(_) | Value::Unknown(_) => {
                self.push(parent, held)
            }
            _ => {}
        }
        Ok(())
    }

    /// The expression is a definition's value, type or base.
    fn describe(&mut self, site: Site, described: DefinitionSite, held: Held) -> Step {
        let definition = &self.program.facts(site.file)[described.definition];
        match definition.kind {
            DefinitionKind::Function => self.hold(described, Held::Maker, site).map(drop),
            _ => self.hold(described, held, site).map(drop),
        }
    }

    fn assign(&mut self, target: Site, held: Held) -> Step {
        let module = self.program.module(target.file);
        let facts = &module.facts;
        match &facts[target.expression].value {
            Value::Name(name) => match module.lookup(facts[target.expression].owner, name) {
                [] => self.hold_in_member(name, None, held, target).map(drop),
                variables => variables
                    .iter()
                    .try_for_each(|&it| self.hold(target.defined(it), held, target).map(drop)),
            },
            Value::Member(object, name) => {
                let is_own = facts[*object].value == Value::This;
                let class =
                    self.class_name(target.file, facts[target.expression].owner).filter(|_| is_own);
                // What the project sets and never reads is a library's to read.
                let is_read = self.hold_in_member(name, class, held, target)?;
                let is_kept =
                    facts.last_name(*object).is_some_and(|it| self.idioms.is(Means::Keeper, it));
                if is_read || is_own || is_kept { Ok(()) } else { Err(target) }
            }
            Value::Index(table, _) => match &facts[*table].value {
                Value::Name(_) | Value::Member(..) => self.assign(target.at(*table), held),
                _ => Err(target),
            },
            _ => Err(target),
        }
    }

    /// The client is returned.
    fn give(&mut self, site: Site, held: Held) -> Step {
        let facts = self.program.facts(site.file);
        let id = facts[site.expression].owner;
        let function = &facts[id];
        let names = || function.annotations.iter().filter_map(|&it| facts.called_name(it));
        if names().any(|it| self.idioms.is(Means::Container, it))
            || function.kind != DefinitionKind::Function
        {
            return Ok(());
        }
        let is_named = self.hold(
            site.defined(id),
            if held == Held::Holder { held } else { Held::Maker },
            site,
        )?;
        // Only a framework can call it.
        let is_handler = names().any(|it| !self.idioms.is(Means::Inert, it));
        let is_entry = self.idioms.is_any(&[Means::Entry, Means::Hook], &function.name);
        if held == Held::Client && (is_handler || !is_named && !is_entry && self.reach.is_some()) {
            Err(site)
        } else {
            Ok(())
        }
    }

    fn class_name(&self, file: FileId, owner: DefinitionId) -> Option<&'a str> {
        let module = self.program.module(file);
        let class = &module.facts[module.class_of(owner)?];
        // A subclass may read the field too.
        let has_heirs = || {
            self.files.iter().filter(|&&it| self.program.may_mention(it, &class.name)).any(
                |&file| {
                    let facts = self.program.facts(file);
                    let mut bases = facts.definitions().flat_map(|(_, it)| &it.bases);
                    bases.any(|&base| facts.type_name(base) == Some(&class.name))
                },
            )
        };
        (class.bases.is_empty() || !self.names_base(file, &class.bases))
            .then_some(&*class.name)
            .filter(|_| !has_heirs())
    }

    /// Whether a base has code of its own that could read a field, as an interface has not.
    fn names_base(&self, file: FileId, bases: &[ExpressionId]) -> bool {
        let mut evaluator = crate::program::Evaluator::new(self.program, self.ecosystem);
        let mut values =
            bases.iter().flat_map(|&expression| evaluator.values(Site { file, expression }));
        values.any(|it| match it.known {
            crate::program::Known::Class(base) => {
                self.program.facts(base.file).expressions().any(|(_, it)| it.value == Value::This)
            }
            _ => false,
        })
    }

    /// Follows each reference to a definition that holds the client. Says whether there may be one.
    pub fn hold(&mut self, site: DefinitionSite, held: Held, cause: Site) -> Result<bool, Site> {
        if !self.definitions.insert((site, held)) {
            return Ok(true);
        } else if self.definitions.len() > MAX_DEFINITIONS {
            return Err(cause);
        }
        let module = self.program.module(site.file);
        let (facts, definition) = (&module.facts, &module.facts[site.definition]);
        // A page's markup may use what it is given, and leaves no facts.
        if definition.kind == DefinitionKind::Variable && self.program.is_template(site.file) {
            return Err(cause);
        }
        let mut is_named = false;
        for (id, expression) in facts.expressions() {
            let is_it = match &expression.value {
                Value::Name(name) => {
                    *name == definition.name
                        && module.lookup(expression.owner, name).contains(&site.definition)
                        && !module.is_target(id)
                }
                Value::Defined(defined) => *defined == site.definition,
                Value::This => {
                    definition.kind == DefinitionKind::Class && self.is_model_itself(site, id)
                }
                _ => false,
            };
            if is_it
                && !(facts[definition.owner].kind == DefinitionKind::Class
                    && definition.kind == DefinitionKind::Variable)
            {
                is_named = true;
                self.push(site.at(id), held);
            }
        }
        let is_import = definition.value.is_some_and(|it| facts.import(it).is_some());
        match facts[definition.owner].kind {
            DefinitionKind::Class if definition.kind != DefinitionKind::Class => {
                self.fields.push_back((site, held));
                is_named |= self
                    .files
                    .iter()
                    .any(|&it| self.mentions(it, &definition.name).next().is_some());
            }
            DefinitionKind::Function | DefinitionKind::Constructor => {}
            _ if is_import && !definition.is_exported => {}
            _ => {
                is_named |= self.hold_at_top(site, held, cause)?;
                // A framework reads the settings of a file that it loads.
                let is_setting = definition.kind == DefinitionKind::Variable
                    && !is_import
                    && !definition.name.contains(char::is_lowercase);
                if is_setting && self.reach.is_some_and(|it| it.exposes(site.file)) {
                    return Err(cause);
                }
            }
        }
        Ok(is_named)
    }

    /// Whether `this` stands for the model or the context, and not on the way to a plain field.
    fn is_model_itself(&self, class: DefinitionSite, this: ExpressionId) -> bool {
        let module = self.program.module(class.file);
        let is_called = |member| module.call_of(member).is_some();
        let member = module.facts[this].parent;
        module.class_of(module.facts[this].owner) == Some(class.definition)
            && member
                .is_some_and(|it| is_called(it) || module.facts[it].parent.is_some_and(is_called))
    }

    fn hold_in_field(&mut self, site: DefinitionSite, held: Held) -> Step {
        let module = self.program.module(site.file);
        let field = &module.facts[site.definition];
        let is_column = field.kind == DefinitionKind::Variable
            && self.definitions.contains(&(site.beside(field.owner), Held::Client));
        let Some((cause, _)) = module.facts.expressions().next().filter(|_| !is_column) else {
            return Ok(());
        };
        let class = self
            .class_name(site.file, site.definition)
            .filter(|_| field.kind == DefinitionKind::Variable);
        let is_read = self.hold_in_member(&field.name, class, held, site.at(cause))?;
        // A class of nothing but values is a library's settings.
        let is_settings = || {
            module.children(field.owner).all(|it| module.facts[it].kind == DefinitionKind::Variable)
        };
        match field.value {
            Some(value) if !is_read && is_settings() => Err(site.at(value)),
            _ => Ok(()),
        }
    }

    /// The members and bare names that are called `name`, other than those that are assigned to.
    pub fn mentions(
        &self,
        file: FileId,
        name: &'a str,
    ) -> impl Iterator<Item = Site> + use<'a, 'w> {
        let module = self.program.may_mention(file, name).then(|| self.program.module(file));
        module.into_iter().flat_map(move |module| {
            let named = module.facts.expressions().filter(move |(id, it)| {
                let is_free = || {
                    let local = module.lookup(it.owner, name).first();
                    local.is_none_or(|&it| {
                        module.facts[module.facts[it].owner].kind == DefinitionKind::Class
                    })
                };
                module.facts.last_name(*id) == Some(name)
                    && (matches!(it.value, Value::Member(..)) || is_free())
                    && !module.is_target(*id)
            });
            named.map(move |(expression, _)| Site { file, expression })
        })
    }

    /// Any member of this name may be the client, but for a field of another `class` than that.
    pub fn hold_in_member(
        &mut self,
        name: &'a str,
        class: Option<&'a str>,
        held: Held,
        cause: Site,
    ) -> Result<bool, Site> {
        if !self.names.insert((name, class, held)) {
            return Ok(true);
        } else if self.names.len() > MAX_NAMES {
            return Err(cause);
        }
        let mut is_read = false;
        for site in Vec::from_iter(self.files.iter().flat_map(|&file| self.mentions(file, name))) {
            let module = self.program.module(site.file);
            let expression = &module.facts[site.expression];
            let is_on_this = match expression.value {
                Value::Member(object, _) => module.facts[object].value == Value::This,
                _ => true,
            };
            let own = module.class_of(expression.owner).map(|it| &*module.facts[it].name);
            if !is_on_this || class.is_none() || own == class {
                is_read |= self.counts(site);
                self.push(site, held);
            }
        }
        Ok(is_read)
    }

    /// Follows a definition that other files can see.
    fn hold_at_top(&mut self, site: DefinitionSite, held: Held, cause: Site) -> Result<bool, Site> {
        let (program, name) = (self.program, &*self.program.facts(site.file)[site.definition].name);
        if name.is_empty() {
            return Ok(false);
        }
        let is_default = name == "default";
        let mut imports = Vec::new();
        for &file in self.files {
            imports.extend(program.imports(file).iter().filter_map(|(expression, target)| {
                let is_it = match target {
                    Target::Files { files, member: None } => {
                        is_default && files.contains(&site.file)
                    }
                    Target::Files { files, member: Some(member) } => {
                        member == name && program.exported(files, name).contains(&site)
                    }
                    _ => {
                        !is_default
                            && program.habits(file).autoloads
                            && program.facts(file).type_name(*expression) == Some(name)
                    }
                };
                is_it.then_some(Site { file, expression: *expression })
            }));
        }
        imports.iter().for_each(|&it| self.push(it, held));
        let is_read = !is_default && self.hold_in_member(name, None, held, cause)?;
        Ok(is_read || !imports.is_empty())
    }
}
