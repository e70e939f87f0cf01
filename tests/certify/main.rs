//! `certify` as a process.

mod manifest_errors;
mod our_manifest;
mod routes;
mod strength;
mod usage;
mod workspace;

use std::path::Path;
use std::process::Command;

use fidelity::certify::open_fixture;
use fidelity::workspace::Edit;
use serde_json::{Value, json};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PLAN: &str = ".azure/project-plan.md";

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

fn certify(arguments: &[&str]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_certify"));
    let output = command.current_dir(ROOT).args(arguments).output().unwrap();
    Run {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

fn certify_manifest(manifest: &Value, arguments: &[&str]) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, manifest.to_string()).unwrap();
    certify(&[&["--manifest", text(file.path())], arguments].concat())
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// One fixture and one mutation, `probe`, which passes until `fields` are laid over it.
fn manifest(fields: Value) -> Value {
    let mut mutation = json!({
        "id": "probe", "fixture": "library", "validator": "datastore-fidelity",
        "file": "api/app/db.py", "operation": "replace",
        "search": "import psycopg", "replacement": "import sqlite3",
        "expectedCode": "plannedDatastoreNotWired",
    });
    mutation.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let fixture = json!({
        "id": "library", "path": "fixtures/python-library", "offlineValidators": ["datastore-fidelity"],
    });
    json!({ "schemaVersion": 2, "fixtures": [fixture], "mutations": [mutation] })
}

fn write_out(workspace: &fidelity::workspace::Workspace, root: &Path) {
    for file in workspace.files() {
        let path = root.join(file.path());
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, file.text()).unwrap();
    }
}

fn copy(fixture: &str, edits: &[Edit]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let workspace = open_fixture(&Path::new(ROOT).join("fixtures").join(fixture)).unwrap();
    write_out(&workspace.edited(edits).unwrap(), folder.path());
    folder
}

fn replace(file: &str, search: &str, replacement: &str) -> Edit {
    Edit::Replace { file: file.into(), search: search.into(), replacement: replacement.into() }
}

impl Run {
    #[track_caller]
    fn ends(&self, code: i32, words: &str) -> &Self {
        let shown = if code == 3 { &self.stderr } else { &self.stdout };
        assert!(
            self.code == code && shown.contains(words),
            "expected exit {code} with {words:?}, got exit {}\n{}{}",
            self.code,
            self.stdout,
            self.stderr
        );
        let last = self.stdout.lines().last().unwrap_or_default();
        match code {
            0 => assert!(last.starts_with("PASSED: "), "{last}"),
            1 => assert!(last.starts_with("FAILED: "), "{last}"),
            _ => assert_eq!(self.stdout, ""),
        }
        self
    }
}
