//! `--knowledge` and `FIDELITY_KNOWLEDGE`.

use serde_json::json;

use crate::support::{DATASTORE, FIDELITY, PLAN, Project, Run, SERVICE};

const CERTIFY: &str = env!("CARGO_BIN_EXE_certify");

/// The first example under this heading of the manual.
fn example(heading: &str) -> String {
    let page = include_str!("../../docs/knowledge.md").replace("\r\n", "\n");
    let section = page.split_once(&format!("## {heading}\n")).unwrap().1;
    section.split_once("```toml\n").unwrap().1.split_once("```").unwrap().0.to_owned()
}

/// A folder with `shop.toml`, and beside it the workspace `app`, which imports one package.
fn shop(knowledge: &str, plan: &str, package: &str) -> Project {
    Project::empty()
        .with("shop.toml", knowledge)
        .with(
            &format!("app/{PLAN}"),
            &format!("# Plan\n\n## Backend\n\n- **Language**: JavaScript\n{plan}\n"),
        )
        .with(
            "app/package.json",
            &json!({ "dependencies": { package: "1" }, "scripts": { "start": "node index.js" } })
                .to_string(),
        )
        .with("app/index.js", &format!("import kit from '{package}';\nkit.start();\n"))
}

fn requires(store: &str) -> String {
    format!("\n## Services Required\n\n| Azure Service |\n|---|\n| {store} |")
}

fn on_datakit() -> Project {
    shop(&example("A driver"), &requires("PostgreSQL"), "@shop/datakit")
}

/// The codes of the findings, or the marker's first word where there are none.
fn said(project: &Project, gate: &str) -> String {
    let run = project.run(gate, &["app", "--knowledge", "shop.toml"]);
    let codes = run.stderr.lines().filter_map(|line| line.strip_prefix("  • [")?.split(']').next());
    let codes = Vec::from_iter(codes).join(" ");
    if codes.is_empty() { run.marker().split(':').next().unwrap().to_owned() } else { codes }
}

/// Every command that grades the one workspace `app`.
const COMMANDS: [(&str, &[&str]); 4] = [
    (DATASTORE, &["app"]),
    (FIDELITY, &["gate", "datastore-fidelity", "app"]),
    (FIDELITY, &["check", "app", "--gate", "datastore-fidelity"]),
    (CERTIFY, &["--workspace", "app", "--validator", "datastore-fidelity"]),
];

#[test]
fn every_command_takes_the_option_and_the_variable() {
    let project = on_datakit().with("empty.toml", "");
    let list = std::env::join_paths(["empty.toml", "", "shop.toml"]).unwrap();
    for (program, words) in COMMANDS {
        let passes = |options: &[&str], variable: &std::ffi::OsStr| {
            let mut command = project.command(program, &[words, options].concat());
            Run::of(command.env("FIDELITY_KNOWLEDGE", variable)).code == 0
        };
        assert!(!passes(&[], "".as_ref()), "{words:?}");
        assert!(passes(&["--knowledge", "shop.toml"], "".as_ref()), "{words:?}");
        assert!(passes(&[], &list), "{words:?}");
        assert!(!passes(&["--knowledge", "empty.toml"], &list), "the option replaces the variable");
    }
}

