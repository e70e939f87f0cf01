//! What the grading tests share.

#![allow(dead_code)]

use std::path::Path;

use fidelity::gates::{Gate, Grader, Verdict, datastore, service};
use fidelity::knowledge::Knowledge;
use fidelity::workspace::{Case, Workspace};

/// Every case under `tests/cases`, with its path there.
pub fn cases() -> Vec<(String, Case)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
    let paths = entries
        .map(|entry| entry.into_path())
        .filter(|path| path.extension() == Some("case".as_ref()));
    let cases: Vec<_> = paths
        .map(|path| {
            let name = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
            (name.replace('\\', "/"), Case::parse(&std::fs::read_to_string(path).unwrap()))
        })
        .collect();
    assert!(!cases.is_empty());
    cases
}

pub fn case(name: &str) -> Case {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cases/{name}.case"));
    Case::parse(&std::fs::read_to_string(path).unwrap())
}

/// The verdicts on services and on stores.
pub fn grade(workspace: &Workspace) -> [Verdict; 2] {
    let grader = Grader::new(workspace, Knowledge::default(), None);
    [service::GATE, datastore::GATE].map(|gate| grader.verdict(gate))
}

/// The verdict of every gate.
pub fn grade_all(workspace: &Workspace) -> Vec<Verdict> {
    let grader = Grader::new(workspace, Knowledge::default(), None);
    Gate::ALL.iter().map(|&gate| grader.verdict(gate)).collect()
}

/// A verdict with its codes, such as `FAIL plannedServiceMissing`.
pub fn label(verdict: &Verdict) -> String {
    [vec![verdict.label()], verdict.codes()].concat().join(" ")
}

pub fn labels(workspace: &Workspace) -> Vec<String> {
    grade_all(workspace).iter().map(label).collect()
}

/// The labels of the verdicts on services and on stores.
pub fn outcome(workspace: &Workspace) -> [String; 2] {
    grade(workspace).each_ref().map(label)
}

pub fn write(root: &Path, path: &str, bytes: impl AsRef<[u8]>) {
    let path = root.join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

pub fn stage(case: &Case, root: &Path) {
    case.files.iter().for_each(|(path, text)| write(root, path, text));
}
