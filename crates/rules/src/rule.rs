use std::fmt::Display;

use vaultwright_model::{Edit, Finding, Fix, Id, Name, Severity, Step};
use vaultwright_plan::Problem;

use crate::review::Review;

/// A rule and its manual entry.
pub struct Rule {
    /// Findings, waivers and the manual know the rule by this, so it never changes.
    pub code: &'static str,
    pub severity: Severity,
    pub title: &'static str,
    pub why: &'static str,
    /// Parts of model files that break the rule. The manual says what they are added to.
    pub wrong: &'static [&'static str],
    /// One that keeps it.
    pub right: &'static str,
    /// `None` for a rule that only words what the plan could not resolve.
    pub(crate) check: Option<fn(&Review, &mut Vec<Finding>)>,
}

impl Rule {
    pub(crate) const ERROR: Self = Self {
        code: "",
        severity: Severity::Error,
        title: "",
        why: "",
        wrong: &[],
        right: "",
        check: None,
    };
    pub(crate) const WARNING: Self = Self { severity: Severity::Warning, ..Self::ERROR };
    pub(crate) const HINT: Self = Self { severity: Severity::Hint, ..Self::ERROR };

    pub(crate) fn on(&self, subject: Id, at: Vec<Step>, message: String) -> Finding {
        Finding { subject: Some(subject), ..self.on_model(at, message) }
    }

    pub(crate) fn on_model(&self, at: Vec<Step>, message: String) -> Finding {
        let (rule, severity) = (self.code, self.severity);
        Finding {
            rule,
            severity,
            subject: None,
            entity: Name::default(),
            at,
            message,
            fixes: vec![],
        }
    }

    pub(crate) fn about(&self, problem: &Problem, message: String) -> Finding {
        self.on(problem.subject, problem.at.clone(), message)
    }
}

/// Adds fixes to a finding.
pub trait Offer: Sized {
    fn fixes(self, fixes: impl IntoIterator<Item = (String, Edit)>) -> Self;

    /// With no edit, nothing is offered.
    fn fix(self, label: impl Into<String>, edit: impl Into<Option<Edit>>) -> Self {
        self.fixes(edit.into().map(|edit| (label.into(), edit)))
    }
}

impl Offer for Finding {
    fn fixes(mut self, fixes: impl IntoIterator<Item = (String, Edit)>) -> Self {
        const MOST: usize = 4;
        self.fixes.extend(fixes.into_iter().take(MOST).map(|(label, edit)| Fix { label, edit }));
        self
    }
}

/// Such as "`a`, `b` and 7 more".
pub fn listed<T: Display>(names: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 4;
    let mut names = names.into_iter();
    let mut shown: Vec<String> =
        names.by_ref().take(MOST).map(|name| format!("`{name}`")).collect();
    let last = match names.count() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}
