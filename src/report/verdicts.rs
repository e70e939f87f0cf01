//! What every format of `check` is made from.

use crate::gates::{Finding, Gate, Selection, Verdict, exit_code};

/// What each gate that was asked answered.
pub struct Verdicts(Vec<Answer>);

pub struct Answer {
    pub gate: Gate,
    pub verdict: Verdict,
    /// See [`Selection::counts`].
    pub is_counted: bool,
}

impl Verdicts {
    pub fn new(verdicts: Vec<(Gate, Verdict)>, selection: &Selection) -> Self {
        let answer =
            |(gate, verdict)| Answer { gate, is_counted: selection.counts(&verdict), verdict };
        Self(verdicts.into_iter().map(answer).collect())
    }

    pub fn all(&self) -> &[Answer] {
        &self.0
    }

    pub fn counted(&self) -> impl Iterator<Item = &Answer> {
        self.0.iter().filter(|answer| answer.is_counted)
    }

    pub fn exit_code(&self) -> u8 {
        exit_code(self.counted().map(|answer| &answer.verdict))
    }

    /// The findings of `answer` whose cause no earlier gate has reported.
    pub fn new_findings<'a>(&self, answer: &'a Answer) -> Vec<&'a Finding> {
        let is_new = |found: &&Finding| {
            !self.before(answer).flat_map(Verdict::findings).any(|other| found.repeats(other))
        };
        answer.verdict.findings().iter().filter(is_new).collect()
    }

    /// Whether an earlier gate said just the same, such as that a service has no analyser.
    pub fn is_repeat(&self, answer: &Answer) -> bool {
        self.before(answer).any(|verdict| *verdict == answer.verdict)
    }

    fn before(&self, answer: &Answer) -> impl Iterator<Item = &Verdict> {
        self.0.iter().take_while(|other| other.gate != answer.gate).map(|other| &other.verdict)
    }
}
