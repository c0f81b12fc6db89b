//! The `vaultwright` command: arguments, files and exit codes.

mod check;
mod failure;
mod files;
mod hash;
mod render;
mod report;

use std::process::ExitCode;

use clap::Parser;

/// Checks Data Vault models and generates the SQL that loads them.
#[derive(Parser)]
#[command(name = "vaultwright", version, after_help = failure::EXIT_CODES)]
enum Command {
    Check(check::Arguments),
    Render(render::Arguments),
    Hash(hash::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Check(arguments) => check::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Hash(arguments) => hash::run(&arguments),
    };
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
