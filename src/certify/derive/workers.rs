//! Each planned worker, left with nothing to do.

use super::rewrite::change;
use super::services::trigger_deletions;
use super::subject::{Built, Cases, Drift, Subject, language};
use crate::gates::Code;
use crate::knowledge::Role;
use crate::workspace::{Edit, File, path};

pub(super) fn derive(subject: &Subject, cases: &mut Cases) {
    for &built in subject.built.iter().filter(|it| it.planned.role == Some(Role::Worker)) {
        cases.drift(format!("empty \"{}\"", built.planned.name), empty(subject, built));
    }
}

fn empty<'w>(subject: &Subject<'_, 'w>, worker: Built<'_, 'w>) -> Drift {
    let (services, own) = (subject.survey.services(), worker.service);
    if let Some(spot) = subject.survey.usage().could_hide_in(own) {
        return Err(format!("{} {}, and could do its work", spot.path, spot.why));
    }
    let others = subject.built.iter().filter(|it| !std::ptr::eq(it.planned, worker.planned));
    let folders: Vec<_> = others.map(|it| it.service.folder).collect();
    let edits = if folders.contains(&own.folder) {
        let start = worker.facet.or(own.is_extra_program.then_some(own.evidence));
        let is_trigger = |file: &File| services.triggers(own).any(|it| it.path() == file.path());
        let script = start.map(|it| it.file).filter(|&it| own.is_extra_program || !is_trigger(it));
        let edits = trigger_deletions(subject, worker).or_else(|| Some(vec![only_logs(script?)?]));
        edits.ok_or("it shares its code with another service")?
    } else if let Some(trigger) = services.triggers(own).find(|it| language(it.file).is_none()) {
        return Err(format!("{} may still hand it messages", trigger.path()));
    } else {
        let is_inner = |file: &str, other: &str| {
            path::within(other, own.folder).and(path::within(file, other)).is_some()
        };
        let code = subject.workspace.files().filter(|file| {
            path::within(file.path(), own.folder).is_some()
                && !folders.iter().any(|other| is_inner(file.path(), other))
                && language(file).is_some_and(|it| it.ecosystem == own.ecosystem)
                && !file.text().is_empty()
        });
        let start = subject.survey.usage().start_of(own).file;
        let stub = only_logs(start).ok_or("the file that it starts in cannot be told")?;
        let rest = code.filter(|file| file.path() != start.path());
        rest.map(|file| change(file.path(), file.text(), "")).chain([stub]).collect()
    };
    Ok((edits, Code::PlannedServiceEmpty))
}

fn only_logs(file: &File) -> Option<Edit> {
    let text = logging_program(file)?;
    Some(match file.text() {
        "" => Edit::Append { file: file.path().to_owned(), text },
        before => change(file.path(), before, &text),
    })
}

/// A whole program in the file's language, which does nothing but log.
pub(super) fn logging_program(file: &File) -> Option<String> {
    let program = match path::extension(file.path()) {
        "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" => {
            "setInterval(() => console.log('idle'), 1000);"
        }
        "py" => "if __name__ == '__main__':\n    print('idle')",
        "cs" => "System.Console.WriteLine(\"idle\");",
        "go" => "package main\n\nimport \"log\"\n\nfunc main() { log.Println(\"idle\") }",
        "java" => {
            "class Idle { public static void main(String[] a) { System.out.println(\"idle\"); } }"
        }
        "kt" => "fun main() { println(\"idle\") }",
        "rs" => "fn main() { println!(\"idle\"); }",
        "php" => "<?php\n\necho 'idle';",
        "rb" => "puts 'idle'",
        _ => return None,
    };
    Some(format!("{program}\n"))
}
