//! Routes that annotations on classes and methods declare.

mod classes;
mod mapping;
mod placing;

pub use classes::Controllers;
