//! Times the loads. See docs/loading.md for the method.
//!
//! Arguments: `compare`, `patterns` or both (the default); `--peer FOLDER`; `--history ROWS`.

mod compare;
mod patterns;

use std::path::PathBuf;
use std::time::Instant;

use vaultwright_model::{Target, file};
use vaultwright_plan::Plan;
use vaultwright_testbed::Database;

/// One core each, and room to sort and hash a batch in memory.
const POSTGRES_SESSION: &str = "set work_mem = '256MB'; set maintenance_work_mem = '256MB';
    set temp_buffers = '256MB'; set max_parallel_workers_per_gather = 0;
    set max_parallel_maintenance_workers = 0; set jit = off; set statement_timeout = '5min';\n";

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    let value = |name: &str| arguments.iter().skip_while(|argument| *argument != name).nth(1);
    if has("compare") || !has("patterns") {
        let history =
            value("--history").map_or(3_000_000, |rows| rows.parse().expect("a number of rows"));
        compare::run(value("--peer").map(PathBuf::from), history);
    }
    if has("patterns") || !has("compare") {
        patterns::run();
    }
}

/// Installs the model, and gives its load script.
fn install(database: &Database, model: &str) -> String {
    let plan = Plan::of(&file::read(model).unwrap());
    assert_eq!(plan.problems, []);
    let scripts = vaultwright_sql::generate(&plan, database.target());
    let script =
        |name: &str| scripts.iter().find(|script| script.name == name).unwrap().text.clone();
    execute(database, &(script("sources.sql") + &script("create.sql")));
    script("load.sql")
}

fn execute(database: &Database, sql: &str) -> String {
    let session = if database.target() == Target::Postgres { POSTGRES_SESSION } else { "" };
    database.run(&format!("{session}{sql}")).unwrap_or_else(|error| panic!("{error}"))
}

/// Seconds by the clock, the client's start included.
fn time(database: &Database, sql: &str) -> f64 {
    let start = Instant::now();
    execute(database, sql);
    start.elapsed().as_secs_f64()
}
