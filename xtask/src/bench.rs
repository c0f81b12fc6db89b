use anyhow::Result;
use clap::ValueEnum;

use crate::{line, run};

#[derive(Clone, Copy, ValueEnum)]
pub enum Benchmark {
    /// Plan and check a model of 2,000 entities
    Check,
    /// Load a million rows on PostgreSQL beside a peer, and time each pattern on both engines
    Loads,
    /// Type into the inspector with 2,000 entities
    Keystroke,
    /// Open, drag and pan the canvas, beside a bare React Flow page
    Canvas,
    /// Hash a million rows in Chromium, beside Papa Parse with hash-wasm
    Hashing,
    /// Rehearse Northwind in the page
    Rehearsal,
    /// Write all scripts for 100 to 20,000 entities, beside `dbt compile`
    Generate,
}

impl Benchmark {
    pub fn run(self, arguments: &[String]) -> Result<()> {
        let mut command = match self {
            Self::Generate => {
                return crate::platforms::with_dbt(|python| {
                    python.arg("dbt_checks.bench").args(arguments);
                });
            }
            Self::Hashing => crate::verify::in_browser("npm start --prefix hashing-peers --")?,
            Self::Canvas => crate::verify::in_browser("npm start --prefix bench --")?,
            Self::Keystroke => {
                crate::verify::in_browser("npm test -- --config keystroke.config.ts")?
            }
            Self::Rehearsal => {
                run(&mut line("cargo build --package vaultwright-cli")?)?;
                crate::verify::in_browser("npm test -- --config rehearsal.config.ts")?
            }
            Self::Loads => line("cargo bench --package vaultwright-sql --bench loads --")?,
            Self::Check => line("cargo bench --package vaultwright-rules --bench check --")?,
        };
        run(command.args(arguments))
    }
}
