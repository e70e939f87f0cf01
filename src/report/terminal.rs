//! `check` for people: planned against found, each finding in its lines, and the verdicts.

use std::collections::HashMap;

use super::layout::{BAD, BOLD, DIM, GOOD, PLAIN, UNSURE, paint, paragraph, table};
use super::{Answer, Verdicts, snippets};
use crate::gates::{Finding, Grader, Mark, Row, Verdict};
use crate::text::printable;

/// With no `grader`, as when the workspace cannot be opened, there is no table.
pub fn render(grader: Option<&Grader>, verdicts: &Verdicts, width: usize) -> String {
    let mut blocks = Vec::from_iter(grader.and_then(|grader| overview(grader, verdicts, width)));
    for answer in verdicts.counted() {
        blocks.extend(verdicts.new_findings(answer).into_iter().map(|it| finding(it, width)));
        if !verdicts.is_repeat(answer) {
            blocks.extend(lack_of_verdict(&answer.verdict, width));
        }
    }
    blocks.push(summary(verdicts, width));
    blocks.join("\n")
}

fn overview(grader: &Grader, verdicts: &Verdicts, width: usize) -> Option<String> {
    let (mut compared, mut places) = (Vec::<Row>::new(), HashMap::<String, usize>::new());
    for Answer { gate, verdict, .. } in verdicts.counted() {
        let earlier = compared.len();
        for row in grader.rows(*gate, verdict) {
            // A later gate may find that what is there is not used.
            match places
                .get(&row.subject)
                .copied()
                .filter(|&it| it < earlier && !row.subject.is_empty())
            {
                Some(place) if compared[place].mark == Mark::Broken => {}
                Some(place) => {
                    (compared[place].mark, compared[place].found) = (row.mark, row.found)
                }
                None => {
                    places.insert(row.subject.clone(), compared.len());
                    compared.push(row);
                }
            }
        }
    }
    let mut rows = vec![["", "Planned", "Found"].map(|heading| (BOLD, heading.to_owned()))];
    rows.extend(compared.into_iter().map(|row| {
        let (style, sign) = match row.mark {
            Mark::Kept => (GOOD, "✓"),
            Mark::Broken => (BAD, "✗"),
            Mark::Unknown => (UNSURE, "?"),
        };
        let found = if row.mark == Mark::Kept { PLAIN } else { style };
        [(style, sign.to_owned()), (PLAIN, row.planned), (found, row.found)]
    }));
    (rows.len() > 1).then(|| table(&rows, width))
}

/// The renderer does not wrap a title, so the first lines of a block are written here.
fn headline(label: &str, message: &str, width: usize) -> String {
    paragraph(&format!("{label}: {}", paint(BOLD, message)), "    ", width) + "\n"
}

fn finding(finding: &Finding, width: usize) -> String {
    let label = paint(BAD, &format!("error[{}]", finding.code.id()));
    headline(&label, &finding.message, width) + &snippets::render(finding, width)
}

fn lack_of_verdict(verdict: &Verdict, width: usize) -> Option<String> {
    match verdict {
        Verdict::Pass | Verdict::Fail(_) => None,
        Verdict::Error(message) => Some(headline(&paint(BAD, "error"), &printable(message), width)),
        Verdict::NotApplicable(abstention) => {
            let reason = abstention.reason.explanation();
            let label = paint(UNSURE, &format!("no opinion[{}]", reason.id));
            let help = format!("  = {}: {}", paint(BOLD, "help"), reason.mend);
            let help = paragraph(&help, "          ", width);
            Some(format!("{}{help}\n", headline(&label, &abstention.detail, width)))
        }
    }
}

fn summary(verdicts: &Verdicts, width: usize) -> String {
    let rows = verdicts.all().iter().map(|answer| {
        let Answer { gate, verdict, is_counted } = answer;
        let (style, note) = match verdict {
            Verdict::Pass => (GOOD, gate.title().to_owned()),
            Verdict::Fail(all) => (BAD, tally(all.len(), verdicts.new_findings(answer).len())),
            Verdict::NotApplicable(why) if !is_counted => {
                (DIM, format!("out of scope: {}", why.detail))
            }
            Verdict::NotApplicable(_) => (UNSURE, "neither a pass nor a failure".to_owned()),
            Verdict::Error(_) => (BAD, "could not run".to_owned()),
        };
        let (label, name) = if *is_counted { (verdict.label(), BOLD) } else { ("-", DIM) };
        [(style, label.to_owned()), (name, gate.id().to_owned()), (DIM, note)]
    });
    table(&rows.collect::<Vec<_>>(), width)
}

/// Says why fewer findings are shown than the gate has.
fn tally(all: usize, shown: usize) -> String {
    let findings = if all == 1 { "1 finding".to_owned() } else { format!("{all} findings") };
    match all - shown {
        0 => findings,
        _ if shown == 0 => format!("{findings}, repeating another gate's"),
        folded => format!("{findings}, {folded} repeating another gate's"),
    }
}
