//! Each planned store cut off from the code that runs, and each variable renamed in the code alone.

use std::collections::BTreeSet;

use super::rewrite::{change, substitute};
use super::subject::{Cases, Drift, Subject, language};
use super::workers::logging_program;
use crate::gates::{Code, Grader};
use crate::knowledge::Family;
use crate::plan::Resource;
use crate::survey::StoreFile;
use crate::workspace::{Edit, File, path};

pub(super) fn derive(subject: &Subject, cases: &mut Cases) {
    let mut choices = BTreeSet::new();
    for resource in subject.plan.owed_resources() {
        for choice in resource.stores.iter().filter(|&choice| choices.insert(choice)) {
            cut_off(subject, choice, cases);
        }
        if !resource.variables.is_empty() {
            let description = format!("rename {} in the code", resource.variables.join(", "));
            cases.drift(description, rename(subject, resource));
        }
    }
}

/// A store has many uses, so every file that touches its libraries is cut down to its imports.
/// Where it can, the code lives on in a copy that nothing refers to.
fn cut_off(subject: &Subject, choice: &[Family], cases: &mut Cases) {
    let (stores, usage) = (subject.survey.stores(), subject.survey.usage());
    let wired: Vec<_> = choice.iter().copied().filter(|&it| stores.wiring(it).is_some()).collect();
    let Some(family) = wired.first() else { return };
    let footprints: Vec<_> = wired.iter().map(|&family| usage.footprint(family)).collect();
    let mut files: Vec<_> = footprints.iter().flat_map(|it| &it.files).collect();
    files.sort_by_key(|it| it.file.path());
    files.dedup_by_key(|it| it.file.path());
    let copies: Vec<_> = files.iter().zip(0..).filter_map(|(it, at)| unlinked(it, at)).collect();
    let verb = if copies.is_empty() { "empty" } else { "unlink" };
    let drift = if let Some(managed) = footprints.iter().find_map(|it| it.managed) {
        Err(format!("a framework works with it where no code shows ({})", managed.path()))
    } else if let Some(spot) = usage.could_hide() {
        Err(format!("{} {}, and could use it", spot.path, spot.why))
    } else if files.is_empty() {
        Err("no code calls a library of it that a record describes".to_owned())
    } else {
        let mut edits: Vec<_> = files.iter().copied().map(only_imports).chain(copies).collect();
        // A tree with no source left would be no project.
        if subject.workspace.files().filter(|it| language(it).is_some()).count() == files.len() {
            edits.extend(idle_program(files[0].file));
        }
        Ok((edits, Code::PlannedDatastoreUnused))
    };
    cases.drift(format!("{verb} the code that uses {}", family.name()), drift);
}

fn only_imports(code: &StoreFile) -> Edit {
    let text = code.file.text();
    let imports = &text[..text.floor_char_boundary(code.body)];
    let end = imports.rfind(['\n', ';']).map_or(0, |at| at + 1);
    change(code.file.path(), text, &text[..end])
}

/// A new program beside `code`, in its language.
fn idle_program(code: &File) -> Option<Edit> {
    let name = format!("idle.{}", path::extension(code.path()));
    let file = path::join(path::parent(code.path()), &name)?;
    Some(Edit::Create { file, text: logging_program(code)? })
}

/// A copy of the file, under a path and with names that no other code knows.
fn unlinked(code: &StoreFile, number: usize) -> Option<Edit> {
    let mut text = code.file.text().to_owned();
    for name in code.names.as_ref()? {
        text = substitute(&text, &[name], &format!("Unlinked{name}"));
    }
    let name = format!("unlinked/part{number}.{}", path::extension(code.file.path()));
    Some(Edit::Create { file: path::join(code.home, &name)?, text })
}

/// Env, compose and infrastructure files keep the planned name.
fn rename(subject: &Subject, resource: &Resource) -> Drift {
    let (names, survey) = (&resource.variables, subject.survey);
    if names.iter().any(|name| survey.variables().connection_string_for(name).is_some()) {
        return Err("any connection string that the code reads stands for it".to_owned());
    }
    let readers = names.iter().flat_map(|name| survey.reads().files_holding(name));
    let readers: BTreeSet<_> = readers.map(|it| it.path()).collect();
    let files = subject
        .workspace
        .files()
        .filter(|it| language(it).is_some() || readers.contains(it.path()));
    let edits = files.filter_map(|file| {
        let text = renamed(file.text(), names);
        (text != file.text()).then(|| change(file.path(), file.text(), &text))
    });
    let edits: Vec<_> = edits.collect();
    // A read that does not spell the name shows only once those that do are gone.
    let after = subject.workspace.edited(&edits).map_err(|cause| cause.to_string())?;
    let grader = Grader::new(&after, survey.knowledge(), None);
    let answer = grader.survey().reads().answer(names);
    if let Some(spot) = answer.clone().blind_spot() {
        return Err(format!("{} {}, and could read it", spot.path, spot.why));
    }
    match answer.found().map(|read| (read.path(), read.line())) {
        Some((file, (number, line))) if edits.is_empty() || renamed(line, names) == line => Err(
            format!("{file}:{number} may read it unspelled: through a library or a computed name"),
        ),
        _ => Ok((edits, Code::PlannedVariableNotRead)),
    }
}

fn renamed(text: &str, names: &[String]) -> String {
    names.iter().enumerate().fold(text.to_owned(), |text, (number, name)| {
        let new = format!("RENAMED_SETTING_{number}");
        let text = substitute(&text, &[name, &name.replace("__", ":")], &new);
        // Code asks for `Section__Key` by the key alone.
        match name.rsplit_once("__") {
            Some((_, key)) => text.replace(&format!("\"{key}\""), &format!("\"{new}\"")),
            None => text,
        }
    })
}
