//! The `mod` declarations of a file, with those that only tests have.

use std::collections::HashMap;

use tree_sitter::Node;

use super::lower::{Built, Walk};
use crate::ecosystems::syntax;
use crate::facts::Lowering;
use crate::workspace::{File, path};

/// By each path that the file of a declared module may have, whether a build has the declaration.
pub type Declarations = HashMap<String, bool>;

/// `folder` is that of the modules inside the file.
pub fn read(file: &File, folder: &str) -> Declarations {
    let mut found = Declarations::new();
    if let Some(tree) = syntax::parse(&tree_sitter_rust::LANGUAGE.into(), file.text()) {
        let place = Place { folder, base: path::parent(file.path()), is_built: true };
        let mut walk = Walk { text: file.text(), ..Walk::default() };
        walk.declare_modules(tree.root_node(), place, &mut found);
    }
    found
}

/// False only if every build has all of the text's `mod name;`. It spares most files a parse.
pub fn may_leave_out(text: &str) -> bool {
    let Some((_, rest)) = text.split_once("cfg") else { return false };
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    rest.match_indices("mod").any(|(at, keyword)| {
        let after = &rest[at + keyword.len()..];
        let is_keyword = !rest[..at].ends_with(is_in_name) && !after.starts_with(is_in_name);
        let after_name = after.trim_start().trim_start_matches(is_in_name);
        is_keyword && !after_name.trim_start().starts_with('{')
    })
}

/// The names of the files that a `#[path]` in the text could name.
pub fn may_name(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(".rs\"")
        .filter_map(|(at, _)| text[..at + ".rs".len()].rsplit(['"', '/']).next())
}

/// Where a list of items stands.
#[derive(Clone, Copy)]
struct Place<'p> {
    /// The folder of its modules.
    folder: &'p str,
    /// The folder that a `#[path]` starts at.
    base: &'p str,
    is_built: bool,
}

impl Walk<'_> {
    fn declare_modules(&mut self, list: Node, place: Place, found: &mut Declarations) {
        for entry in self.attributed(list).iter().filter(|it| it.node.kind() == "mod_item") {
            let name = entry.node.child_by_field_name("name").map_or("", |it| self.word(it));
            let written = self.module_path(&entry.attributes);
            let target = match written {
                Some(written) => path::join(place.base, written),
                None => path::join(place.folder, name),
            };
            let Some(target) = target else { continue };
            let is_built = place.is_built && entry.built != Built::Never;
            if let Some(body) = entry.node.child_by_field_name("body") {
                let inside = Place { folder: &target, base: &target, is_built };
                self.nested(|walk| walk.declare_modules(body, inside, found));
                continue;
            }
            let files = match written {
                Some(_) => vec![target],
                None => vec![format!("{target}.rs"), format!("{target}/mod.rs")],
            };
            files.into_iter().for_each(|file| *found.entry(file).or_default() |= is_built);
        }
    }
}
