//! The warehouses' scripts on the nearest engines at hand. These are too heavy for every commit.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;
use vaultwright_tools::postgres::Server;
use vaultwright_tools::{cache, python_program};

use crate::verify::NATIVE;
use crate::{install, line, run};

const FOLDER: &str = "tests/platforms";

#[derive(Clone, Copy, ValueEnum)]
pub enum Platform {
    Sqlserver,
    Snowflake,
    Bigquery,
    /// Needs Java 17 or later
    Databricks,
    /// dbt itself, on PostgreSQL and DuckDB
    Dbt,
    Sas,
}

impl Platform {
    fn code(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }
}

/// Installs the Python environment of that name from its list, unless it is up to date.
fn environment(name: &str) -> Result<()> {
    let (list, folder) = (Path::new(FOLDER).join(format!("{name}.txt")), cache().join(name));
    let (wanted, installed) = (fs::read(&list)?, folder.join("installed.txt"));
    if fs::read(&installed).is_ok_and(|it| it == wanted) {
        return Ok(());
    }
    run(line(&format!("{} -m venv", install::python()?))?.arg(&folder))?;
    let pip = "-m pip install --quiet --disable-pip-version-check --requirement";
    run(Command::new(python_program(name, "python")).args(pip.split(' ')).arg(list))?;
    Ok(fs::write(installed, wanted)?)
}

pub fn lint() -> Result<()> {
    environment("linters")?;
    for (program, arguments) in [("ruff", "check ."), ("ruff", "format --check ."), ("mypy", ".")] {
        let mut linter = Command::new(python_program("linters", program));
        run(linter.args(arguments.split(' ')).current_dir(FOLDER))?;
    }
    Ok(())
}

/// Builds the command line, and gives its path.
pub fn command_line(is_optimised: bool) -> Result<PathBuf> {
    let (folder, build) = match is_optimised {
        true => ("release", "--locked --release --package vaultwright-cli".into()),
        false => ("debug", format!("{NATIVE} --exclude xtask --bin vaultwright")),
    };
    run(&mut line(&format!("cargo build {build}"))?)?;
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    Ok(std::path::absolute(Path::new(&target).join(folder).join("vaultwright"))?)
}

/// Runs a Python module of the dbt and SAS checks, with the command line and a throwaway server.
pub fn with_dbt(program: &Path, arguments: impl FnOnce(&mut Command)) -> Result<()> {
    environment("dbt")?;
    install::databases()?;
    let (server, mut python) = (Server::start()?, Command::new(python_program("dbt", "python")));
    server.connect(&mut python);
    python.env("PSQL", server.psql_path()).env("VAULTWRIGHT", program);
    arguments(python.env("PYTHONPATH", FOLDER).args(["-B", "-m"]));
    run(&mut python)
}

fn exports(code: &str, suite: Option<&Path>) -> Result<()> {
    let cases: Vec<_> =
        suite.iter().flat_map(|it| [it.join("core"), it.join("patterns")]).collect();
    let listed = std::env::join_paths(&cases)?;
    let program = command_line(false)?;
    with_dbt(&program, |python| {
        let tests = format!("{FOLDER}/{code}_checks");
        python
            .args(["unittest", "discover", "-t", FOLDER, "-s", &tests])
            .env("VAULTWRIGHT_CASES", listed);
    })?;
    match suite.filter(|_| code == "dbt") {
        Some(suite) => with_dbt(&program, |python| {
            python.args(["dbt_checks.acceptance", "dbt"]).arg(suite).args(cases);
        }),
        None => Ok(()),
    }
}

/// The load tests whose names hold `filter`, and then the suite of cases in `suite`.
pub fn test(only: Option<Platform>, filter: &str, suite: Option<&Path>) -> Result<()> {
    let all = Platform::value_variants().iter().copied();
    for code in only.map_or(all.collect(), |it| vec![it]).into_iter().map(Platform::code) {
        if code == "dbt" || code == "sas" {
            exports(&code, suite)?;
            continue;
        }
        environment("platforms")?;
        let tests = format!("cargo test {NATIVE} --exclude xtask --test loads --test recipes --");
        let others = Platform::value_variants().iter().map(|it| it.code()).filter(|it| *it != code);
        let others: String = others.map(|it| format!(" --skip platforms::{it}_")).collect();
        let chosen = format!("{tests} --include-ignored --skip scale::{others} {filter}");
        run(line(&chosen)?.env("VAULTWRIGHT_EMULATE", &code))?;
        if let Some(suite) = suite {
            let mut cases = Command::new(python_program("platforms", "python"));
            cases.args(["-B", &format!("{FOLDER}/acceptance.py"), &code]).arg(suite);
            let folders = ["core", "patterns", "changes", "../vectors/portable.json"];
            cases.args(folders.map(|it| suite.join(it)));
            run(cases.env("VAULTWRIGHT", command_line(false)?))?;
        }
    }
    Ok(())
}
