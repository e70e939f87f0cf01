//! The crates of a workspace, with the tree of their modules once somebody asks for it.

use std::sync::OnceLock;

use super::crates::Crates;
use super::test_only::ModuleTree;
use crate::ecosystems::{Alias, Resolution, Resolver};
use crate::facts::Import;
use crate::workspace::{File, Workspace};

pub struct Modules<'w> {
    workspace: &'w Workspace,
    crates: Crates<'w>,
    tree: OnceLock<ModuleTree<'w>>,
}

impl<'w> Modules<'w> {
    pub fn new(workspace: &'w Workspace, manifests: impl Iterator<Item = &'w File>) -> Self {
        Self { workspace, crates: Crates::new(workspace, manifests), tree: OnceLock::new() }
    }
}

impl<'w> Resolver<'w> for Modules<'w> {
    fn resolve(&self, importer: &'w File, import: &Import) -> Resolution<'w> {
        self.crates.resolve(importer, import)
    }

    fn is_test_only(&self, file: &'w File) -> bool {
        self.tree.get_or_init(|| ModuleTree::new(self.workspace)).is_test_only(&self.crates, file)
    }

    fn aliases(&self) -> Vec<Alias> {
        self.crates.aliases()
    }
}
