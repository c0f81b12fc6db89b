//! `cargo xtask`: each task installs the tools that it needs, then does its job.

mod bench;
mod install;
mod page;
mod platforms;
mod verify;

use std::env;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use vaultwright_tools::command;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Build the page and serve it on localhost
    Serve {
        #[arg(long, default_value_t = 8080)]
        port: u16,
    },
    /// Build the page into dist/
    Build,
    /// Run all tests: Rust, then the page in Chromium
    Test,
    /// Run the load tests on the emulators of SQL Server, Snowflake, BigQuery and Databricks
    TestPlatforms {
        only: Option<platforms::Platform>,
        /// Only the tests whose names hold this
        #[arg(long, default_value = "")]
        filter: String,
        /// Also run the black-box cases in this folder
        #[arg(long)]
        suite: Option<std::path::PathBuf>,
    },
    /// Check formatting and run the linters
    Lint,
    /// Run a benchmark
    Bench {
        name: bench::Benchmark,
        /// Passed on to the benchmark
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Install everything that the other tasks need
    Install,
}

fn main() -> ExitCode {
    match perform(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn perform(task: Task) -> Result<()> {
    env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    match task {
        Task::Serve { port } => page::serve(port),
        Task::Build => page::build().map(drop),
        Task::Test => verify::test(),
        Task::TestPlatforms { only, filter, suite } => {
            platforms::test(only, &filter, suite.as_deref())
        }
        Task::Lint => verify::lint(),
        Task::Bench { name, arguments } => name.run(&arguments),
        Task::Install => install::everything(),
    }
}

/// A command from a line of words that need no quoting.
fn line(words: &str) -> Result<Command> {
    let mut words = words.split_whitespace();
    let mut command = command(words.next().context("an empty command")?)?;
    // Build scripts watch the variables that `cargo run` sets, and would rebuild for them.
    let of_this_package =
        |name: &str| ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|start| name.starts_with(start));
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(of_this_package)) {
        command.env_remove(name);
    }
    command.args(words);
    Ok(command)
}

/// Runs the command in view of the user.
fn run(command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program()).file_stem().unwrap_or_default();
    let words = std::iter::once(program).chain(command.get_args());
    let shown = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {shown}");
    let status = command.status().with_context(|| format!("cannot start `{shown}`"))?;
    ensure!(status.success(), "`{shown}` failed");
    Ok(())
}
