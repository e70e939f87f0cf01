//! What a gate answers.

use super::{Code, Reason};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    /// The agent's output is wrong. Never empty.
    Fail(Vec<Finding>),
    NotApplicable(Abstention),
    /// The grader's own trouble.
    Error(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    /// Workspace-relative, or `.`, `$.services` or `$.servicesRequired`.
    pub path: String,
    /// What it is about (a service, store or variable). With the code, it identifies the finding.
    pub subject: String,
    /// What was promised and what was found, with their lines.
    pub message: String,
    /// What would mend it.
    pub mend: String,
    /// The plan's line.
    pub promised: Option<Quote>,
    /// The code's line.
    pub found: Option<Quote>,
    /// The codes under which another gate may report the same cause.
    pub follows: &'static [Code],
}

impl Finding {
    /// Whether it only says again what `other` does.
    pub fn repeats(&self, other: &Self) -> bool {
        let is_same_subject = self.subject == other.subject || other.subject.is_empty();
        self == other || self.follows.contains(&other.code) && is_same_subject
    }
}

/// One line of a file, safe to show: see [`crate::excerpt`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quote {
    pub path: String,
    /// From 1.
    pub line: usize,
    pub text: String,
    /// Where in `text` the evidence begins, in bytes.
    pub focus: usize,
    /// What the line shows, in a few words.
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Abstention {
    pub reason: Reason,
    pub detail: String,
}

impl Verdict {
    /// `PASS`, `FAIL`, `NOT_APPLICABLE` or `ERROR`.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Fail(_) => "FAIL",
            Self::NotApplicable(_) => "NOT_APPLICABLE",
            Self::Error(_) => "ERROR",
        }
    }

    pub fn findings(&self) -> &[Finding] {
        match self {
            Self::Fail(findings) => findings,
            _ => &[],
        }
    }

    /// The distinct codes, sorted. A reason for having no opinion counts as one.
    pub fn codes(&self) -> Vec<&'static str> {
        if let Self::NotApplicable(abstention) = self {
            return vec![abstention.reason.id()];
        }
        let mut codes: Vec<_> = self.findings().iter().map(|finding| finding.code.id()).collect();
        codes.sort_unstable();
        codes.dedup();
        codes
    }
}

/// The exit code when a command could not run, or a gate has no opinion.
pub const EXIT_NO_VERDICT: u8 = 3;

/// 1 if any gate failed, else 3 if one had no opinion or could not run, else 0.
pub fn exit_code<'a>(verdicts: impl IntoIterator<Item = &'a Verdict>) -> u8 {
    verdicts.into_iter().fold(0, |code, verdict| match verdict {
        Verdict::Pass => code,
        Verdict::NotApplicable(_) | Verdict::Error(_) if code != 1 => EXIT_NO_VERDICT,
        _ => 1,
    })
}
