use serde::Serialize;

use crate::{Edit, Id, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// It cannot load, or would load wrongly.
    Error,
    /// It is against the standard.
    Warning,
    /// Advice.
    Hint,
}

/// Something that a rule noticed.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The rule's code.
    pub rule: &'static str,
    pub severity: Severity,
    /// The entity, source or table it is about; `None` for the model as a whole.
    pub subject: Option<Id>,
    /// The subject's bare name.
    pub entity: Name,
    /// The way from the subject, or else from the top of the file, to the part at fault.
    pub at: Vec<Step>,
    pub message: String,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// What the button says.
    pub label: String,
    pub edit: Edit,
}

/// One step of a path through the model file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(Name),
    Item(usize),
}

impl From<&str> for Step {
    fn from(field: &str) -> Self {
        Self::Field(field.into())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Item(index)
    }
}

/// A `Vec<Step>` from field names and list positions: `path!["ends", 1, "role"]`.
#[macro_export]
macro_rules! path {
    ($($step:expr),* $(,)?) => { vec![$($crate::Step::from($step)),*] };
}
