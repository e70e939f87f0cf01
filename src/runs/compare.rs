//! Profiles side by side.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use serde::Serialize;

use super::recipe::Recipe;
use super::{Binding, Catalog, ProfileId, Record, Status};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub columns: Vec<Column>,
    /// Whether every run had the same revisions and values, in the same order.
    pub same_resources: bool,
    /// Whether every run's agent had the same digest.
    pub same_agent_files: bool,
    /// What differed besides the agent's command and its servers, in words.
    pub differences: Vec<String>,
}

/// The runs that were given the same things.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Column {
    pub profile: Option<ProfileId>,
    /// The agent's command.
    pub agent: Vec<String>,
    pub agent_sha256: Option<String>,
    /// The digest of the user's knowledge.
    pub knowledge: Option<String>,
    pub resources: Vec<Binding>,
    pub runs: Vec<String>,
    /// The number of runs with each status.
    pub statuses: BTreeMap<&'static str, usize>,
    /// For each gate, the number of finished runs with each verdict, or `OUT_OF_SCOPE`.
    pub gates: BTreeMap<String, BTreeMap<String, usize>>,
    /// The number of finished runs with each code.
    pub codes: BTreeMap<String, usize>,
    /// The number of finished runs whose agent did not end well, for each way that it ended.
    pub agent_failures: BTreeMap<String, usize>,
    /// Over the finished runs.
    pub median_agent_seconds: Option<f64>,
}

/// Compares the runs that `ids` name. Each is the id of a submission or of a run.
pub fn compare(catalog: &Catalog, ids: &[String]) -> Result<Comparison> {
    let mut groups: Vec<(Recipe, Vec<Record>)> = Vec::new();
    let mut seen = HashSet::new();
    for id in ids {
        for run in catalog.runs_of(id)?.iter().filter(|run| seen.insert(run.id.clone())) {
            let (recipe, record) = (catalog.recipe(&run.id)?, catalog.record(&run.id)?);
            let is_alike = |(known, records): &&mut (Recipe, Vec<Record>)| {
                *known == recipe && records[0].agent.sha256 == record.agent.sha256
            };
            match groups.iter_mut().find(is_alike) {
                Some((_, records)) => records.push(record),
                None => groups.push((recipe, vec![record])),
            }
        }
    }
    // With several jobs, the order in which runs start is chance.
    groups.sort_by_key(|(recipe, _)| recipe.profile.clone().map(|id| (id.name, id.version)));

    let differ = |is_same: fn(&Recipe, &Recipe) -> bool| {
        groups.windows(2).any(|pair| !is_same(&pair[0].0, &pair[1].0))
    };
    let same_resources = !differ(|a, b| a.bindings == b.bindings);
    let columns: Vec<_> = groups.iter().map(|(_, records)| column(records)).collect();
    let pairs = || columns.iter().flat_map(|a| columns.iter().map(move |b| (a, b)));
    let unlike = || pairs().filter(|(a, b)| a.agent_sha256 != b.agent_sha256);
    // Two agents differ by design. One command that ran different files was edited.
    let edits = || unlike().filter(|(a, b)| a.agent == b.agent);
    let is_edited = edits().any(|(a, b)| a.agent_sha256.is_some() && b.agent_sha256.is_some());
    let unknown = edits().any(|(a, _)| a.agent_sha256.is_none());
    let unknown =
        unknown.then_some("some of these runs have no digest of the agent's program".into());
    let differences = [
        (is_edited, "agent program: its file was edited"),
        (!same_resources, "revisions and values"),
        (differ(|a, b| a.task.prompt == b.task.prompt), "prompt"),
        (differ(|a, b| a.task.plan == b.task.plan), "approved plan"),
        (differ(|a, b| a.task.grading.has_same_gates(&b.task.grading)), "gates"),
        (differ(|a, b| a.task.grading.knowledge == b.task.grading.knowledge), "knowledge"),
        (differ(|a, b| a.task.start == b.task.start), "starting files"),
        (differ(|a, b| a.task.env == b.task.env), "--env names"),
        (differ(|a, b| a.task.timeouts == b.task.timeouts), "timeouts"),
    ];
    let differences = differences.iter().filter(|(differs, _)| *differs);
    Ok(Comparison {
        same_agent_files: unlike().next().is_none(),
        columns,
        same_resources,
        differences: differences
            .map(|(_, what)| format!("these runs did not have the same {what}"))
            .chain(unknown)
            .collect(),
    })
}

fn column(records: &[Record]) -> Column {
    let Record { profile, agent, resources, knowledge, .. } = records[0].clone();
    let mut column = Column {
        profile,
        agent: agent.command,
        agent_sha256: agent.sha256,
        knowledge,
        resources,
        ..Column::default()
    };
    let mut seconds = Vec::new();
    for record in records {
        column.runs.push(record.id.clone());
        *column.statuses.entry(record.status.label()).or_default() += 1;
        if record.status != Status::Finished {
            continue;
        }
        seconds.extend(record.agent.seconds);
        if let Some(failure) = record.agent.failure() {
            *column.agent_failures.entry(failure).or_default() += 1;
        }
        for (id, gate) in &record.gates {
            *column
                .gates
                .entry(id.clone())
                .or_default()
                .entry(gate.label().to_owned())
                .or_default() += 1;
        }
        let counted = record.gates.values().filter(|gate| gate.counted);
        for code in counted.flat_map(|gate| &gate.codes).collect::<HashSet<_>>() {
            *column.codes.entry(code.clone()).or_default() += 1;
        }
    }
    seconds.sort_by(f64::total_cmp);
    let middle = seconds.get(seconds.len() / 2);
    column.median_agent_seconds =
        middle.map(|upper| upper.midpoint(seconds[(seconds.len() - 1) / 2]));
    column
}
