use fidelity::gates::{Gate, Grader, Selection, Verdict};
use fidelity::knowledge::Knowledge;
use fidelity::report::{Verdicts, terminal};
use fidelity::workspace::Case;
use insta::assert_snapshot;
use serde_json::json;
use walkdir::WalkDir;

use crate::support::{DB, FIDELITY, PLAN, Project, Run};

const FORMATS: [&str; 4] = ["text", "json", "junit", "sarif"];

/// With these gates alone, so that a new one changes no snapshot.
fn check(project: &Project, format: &str) -> Run {
    let gates = ["--gate=service-fidelity", "--gate=datastore-fidelity", "--gate=usage-fidelity"];
    project.fidelity(&[&["check", "--format", format], &gates[..]].concat())
}

#[test]
fn each_outcome_in_each_format() {
    for (name, project, code) in [
        ("faithful", Project::faithful(), 0),
        ("drifted", Project::drifted(), 1),
        ("no_plan", Project::faithful().without(".azure"), 1),
        ("foreign", Project::foreign(), 3),
        ("empty", Project::empty(), 3),
    ] {
        let mut shown = String::new();
        for format in FORMATS {
            let run = check(&project, format);
            assert_eq!((run.code, &*run.stderr), (code, ""), "{name} as {format}");
            // The rules and the version are the same in every SARIF report.
            shown += &format!("--- {format}\n");
            shown += &match format {
                "sarif" => {
                    let mut log = run.json();
                    log["runs"][0]["tool"].take();
                    format!("{log:#}\n")
                }
                _ => run.stdout,
            };
        }
        assert_snapshot!(name, shown);
    }
}

#[test]
fn every_kind_of_row_in_the_table() {
    let project = Project::faithful()
        .without("services/web")
        .replacing(PLAN, "TypeScript", "JavaScript")
        .replacing(PLAN, "Express", "Fastify")
        .replacing(PLAN, "DATABASE_URL", "ORDERS_DSN")
        .replacing("services/api/package.json", "\"pg\"", "\"redis\"")
        .with(
            "services/api/src/cache.ts",
            "import { createClient } from 'redis';\ncreateClient();\n",
        )
        .with("services/billing/requirements.txt", "flask\n")
        .with(
            "services/billing/app.py",
            "from flask import Flask\napp = Flask(__name__)\napp.run()\n",
        );
    assert_snapshot!(check(&project, "text").stdout);
}

#[test]
fn one_gate_can_be_chosen() {
    let project = Project::drifted().replacing(PLAN, "PostgreSQL", "SQLite");
    let run = project.fidelity(&["check", "--gate", "datastore-fidelity"]);
    assert_eq!((run.code, run.stdout.contains("Receipts")), (0, false));
    assert_eq!(project.fidelity(&["check", "--gate", "service-fidelity"]).code, 1);
    let unknown = project.fidelity(&["check", "--gate", "other"]);
    assert_eq!((unknown.code, unknown.stderr.contains("service-fidelity")), (3, true));
}

#[test]
fn one_cause_is_shown_once_and_json_keeps_every_finding() {
    let project = Project::drifted();
    for (format, is_whole) in [("text", false), ("sarif", false), ("json", true), ("junit", true)] {
        let run = check(&project, format);
        let shown = match format {
            "sarif" => run.json()["runs"][0]["results"].to_string(),
            _ => run.stdout,
        };
        assert!(shown.contains("plannedDatastoreNotWired"), "{shown}");
        assert_eq!(shown.contains("plannedDatastoreUnused"), is_whole, "{shown}");
    }
    assert!(check(&project, "text").stdout.ends_with("2 findings, repeating another gate's\n"));
    // With no other gate to report it, nothing is folded.
    assert!(
        project
            .fidelity(&["check", "--gate=usage-fidelity"])
            .stdout
            .contains("plannedDatastoreUnused")
    );
}

