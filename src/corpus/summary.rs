//! `summary.json`: the counts of a regrade, and what `merge` needs to know of a shard.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::record::{Agent, Key, Outcome, Record, SCHEMA_VERSION, Status};
use super::regraded::{Regraded, Setup};
use super::shard::Shard;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub schema_version: u32,
    pub setup: Setup,
    pub shard: Shard,
    /// A checksum of the `results.jsonl` that this describes.
    pub results: u32,
    pub instances: usize,
    pub statuses: BTreeMap<Status, usize>,
    pub gates: BTreeMap<String, Tally>,
    /// By model, or else profile, and then by gate.
    pub models: BTreeMap<String, BTreeMap<String, Tally>>,
    /// Profiles whose runs had different agent programs. `models` counts each program apart.
    #[serde(default)]
    pub mixed_agents: BTreeSet<String>,
    /// Instances whose agent exited with an error, was killed or timed out.
    #[serde(default)]
    pub agents_failed: usize,
    /// How many instances have each code.
    pub codes: BTreeMap<String, usize>,
    pub plans_changed: usize,
    /// Instances that had an earlier result, and those of them that differ from it.
    pub compared: usize,
    pub changed: usize,
    /// The baseline's instances that were not found.
    pub gone: Vec<Key>,
    /// The runs that hold no instance, and so are in no rate.
    #[serde(default)]
    pub empty_runs: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub pass: usize,
    pub fail: usize,
    pub not_applicable: usize,
    pub error: usize,
    pub not_graded: usize,
    /// Instances that gave the gate nothing to judge, unless `--gate` named it. They are in no rate.
    #[serde(default)]
    pub out_of_scope: usize,
    /// Passes among passes and failures.
    pub of_judged: Option<Rate>,
    /// Passes among all other instances, graded or not.
    pub of_all: Option<Rate>,
}

/// A proportion and its 95% Wilson interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

/// How the summary names instances whose archive gives neither a model nor a profile.
const NO_MODEL: &str = "unknown";

impl Summary {
    pub(super) fn new(regraded: &Regraded, results: u32) -> Self {
        let (records, gates) = (&regraded.records, &regraded.setup.gates);
        let count = |test: fn(&Record) -> bool| records.iter().filter(|r| test(r)).count();
        let (mut statuses, mut codes) = (BTreeMap::new(), BTreeMap::new());
        let mut by_model: BTreeMap<String, Vec<&Record>> = BTreeMap::new();
        let mixed_agents = mixed_agents(records);
        for record in records {
            *statuses.entry(record.status).or_default() += 1;
            by_model.entry(group(record, &mixed_agents)).or_default().push(record);
            let counted = record.gates.values().filter(|graded| graded.counted);
            let own: BTreeSet<_> = counted.flat_map(|graded| &graded.codes).collect();
            own.into_iter().for_each(|code| *codes.entry(code.clone()).or_default() += 1);
        }
        let models = by_model.into_iter().map(|(model, records)| (model, tallies(gates, &records)));
        Self {
            schema_version: SCHEMA_VERSION,
            setup: regraded.setup.clone(),
            shard: regraded.shard,
            results,
            instances: records.len(),
            statuses,
            gates: tallies(gates, &records.iter().collect::<Vec<_>>()),
            models: models.collect(),
            mixed_agents,
            agents_failed: count(|record| {
                record.about.agent.as_ref().is_some_and(Agent::has_failed)
            }),
            codes,
            plans_changed: count(|record| record.plan_changed == Some(true)),
            compared: count(|record| record.changes.is_some()),
            changed: count(|record| record.changes.as_ref().is_some_and(|all| !all.is_empty())),
            gone: regraded.gone.clone(),
            empty_runs: regraded.empty_runs.clone(),
        }
    }

    pub fn has_changes(&self) -> bool {
        self.changed > 0 || !self.gone.is_empty()
    }
}

fn model(record: &Record) -> &str {
    record.about.model.as_ref().or(record.about.profile.as_ref()).map_or(NO_MODEL, String::as_str)
}

fn program(record: &Record) -> Option<&str> {
    record.about.agent.as_ref()?.sha256.as_deref()
}

fn mixed_agents(records: &[Record]) -> BTreeSet<String> {
    let mut programs: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    records.iter().for_each(|it| programs.entry(model(it)).or_default().extend(program(it)));
    programs.into_iter().filter(|(_, all)| all.len() > 1).map(|(model, _)| model.into()).collect()
}

/// The key in `models`. The report's `modelOf` gives the same.
fn group(record: &Record, mixed_agents: &BTreeSet<String>) -> String {
    match model(record) {
        model if mixed_agents.contains(model) => {
            format!("{model} (agent {:.12})", program(record).unwrap_or("unknown"))
        }
        model => model.to_owned(),
    }
}

fn tallies(gates: &[String], records: &[&Record]) -> BTreeMap<String, Tally> {
    let tally = |gate: &String| {
        let mut tally = Tally::default();
        for record in records {
            let graded = record.gates.get(gate);
            *match graded.map(|graded| graded.verdict) {
                _ if graded.is_some_and(|graded| !graded.counted) => &mut tally.out_of_scope,
                Some(Outcome::Pass) => &mut tally.pass,
                Some(Outcome::Fail) => &mut tally.fail,
                Some(Outcome::NotApplicable) => &mut tally.not_applicable,
                Some(Outcome::Error) => &mut tally.error,
                Some(Outcome::NotAttempted) | None => &mut tally.not_graded,
            } += 1;
        }
        tally.of_judged = Rate::new(tally.pass, tally.pass + tally.fail);
        tally.of_all = Rate::new(tally.pass, records.len() - tally.out_of_scope);
        (gate.clone(), tally)
    };
    gates.iter().map(tally).collect()
}

impl Rate {
    /// `None` out of nothing, which is not the same as 0%.
    pub fn new(passes: usize, total: usize) -> Option<Self> {
        const Z: f64 = 1.959_963_984_540_054;
        let (k, n) = (passes as f64, total as f64);
        let centre = (k + Z * Z / 2.0) / (n + Z * Z);
        let spread = Z * (k * (n - k) / n + Z * Z / 4.0).sqrt() / (n + Z * Z);
        let rounded = |share: f64| (share.abs() * 1e4).round() / 1e4;
        (total > 0).then(|| Self {
            rate: rounded(k / n),
            low: rounded(centre - spread),
            high: rounded(centre + spread),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_wilsons_and_nothing_has_no_rate() {
        for (passes, total, low, high) in
            [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0.0, 0.1611)]
        {
            let rate = Rate::new(passes, total).unwrap();
            assert_eq!((rate.low, rate.high), (low, high));
        }
        assert_eq!(Rate::new(0, 0), None);
    }
}
