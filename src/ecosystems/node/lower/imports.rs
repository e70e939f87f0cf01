//! Imports, whether declared or called for, and the test of being the main module.

use oxc_ast::ast::{
    self, BinaryOperator, BindingPattern, Expression, ImportDeclarationSpecifier, MemberExpression,
    TSModuleReference,
};

use super::expressions::terms;
use super::lowerer::Lowerer;
use crate::facts::{BranchKind, ExpressionId, Import, Lowering, Name, Value};

/// The start of a name that is known only to be a path, and so no package's.
const ANY_PATH: &str = "/";

impl Lowerer {
    pub fn import(&mut self, module: &ast::StringLiteral, member: Option<&str>) -> ExpressionId {
        let (name, member) = (module.value.as_str().into(), member.map(Name::from));
        self.out.import(Import { module: name, member, ..Import::default() }, self.at(module))
    }

    pub fn import_declaration(&mut self, import: &ast::ImportDeclaration) {
        // A declaration that was cut off has been closed with an empty name.
        if import.import_kind.is_type() || import.source.value.is_empty() {
            return;
        }
        let specifiers = import.specifiers.as_ref().map_or(&[][..], |all| all);
        if specifiers.is_empty() {
            self.import(&import.source, None);
        }
        for specifier in specifiers {
            let member = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) if it.import_kind.is_type() => {
                    continue;
                }
                ImportDeclarationSpecifier::ImportSpecifier(it) => {
                    Some(it.imported.name().as_str())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default"),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            let value = self.import(&import.source, member);
            self.out.variable(&specifier.local().name, value, self.at(specifier));
        }
    }

    pub fn import_equals(&mut self, import: &ast::TSImportEqualsDeclaration) {
        let value = match &import.module_reference {
            _ if import.import_kind.is_type() => return,
            TSModuleReference::ExternalModuleReference(it) => self.import(&it.expression, None),
            TSModuleReference::IdentifierReference(it) => self.name(&it.name, import),
            TSModuleReference::QualifiedName(it) => {
                let left = self.type_name(&it.left);
                self.out.member(left, &it.right.name, self.at(&it.right))
            }
        };
        self.out.variable(&import.id.name, value, self.at(import));
    }

    /// The import that a call stands for, if it loads modules.
    pub fn loading_call(&mut self, call: &ast::CallExpression) -> Option<ExpressionId> {
        let argument = call.arguments.first()?.as_expression()?;
        if self.is_require(&call.callee) {
            return Some(self.load(argument));
        }
        let callee = call.callee.get_inner_expression().as_member_expression()?;
        let patterns = match (callee.object(), callee.static_property_name()?, argument) {
            (Expression::ImportMeta(_), "glob", Expression::ArrayExpression(all)) => {
                all.elements.iter().filter_map(|it| it.as_expression()).collect()
            }
            (Expression::ImportMeta(_), "glob" | "globEager" | "webpackContext", _) => {
                vec![argument]
            }
            (object, "context", _) if object.is_specific_id("require") => vec![argument],
            _ => return None,
        };
        let mut imports = Vec::new();
        for pattern in patterns {
            let (text, _) = literal_start(pattern);
            let start = text.split(['*', '{', '[', '?']).next().unwrap_or_default();
            if !start.starts_with('!') {
                let import =
                    Import { module: start.into(), is_computed: true, ..Import::default() };
                imports.push(self.out.import(import, self.at(pattern)));
            }
        }
        Some(if let [only] = imports[..] { only } else { self.unknown(imports, call) })
    }

    /// `import(name)` or `require(name)`.
    pub fn load(&mut self, name: &Expression) -> ExpressionId {
        if let Expression::ConditionalExpression(choice) = name.get_inner_expression() {
            let branch = self.out.branch(BranchKind::Condition);
            let condition = self.expression(&choice.test);
            self.out.add_condition(branch, condition);
            let arms = [&choice.consequent, &choice.alternate].into_iter();
            let loaded =
                arms.filter_map(|it| self.nested(|this| this.in_arm(branch, |this| this.load(it))));
            let loaded = loaded.collect();
            return self.add(Value::OneOf(loaded), name);
        }
        let (module, is_whole) = literal_start(name);
        if !is_whole {
            self.expression(name);
        }
        self.out
            .import(Import { module, is_computed: !is_whole, ..Import::default() }, self.at(name))
    }

