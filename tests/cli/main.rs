//! What users see, through the real binaries.

mod any_gate;
mod check;
mod explain;
mod gate_process;
mod generated;
mod help;
mod inspect;
mod knowledge;
mod out_of_scope;
mod readme;
mod support;
mod vally;
mod workspace_text;
