//! The graph of references: which expressions name which definitions.

use foldhash::{HashMap, HashSet};

use super::known::{DefinitionSite, Site};
use super::model::Program;
use super::module::Target;
use crate::facts::{DefinitionId, DefinitionKind, ExpressionId, Value};
use crate::project::FileId;

pub struct Graph<'p, 'w> {
    program: &'p Program<'w>,
    referrers: HashMap<DefinitionSite, Vec<Site>>,
    /// The `a` of an `a.b` whose `b` was found. It stands for no more than that member.
    narrowed: HashSet<Site>,
}

impl<'p, 'w> Graph<'p, 'w> {
    /// The references that these files make.
    pub fn of(program: &'p Program<'w>, files: &[FileId]) -> Self {
        program.lower_all(files);
        let mut graph =
            Self { program, referrers: HashMap::default(), narrowed: HashSet::default() };
        for &file in files {
            let mut known = HashMap::default();
            for (expression, found) in program.facts(file).expressions() {
                let site = Site { file, expression };
                let targets = match &found.value {
                    Value::Name(name) => known
                        .entry((found.owner, name))
                        .or_insert_with(|| graph.named(site, name))
                        .clone(),
                    Value::Member(object, _) if let Some(found) = program.constant(site) => {
                        graph.narrowed.insert(site.at(*object));
                        found
                    }
                    Value::Member(object, name) => graph.member(site.at(*object), name),
                    Value::Import(_) => graph.imported(site),
                    Value::Defined(definition) => vec![site.defined(*definition)],
                    _ => continue,
                };
                targets
                    .into_iter()
                    .for_each(|it| graph.referrers.entry(it).or_default().push(site));
            }
        }
        graph
    }

    fn named(&self, site: Site, name: &str) -> Vec<DefinitionSite> {
        const MAX_NAMESAKES: usize = 16;
        let mut definitions = self.program.definitions_named(site, name);
        definitions.truncate(MAX_NAMESAKES);
        definitions
    }

    fn imported(&self, site: Site) -> Vec<DefinitionSite> {
        let Target::Files { files, member } = self.program.target(site.file, site.expression)
        else {
            return Vec::new();
        };
        let exported = member.as_ref().map(|name| self.program.exported(files, name));
        let whole = |&file| DefinitionSite { file, definition: DefinitionId::MODULE };
        exported
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| files.iter().map(whole).collect())
    }

    /// The member of a module or a class that `object.name` is, where `object` plainly is one.
    fn member(&mut self, object: Site, name: &str) -> Vec<DefinitionSite> {
        const MAX_HOPS: usize = 3;
        let module = self.program.module(object.file);
        let expression = &module.facts[object.expression];
        let mut holders = match &expression.value {
            Value::This => {
                Vec::from_iter(module.class_of(expression.owner).map(|it| object.defined(it)))
            }
            Value::Name(own) => self.named(object, own),
            Value::Member(..) => self.program.constant(object).unwrap_or_default(),
            Value::Import(_) => self.imported(object),
            _ => Vec::new(),
        };
        for _ in 0..MAX_HOPS {
            holders = holders.into_iter().flat_map(|holder| self.through_import(holder)).collect();
        }
        let files =
            holders.iter().filter(|it| it.definition == DefinitionId::MODULE).map(|it| it.file);
        let mut members = self.program.exported(&Vec::from_iter(files), name);
        for class in holders.iter().filter(|holder| holder.definition != DefinitionId::MODULE) {
            let own = self.program.module(class.file).members(class.definition, name);
            members.extend(own.iter().map(|&member| class.beside(member)));
        }
        self.narrowed.extend((!members.is_empty()).then_some(object));
        members
    }

    /// What a definition stands for, if it only names an import.
    fn through_import(&self, site: DefinitionSite) -> Vec<DefinitionSite> {
        let facts = self.program.facts(site.file);
        match facts[site.definition].value {
            Some(value) if matches!(facts[value].value, Value::Import(_)) => {
                self.imported(site.at(value))
            }
            _ => vec![site],
        }
    }

    /// The expressions that name a definition.
    pub fn referrers(&self, definition: DefinitionSite) -> &[Site] {
        self.referrers.get(&definition).map_or(&[], Vec::as_slice)
    }

    /// The seeds, and every expression that holds one or refers to a definition that does.
    pub fn dependents(&self, seeds: Vec<Site>, definitions: Vec<DefinitionSite>) -> HashSet<Site> {
        let (mut expressions, mut definitions) = (seeds, definitions);
        let (mut reached, mut seen) = (HashSet::default(), HashSet::default());
        loop {
            if let Some(site) = expressions.pop() {
                if !self.narrowed.contains(&site) && reached.insert(site) {
                    let expression = &self.program.facts(site.file)[site.expression];
                    expressions.extend(expression.parent.map(|parent| site.at(parent)));
                    definitions.extend(expression.describes.map(|it| site.defined(it)));
                    definitions.push(site.defined(expression.owner));
                    definitions.extend(self.assigned_by(site));
                }
            } else if let Some(site) = definitions.pop() {
                if seen.insert(site) {
                    definitions
                        .push(site.beside(self.program.facts(site.file)[site.definition].owner));
                    let referrers = self.referrers(site).iter();
                    // To be given a value is not to use the old one.
                    expressions.extend(
                        referrers
                            .filter(|it| !self.program.module(it.file).is_target(it.expression)),
                    );
                }
            } else {
                return reached;
            }
        }
    }

    /// The functions that depend on a seed whatever any branch, table or default chooses.
    pub fn unconditional_users(&self, seeds: Vec<Site>) -> HashSet<DefinitionSite> {
        let (mut pending, mut seen, mut users) = (seeds, HashSet::default(), HashSet::default());
        while let Some(site) = pending.pop() {
            let (module, facts) = (self.program.module(site.file), self.program.facts(site.file));
            let expression = &facts[site.expression];
            let is_computed =
                |id: ExpressionId| matches!(&facts[id].value, Value::Import(it) if it.is_computed);
            let is_choice = match expression.value {
                Value::Table(_) | Value::Or(..) | Value::Operation(..) | Value::Assign(..) => true,
                Value::Member(object, _) => is_computed(object),
                _ => is_computed(site.expression),
            };
            let is_typed = expression
                .describes
                .is_some_and(|it| facts[it].declared_type == Some(site.expression));
            if expression.arm.is_some()
                || is_choice
                || is_typed
                || module.is_target(site.expression)
                || !seen.insert(site)
            {
                continue;
            }
            pending.extend(expression.parent.map(|parent| site.at(parent)));
            let is_call = matches!(expression.value, Value::Call(_));
            let function = Some(expression.owner)
                .filter(|&it| is_call && facts[it].kind == DefinitionKind::Function);
            let variable =
                expression.describes.filter(|&it| facts[it].kind == DefinitionKind::Variable);
            for user in function.into_iter().chain(variable).map(|it| site.defined(it)) {
                if users.insert(user) {
                    pending.extend(self.referrers(user));
                }
            }
        }
        users
    }

    /// The variables that an assignment gives a value.
    fn assigned_by(&self, site: Site) -> Vec<DefinitionSite> {
        let facts = self.program.facts(site.file);
        match facts[site.expression].value {
            Value::Assign(target, _) => match &facts[target].value {
                Value::Name(name) => self.named(site.at(target), name),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }
}