    /// Lowers `const { a, b } = require("c")` as an import of each name, if that is what it is.
    pub fn bind_loaded(&mut self, pattern: &BindingPattern, value: &Expression) -> bool {
        let BindingPattern::ObjectPattern(object) = pattern else { return false };
        let Some(Expression::StringLiteral(module)) = self.loaded_name(value) else { return false };
        let is_plain = object.properties.iter().all(|property| property.key.name().is_some());
        if !is_plain || object.rest.is_some() || object.properties.is_empty() {
            return false;
        }
        for property in &object.properties {
            let value = self.import(module, property.key.name().as_deref());
            self.bind(&property.value, value);
        }
        true
    }

    fn loaded_name<'e, 'a>(&self, value: &'e Expression<'a>) -> Option<&'e Expression<'a>> {
        let value = match value.get_inner_expression() {
            Expression::AwaitExpression(it) => it.argument.get_inner_expression(),
            other => other,
        };
        match value {
            Expression::ImportExpression(it) => Some(&it.source),
            Expression::CallExpression(it) if self.is_require(&it.callee) => {
                it.arguments.first()?.as_expression()
            }
            _ => None,
        }
    }

    fn is_require(&self, callee: &Expression) -> bool {
        match callee.get_inner_expression() {
            Expression::Identifier(it) => {
                let name = it.name.as_str();
                name.trim_matches('_') == "require" || self.requires.contains(name)
            }
            Expression::StaticMemberExpression(it) => match it.property.name.as_str() {
                "getBuiltinModule" => true,
                "require" => {
                    matches!(it.object, Expression::ImportMeta(_))
                        || it.object.is_specific_id("module")
                }
                _ => false,
            },
            other => makes_require(other),
        }
    }

    pub fn note_require(&mut self, name: &str, value: Option<&Expression>) {
        if value.is_some_and(|it| makes_require(it) || it.is_specific_id("require")) {
            self.requires.insert(name.into());
        }
    }

    /// `require.main` and `import.meta.main` are read to ask whether this file was started.
    pub fn note_entry(&mut self, member: &MemberExpression) {
        if member.static_property_name() == Some("main")
            && (matches!(member.object(), Expression::ImportMeta(_))
                || member.object().is_specific_id("require"))
        {
            let offset = self.at(member);
            self.out.facts.entry.get_or_insert(offset);
        }
    }
}

fn makes_require(value: &Expression) -> bool {
    matches!(value.get_inner_expression(), Expression::CallExpression(it) if it.callee_name() == Some("createRequire"))
}

/// `pathToFileURL(a)`, or its `href`.
fn is_file_address(name: &Expression) -> bool {
    let address = name.as_member_expression().map_or(name, MemberExpression::object);
    matches!(address, Expression::CallExpression(it) if it.callee_name() == Some("pathToFileURL"))
}

/// What a module's name is sure to start with, and whether that is all of it.
fn literal_start(name: &Expression) -> (Name, bool) {
    let (parts, separator) = match name.get_inner_expression() {
        Expression::BinaryExpression(it) if it.operator == BinaryOperator::Addition => {
            (terms(it), "")
        }
        Expression::CallExpression(it) if matches!(it.callee_name(), Some("join" | "resolve")) => {
            let parts: Vec<_> = it.arguments.iter().map_while(|it| it.as_expression()).collect();
            if !parts.first().is_some_and(|first| first.is_specific_id("__dirname")) {
                return (ANY_PATH.into(), false);
            }
            (parts, "/")
        }
        _ if is_file_address(name) => return (ANY_PATH.into(), false),
        other => (vec![other], ""),
    };
    let mut start = Name::default();
    for (place, part) in parts.into_iter().enumerate() {
        start.push_str(if place == 0 { "" } else { separator });
        match part {
            Expression::StringLiteral(it) => start.push_str(&it.value),
            Expression::TemplateLiteral(it) => {
                start.extend(it.quasis.first().map(|first| first.value.raw.as_str()));
                if !it.expressions.is_empty() {
                    return (start, false);
                }
            }
            _ if place == 0 && part.is_specific_id("__dirname") => start.push('.'),
            _ => return (start, false),
        }
    }
    (start, true)
}
