//! What a regrade or a merge gives, and how it was set up.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::record::{Key, Record};
use super::shard::Shard;
use crate::gates::first_gates;

/// Which of an instance's snapshots gives the plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "camelCase")]
pub enum PlanAt {
    /// The last snapshot before source first changed, else the earliest that has a plan
    #[default]
    Approved,
    /// The earliest snapshot that has a plan
    First,
    /// The final workspace
    Last,
}

/// What the shards of one regrade have in common.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    pub grader: String,
    /// The ids of the gates.
    #[serde(default = "first_gates")]
    pub gates: Vec<String>,
    /// Whether they judged because none was asked for by name.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub default_gates: bool,
    /// The SHA-256 of the user's knowledge, if there was any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub knowledge: Option<String>,
    pub plan_at: PlanAt,
    /// A checksum of the baseline. Without one, the stored verdicts were compared.
    pub baseline: Option<u32>,
    /// A checksum of the names of every instance found, in any shard.
    pub corpus: u32,
}

pub struct Regraded {
    pub setup: Setup,
    pub shard: Shard,
    /// In the order of their keys.
    pub records: Vec<Record>,
    /// The baseline's instances that were not found.
    pub gone: Vec<Key>,
    /// The runs that hold no instance, in any shard.
    pub empty_runs: Vec<String>,
}
