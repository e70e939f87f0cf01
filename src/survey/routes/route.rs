//! One route of one service.

use crate::knowledge::{Template, UNKNOWN};
use crate::program::DefinitionSite;
use crate::project::Evidence;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Served,
    /// It is registered on a router that could not be followed, so any prefix may come before it.
    Adrift,
    /// Nothing mounts its router.
    Unmounted,
    /// Something that cannot be listed may serve any path below it.
    Open,
}

#[derive(Clone)]
pub struct Route<'w> {
    /// With none, it takes any.
    pub methods: Vec<&'static str>,
    /// As its framework spells it. An unknown part is `UNKNOWN`.
    pub path: String,
    pub standing: Standing,
    /// Where it is registered.
    pub evidence: Evidence<'w>,
    /// The function that answers, and those that it only passes the request on to.
    pub handlers: Vec<DefinitionSite>,
    /// Where the branch that answers says that it is not implemented.
    pub unfinished: Option<Evidence<'w>>,
    /// Where its router is mounted, outermost first.
    pub mounts: Vec<Evidence<'w>>,
}

/// The routes of one service's folder.
pub struct Listing<'w> {
    pub folder: &'w str,
    pub routes: Vec<Route<'w>>,
}

impl<'w> Route<'w> {
    pub(super) fn new(methods: Vec<&'static str>, path: String, evidence: Evidence<'w>) -> Self {
        Self {
            methods,
            path,
            standing: Standing::Served,
            evidence,
            handlers: Vec::new(),
            unfinished: None,
            mounts: Vec::new(),
        }
    }

    pub(super) fn open(prefix: &str, evidence: Evidence<'w>) -> Self {
        Self { standing: Standing::Open, ..Self::new(Vec::new(), prefix.to_owned(), evidence) }
    }

    pub fn takes(&self, method: Option<&str>) -> bool {
        self.methods.is_empty()
            || method.is_none_or(|it| {
                self.methods.contains(&it) || it == "HEAD" && self.methods.contains(&"GET")
            })
    }

    /// What it may stand for, with all that is not known of it.
    pub(super) fn widest_forms(&self) -> Vec<Template> {
        Template::forms(&match self.standing {
            Standing::Adrift => format!("{UNKNOWN}/{}", self.path),
            Standing::Open => format!("{}/{UNKNOWN}", self.path),
            Standing::Served | Standing::Unmounted => self.path.clone(),
        })
    }

    /// Its path for people.
    pub fn shown_path(&self) -> String {
        let path = self.path.replace(UNKNOWN, "…");
        if path.len() > 1 { path.trim_end_matches('/').to_owned() } else { path }
    }
}

/// The two paths end to end, with one slash before each.
pub(super) fn joined(prefix: &str, path: &str) -> String {
    let (prefix, path) = (prefix.trim_matches(['/', '^']), path.trim_start_matches(['^', '/']));
    let is_group = ["[/", "(/", "{/"].iter().any(|it| path.starts_with(it));
    let slash = if prefix.is_empty() || path.is_empty() || is_group { "" } else { "/" };
    format!("/{}{slash}{path}", prefix.trim_end_matches("/?"))
}
