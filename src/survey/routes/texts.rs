//! The texts that paths are made of.

use crate::formats::{Piece, interpolated};
use crate::knowledge::UNKNOWN;
use crate::program::{Evaluator, Program, Site};

/// The texts that the evaluator gives an expression, a setting's default among them.
pub(super) fn texts_at(program: &Program, site: Site) -> Vec<String> {
    let values = program.ecosystem(site.file).map(|it| Evaluator::new(program, it).values(site));
    values.iter().flatten().filter_map(|it| it.text().map(str::to_owned)).collect()
}

/// A placeholder such as `${api.base:/api}` is its default.
pub(super) fn with_defaults(text: &str) -> String {
    with_settings(text, &|_| None)
}

/// A placeholder is what `setting` gives for its name, or else its default.
pub(super) fn with_settings(text: &str, setting: &dyn Fn(&str) -> Option<String>) -> String {
    if !text.contains("${") && !text.contains('%') {
        return text.to_owned();
    }
    let pieces = interpolated(text).into_iter().map(|piece| match piece {
        Piece::Text(text) => text,
        Piece::Variable { name, default } => {
            setting(&name).or(default).unwrap_or(UNKNOWN.to_string())
        }
    });
    pieces.collect()
}
