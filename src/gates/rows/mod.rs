//! What was planned beside what was found: the gates' rows in the table of `check`.
//!
//! A row takes its mark from the gate's findings, and asks the survey only what the gate has asked.

mod routes;
mod row;
mod services;
mod stores;
mod usage;

pub(super) use routes::routes;
pub use row::{Mark, Row};
pub(super) use services::services;
pub(super) use stores::stores;
pub(super) use usage::usage;
