//! Telling a statement that moves data from one that only pings a server or shapes its schema.

use super::flow::Flow;
use crate::facts::{DefinitionKind, Value};
use crate::knowledge::Words;
use crate::program::{Evaluator, Possible, Site};

const UPKEEP: &str = "create, alter, drop, pragma, begin, commit, rollback, vacuum, set, use, show, grant, comment on, if, do, end, go";
const PINGS: &str = "select 1, select 0, select true, select now, select version, select current*, select getdate, select sysdate, select sqlite_version, select sqlite version";

/// Whether the text is SQL that reads or writes a table.
pub(super) fn moves_data(text: &str) -> bool {
    let is_long_enough = text.len() > 12 && text.contains(char::is_whitespace);
    is_long_enough
        && text.split(';').map(Words::of).any(|words| {
            let is_catalogue =
                words.has("dual, information*, sqlite master, pg*, sys.*, sysobjects");
            words.starts_with("select, with") && words.has("from") && !is_catalogue
                || words.has("insert into, delete from, merge into, replace into, insert or")
                || words.starts_with("update") && words.has("set")
        })
}

pub(super) fn is_trivial(text: &str) -> bool {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("--"));
    let words = Words::of(&Vec::from_iter(code).join(" "));
    // `create-order` and `show_times` are names.
    let first = Vec::from_iter(
        text.lines()
            .filter(|it| !it.trim_start().starts_with("--"))
            .flat_map(str::split_whitespace)
            .take(2),
    );
    let is_sentence =
        first.len() == 2 && first[0].trim_end_matches(';').chars().all(char::is_alphabetic);
    let is_upkeep = words.starts_with(UPKEEP) && is_sentence
        || words.iter().eq(["begin"])
        || words.iter().eq(["commit"])
        || words.iter().eq(["rollback"]);
    (is_upkeep || words.starts_with(PINGS) && words.len() < 8 || words.iter().eq(["ping"]))
        && !moves_data(text)
}

impl Flow<'_, '_> {
    /// Whether all that the call can run is a ping or a change of schema.
    pub fn is_trivial_statement(&self, site: Site) -> bool {
        self.runs_only_trivia(site, true)
    }

    fn runs_only_trivia(&self, site: Site, may_ask_callers: bool) -> bool {
        let module = self.program.module(site.file);
        let facts = &module.facts;
        let Some(call) = facts.call(site.expression) else { return false };
        // A context may come first.
        call.arguments.iter().take(2).enumerate().any(|(place, argument)| {
            let mut statement = argument.value;
            match &facts[statement].value {
                Value::Table(entries)
                    if entries.len() == 1 && entries[0].key.as_deref() == Some("ping") =>
                {
                    return true;
                }
                Value::Call(inner) if place == 0 && inner.arguments.len() == 1 => {
                    statement = inner.arguments[0].value
                }
                _ => {}
            }
            if let Value::Name(name) = &facts[statement].value
                && let Some(&parameter) = module.lookup(facts[statement].owner, name).first()
                && facts[parameter].kind == DefinitionKind::Parameter
            {
                return may_ask_callers && place == 0 && self.is_only_given_trivia(site, parameter);
            }
            let values = Evaluator::new(self.program, self.ecosystem).values(site.at(statement));
            let is_first = place == 0 || facts.text(call.arguments[0].value).is_none();
            is_first
                && !values.is_empty()
                && values.iter().map(Possible::text).all(|it| it.is_some_and(is_trivial))
        })
    }

    /// `query(text)` passes on what it is given.
    fn is_only_given_trivia(&self, site: Site, parameter: crate::facts::DefinitionId) -> bool {
        let module = self.program.module(site.file);
        let (facts, function) = (&module.facts, module.facts[parameter].owner);
        let defined = facts.expressions().find(|(_, it)| it.value == Value::Defined(function));
        let name = defined.and_then(|(id, _)| module.key_of(id)).unwrap_or(&facts[function].name);
        let mut calls = Vec::new();
        for &file in
            self.files.iter().filter(|&&it| !name.is_empty() && self.program.may_mention(it, name))
        {
            let own = self
                .program
                .module(file)
                .calls_of(name)
                .map(|expression| Site { file, expression });
            calls.extend(own.filter(|&it| it != site && self.counts(it)));
        }
        facts.position_of(parameter) == 0
            && !calls.is_empty()
            && calls.into_iter().all(|it| self.runs_only_trivia(it, false))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pings_and_schemas_are_trivial_and_queries_are_not() {
        let trivial = [
            "SELECT 1",
            "select now() as at",
            "-- tables\nCREATE TABLE a (b int)",
            "SELECT 1 FROM dual",
            "PING",
        ];
        assert_eq!(trivial.iter().find(|it| !is_trivial(it)), None);
        let queries = [
            "SELECT 1 FROM loans WHERE id = $1",
            "select renew($1)",
            "CREATE TABLE a (b int); INSERT INTO a VALUES (1)",
            "set",
            "create",
            "create-order",
            "show_times",
        ];
        assert_eq!(queries.iter().find(|it| is_trivial(it)), None);
    }
}
