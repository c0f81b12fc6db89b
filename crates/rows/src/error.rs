use std::fmt;

use serde::{Deserialize, Serialize};

/// Why rows cannot be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub struct ReadError {
    /// From 1.
    pub line: Option<usize>,
    pub column: Option<String>,
    pub cause: String,
    /// The option that would settle it.
    pub choice: Option<Choice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Choice {
    Encoding,
    Header,
    Sheet,
    Totals,
    Missing,
    DateOrder,
    DecimalMark,
    Zone,
}

impl ReadError {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { line: None, column: None, cause: cause.into(), choice: None }
    }

    pub fn on_line(line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(cause) }
    }

    pub fn in_column(self, column: &str) -> Self {
        Self { column: Some(column.into()), ..self }
    }

    pub fn settled_by(self, choice: Choice) -> Self {
        Self { choice: Some(choice), ..self }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, &self.column) {
            (Some(line), Some(column)) => write!(f, "line {line}, column {column}: ")?,
            (Some(line), None) => write!(f, "line {line}: ")?,
            (None, Some(column)) => write!(f, "column {column}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.cause)
    }
}

/// A value as a message shows it: short, and on one line.
pub fn excerpt(value: &str) -> String {
    const LONGEST: usize = 40;
    let start: String = value.chars().take(LONGEST).collect();
    let more = if start.len() < value.len() { "…" } else { "" };
    format!("`{}{more}`", start.replace(char::is_control, " "))
}
