//! What a call on a client, or a call that is given one, does with the store.

use super::flow::{Flow, Held, Step};
use crate::facts::{Call, CallKind, DefinitionKind, ExpressionId, FileFacts, Value};
use crate::knowledge::{Means, Words};
use crate::program::{DefinitionSite, Evaluator, Known, Site};

/// The calls of a chain such as `a.b().c()`, from the last to the first.
pub(super) fn chain(facts: &FileFacts, call: ExpressionId) -> impl Iterator<Item = ExpressionId> {
    let inner = |id: &ExpressionId| match &facts[*id].value {
        Value::Call(call) => Some(call.callee),
        Value::Member(object, _) | Value::Index(object, _) => Some(*object),
        _ => None,
    };
    std::iter::successors(Some(call), inner).take(64)
}

impl<'a> Flow<'a, '_> {
    /// The callee of the call at `site` is the client, or a member of it.
    pub fn called(&mut self, site: Site, held: Held) -> Step {
        let facts = self.program.facts(site.file);
        let Some(call) = facts.call(site.expression) else { return Ok(()) };
        if held != Held::Client {
            self.push(site, if held == Held::Maker { Held::Client } else { held });
            return Ok(());
        }
        let name = self.library_name(site.at(call.callee));
        if call.kind == CallKind::Annotation {
            return self.annotated(site, name);
        }

        let is_event = || {
            let event = call.arguments.first().and_then(|it| facts.text(it.value));
            event.is_some_and(|it| self.idioms.is(Means::Lifecycle, it))
                && matches!(name, "on" | "once")
        };
        if self.idioms.is_any(&[Means::Probe, Means::Upkeep, Means::Container], name)
            || is_event()
            || self.is_trivial_statement(site)
        {
            self.chores.push(site);
            // `client.on("error", …)` gives the client back.
            if is_event() {
                self.push(site, held);
            }
            return Ok(());
        }
        let is_construction = call.kind == CallKind::New
            || name.is_empty()
            || self.is_type(site.at(call.callee), name);
        let is_setup = self.idioms.is_any(&[Means::Setup, Means::Wrapper], name)
            || self.idioms.is(Means::Schema, name) && !self.is_given_function(site, call)
            || self.idioms.is(Means::Getter, name) && call.arguments.is_empty()
            || self.idioms.is(Means::Factory, name) && self.is_on_library(site.at(call.callee))
            || is_construction
                && !self.idioms.is(Means::Work, name)
                && !self.is_given_function(site, call)
            || self.describes_schema(site);
        if !is_setup {
            return Err(site);
        }
        self.chores.push(site);
        self.push(site, held);
        self.given_functions(site, call)
            .into_iter()
            .try_for_each(|function| self.hold_parameters(function, None, held, site).map(drop))
    }

    /// What the library calls the callee, whatever it is called here. It is empty for a module
    /// that is called itself, and for what a call made and is called with nothing.
    fn library_name(&self, callee: Site) -> &'a str {
        let module = self.program.module(callee.file);
        let facts = &module.facts;
        let value = match &facts[callee.expression].value {
            Value::Name(name) => module
                .lookup(facts[callee.expression].owner, name)
                .first()
                .and_then(|&it| facts[it].value),
            _ => Some(callee.expression),
        };
        let is_plain = || {
            module
                .call_of(callee.expression)
                .and_then(|it| facts.call(it))
                .is_some_and(|it| it.arguments.is_empty())
        };
        match value.map(|it| (facts.import(it), self.program.target(callee.file, it))) {
            Some((Some(import), crate::program::Target::Package { .. })) => {
                match import.member.as_deref() {
                    Some(member) if member != "default" => member,
                    _ if self.program.habits(callee.file).modules_are_paths => "",
                    _ => value.and_then(|it| facts.type_name(it)).unwrap_or_default(),
                }
            }
            _ if !matches!(facts[callee.expression].value, Value::Member(..)) && is_plain() => "",
            _ => facts.type_name(callee.expression).unwrap_or("call"),
        }
    }

    /// Whether the callee is a member of a library's own type, and not of a model or a client.
    fn is_on_library(&self, callee: Site) -> bool {
        let facts = self.program.facts(callee.file);
        let Value::Member(object, _) = facts[callee.expression].value else { return false };
        let values = Evaluator::new(self.program, self.ecosystem).values(callee.at(object));
        facts.type_name(object).is_some_and(|it| it.starts_with(char::is_uppercase))
            && values.iter().all(|it| it.path().is_some_and(|path| !path.contains(['(', '?'])))
    }

    /// Where methods start in lower case, a capital is a type's, and calling it constructs.
    fn is_type(&self, callee: Site, name: &str) -> bool {
        !self.program.habits(callee.file).capitalises_methods
            && name.starts_with(char::is_uppercase)
    }

    /// A worker or a consumer is made with the function that takes its messages.
    fn is_given_function(&self, site: Site, call: &Call) -> bool {
        let mut evaluator = Evaluator::new(self.program, self.ecosystem);
        let placed = call.arguments.iter().filter(|it| it.key.is_none());
        let mut values = placed.flat_map(|it| evaluator.values(site.at(it.value)));
        values.any(|it| matches!(it.known, Known::Function(_)))
    }

    /// The project's functions that a call is given, written there or named.
    fn given_functions(&self, site: Site, call: &Call) -> Vec<DefinitionSite> {
        let (facts, mut evaluator) =
            (self.program.facts(site.file), Evaluator::new(self.program, self.ecosystem));
        let may_be = |it: &&crate::facts::Argument| {
            matches!(facts[it.value].value, Value::Defined(_) | Value::Name(_))
        };
        let values =
            call.arguments.iter().filter(may_be).flat_map(|it| evaluator.values(site.at(it.value)));
        let functions = values.filter_map(|it| match it.known {
            Known::Function(function) => Some(function),
            _ => None,
        });
        functions.collect()
    }

    /// Whether the call stands in a class's body, or inside what describes a schema.
    fn describes_schema(&self, site: Site) -> bool {
        let module = self.program.module(site.file);
        let facts = &module.facts;
        let is_schema = |name: &str| self.idioms.is(Means::Schema, name);
        let owner = facts[site.expression].owner;
        let is_inside = |id| {
            facts
                .outwards(id)
                .skip(1)
                .take(16)
                .filter_map(|it| facts.called_name(it))
                .any(is_schema)
        };
        facts[owner].kind == DefinitionKind::Class
            || is_inside(site.expression)
            || facts.scopes(owner).take(4).any(|it| self.is_for_upkeep(site.defined(it)))
    }

    /// Whether it is a model's hook for its schema, or a block that is given to a call of upkeep.
    fn is_for_upkeep(&self, function: DefinitionSite) -> bool {
        let facts = self.program.facts(function.file);
        let own = &facts[function.definition];
        let is_given = || {
            let defined =
                facts.expressions().find(|(_, it)| it.value == Value::Defined(function.definition));
            let name = defined.and_then(|(_, it)| facts.called_name(it.parent?));
            name.is_some_and(|it| self.idioms.is(Means::Upkeep, it) && it.starts_with("create"))
        };
        own.kind == DefinitionKind::Function
            && match own.name.is_empty() {
                true => is_given(),
                false => {
                    self.idioms.is(Means::Upkeep, &own.name)
                        && self.definitions.contains(&(function.beside(own.owner), Held::Client))
                }
            }
    }

    /// An annotation of the store's library describes a model, or hands a function to a framework.
    fn annotated(&mut self, site: Site, name: &str) -> Step {
        let facts = self.program.facts(site.file);
        let Some(on) = facts[site.expression].describes else { return Ok(()) };
        let is_declaration = self.idioms.is(Means::Declaration, name);
        match facts[on].kind {
            _ if self.idioms.is(Means::Work, name) => Err(site),
            DefinitionKind::Function if is_declaration => Ok(()),
            DefinitionKind::Class | DefinitionKind::Parameter if is_declaration => {
                self.hold(site.defined(on), Held::Client, site).map(drop)
            }
            DefinitionKind::Variable if name.to_lowercase().starts_with("inject") => {
                self.hold(site.defined(on), Held::Client, site).map(drop)
            }
            DefinitionKind::Variable => Ok(()),
            _ => Err(site),
        }
    }

    /// The expression at `argument` is given to a call.
    pub fn passed(&mut self, argument: Site, held: Held) -> Step {
        let facts = self.program.facts(argument.file);
        let Some(site) = facts[argument.expression].parent.map(|it| argument.at(it)) else {
            return Ok(());
        };
        let Some(call) = facts.call(site.expression) else { return Ok(()) };
        let name = facts.called_name(site.expression).unwrap_or_default();
        let links = || chain(facts, site.expression);
        let is_for_health = links()
            .filter_map(|it| facts.last_name(it))
            .any(|it| Words::of_name(it).has("health checks, healthcheck*"));
        if self.seen.contains(&(site.at(call.callee), Held::Client))
            || is_for_health
            || links().any(|it| self.is_trivial_statement(site.at(it)))
            || self.describes_schema(site)
                && facts[facts[site.expression].owner].kind != DefinitionKind::Class
        {
            return Ok(());
        }
        if self.pass_to_project(site, call, argument, held)? {
            return Ok(());
        }
        // A promise's `resolve` takes the client out of sight.
        let is_given = matches!(facts[call.callee].value, Value::Name(_))
            && self
                .program
                .module(site.file)
                .lookup(facts[site.expression].owner, name)
                .first()
                .is_some_and(|&it| facts[it].kind == DefinitionKind::Parameter);
        if self.idioms.is(Means::Wrapper, name) && call.kind != CallKind::New && !is_given {
            self.push(site, if held == Held::Maker { Held::Client } else { held });
            return Ok(());
        }
        // A model or a context hands its options to its base.
        let module = self.program.module(site.file);
        let is_model = module
            .class_of(facts[site.expression].owner)
            .is_some_and(|it| self.definitions.contains(&(site.defined(it), Held::Client)));
        let is_to_base = is_model && links().take(2).any(|it| facts[it].value == Value::This);
        let is_kept = self
            .idioms
            .is_any(&[Means::Container, Means::Upkeep, Means::Logging, Means::Schema], name);
        if is_kept || is_to_base { Ok(()) } else { Err(site) }
    }

    /// Follows an argument into the project's own function or class. Says whether it is one.
    fn pass_to_project(
        &mut self,
        site: Site,
        call: &'a Call,
        argument: Site,
        held: Held,
    ) -> Result<bool, Site> {
        let callees = Evaluator::new(self.program, self.ecosystem).values(site.at(call.callee));
        let Some(given) = call.arguments.iter().find(|it| it.value == argument.expression) else {
            return Ok(false);
        };
        let place = call.arguments.iter().take_while(|it| it.value != given.value).count();
        let mut is_followed = !callees.is_empty();
        for callee in callees {
            let function = match callee.known {
                Known::Function(function) => Some(function),
                Known::Class(class) => {
                    let module = self.program.module(class.file);
                    let mut members = module.children(class.definition);
                    members
                        .find(|&it| module.facts[it].kind == DefinitionKind::Constructor)
                        .map(|it| class.beside(it))
                }
                _ => None,
            };
            is_followed &= match (function, given.key.as_deref(), &callee.known) {
                (Some(function), key, _) => {
                    self.hold_parameters(function, Some((place, key)), held, site)?
                }
                (None, Some(key), Known::Class(_)) => {
                    self.hold_in_member(key, None, held, site).map(|_| true)?
                }
                // Its fields name their types.
                (None, None, Known::Class(_)) => self.program.habits(site.file).compiles_all,
                _ => false,
            };
        }
        Ok(is_followed)
    }

    /// Follows one parameter, by its place or its name, or else all. Says whether there is one.
    fn hold_parameters(
        &mut self,
        function: DefinitionSite,
        which: Option<(usize, Option<&str>)>,
        held: Held,
        cause: Site,
    ) -> Result<bool, Site> {
        let module = self.program.module(function.file);
        let all = module
            .children(function.definition)
            .filter(|&it| module.facts[it].kind == DefinitionKind::Parameter);
        let wanted = all.enumerate().filter(|(place, id)| match which {
            Some((_, Some(key))) => module.facts[*id].name == key,
            Some((own, None)) => *place == own,
            None => !module.facts[*id].name.starts_with("err"),
        });
        let wanted: Vec<_> = wanted.map(|(_, id)| function.beside(id)).collect();
        for &parameter in &wanted {
            self.hold(parameter, held, cause)?;
        }
        Ok(!wanted.is_empty())
    }
}
