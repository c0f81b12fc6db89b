//! The linters and the tests.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use vaultwright_tools::postgres::Server;

use crate::install::{self, BROWSER_TESTS, WASM, WEB};
use crate::{line, page, run, target};

/// The page and its worker are only ever built for the browser.
pub const NATIVE: &str =
    "--locked --workspace --exclude vaultwright-page --exclude vaultwright-worker";
const BROWSER: &str = "--locked --package vaultwright-page --package vaultwright-worker";

pub fn lint() -> Result<()> {
    install::linters()?;
    run(&mut line("cargo fmt --all --check")?)?;
    for packages in [NATIVE, &format!("{BROWSER} --target {WASM} --all-features")] {
        run(&mut line(&format!("cargo clippy {packages} --all-targets -- -D warnings"))?)?;
    }
    crate::platforms::lint()?;
    run(line("npm run lint")?.current_dir(WEB))?;
    run(line("npm run lint")?.current_dir(BROWSER_TESTS))
}

pub fn test() -> Result<()> {
    install::everything()?;
    run(&mut line(&format!("cargo test {NATIVE} --exclude xtask --no-fail-fast"))?)?;

    let mut tests = in_browser("npm test")?;
    // The command line's own tests have built it.
    let cli = target()?.join("debug/vaultwright").with_extension(env::consts::EXE_EXTENSION);
    let postgres = Server::start()?;
    postgres.connect(&mut tests);
    run(tests.env("VAULTWRIGHT", cli).env("PSQL", postgres.psql_path()))
}

/// Builds the page, and prepares a command of the browser tests' package to run against it.
pub fn in_browser(words: &str) -> Result<Command> {
    browser_tests(words, &page::build()?)
}

pub fn browser_tests(words: &str, site: &Path) -> Result<Command> {
    install::node_packages()?;
    let mut command = line(words)?;
    command.current_dir(BROWSER_TESTS);
    command.env("CHROMIUM", install::chromium()?).env("VAULTWRIGHT_SITE", site);
    command.envs(install::installed_firefox().map(|program| ("FIREFOX", program)));
    Ok(command)
}
