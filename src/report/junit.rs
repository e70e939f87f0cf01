//! JUnit XML: a test case for each gate that counts.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::Verdicts;
use super::markers::finding_line;
use crate::gates::{Class, Gate, Verdict};
use crate::text::printable;

type Xml = Writer<Vec<u8>>;

/// The child of a test case that did not pass.
struct Problem {
    element: &'static str,
    message: String,
    body: String,
}

/// No opinion is an error and never `skipped`, which CI shows as green.
fn problem(verdict: &Verdict) -> Option<Problem> {
    let (element, message, body) = match verdict {
        Verdict::Pass => return None,
        Verdict::Fail(findings) => {
            let lines: Vec<_> = findings.iter().map(finding_line).collect();
            ("failure", verdict.codes().join(", "), lines.join("\n"))
        }
        Verdict::NotApplicable(abstention) => {
            let reason = abstention.reason.explanation();
            let body = format!("[{}] {}. {}", reason.id, abstention.detail, reason.mend);
            ("error", reason.id.to_owned(), body)
        }
        Verdict::Error(message) => ("error", "could not run".to_owned(), printable(message).into()),
    };
    Some(Problem { element, message, body })
}

pub fn render(verdicts: &Verdicts) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_suites(&mut xml, verdicts).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n"
}

fn write_suites(xml: &mut Xml, verdicts: &Verdicts) -> io::Result<()> {
    let problems = || verdicts.counted().filter_map(|answer| problem(&answer.verdict));
    let count = |element| problems().filter(|problem| problem.element == element).count();
    let [tests, failures, errors] = [verdicts.counted().count(), count("failure"), count("error")]
        .map(|count| count.to_string());
    let totals =
        [("name", "fidelity"), ("tests", &tests), ("failures", &failures), ("errors", &errors)];
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals);
        let cases = |xml: &mut Xml| {
            write_uncounted(xml, verdicts)?;
            verdicts.counted().try_for_each(|it| write_case(xml, it.gate, &it.verdict))
        };
        suite.write_inner_content(cases).map(drop)
    })?;
    Ok(())
}

/// As properties of the suite, since any test case would move a pass rate, even a skipped one.
fn write_uncounted(xml: &mut Xml, verdicts: &Verdicts) -> io::Result<()> {
    let uncounted = Vec::from_iter(verdicts.all().iter().filter(|answer| !answer.is_counted));
    if uncounted.is_empty() {
        return Ok(());
    }
    xml.create_element("properties").write_inner_content(|xml| {
        uncounted.iter().try_for_each(|answer| {
            let property = [("name", answer.gate.id()), ("value", Class::OutOfScope.id())];
            xml.create_element("property").with_attributes(property).write_empty().map(drop)
        })
    })?;
    Ok(())
}

fn write_case(xml: &mut Xml, gate: Gate, verdict: &Verdict) -> io::Result<()> {
    let names = [("classname", "fidelity"), ("name", gate.id())];
    let case = xml.create_element("testcase").with_attributes(names);
    match problem(verdict) {
        None => case.write_empty()?,
        Some(problem) => case.write_inner_content(|xml| {
            xml.create_element(problem.element)
                .with_attributes([("type", verdict.label()), ("message", &problem.message)])
                .write_text_content(BytesText::new(&problem.body))
                .map(drop)
        })?,
    };
    Ok(())
}
