//! Finds the tools that the build and the tests use, and runs a throwaway PostgreSQL.

pub mod postgres;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The databases run in this zone, so that SQL which follows the session's zone shows.
pub const TIME_ZONE: &str = "America/Lima";

/// Where `cargo xtask` installs tools. It is outside the checkout, so clones share it.
pub fn cache() -> PathBuf {
    let base = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let base = base.or_else(|| Some(env::home_dir()?.join(".cache")));
    base.expect("there is a home folder").join("vaultwright")
}

/// `PATH`, with the cache's tools in front.
pub fn search_path() -> OsString {
    let cached = ["bin", "conda/bin", "conda/Library/bin", "python/duckdb_cli"];
    let cached = cached.map(|folder| cache().join(folder));
    let inherited = env::var_os("PATH").unwrap_or_default();
    env::join_paths(cached.into_iter().chain(env::split_paths(&inherited)))
        .expect("the cache's path holds no separator")
}

/// A program of the Python environment of that name in the cache.
pub fn python_program(environment: &str, program: &str) -> PathBuf {
    cache().join(environment).join(if cfg!(windows) { "Scripts" } else { "bin" }).join(program)
}

pub fn find(tool: &str) -> Option<PathBuf> {
    which::which_in(tool, Some(search_path()), ".").ok()
}

/// A command for the tool, which in turn finds the cache's tools.
pub fn command(tool: &str) -> Result<Command> {
    let program = find(tool).with_context(|| format!("{tool} is not installed"))?;
    let mut command = Command::new(program);
    command.env("PATH", search_path());
    Ok(command)
}

/// Runs the command to its end and returns what it printed. A failure carries its complaints.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let done = command.output().with_context(|| format!("cannot start {program}"))?;
    ensure!(done.status.success(), "{program}: {}", String::from_utf8_lossy(&done.stderr).trim());
    Ok(String::from_utf8(done.stdout)?)
}
