use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use annotate_snippets::{Group, Level};

use crate::report;

pub const EXIT_CODES: &str = "Exit codes: 0 done; 1 the model has errors, or fails --deny or --check; 2 bad usage, or a file that cannot be read or written.";

/// Why a command did not do its job.
#[derive(Debug)]
pub enum Failure {
    /// The model has errors, or is not as it was asked to be. Why has been shown.
    Findings,
    /// Bad usage, or a file that cannot be read or written; the text is ready to show.
    Unusable(String),
}

impl Failure {
    pub fn usage(message: impl Display) -> Self {
        let title = Level::ERROR.primary_title(message.to_string());
        Self::Unusable(report::render(&[Group::with_title(title)]))
    }

    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::usage(format_args!("{}: {cause}", path.display()))
    }

    pub fn report(self) -> ExitCode {
        match self {
            Self::Findings => ExitCode::from(1),
            Self::Unusable(text) => {
                anstream::eprintln!("{text}");
                ExitCode::from(2)
            }
        }
    }
}
