//! The graph of references: which expressions name which definitions.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::known::{DefinitionSite, Site};
use super::model::Program;
use super::module::Target;
use crate::facts::{DefinitionId, Value};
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
        const FEW: usize = 32;
        if files.len() > FEW {
            files.par_iter().for_each(|&file| _ = program.module(file));
        }
        let mut graph = Self { program, referrers: HashMap::new(), narrowed: HashSet::new() };
        for &file in files {
            let mut known = HashMap::new();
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
        let (mut reached, mut seen) = (HashSet::new(), HashSet::new());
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
