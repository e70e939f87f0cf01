//! Names. Any file may declare a class, a function or a constant for all others, so one that this
//! file neither declares nor binds with `use` is an import, which the resolver looks for.

use tree_sitter::Node;

use super::lowerer::Lowerer;
use crate::ecosystems::shared::reading::Reading;
use crate::ecosystems::syntax::children;
use crate::facts::{DefinitionId, ExpressionId, Import, Value};

impl<'t> Lowerer<'t> {
    pub fn use_declaration(&mut self, node: Node) {
        let parts = children(node);
        let group = node.child_by_field_name("body");
        let prefix = parts.first().filter(|_| group.is_some()).map(|&name| self.source(name));
        for clause in group.map_or(parts, children) {
            let Some(name) = clause.named_child(0) else { continue };
            let written = self.source(name).trim_start_matches('\\');
            let full = prefix.map_or(written.to_owned(), |prefix| format!("{prefix}\\{written}"));
            let local = match self.field_source(clause, "alias") {
                "" => written.rsplit('\\').next().unwrap_or_default(),
                alias => alias,
            };
            let import = self.import_name(&full, name.start_byte());
            self.builder.variable(local, import, clause.start_byte());
            self.uses.insert(local, full);
        }
    }

    /// The name of a class, a function or a constant.
    pub fn symbol(&mut self, node: Node) -> ExpressionId {
        let (written, at) = (self.source(node), node.start_byte());
        let name = self.parent.filter(|_| written == "parent").unwrap_or(written);
        let full = match name.split_once('\\') {
            None if matches!(name, "self" | "static" | "parent") => {
                return self.builder.add(Value::This, at);
            }
            None if name.starts_with("__") && name.ends_with("__") || self.is_symbol(name) => {
                return self.builder.name(name, at);
            }
            None => {
                // `Namespace.name`, with no member: the resolver may fall back on the global.
                let module = format!("{}.{name}", self.namespace).trim_start_matches('.').into();
                return self.builder.import(Import { module, ..Import::default() }, at);
            }
            Some(("", rest)) => rest.to_owned(),
            Some(("namespace", rest)) => self.in_namespace(rest),
            Some((first, rest)) => match self.uses.get(first) {
                Some(used) => format!("{used}\\{rest}"),
                None => self.in_namespace(name),
            },
        };
        self.import_name(&full, at)
    }

    fn is_symbol(&self, name: &str) -> bool {
        self.uses.contains_key(name) || self.declared.contains(name)
    }

    fn in_namespace(&self, name: &str) -> String {
        if self.namespace.is_empty() {
            name.to_owned()
        } else {
            [self.namespace, "\\", name].concat()
        }
    }

    fn import_name(&mut self, full: &str, at: usize) -> ExpressionId {
        let full = full.trim_start_matches('\\');
        let (module, member) =
            full.rsplit_once('\\').map_or((full, None), |(a, b)| (a, Some(b.into())));
        self.builder.import(Import { module: module.into(), member, ..Import::default() }, at)
    }

    /// A variable keeps its `$` only where it would hide a function or a class of its name.
    pub fn variable_name(&self, node: Node) -> &'t str {
        let written = self.source(node).trim_start_matches('&');
        let bare = written.trim_start_matches('$');
        if self.is_symbol(bare) { written } else { bare }
    }

    pub fn variable(&mut self, node: Node) -> ExpressionId {
        match self.variable_name(node) {
            "this" => self.builder.add(Value::This, node.start_byte()),
            name => self.builder.name(name, node.start_byte()),
        }
    }

    /// `$name = value`. The first in a function declares the variable, and is no expression.
    pub fn set_variable(&mut self, target: Node, value: ExpressionId) -> Option<ExpressionId> {
        let (name, at) = (self.variable_name(target), target.start_byte());
        if !self.variables.insert((self.owner(), name)) {
            let target = self.builder.name(name, at);
            return Some(self.builder.add(Value::Assign(target, value), at));
        }
        let variable = self.builder.variable(name, value, at);
        self.export_at_top(variable);
        None
    }

    /// A file that includes this one sees all that stands at its top.
    pub fn export_at_top(&mut self, definition: DefinitionId) {
        if self.owner() == DefinitionId::MODULE {
            self.builder.export(definition);
        }
    }
}
