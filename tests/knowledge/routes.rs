//! Each record of routes lists exactly what its examples serve.

use std::collections::BTreeSet;

use fidelity::knowledge::record::Sample;
use fidelity::knowledge::trigger::OneOr;
use fidelity::knowledge::{Ecosystem, Knowledge};
use fidelity::survey::{Route, RouteStanding, Survey};

use crate::sample::workspace;

/// What the three kinds of record have in common.
struct Proof {
    id: &'static str,
    needs: &'static [String],
    examples: &'static [OneOr<Sample>],
    source: &'static str,
}

fn proofs(ecosystem: Ecosystem, knowledge: Knowledge) -> Vec<Proof> {
    macro_rules! own {
        ($records:expr) => {
            $records.into_iter().filter(|it| it.ecosystem == ecosystem.id()).map(|it| Proof {
                id: &it.id,
                needs: &it.needs,
                examples: &it.examples,
                source: &it.source,
            })
        };
    }
    let routing = knowledge.routing(host_of(ecosystem));
    own!(routing.routers).chain(own!(routing.controllers)).chain(own!(routing.files)).collect()
}

fn host_of(ecosystem: Ecosystem) -> Ecosystem {
    if ecosystem == Ecosystem::Any { Ecosystem::Node } else { ecosystem }
}

/// A route as `serves` spells it, once for each method.
fn spelled(route: &Route) -> Vec<String> {
    let words: &[&str] = match route.standing {
        RouteStanding::Served if route.methods.is_empty() => &["ANY"],
        RouteStanding::Served => &route.methods,
        RouteStanding::Open => &["OPEN"],
        RouteStanding::Adrift => &["ADRIFT"],
        RouteStanding::Unmounted => &["UNMOUNTED"],
    };
    words.iter().map(|word| format!("{word} {}", route.shown_path())).collect()
}

fn problems_of(proof: &Proof, ecosystem: Ecosystem, knowledge: Knowledge) -> Vec<String> {
    let usual = Vec::from_iter(proof.needs.first().map(|name| name.replace('*', "client")));
    let mut problems = Vec::new();
    if proof.examples.is_empty() || proof.source.is_empty() {
        problems.push(format!("{} lacks an example or its source", proof.id));
    }
    for sample in proof.examples {
        let workspace = workspace(ecosystem, sample, &usual);
        let survey = Survey::new(&workspace, knowledge);
        let routes = survey.routes().all().iter().flat_map(|it| &it.routes);
        let listed = BTreeSet::from_iter(routes.flat_map(spelled));
        if listed.is_empty() || listed != sample.serves.iter().cloned().collect() {
            problems.push(format!("{} lists {listed:?}, not {:?}", proof.id, sample.serves));
        }
    }
    problems
}

pub fn problems(ecosystem: Ecosystem, knowledge: Knowledge) -> Vec<String> {
    let proofs = proofs(ecosystem, knowledge);
    assert!(!proofs.is_empty(), "{} has no record of routes", ecosystem.id());
    proofs.iter().flat_map(|it| problems_of(it, host_of(ecosystem), knowledge)).collect()
}

#[test]
fn the_router_of_the_manual_serves_what_it_says() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/knowledge.md");
    let page = std::fs::read_to_string(page).unwrap().replace("\r\n", "\n");
    let section = page.split_once("## A router\n").unwrap().1;
    let example = section.split_once("```toml\n").unwrap().1.split_once("```").unwrap().0;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("shop.toml");
    std::fs::write(&file, example).unwrap();
    let taught = Knowledge::with_files(&[file]).unwrap_or_else(|mistake| panic!("{mistake}"));

    let proofs = proofs(Ecosystem::Node, taught);
    let proof = proofs.iter().find(|it| it.id == "shop.front-routes").unwrap();
    assert_eq!(problems_of(proof, Ecosystem::Node, taught), [""; 0]);
    assert!(!problems_of(proof, Ecosystem::Node, Knowledge::default()).is_empty());
}
