//! The result of a Vally `program` grader.

use serde_json::json;

use super::{Verdicts, json, markers};
use crate::gates::EXIT_NO_VERDICT;

/// No opinion is the grader's `error`: never a pass, and told apart from the agent's failure.
pub fn render(verdicts: &Verdicts) -> String {
    let code = verdicts.exit_code();
    let gates = Vec::from_iter(verdicts.all().iter().map(|it| it.gate.id()));
    let evidence =
        verdicts.all().iter().map(|it| markers::render(it.gate, &it.verdict, "there is no plan"));
    json::render(&json!({
        "name": gates.join(", "),
        "kind": "code",
        "passed": code == 0,
        "score": u8::from(code == 0),
        "status": if code == EXIT_NO_VERDICT { "error" } else { "success" },
        "evidence": String::from_iter(evidence),
    }))
}
