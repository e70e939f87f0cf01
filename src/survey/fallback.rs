//! Whether a store is only what the code falls back to when the planned one is not configured:
//! the two lie in different arms of one branch, or in one table that is indexed.

use foldhash::{HashMap, HashSet};

use super::choice::{Strength, Wiring};
use super::index::Topic;
use super::requests::{ingredients, is_handler, local_variable, reads_request};
use super::signs::firmly;
use super::stores::{Stores, is_driver_of};
use crate::facts::{ArmId, BranchId, BranchKind, DefinitionId, ExpressionId};
use crate::facts::{FileFacts, Operator, Value};
use crate::knowledge::{Family, Shows, Words, squeezed};
use crate::program::{DefinitionSite, Evaluator, Graph, Known, Needle, Program, Site, Target};
use crate::project::{FileId, UnitId};

/// The expressions that depend on one of the two stores, and not on the other.
struct Sides {
    spare: HashSet<Site>,
    planned: HashSet<Site>,
}

impl<'w> Stores<'_, 'w> {
    /// Whether configuration chooses between `wiring` and the `planned` family. `variables` are
    /// those that the plan gives the planned one.
    pub fn is_fallback(self, wiring: &Wiring<'w>, planned: Family, variables: &[String]) -> bool {
        let (seen, program) = (self.seen(), &self.seen().program);
        let is_profiled = |file| {
            !seen.in_file(wiring.unit, file, Topic::Stores, firmly(Shows::Profile), 1).is_empty()
        };
        let is_same_kind = wiring.family.kind() == planned.kind();
        if is_same_kind
            && (wiring.strength < Strength::Firm
                || seen.project().find(wiring.evidence.path()).is_some_and(is_profiled))
        {
            return true;
        }
        let holds_variable =
            |file: FileId| variables.iter().any(|name| program.may_mention(file, name));
        let mut units = seen.project().with_users(wiring.unit);
        units.extend(
            units.clone().into_iter().flat_map(|unit| seen.project().with_dependencies(unit)),
        );
        units.sort_unstable();
        units.dedup();
        let ecosystem =
            program.project.find(wiring.evidence.path()).and_then(|file| program.ecosystem(file));
        let Some(ecosystem) = ecosystem else { return false };
        let code = units.iter().flat_map(|&unit| seen.code(unit).map(move |file| (unit, file)));
        let code: Vec<_> = code
            .filter(|(_, it)| program.ecosystem(*it) == Some(ecosystem) && seen.is_runtime(*it))
            .collect();
        let files: Vec<_> = code.iter().map(|(_, file)| *file).collect();
        if !is_same_kind && !files.iter().copied().any(holds_variable) {
            return false;
        }
        let files = program.with_importers(self.holders(&code, [wiring.family, planned]), &files);
        let kept: HashSet<_> = files.iter().collect();
        let code: Vec<_> = code.into_iter().filter(|(_, file)| kept.contains(file)).collect();
        let graph = Graph::of(program, &files);
        let [spare, chosen] =
            [(wiring.family, planned), (planned, wiring.family)].map(|(family, other)| {
                let (seeds, definitions) = self.seeds(&code, family, other);
                graph.dependents(seeds, definitions)
            });
        if self.serves_regardless(&graph, &code, wiring.family, &chosen) {
            return false;
        }
        let sides = Sides { spare: &spare - &chosen, planned: &chosen - &spare };
        let indexed: HashSet<_> =
            files.iter().flat_map(|&file| indexed_names(program, &graph, file)).collect();
        let involved: HashSet<_> = spare.iter().map(|site| site.file).collect();
        let mut evaluator = Evaluator::new(program, ecosystem);
        files.into_iter().filter(|file| involved.contains(file)).any(|file| {
            let switch = Switch {
                program,
                file,
                facts: program.facts(file),
                sides: &sides,
                graph: &graph,
                is_same_kind,
            };
            is_same_kind
                && (switch.has_table(&indexed)
                    || switch.has_register(&indexed)
                    || switch.loads_either())
                || switch.has_branch(&mut evaluator, wiring.family, variables)
        })
    }

    /// The files that may hold a seed of either family.
    fn holders(self, code: &[(UnitId, FileId)], families: [Family; 2]) -> Vec<FileId> {
        let seen = self.seen();
        let stores = families.into_iter().filter_map(|family| seen.knowledge().spelling(family));
        let spellings = stores.flat_map(|it| {
            [it.spelled, it.schemes, it.dialects].concat().into_iter().chain([it.id])
        });
        let words = spellings.filter_map(|it| it.split([' ', '-', '*']).next()).map(Needle::part);
        let mut holders =
            seen.program.mentioning(&Vec::from_iter(code.iter().map(|it| it.1)), words);
        let is_driver = |rule| families.into_iter().any(|family| is_driver_of(family)(rule));
        let importers = code.iter().filter(|(unit, file)| {
            seen.triggers(*unit, *file, Topic::Stores, is_driver).next().is_some()
        });
        holders.extend(importers.map(|(_, file)| file));
        holders
    }

    /// Whether a route uses `family` whatever is configured, beside routes of the `planned` store.
    /// A file of routes for that store alone may be mounted in its place.
    fn serves_regardless(
        self,
        graph: &Graph,
        code: &[(UnitId, FileId)],
        family: Family,
        planned: &HashSet<Site>,
    ) -> bool {
        let (seen, program) = (self.seen(), &self.seen().program);
        let drivers = code.iter().flat_map(|&(unit, file)| {
            seen.in_file(unit, file, Topic::Stores, is_driver_of(family), usize::MAX)
        });
        let mixed: HashSet<_> = planned.iter().map(|site| site.file).collect();
        let users = graph.unconditional_users(drivers.filter_map(|it| it.site).collect());
        users.into_iter().any(|it| mixed.contains(&it.file) && is_handler(program, graph, it))
    }

    /// What shows `family`: its drivers, its URLs, or a library's name that spells it.
    fn seeds(
        self,
        code: &[(UnitId, FileId)],
        family: Family,
        other: Family,
    ) -> (Vec<Site>, Vec<DefinitionSite>) {
        let (seen, program) = (self.seen(), &self.seen().program);
        let Some(store) = seen.knowledge().spelling(family) else { return Default::default() };
        let names: Vec<_> =
            store.spelled.iter().chain([&store.id]).map(|it| it.to_lowercase()).collect();
        let (mut seeds, mut definitions) = (Vec::new(), Vec::new());
        for &(unit, file) in code {
            let of =
                |family| seen.in_file(unit, file, Topic::Stores, is_driver_of(family), usize::MAX);
            let (facts, sites) =
                (program.facts(file), Vec::from_iter(of(family).iter().filter_map(|it| it.site)));
            // An import that binds no name may serve any of the file's definitions.
            let is_bare = |site: &Site| {
                let own = &facts[site.expression];
                matches!(own.value, Value::Import(_))
                    && own.parent.is_none()
                    && own.describes.is_none()
                    && own.arm.is_none()
            };
            if sites.iter().any(is_bare) && of(other).is_empty() {
                let top = facts.definitions().filter(|(_, it)| it.owner == DefinitionId::MODULE);
                let top = top.filter(|(_, it)| {
                    it.value.is_none_or(|it| !matches!(facts[it].value, Value::Import(_)))
                });
                definitions.extend(top.map(|(definition, _)| DefinitionSite { file, definition }));
            }
            seeds.extend(sites);
            let mut is_spelled = HashMap::default();
            for (expression, found) in facts.expressions() {
                let site = Site { file, expression };
                let mut spells = |name| {
                    *is_spelled.entry(name).or_insert_with(|| Words::of_name(name).has_any(&names))
                };
                let is_seed = match &found.value {
                    Value::Text(text) => {
                        store.schemes.iter().any(|scheme| text.starts_with(scheme))
                            || found.arm.is_some() && store.dialects.contains(&text.as_str())
                    }
                    Value::Name(name) => {
                        spells(name.as_str()) && program.definitions_named(site, name).is_empty()
                    }
                    Value::Member(_, name) => {
                        spells(name.as_str()) && program.module(file).call_of(expression).is_some()
                    }
                    Value::Import(import) => {
                        matches!(program.target(file, expression), Target::Package { .. })
                            && import.member.as_deref().is_some_and(spells)
                    }
                    _ => false,
                };
                seeds.extend(is_seed.then_some(site));
            }
        }
        (seeds, definitions)
    }
}

