//! Every `.case` file under `tests/cases` gets the verdicts that it is labelled with.

mod common;

use fidelity::gates::{Gate, Grader, Verdict};
use fidelity::knowledge::Knowledge;

/// A label is a verdict, then codes that must appear, and with `?` codes that may.
/// `code*2` must appear twice.
fn is_right(label: &str, verdict: &str, codes: &[&str]) -> bool {
    let mut words = label.split_whitespace();
    let appears = |word: &str| match word.split_once('*') {
        Some((code, count)) => codes.iter().filter(|it| **it == code).count().to_string() == count,
        None => codes.contains(&word),
    };
    let names =
        |word: &str, code: &str| word.trim_start_matches('?').split('*').next() == Some(code);
    words.next() == Some(verdict)
        && words.clone().all(|word| word.starts_with('?') || appears(word))
        && codes.iter().all(|code| words.clone().any(|word| names(word, code)))
}

#[test]
fn every_case_gets_its_labelled_verdicts() {
    let mut wrong = Vec::new();
    for (name, case) in common::cases() {
        let workspace = case.workspace().unwrap();
        let grader = Grader::new(&workspace, Knowledge::default(), None);
        assert!(
            Gate::ALL.iter().any(|gate| case.header(gate.id()).is_some()),
            "{name} has no label"
        );
        for &gate in Gate::ALL {
            let (verdict, label) = (grader.verdict(gate), case.header(gate.id()));
            let codes = match &verdict {
                Verdict::Fail(findings) => findings.iter().map(|it| it.code.id()).collect(),
                _ => verdict.codes(),
            };
            if label.is_some_and(|label| !is_right(label, verdict.label(), &codes)) {
                wrong.push(format!("{name}, {}: want {label:?}, got {verdict:#?}", gate.id()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
