//! Calls, and the built-in functions that stand for syntax.

use compact_str::format_compact;
use ruff_python_ast::{self as ast, Expr};

use super::{Lowerer, start};
use crate::facts::{Argument, CallKind, ExpressionId, Import, Name, Operator, Value};

impl<'a> Lowerer<'a> {
    pub(super) fn call(&mut self, call: &'a ast::ExprCall) -> ExpressionId {
        if let Some(built_in) = self.built_in(call) {
            return built_in;
        }
        let callee = self.expression(&call.func);
        let arguments = self.arguments(&call.arguments);
        self.builder.call(CallKind::Plain, callee, arguments)
    }

    pub(super) fn arguments(&mut self, arguments: &'a ast::Arguments) -> Vec<Argument> {
        let mut lowered = Vec::with_capacity(arguments.len());
        lowered.extend(arguments.args.iter().map(|it| Argument::from(self.expression(it))));
        lowered.extend(self.keywords(&arguments.keywords));
        lowered
    }

    pub(super) fn keywords(&mut self, keywords: &'a [ast::Keyword]) -> Vec<Argument> {
        let lower = |keyword: &'a ast::Keyword| match keyword.arg.as_deref() {
            Some(key) => Argument { key: Some(key.into()), value: self.expression(&keyword.value) },
            None => self.spread(&keyword.value),
        };
        keywords.iter().map(lower).collect()
    }

    fn built_in(&mut self, call: &'a ast::ExprCall) -> Option<ExpressionId> {
        let (offset, is_bare) = (start(call), call.func.is_name_expr());
        let value = match (self.original_name(&call.func), &*call.arguments.args) {
            ("import_module" | "__import__", _) => return self.dynamic_import(&call.arguments),
            ("format", _) => self.format_call(call)?,
            ("super", _) if is_bare => Value::This,
            ("isinstance" | "issubclass", [subject, types]) if is_bare => {
                let operands = vec![self.expression(subject), self.expression(types)];
                Value::Operation(Operator::Test, operands)
            }
            ("dict", []) if is_bare => Value::Table(self.keywords(&call.arguments.keywords)),
            ("getattr", [object, Expr::StringLiteral(name), default @ ..]) if is_bare => {
                let object = self.expression(object);
                let member = self.builder.member(object, name.value.to_str(), start(name));
                let Some(default) = default.first() else { return Some(member) };
                Value::Or(member, self.expression(default))
            }
            _ => return None,
        };
        Some(self.builder.add(value, offset))
    }

    fn dynamic_import(&mut self, arguments: &'a ast::Arguments) -> Option<ExpressionId> {
        let name = arguments.find_argument_value("name", 0)?;
        let (mut module, is_computed) = match name {
            Expr::StringLiteral(literal) => (Name::from(literal.value.to_str()), false),
            _ => {
                let lowered = self.expression(name);
                (self.literal_start(lowered), true)
            }
        };
        // A relative name is taken to start from this file's package, unless another is spelled out.
        if let Some(Expr::StringLiteral(package)) = arguments.find_argument_value("package", 1)
            && module.starts_with('.')
        {
            module = format_compact!("{}{module}", package.value.to_str());
        }
        Some(self.builder.import(Import { module, is_computed, ..Import::default() }, start(name)))
    }

    fn literal_start(&self, name: ExpressionId) -> Name {
        let facts = &self.builder.facts;
        let Value::Joined(parts) = &facts[name].value else { return Name::default() };
        // `f"{__package__}.{name}"` is the relative name `.{name}`.
        let is_own_package = |part: &&ExpressionId| facts.last_name(**part) == Some("__package__");
        parts.iter().skip_while(is_own_package).map_while(|&part| facts.text(part)).collect()
    }
}