/// The names of what is indexed by a key that is no literal, and that no request gives.
fn indexed_names<'p>(program: &'p Program, graph: &Graph, file: FileId) -> Vec<&'p str> {
    let facts = program.facts(file);
    let lookups = facts.expressions().filter_map(|(_, expression)| match &expression.value {
        Value::Index(table, key) => Some((*table, *key)),
        Value::Call(call) => match &facts[call.callee].value {
            Value::Member(table, method) if matches!(&**method, "get" | "fetch") => {
                Some((*table, call.arguments.first()?.value))
            }
            _ => None,
        },
        _ => None,
    });
    let lookups = lookups.filter(|(_, key)| {
        facts.text(*key).is_none() && !reads_request(program, graph, file, &[*key])
    });
    lookups.filter_map(|(table, _)| facts.last_name(table)).collect()
}

/// The places in one file where code may choose between the two.
struct Switch<'a, 'w> {
    program: &'a Program<'w>,
    file: FileId,
    facts: &'a FileFacts,
    sides: &'a Sides,
    graph: &'a Graph<'a, 'w>,
    /// A store of another kind stands in only where the planned one's own variable decides.
    is_same_kind: bool,
}

impl Switch<'_, '_> {
    fn site(&self, expression: ExpressionId) -> Site {
        Site { file: self.file, expression }
    }

