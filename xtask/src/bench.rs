use anyhow::Result;
use clap::ValueEnum;

use crate::{line, run};

#[derive(Clone, Copy, ValueEnum)]
pub enum Benchmark {
    /// Plan and check a model of 2,000 entities
    Check,
}

impl Benchmark {
    pub fn run(self, arguments: &[String]) -> Result<()> {
        let mut command = match self {
            Self::Check => line("cargo bench --package vaultwright-rules --bench check --")?,
        };
        run(command.args(arguments))
    }
}
