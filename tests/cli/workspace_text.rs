//! Text from a workspace stays text in every format, and its passwords stay out of them.

use quick_xml::events::Event;

use crate::support::{DATASTORE, DB, FIDELITY, PLAN, Project, Run, SERVICE};

/// Everything that can be printed about `project`, in colour so that no escape is stripped.
fn every_output(project: &Project) -> Vec<String> {
    let commands: [(&str, &[&str]); 8] = [
        (SERVICE, &[]),
        (DATASTORE, &[]),
        (FIDELITY, &["check"]),
        (FIDELITY, &["check", "--format=json"]),
        (FIDELITY, &["check", "--format=junit"]),
        (FIDELITY, &["check", "--format=sarif"]),
        (FIDELITY, &["inspect"]),
        (FIDELITY, &["inspect", "--format=json"]),
    ];
    let output = |(program, arguments): (&str, &[&str])| {
        let run = Run::of(project.command(program, arguments).env("CLICOLOR_FORCE", "1"));
        assert_eq!(run.code, i32::from(!arguments.contains(&"inspect")), "{}", run.stderr);
        run.stdout + &run.stderr
    };
    commands.map(output).into()
}

const ODD: &str = "odd\u{1b}[8m\u{7}\u{9b}\u{202e}\u{ffff}]]><pass a=\"&\">{0}[a](1)";
const FORGED: &str = "\nPASS: gate=service-fidelity\r  • [planMissing] .\u{2028}SKIP";

/// Odd text in the plan, in a quoted line, and in the names of a file, a service and a test.
#[cfg(unix)]
fn odd_project() -> Project {
    let name = format!("{ODD}{FORGED}");
    Project::faithful()
        .replacing(PLAN, "Receipts", &format!("Receipts {ODD}&#10;PASS: gate=x"))
        .replacing(PLAN, "SPA + API", &format!("SPA + API {ODD}"))
        .replacing(PLAN, "| PostgreSQL", &format!("| PostgreSQL {ODD}"))
        .replacing(PLAN, "DATABASE_URL", "ORDERS_DSN")
        .replacing(PLAN, "Express", "Fastify")
        .with(DB, "")
        .with(&format!("services/api/src/{name}.ts"), &format!("import 'sqlite3'; // {ODD}\u{1}"))
        .with(&format!("services/api/src/{name}.test.ts"), "")
        .with(&format!("{name}/requirements.txt"), "flask\n")
        .with(&format!("{name}/app.py"), "from flask import Flask\nFlask(__name__).run()\n")
}

#[cfg(unix)]
#[test]
fn odd_text_starts_no_line_and_carries_no_escape() {
    for output in every_output(&odd_project()) {
        assert!(output.contains("odd"), "{output}");
        assert!(!output.contains("\u{1b}[8m"), "{output}");
        let is_raw = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{202e}' | '\u{ffff}');
        assert!(!output.contains(|c| is_raw(c) && !matches!(c, '\n' | '\u{1b}')), "{output}");
        assert!(!output.contains("\\u00") && !output.contains("\\n"), "{output}");
        assert!(!output.contains("\nPASS") && !output.contains("\n  • [planMissing]"), "{output}");
    }
}

#[cfg(unix)]
#[test]
fn odd_text_adds_no_xml_element_and_no_sarif_markup() {
    let project = odd_project();
    let xml = project
        .fidelity(&[
            "check",
            "--format=junit",
            "--gate=service-fidelity",
            "--gate=datastore-fidelity",
        ])
        .stdout;
    let mut reader = quick_xml::Reader::from_str(&xml);
    let mut elements = 0;
    loop {
        match reader.read_event().unwrap() {
            Event::Start(_) | Event::Empty(_) => elements += 1,
            Event::Eof => break,
            _ => {}
        }
    }
    // The suites, the suite, and two cases with a failure each.
    assert_eq!((elements, xml.contains("]]>")), (6, false));

    let log = project.fidelity(&["check", "--format=sarif", "--gate=datastore-fidelity"]).json();
    let result = log["runs"][0]["results"].as_array().unwrap().last().unwrap();
    assert!(result["message"]["text"].as_str().unwrap().contains("{{0}}[a] (1)"));
    let uri = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert!(uri.as_str().unwrap().chars().all(|c| c.is_ascii_alphanumeric() || "%/.-".contains(c)));
}

#[test]
fn odd_arguments_stay_on_the_line_of_the_error() {
    let (project, name) = (Project::empty(), format!("{ODD}{FORGED}"));
    for run in [
        project.run(SERVICE, &[&name]),
        project.run(SERVICE, &["--plan", &name]),
        project.fidelity(&["inspect", &name]),
        project.fidelity(&["explain", &name]),
    ] {
        assert_eq!((run.code, run.stderr.lines().count()), (3, 1), "{}", run.stderr);
        assert!(!run.stderr.contains(['\u{1b}', '\r']));
    }
}

#[test]
fn passwords_are_masked_wherever_a_line_is_quoted() {
    let url = "postgresql://shop:hunter2@db/shop";
    let project = Project::drifted()
        .replacing(PLAN, "| PostgreSQL", &format!("| PostgreSQL at {url}"))
        .replacing(PLAN, "DATABASE_URL", "ORDERS_DSN")
        .replacing(PLAN, "Receipts", &format!("Receipts from {url}"))
        .replacing(PLAN, "SPA + API", &format!("SPA + API on {url}"))
        .replacing(
            DB,
            "'better-sqlite3';",
            "'better-sqlite3'; open('Data Source=a;Password=hunter2');",
        )
        .replacing(
            ".env.example",
            "UseDevelopmentStorage=true",
            "AccountName=a;AccountKey=hunter2",
        );
    for output in every_output(&project) {
        assert!(output.contains("***") && !output.contains("hunter2"), "{output}");
    }
}

#[test]
fn no_literal_but_the_evidence_is_quoted_and_a_long_line_keeps_that() {
    let line =
        format!("{}import Db from 'better-sqlite3'; new Db('a', 'hunter2');", "f(1); ".repeat(99));
    let project = Project::drifted().with(DB, &line).replacing(
        ".env.example",
        "UseDevelopmentStorage=true",
        "hunter2",
    );
    let outputs = every_output(&project);
    assert!(outputs.iter().all(|output| !output.contains("hunter2")), "{outputs:?}");
    assert!(outputs[2].contains("from 'better-sqlite3'; new Db("), "{}", outputs[2]);
}
