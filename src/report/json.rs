//! The JSON output of `check`. These types are its contract, apart from the grader's own.

use schemars::JsonSchema;
use serde::Serialize;

use super::wire::{FindingJson, Graded, Outcome};
use super::{Answer, Verdicts};
use crate::text::printable;

/// The output of `fidelity check --format json`.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CheckJson {
    /// Rises when a field is removed or changes its meaning. New fields may appear in any version.
    #[schemars(extend("const" = 1))]
    pub schema_version: u32,
    /// 1 if a gate failed, else 3 if one had no opinion or could not run, else 0. Only
    /// `counted` gates decide it.
    pub exit_code: u8,
    pub gates: Vec<GateJson>,
}

/// What one gate answered.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GateJson {
    /// Its id, such as `service-fidelity`.
    pub gate: &'static str,
    #[schemars(extend("enum" = ["PASS", "FAIL", "NOT_APPLICABLE", "ERROR"]))]
    pub verdict: &'static str,
    /// False for a gate that is `outOfScope` and was not named by `--gate`.
    pub counted: bool,
    /// Empty unless the verdict is `FAIL`.
    pub findings: Vec<FindingJson>,
    /// Null unless the verdict is `NOT_APPLICABLE`.
    pub not_applicable: Option<NotApplicableJson>,
    /// The grader's own trouble. Null unless the verdict is `ERROR`.
    pub error: Option<String>,
}

/// Why a gate has no opinion.
#[derive(Debug, Serialize, JsonSchema)]
pub struct NotApplicableJson {
    /// `coverageGap`: the gate should judge this and cannot. `outOfScope`: the plan gives it
    /// nothing to judge.
    pub class: &'static str,
    /// `fidelity explain REASON` says what it means.
    pub reason: &'static str,
    pub detail: String,
}

impl From<&Verdicts> for CheckJson {
    fn from(verdicts: &Verdicts) -> Self {
        Self {
            schema_version: 1,
            exit_code: verdicts.exit_code(),
            gates: verdicts.all().iter().map(GateJson::new).collect(),
        }
    }
}

impl GateJson {
    fn new(answer: &Answer) -> Self {
        let (gate, graded) = (answer.gate, Graded::from(&answer.verdict));
        let reason = graded.reason().and_then(|id| gate.explanation(id));
        let Graded { verdict, findings, detail, .. } = graded;
        let error = detail.as_ref().filter(|_| verdict == Outcome::Error);
        let error = error.map(|message| printable(message).into());
        let not_applicable = reason.and_then(|reason| {
            Some(NotApplicableJson {
                class: reason.class?.id(),
                reason: reason.id,
                detail: detail?,
            })
        });
        Self {
            gate: gate.id(),
            verdict: verdict.label(),
            counted: answer.is_counted,
            findings,
            not_applicable,
            error,
        }
    }
}

/// Any report as indented JSON.
pub fn render(report: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(report).expect("a report has only strings for keys");
    // JSON allows a bare DEL, which the output stream would strip with the colours.
    json.replace('\x7f', "\\u007f") + "\n"
}
