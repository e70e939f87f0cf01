//! What must never change a verdict, and what must never cause a panic.

#[path = "../common/mod.rs"]
mod common;
mod independence;
mod rewording;
mod syntax;

use std::sync::LazyLock;

use fidelity::workspace::{Case, Content, PLAN_PATH, Workspace, path};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

static CASES: LazyLock<Vec<(String, Case)>> = LazyLock::new(common::cases);

const MANIFESTS: [&str; 14] = [
    "package.json",
    "requirements.txt",
    "pyproject.toml",
    "setup.py",
    "App.csproj",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "Cargo.toml",
    "composer.json",
    "Gemfile",
    "compose.yaml",
    "Procfile",
    "Dockerfile",
];

fn outcome(files: &[(String, String)]) -> Vec<String> {
    common::labels(&Case { files: files.to_vec(), ..Case::default() }.workspace().unwrap())
}

/// A line that would wire a store that no case plans.
fn tempting_line(file: &str) -> Option<&'static str> {
    Some(match path::extension(file) {
        "ts" | "tsx" | "js" | "jsx" => "import express from 'express'; import 'cassandra-driver';",
        "py" => "import cassandra, flask",
        "cs" => "using Cassandra;",
        "go" => "import \"github.com/gocql/gocql\"",
        "java" | "kt" => "import com.datastax.oss.driver.api.core.CqlSession;",
        "rs" => "use scylla::Session;",
        "rb" => "require 'cassandra'",
        _ => return None,
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_roots_name_and_the_order_of_entries_change_nothing(pick: Index, root in "[a-zA-Z0-9 é_-]{1,12}|tests|build|api|web", order: Vec<Index>) {
        let (name, case) = pick.get(&CASES);
        let mut shuffled = case.clone();
        for swap in order.windows(2) {
            shuffled.files.swap(swap[0].index(case.files.len()), swap[1].index(case.files.len()));
        }
        let scratch = tempfile::tempdir().unwrap();
        common::stage(&shuffled, &scratch.path().join(&root));
        let expected = common::grade_all(&case.workspace().unwrap());
        prop_assert_eq!(&common::grade_all(&Workspace::open(&scratch.path().join(&root)).unwrap()), &expected, "{}", name);
        prop_assert_eq!(&common::grade_all(&shuffled.workspace().unwrap()), &expected, "{}", name);
    }

    #[test]
    fn tests_change_nothing(pick: Index, folder in "tests|test|__tests__|e2e") {
        let (name, case) = pick.get(&CASES);
        let sources = case.files.iter().filter(|(path, _)| !path.contains("src/main/"));
        let tests = sources.filter_map(|(file, _)| {
            let test = path::join(path::parent(file), &format!("{folder}/{}", path::name(file)))?;
            Some((test, format!("{}\n'DATABASE_URL'", tempting_line(file)?)))
        });
        let files: Vec<_> = case.files.iter().cloned().chain(tests).collect();
        prop_assert_eq!(outcome(&files), outcome(&case.files), "{}", name);
    }

    #[test]
    fn mixed_line_ends_change_nothing(pick: Index, pattern: u64) {
        let (name, case) = pick.get(&CASES);
        let mut files = case.files.clone();
        for (_, text) in &mut files {
            *text = text.lines().enumerate().map(|(index, line)| format!("{line}{}\n", if pattern >> (index % 64) & 1 == 1 { "\r" } else { "" })).collect();
        }
        prop_assert_eq!(outcome(&files), outcome(&case.files), "{}", name);
    }

    #[test]
    fn no_bytes_as_plan_or_manifest_cause_a_panic(pick: Index, bytes: Vec<u8>, manifest: Index) {
        for target in [PLAN_PATH, *manifest.get(&MANIFESTS)] {
            let others = pick.get(&CASES).1.files.iter().filter(|(path, _)| path != target);
            let files = others.map(|(path, text)| (path.clone(), Content::from(text.as_str())));
            let workspace = Workspace::from_files(files.chain([(target.to_owned(), Content::Bytes(bytes.clone()))])).unwrap();
            prop_assert!(common::grade_all(&workspace).iter().all(|verdict| verdict.label() != "ERROR"));
        }
    }

    #[test]
    fn no_damage_to_any_file_causes_a_panic(pick: Index, cuts: Vec<(Index, Index, bool)>, noise in "[|*#:'\"`<>(){}=@/\\\\é한İ\n -]{0,6}") {
        let (name, case) = pick.get(&CASES);
        let mut files = case.files.clone();
        for (file, at, is_truncated) in cuts.iter().take(24) {
            let text = &mut file.get_mut(&mut files).1;
            let at = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(at..if *is_truncated && at % 4 == 0 { text.len() } else { at }, &noise);
        }
        let verdicts = common::grade_all(&Case { files, ..Case::default() }.workspace().unwrap());
        prop_assert!(verdicts.iter().all(|verdict| verdict.label() != "ERROR"), "{}: {:?}", name, verdicts);
    }
}
