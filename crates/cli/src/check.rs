use std::path::PathBuf;

use serde_json::json;
use vaultwright_model::{Finding, Severity};
use vaultwright_plan::Plan;

use crate::failure::Failure;
use crate::files::{self, ModelFile};
use crate::report::{self, Locator};

/// Review a model, and show each finding on its line
#[derive(clap::Args)]
pub struct Arguments {
    /// The model file, NAME.vault.yaml
    model: PathBuf,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Also fail on these, for CI
    #[arg(long, value_name = "LEVEL")]
    deny: Option<Deny>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Deny {
    Warnings,
    /// Hints and warnings
    Hints,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let file = ModelFile::open(&arguments.model)?;
    let mut findings = vaultwright_rules::check(&file.model, &Plan::of(&file.model));
    let locator = Locator::new(&file);
    findings.sort_by_cached_key(|finding| (finding.severity, locator.place(finding).line));
    if arguments.json {
        let entry = |finding: &Finding| {
            let Finding { rule, severity, entity, message, .. } = finding;
            let line = locator.place(finding).line;
            json!({"rule": rule, "severity": severity, "entity": entity, "message": message, "line": line})
        };
        let entries: Vec<_> = findings.iter().map(entry).collect();
        files::print(format!("{:#}\n", json!({"findings": entries})))?;
    } else {
        let shown: String = findings.iter().map(|finding| locator.show(finding)).collect();
        let tally = report::tally(&findings);
        files::print_styled(&format!("{shown}{}: {tally}\n", file.path.display()))?;
    }
    let least = match arguments.deny {
        None => Severity::Error,
        Some(Deny::Warnings) => Severity::Warning,
        Some(Deny::Hints) => Severity::Hint,
    };
    match findings.iter().any(|finding| finding.severity <= least) {
        true => Err(Failure::Findings),
        false => Ok(()),
    }
}
