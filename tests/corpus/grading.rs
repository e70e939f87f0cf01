//! `--gate` and `--knowledge`.

use crate::support::*;

const DRIVER: &str =
    "[[driver]]\nid = 'shop.kit'\necosystem = 'python'\nfamily = 'postgres'\npackage = 'shopkit'\n";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("run/a/.azure/project-plan.md", "- Backend: Python\n- Database: PostgreSQL\n");
    scratch.write("run/a/requirements.txt", "shopkit\n");
    scratch.write("run/a/main.py", "import shopkit\n");
    scratch.write("run/shop.toml", DRIVER);
    scratch
}

fn read(scratch: &Scratch, path: &str) -> Value {
    serde_json::from_str(&scratch.read(path)).unwrap()
}

#[test]
fn a_gate_that_the_baseline_lacks_is_no_change() {
    let scratch = scratch();
    scratch.run("regrade run --gate service-fidelity --output one");
    for file in ["one/results.jsonl", "one/summary.json"] {
        let gates = read(&scratch, file)["gates"].clone();
        assert!(gates.as_object().unwrap().keys().eq([SERVICE]), "{gates}");
    }
    let all = scratch.run("regrade run --baseline one/results.jsonl --fail-on-change --output all");
    assert_eq!(all.code, 0, "{}", all.stdout);
    assert_eq!(labels(&read(&scratch, "all/results.jsonl"))[1], "FAIL plannedDatastoreNotWired");
}

#[test]
fn knowledge_is_used_and_its_digest_is_kept() {
    let scratch = scratch();
    scratch.run("regrade run --knowledge run/shop.toml --output out");
    let record = read(&scratch, "out/results.jsonl");
    assert_eq!(labels(&record)[1], "PASS");
    assert_eq!(record["knowledge"].as_str().unwrap().len(), 64);
    assert_eq!(read(&scratch, "out/summary.json")["setup"]["knowledge"], record["knowledge"]);

    scratch.write("run/a/shop.toml", DRIVER);
    scratch.refuses("regrade run --knowledge run/a/shop.toml --output out", "graded workspace");
}

#[test]
fn shards_must_agree_on_gates_and_knowledge() {
    let scratch = scratch();
    scratch.run("regrade run --shard 1/2 --output 1");
    for (option, value) in [("--gate", SERVICE), ("--knowledge", "run/shop.toml")] {
        scratch.run(&format!("regrade run --shard 2/2 {option} {value} --output 2"));
        scratch.refuses("merge 1 2 --output merged", &format!("differ in their {option}"));
    }
}

#[test]
fn a_gate_with_nothing_to_judge_is_in_no_rate_unless_it_was_named() {
    const USAGE: &str = "usage-fidelity";
    let scratch = Scratch::new();
    scratch.write_all("run/a", good());
    scratch.write_all("run/b", with(good(), PLAN_PATH, "# Plan\n\nList items.\n"));
    let tally = || {
        let (summary, keys) = (scratch.summary(), ["pass", "notApplicable", "outOfScope"]);
        let tally = &summary["gates"][USAGE];
        json!([
            keys.map(|key| &tally[key]),
            tally["ofAll"]["rate"],
            summary["codes"]["nothingPlanned"]
        ])
    };
    let idle = &scratch.regrade("run")["run/b"]["gates"][USAGE];
    assert_eq!((&*label(idle), &idle["counted"]), ("NOT_APPLICABLE nothingPlanned", &json!(false)));
    assert_eq!(tally(), json!([[1, 0, 1], 1.0, null]));
    scratch.assert_shards_agree("run");

    scratch.regrade("run --gate usage-fidelity --baseline merged/results.jsonl --fail-on-change");
    assert_eq!(tally(), json!([[1, 1, 0], 0.5, 1]));
}