    fn parts_differ(&self, parts: impl Iterator<Item = ExpressionId> + Clone) -> bool {
        let has = |side: &HashSet<Site>| parts.clone().any(|part| side.contains(&self.site(part)));
        has(&self.sides.spare) && has(&self.sides.planned)
    }

    fn has_table(&self, indexed: &HashSet<&str>) -> bool {
        let conditions: HashSet<_> =
            self.facts.arms().flat_map(|(_, arm)| &self.facts[arm.branch].conditions).collect();
        self.facts.expressions().any(|(id, expression)| match &expression.value {
            // In a condition, an `or` tests both stores and picks neither.
            Value::Or(first, other) => {
                self.parts_differ([*first, *other].into_iter())
                    && !self.facts.outwards(id).any(|it| conditions.contains(&it))
            }
            Value::Table(entries) if self.parts_differ(entries.iter().map(|entry| entry.value)) => {
                let is_indexed_here = expression
                    .parent
                    .is_some_and(|it| matches!(self.facts[it].value, Value::Index(..)));
                is_indexed_here
                    || self
                        .program
                        .module(self.file)
                        .context_of(id)
                        .take(2)
                        .any(|it| indexed.contains(it))
            }
            _ => false,
        })
    }

    /// A table that is filled entry by entry: `stores.lite = Lite`, `stores.set("pg", Pg)`.
    fn has_register(&self, indexed: &HashSet<&str>) -> bool {
        let (facts, mut tables) = (self.facts, HashMap::<_, Vec<_>>::default());
        for (_, expression) in facts.expressions() {
            let (place, entry) = match &expression.value {
                Value::Assign(target, value) => (*target, *value),
                Value::Call(call) if call.arguments.len() == 2 => {
                    (call.callee, call.arguments[1].value)
                }
                _ => continue,
            };
            if let Value::Member(table, _) | Value::Index(table, _) = facts[place].value
                && let Some(name) = facts.last_name(table).filter(|it| indexed.contains(it))
            {
                tables.entry(name).or_default().push(entry);
            }
        }
        tables.values().any(|entries| self.parts_differ(entries.iter().copied()))
    }

    /// An import by a computed name, which may be a file of either store.
    fn loads_either(&self) -> bool {
        self.program.imports(self.file).iter().any(|(id, target)| {
            let has = |side: &HashSet<Site>, other: &HashSet<Site>| {
                let holds = |side: &HashSet<Site>, file| side.iter().any(|it| it.file == file);
                target.files().iter().any(|&file| holds(side, file) && !holds(other, file))
            };
            matches!(&self.facts[*id].value, Value::Import(it) if it.is_computed && !it.is_open)
                && has(&self.sides.spare, &self.sides.planned)
                && has(&self.sides.planned, &self.sides.spare)
        })
    }

