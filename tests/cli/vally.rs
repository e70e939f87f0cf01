use serde_json::json;

use crate::support::{DB, Project};

#[test]
fn the_report_carries_the_verdict_and_only_a_pass_scores() {
    let half_seen = Project::faithful()
        .with(DB, "(await import(process.env.DRIVER)).open(process.env.DATABASE_URL);\n");
    for (project, passed, status, evidence) in [
        (Project::faithful(), true, "success", "PASS: gate=datastore-fidelity"),
        (Project::drifted(), false, "success", "[plannedDatastoreNotWired]"),
        (Project::faithful().without(".azure"), false, "success", "[planMissing]"),
        (Project::foreign(), false, "error", "reason=ecosystemNotSupported"),
        (half_seen, false, "error", "PASS: gate=service-fidelity"),
        (Project::empty(), false, "error", "GRADER ERROR: gate=service-fidelity"),
    ] {
        let run = project.fidelity(&["check", "--format", "vally"]);
        let report = run.json();
        assert_eq!(
            json!([run.code, report["passed"], report["score"], report["status"]]),
            json!([0, passed, u8::from(passed), status]),
            "{report}"
        );
        assert!(report["evidence"].as_str().unwrap().contains(evidence), "{report}");
    }
}
