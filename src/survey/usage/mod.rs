//! What reached code does: whether it uses each store, and whether a service does anything.

mod activity;
mod calls;
mod flow;
mod footprint;
mod idleness;
mod pages;
mod roots;
mod seeds;
mod statements;
mod stores;

use std::sync::OnceLock;

pub use activity::Emptiness;
pub use footprint::StoreFile;
pub use idleness::Idleness;
pub use stores::StoreUse;

use super::stores::Stores;
use crate::program::Reach;

/// What is worked out once for all questions.
#[derive(Default)]
pub struct Memo {
    /// By unit.
    reaches: OnceLock<Vec<OnceLock<Reach>>>,
}

#[derive(Clone, Copy)]
pub struct Usage<'a, 'w> {
    pub(super) stores: Stores<'a, 'w>,
    pub(super) memo: &'a Memo,
}