    /// The arms that hold one of these expressions, at any depth.
    fn arms_with(&self, side: &HashSet<Site>) -> HashSet<ArmId> {
        let mut arms = HashSet::default();
        for (_, expression) in
            self.facts.expressions().filter(|(id, _)| side.contains(&self.site(*id)))
        {
            let outwards = std::iter::successors(expression.arm, |&arm| self.facts[arm].outer);
            outwards.take_while(|&arm| arms.insert(arm)).for_each(drop);
        }
        arms
    }

    fn has_branch(&self, evaluator: &mut Evaluator, spare: Family, variables: &[String]) -> bool {
        let (spares, planned) =
            (self.arms_with(&self.sides.spare), self.arms_with(&self.sides.planned));
        let mut branches = HashMap::<BranchId, Vec<ArmId>>::default();
        self.facts.arms().for_each(|(id, arm)| branches.entry(arm.branch).or_default().push(id));
        let mut arms =
            self.facts.arms().filter(|(id, _)| spares.contains(id) && !planned.contains(id));
        arms.any(|(id, arm)| {
            let (branch, arms) = (&self.facts[arm.branch], &branches[&arm.branch]);
            let (is_first, has_planned) =
                (arms[0] == id, arms.iter().any(|other| planned.contains(other)));
            match branch.kind {
                BranchKind::Build => self.is_same_kind,
                // Only the handler is an alternative.
                BranchKind::Attempt => has_planned && !is_first && self.is_same_kind,
                BranchKind::Condition => {
                    let conditions =
                        ingredients(self.program.module(self.file), &branch.conditions);
                    let is_plain = !conditions.iter().any(|&it| {
                        matches!(
                            self.facts[it].value,
                            Value::Operation(Operator::Not | Operator::NotEqual, _)
                        )
                    });
                    let words = self.words_of(evaluator, &conditions);
                    let names = self.program.project.names();
                    let is_by_mode = words.has_any(&names.modes) && spare == Family::Sqlite
                        || words.has_any(&names.side_modes) && is_first && is_plain;
                    let joined: String = words.iter().collect();
                    let is_by_variable = variables.iter().any(|it| joined.contains(&squeezed(it)));
                    let is_by_setting = is_by_mode
                        || words.has_any(&names.configured_tests)
                        || is_by_variable
                        || self.parts_have_planned(&conditions) && !arm.is_rest;
                    let is_choice = if self.is_same_kind {
                        has_planned || is_by_setting
                    } else {
                        has_planned && is_by_variable
                    };
                    is_choice
                        && !reads_request(self.program, self.graph, self.file, &branch.conditions)
                }
            }
        })
    }

    /// `if (!pool) { … }`: the condition asks whether the planned store is there.
    fn parts_have_planned(&self, conditions: &[ExpressionId]) -> bool {
        let is_plain = conditions.iter().all(|&it| self.facts.call(it).is_none());
        let is_top = |it: &ExpressionId| match &self.facts[*it].value {
            Value::Name(name) => {
                local_variable(self.program.module(self.file), *it, name).is_none()
            }
            _ => false,
        };
        is_plain
            && conditions
                .iter()
                .filter(|it| is_top(it))
                .any(|&it| self.sides.planned.contains(&self.site(it)))
    }

    /// The words of the variables, texts and libraries' names that these expressions come to.
    fn words_of(&self, evaluator: &mut Evaluator, expressions: &[ExpressionId]) -> Words {
        let mut values: Vec<_> =
            expressions.iter().flat_map(|&it| evaluator.values(self.site(it))).collect();
        // A flag that is worked out elsewhere: `const isDev = mode === "development"`.
        let flags = values.iter().filter(|it| it.known == Known::Unknown).map(|it| it.site);
        let mut parts = Vec::new();
        for flag in flags.take(8) {
            self.program.facts(flag.file)[flag.expression]
                .value
                .each_part(|part| parts.push(flag.at(part)));
        }
        values.extend(parts.into_iter().take(16).flat_map(|part| evaluator.values(part)));
        let names = values.iter().filter_map(|value| match &value.known {
            Known::Text(name) | Known::Variable(name) | Known::Library(name) => Some(&**name),
            _ => None,
        });
        Words::of_name(&Vec::from_iter(names).join(" "))
    }
}
