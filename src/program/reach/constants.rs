//! The arms that a constant condition rules out.

use foldhash::HashMap;

use super::walk::Walk;
use crate::facts::{BranchKind, DefinitionKind, ExpressionId, Operator, Value};
use crate::program::{Evaluator, Site};
use crate::project::FileId;

impl Walk<'_, '_> {
    pub fn rule_out_arms(&mut self, file: FileId) {
        let facts = self.program.facts(file);
        let mut decided = HashMap::default();
        for (id, arm) in facts.arms() {
            let branch = &facts[arm.branch];
            let (&[condition], BranchKind::Condition) = (&branch.conditions[..], branch.kind)
            else {
                continue;
            };
            let is_first = !decided.contains_key(&arm.branch);
            let holds = decided.entry(arm.branch).or_insert_with(|| self.constant(file, condition));
            if *holds == Some(!is_first) {
                self.reach.dead.insert((file, id));
            }
        }
    }

    /// The value of `FLAG` or `!FLAG`, where it is named as a constant and has but one.
    fn constant(&self, file: FileId, mut condition: ExpressionId) -> Option<bool> {
        let (facts, mut is_negated) = (self.program.facts(file), false);
        if let Value::Operation(Operator::Not, operands) = &facts[condition].value {
            (condition, is_negated) = (*operands.first()?, true);
        }
        // Another file may assign to a variable, and a setting may replace a field's default.
        let Value::Name(name) = &facts[condition].value else { return None };
        name.starts_with(char::is_uppercase).then_some(())?;
        let mut others =
            self.roots.scope.iter().filter(|&&it| it != file && self.program.may_mention(it, name));
        let assigns = |&other: &FileId| {
            let module = self.program.module(other);
            module.facts.expressions().any(|(id, it)| {
                matches!(&it.value, Value::Member(_, own) if own == name) && module.is_target(id)
            })
        };
        let site = Site { file, expression: condition };
        let [only] = &Evaluator::new(self.program, self.ecosystem).values(site)[..] else {
            return None;
        };
        let facts = self.program.facts(only.site.file);
        let (written, is_sure) =
            (&facts[only.site.expression], !only.is_default && !only.is_conditional);
        let variable = &facts[written.describes?];
        let is_field = facts[variable.owner].kind == DefinitionKind::Class;
        match written.value {
            Value::Flag(flag) if is_sure && (!is_field || !name.contains(char::is_lowercase)) => {
                (!others.any(assigns)).then_some(flag != is_negated)
            }
            _ => None,
        }
    }
}
