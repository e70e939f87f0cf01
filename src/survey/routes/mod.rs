//! Which routes each service serves, at which full paths, and what cannot be listed.
//!
//! `sketch` follows the code that sets an application up, with `registry` keeping its routers.
//! Annotated controllers, routes that files make and hand-written dispatch are read beside it.

mod by_hand;
mod controllers;
mod files;
mod handlers;
mod invoke;
mod listing;
mod login;
mod mounting;
mod proxies;
mod registry;
mod resources;
mod route;
mod serving;
mod sketch;
mod stubs;
mod value;
mod verbs;

pub use listing::{Memo, Routes};
pub use route::{Listing, Route, Standing as RouteStanding};
pub use serving::Serving;