#[test]
fn a_failure_outranks_no_opinion() {
    let run = check(&Project::drifted().with(DB, "await import(process.env.DRIVER);"), "json");
    let verdicts = [0, 1].map(|index| run.json()["gates"][index]["verdict"].clone());
    assert_eq!((run.code, verdicts), (1, [json!("FAIL"), json!("NOT_APPLICABLE")]));
}

#[test]
fn sarif_locations_start_from_the_paths_that_were_given() {
    let shop = Project::drifted();
    let here = Project::empty().with("plans/a plan#1.md", &shop.read(PLAN));
    let dir = shop.path().to_str().unwrap();
    let log = here.fidelity(&["check", dir, "--plan=plans/a plan#1.md", "--format=sarif"]).json();
    let uri = |list: &str| {
        let location = &log["runs"][0]["results"][1][list][0]["physicalLocation"];
        location["artifactLocation"]["uri"].as_str().unwrap()
    };
    assert!(uri("locations").starts_with("file:///") && uri("locations").ends_with(DB));
    assert_eq!(uri("relatedLocations"), "plans/a%20plan%231.md");
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(
        rules.iter().map(|rule| &rule["id"]).eq(fidelity::gates::explanations().map(|it| it.id))
    );
}

#[test]
fn colour_changes_no_text_and_yields_to_no_color() {
    let project = Project::drifted();
    let plain = project.fidelity(&["check"]).stdout;
    let mut command = project.command(FIDELITY, &["check"]);
    let coloured = Run::of(command.env("CLICOLOR_FORCE", "1")).stdout;
    assert_ne!(coloured, plain);
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
    assert_eq!(Run::of(command.env("NO_COLOR", "1")).stdout, plain);
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let project = Project::drifted();
    for (subcommand, code) in [("check", 1), ("inspect", 0), ("explain", 0)] {
        let (_, closed) = std::io::pipe().unwrap();
        let run = Run::of(project.command(FIDELITY, &[subcommand]).stdout(closed));
        assert_eq!((run.code, &*run.stderr), (code, ""));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_written_is_no_pass() {
    let (project, full) = (Project::faithful(), std::fs::File::create("/dev/full").unwrap());
    let run = Run::of(project.command(FIDELITY, &["check"]).stdout(full));
    assert_eq!((run.code, run.stderr.contains("cannot write the report")), (3, true));
}

#[test]
fn on_every_case_the_report_fits_and_the_table_agrees_with_the_verdict() {
    let files = WalkDir::new("tests/cases").into_iter().flatten();
    let cases: Vec<_> =
        files.filter(|file| file.path().extension().is_some_and(|it| it == "case")).collect();
    assert!(!cases.is_empty());
    for file in cases {
        let case = Case::parse(&std::fs::read_to_string(file.path()).unwrap());
        let (workspace, knowledge) = (case.workspace().unwrap(), Knowledge::default());
        let grader = Grader::new(&workspace, knowledge, None);
        for (gate, width) in Gate::ALL.iter().flat_map(|&gate| [(gate, 80), (gate, 100)]) {
            let verdict = grader.verdict(gate);
            let verdicts = Verdicts::new(vec![(gate, verdict.clone())], &Selection::of(&[]));
            let styled = terminal::render(Some(&grader), &verdicts, width);
            let report = anstream::adapter::strip_str(&styled).to_string();
            let context = format!("{}\n{report}", file.path().display());
            // A path stays whole, so that a terminal can link it.
            let mut lines =
                report.lines().filter(|line| !line.contains("--> ") && !line.contains("::: "));
            assert!(lines.all(|line| textwrap::core::display_width(line) <= width), "{context}");
            let (is_broken, is_unknown) = (report.contains("\n  ✗ "), report.contains("\n  ? "));
            match verdict {
                Verdict::Pass => assert!(!is_broken && !is_unknown, "{context}"),
                Verdict::Fail(_) => {}
                _ => assert!(!is_broken, "{context}"),
            }
        }
    }
}
