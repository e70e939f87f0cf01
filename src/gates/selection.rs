//! Which gates judge, and whose answers count.

use super::code::Class;
use super::gate::Gate;
use super::verdict::Verdict;

#[derive(Clone, Debug)]
pub struct Selection {
    /// Each once, in the registry's order.
    pub gates: Vec<Gate>,
    /// Whether they judge because none was asked for by name.
    pub is_default: bool,
}

impl Selection {
    /// The `named` gates. With none named, all of them.
    pub fn of(named: &[Gate]) -> Self {
        Self { gates: Gate::selection(named), is_default: named.is_empty() }
    }

    pub fn ids(&self) -> Vec<String> {
        self.gates.iter().map(|gate| gate.id().to_owned()).collect()
    }

    /// Whether `verdict` counts in exit codes and pass rates. A gate that nobody asked for must
    /// not cost a project its score by having nothing to judge.
    pub fn counts(&self, verdict: &Verdict) -> bool {
        let Verdict::NotApplicable(abstention) = verdict else { return true };
        !self.is_default || abstention.reason.explanation().class != Some(Class::OutOfScope)
    }
}