#[test]
fn five_lines_teach_a_driver_in_each_ecosystem() {
    let pom = "<project><dependencies><dependency><groupId>com.shop</groupId>\
        <artifactId>datakit</artifactId></dependency></dependencies></project>";
    let csproj = r#"<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><PackageReference Include="Shop.DataKit" /></ItemGroup></Project>"#;
    for (ecosystem, package, manifest, source) in [
        (
            "python",
            "shop-datakit",
            ("requirements.txt", "shop-datakit"),
            ("main.py", "import shop_datakit"),
        ),
        (
            "dotnet",
            "Shop.DataKit",
            ("Api.csproj", csproj),
            ("Program.cs", "using Shop.DataKit;\nKit.Open();"),
        ),
        (
            "go",
            "shop.example/datakit",
            ("go.mod", "module api\nrequire shop.example/datakit v1.0.0\n"),
            (
                "main.go",
                "package main\nimport \"shop.example/datakit\"\nfunc main() { datakit.Open() }",
            ),
        ),
        (
            "jvm",
            "com.shop:datakit",
            ("pom.xml", pom),
            (
                "src/main/java/App.java",
                "import com.shop.datakit.Kit;\nclass App { Kit kit = new Kit(); }",
            ),
        ),
        (
            "rust",
            "shop-datakit",
            ("Cargo.toml", "[package]\nname = 'api'\n[dependencies]\nshop-datakit = '1'"),
            ("src/main.rs", "fn main() { shop_datakit::open(); }"),
        ),
        (
            "php",
            "shop/datakit",
            ("composer.json", r#"{"require": {"shop/datakit": "1"}}"#),
            ("index.php", "<?php\nuse Shop\\DataKit\\Kit;\nnew Kit();"),
        ),
        ("ruby", "datakit", ("Gemfile", "gem 'datakit'"), ("app.rb", "require 'datakit'")),
    ] {
        let record =
            example("A driver").replace("node", ecosystem).replace("@shop/datakit", package);
        let project = Project::empty()
            .with("shop.toml", &record)
            .with(&format!("app/{PLAN}"), &requires("PostgreSQL"))
            .with(&format!("app/{}", manifest.0), manifest.1)
            .with(&format!("app/{}", source.0), source.1);
        assert_eq!(said(&project, DATASTORE), "PASS", "{ecosystem}");
        assert_ne!(said(&project.with("shop.toml", ""), DATASTORE), "PASS", "{ecosystem}");
    }
}

#[test]
fn a_family_is_planned_wired_unplanned_and_undeclared() {
    let project = |store, package| shop(&example("A family"), &requires(store), package);
    for name in ["LedgerDB", "Shop Ledger"] {
        assert_eq!(said(&project(name, "@shop/ledger"), DATASTORE), "PASS");
    }
    assert_eq!(said(&project("LedgerDB", "left-pad"), DATASTORE), "plannedDatastoreNotWired");
    assert_eq!(said(&project("None", "@shop/ledger"), DATASTORE), "unplannedDatastoreWired");
    let undeclared = project("LedgerDB", "@shop/ledger").with("app/package.json", "{}");
    assert_eq!(said(&undeclared, DATASTORE), "datastoreDependencyMissing");

    let words = ["inspect", "app", "--knowledge", "shop.toml", "--format", "json"];
    let seen = project("LedgerDB", "@shop/ledger").fidelity(&words).json();
    assert_eq!(seen["plan"]["resources"][0]["families"], json!([["ledger"]]));
    assert_eq!(seen["stores"][0]["rule"], "shop.ledger");
}

#[test]
fn a_family_takes_over_a_name_that_we_know() {
    for (name, planned) in [("ClickHouse", "Click House"), ("CockroachDB", "CockroachDB")] {
        let knowledge = example("A family").replace("LedgerDB", name);
        let project = |package| shop(&knowledge, &requires(planned), package);
        assert_eq!(said(&project("@shop/ledger"), DATASTORE), "PASS");
        assert!(said(&project("pg"), DATASTORE).starts_with("plannedDatastoreNotWired"));
    }
}

#[test]
fn a_framework_is_promised_and_found() {
    let project = |package| shop(&example("A framework"), "- **Framework**: Shopfront 2", package);
    assert_eq!(said(&project("@shop/front"), SERVICE), "PASS");
    assert_eq!(said(&project("express"), SERVICE), "serviceFrameworkMismatch");
}

#[test]
fn a_mistake_gets_its_file_and_line() {
    for (right, wrong, line) in [
        ("[[driver]]", "[[drivers]]", 1),
        ("\"node\"", "\"nodejs\"", 3),
        ("\"postgres\"", "\"postgress\"", 4),
        ("\"postgres\"", "postgres", 4),
        ("package =", "pakage =", 5),
        ("@shop/datakit", "", 5),
    ] {
        let project = on_datakit().replacing("shop.toml", right, wrong);
        for (program, words) in COMMANDS.into_iter().chain([(FIDELITY, &["inspect", "app"][..])]) {
            let run = project.run(program, &[words, &["--knowledge", "shop.toml"]].concat());
            let text = run.stdout + &run.stderr;
            assert!(run.code == 3 && text.contains(&format!("shop.toml:{line}: ")), "{text}");
        }
    }
}

#[test]
fn a_file_counts_however_it_was_saved() {
    let (project, text) = (on_datakit(), example("A driver"));
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [wide, windows.into_bytes(), text.replace('\n', "\r").into_bytes()] {
        std::fs::write(project.path().join("shop.toml"), bytes).unwrap();
        assert_eq!(said(&project, DATASTORE), "PASS");
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_read_from_the_workspace() {
    let project = on_datakit().with("app/shop.toml", &example("A driver"));
    for (link, target) in [
        ("in.toml", "app/shop.toml"),
        ("app/out.toml", "../shop.toml"),
        ("via.toml", "app/out.toml"),
        ("alias", "app"),
    ] {
        std::os::unix::fs::symlink(target, project.path().join(link)).unwrap();
    }
    for path in [
        "app/shop.toml",
        "app/absent.toml",
        "in.toml",
        "app/out.toml",
        "via.toml",
        "alias/shop.toml",
    ] {
        for (program, words) in COMMANDS {
            let run = project.run(program, &[words, &["--knowledge", path]].concat());
            let text = run.stdout + &run.stderr;
            assert!(run.code == 3 && text.contains("knowledge is never read"), "{path}: {text}");
        }
    }
    let from_inside = |path| {
        let mut command = project.command(DATASTORE, &["--knowledge", path]);
        Run::of(command.current_dir(project.path().join("app"))).code
    };
    assert_eq!((from_inside("shop.toml"), from_inside("../shop.toml")), (3, 0));
}

#[test]
fn a_mutation_can_pin_a_users_record() {
    let manifest = json!({
        "schemaVersion": 2,
        "fixtures": [{ "id": "app", "path": "app" }],
        "mutations": [{
            "id": "kit", "fixture": "app", "validator": "datastore-fidelity", "expectedCode": "passed",
            "file": "index.js", "operation": "append", "replacement": "kit.stop();", "pins": ["shop.datakit"],
        }],
    });
    let project = on_datakit().with("cases.json", &manifest.to_string());
    let run = project.run(CERTIFY, &["--manifest", "cases.json", "--knowledge", "shop.toml"]);
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    assert_eq!(project.run(CERTIFY, &["--manifest", "cases.json"]).code, 3);
}
