mod models;
mod scale;
mod summary;

use std::env;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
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
    /// Import 830 generated tables or the files given, on the command line and in the page
    Import,
    /// Rehearse Northwind in the page
    Rehearsal,
    /// Write all scripts for 100 to 20,000 entities, beside `dbt compile`
    Generate,
    /// Time each feature up to 20,000 entities and 1,000 columns; `cli` or `page` runs only those
    Scale,
}

/// Runs each benchmark in a process of its own, and goes on if one fails.
pub fn all() -> Result<()> {
    let (mut table, mut failed) =
        ("| benchmark | job | result |\n|---|---|---|\n".to_owned(), vec![]);
    for benchmark in Benchmark::value_variants().iter().filter_map(ValueEnum::to_possible_value) {
        let (name, mut xtask) = (benchmark.get_name(), Command::new(env::current_exe()?));
        let done = xtask.args(["bench", name]).stderr(Stdio::inherit()).output()?;
        let printed = String::from_utf8(done.stdout)?;
        eprint!("{printed}");
        match done.status.success() {
            true => table += &summary::rows(name, &printed),
            false => failed.push(name.to_owned()),
        }
    }
    print!("\n{table}");
    ensure!(failed.is_empty(), "these benchmarks failed: {}", failed.join(", "));
    Ok(())
}

impl Benchmark {
    pub fn run(self, arguments: &[String]) -> Result<()> {
        let mut command = match self {
            Self::Scale => return scale::measure(arguments),
            Self::Generate => {
                return crate::platforms::with_dbt(
                    &crate::platforms::command_line(true)?,
                    |python| {
                        python.arg("dbt_checks.bench").args(arguments);
                    },
                );
            }
            Self::Hashing => crate::verify::in_browser("npm start --prefix hashing-peers --")?,
            Self::Canvas => crate::verify::in_browser("npm start --prefix bench --")?,
            Self::Keystroke => {
                crate::verify::in_browser("npm test -- --config keystroke.config.ts")?
            }
            Self::Import => {
                run(&mut line("cargo build --release --package vaultwright-cli")?)?;
                let files: Result<Vec<_>, _> = arguments.iter().map(std::path::absolute).collect();
                let mut bench = crate::verify::in_browser("npm test -- --config import.config.ts")?;
                return run(bench.env("DUMP", std::env::join_paths(files?)?));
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
