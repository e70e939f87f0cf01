//! The state of one file's lowering.

use std::collections::{HashMap, HashSet};

use super::{declarations, grammar};
use crate::ecosystems::shared::reading::Reading;
use crate::facts::{Builder, DefinitionId, FileFacts, Lowering};

#[derive(Default)]
pub struct Lowerer<'t> {
    pub text: &'t str,
    pub builder: Builder,
    pub namespace: &'t str,
    /// What `parent` means here, as written.
    pub parent: Option<&'t str>,
    /// The full name behind each name that `use` has bound.
    pub uses: HashMap<&'t str, String>,
    /// The classes, functions and constants that the file declares.
    pub declared: HashSet<&'t str>,
    /// The variables that each function has so far.
    pub variables: HashSet<(DefinitionId, &'t str)>,
}

impl Lowering for Lowerer<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'t> Reading<'t> for Lowerer<'t> {
    fn text(&self) -> &'t str {
        self.text
    }

    fn built(&self) -> &Builder {
        &self.builder
    }
}

pub fn lower(text: &str) -> FileFacts {
    let mut lowerer = Lowerer { text, ..Lowerer::default() };
    match grammar::parse(text) {
        Some(tree) => {
            let root = tree.root_node();
            let declared = declarations::declared(root, text);
            lowerer.declared = declared.into_iter().map(|(_, name)| name).collect();
            lowerer.block(root);
            lowerer.inline_html(root);
        }
        None => lowerer.builder.facts.is_partial = true,
    }
    lowerer.builder.facts
}
