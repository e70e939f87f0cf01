//! All that is particular to a language: its manifests, its lowering to facts, and how its imports
//! resolve. What is true of one library is a record in `knowledge`.

mod analyser;
mod dotnet;
mod go;
mod jvm;
mod manifest;
mod node;
mod php;
mod python;
mod registry;
mod ruby;
mod rust;
mod shared;
mod syntax;

pub use analyser::{Alias, Analyser, Habits, Meaning, Neighbours, Origin, Resolution, Resolver};
pub use manifest::{Command, Manifest, Package};
pub use registry::{analyser, habits};
