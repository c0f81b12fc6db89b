use std::collections::HashMap;

use vaultwright_model::{Target, file};
use vaultwright_plan::Plan;
use vaultwright_sql::Script;
use vaultwright_testbed::{Database, EMULATED, engines, generated};

/// A model's scripts, installed in an empty database.
pub struct Vault {
    pub database: Database,
    pub plan: Plan,
    scripts: HashMap<String, String>,
}

/// Runs the test on each engine.
pub fn on_each_engine(model: &str, test: impl Fn(&Vault)) {
    for target in engines() {
        println!("on {}", target.title());
        test(&Vault::new(target, model));
    }
}

/// For a test of an engine's own conversions, settings or SQL, which an emulator cannot show.
pub fn on_real_engines(model: &str, test: impl Fn(&Vault)) {
    if EMULATED.is_none() {
        on_each_engine(model, test);
    }
}

/// Runs the test on each engine, with hash keys and with sequence keys and end dates. Its queries
/// name the keys `hk_`.
pub fn in_each_mode(model: &str, test: impl Fn(&Vault)) {
    on_each_engine(model, &test);
    let settings =
        "{keys: sequence, history: end_dated, naming: {patterns: {sequence_key: 'hk_{name}'}}}";
    println!("with {settings}");
    on_each_engine(&format!("settings: {settings}{model}"), test);
}

/// How many random histories to try: `VAULTWRIGHT_SEEDS`, else that many.
pub fn seeds(usual: usize) -> usize {
    std::env::var("VAULTWRIGHT_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

fn scripts(plan: &Plan, target: Target) -> HashMap<String, String> {
    let named = |Script { name, text }| {
        let text = if name.ends_with(".sql") && *EMULATED == Some(target) {
            generated(&text)
        } else {
            text
        };
        (name, text)
    };
    vaultwright_sql::generate(plan, target).into_iter().map(named).collect()
}

impl Vault {
    /// `model` is a model file without its first line.
    pub fn new(target: Target, model: &str) -> Self {
        let database = Database::new(target);
        let plan = Plan::of(&file::read(&format!("format: 1\n{model}")).unwrap());
        assert_eq!(plan.problems, []);
        let scripts = scripts(&plan, target);
        let vault = Self { database, plan, scripts };
        vault.run(
            &["sources.sql", "create.sql", "create.sql"].map(|name| vault.script(name)).concat(),
        );
        vault
    }

    /// Takes the scripts of a model that the vault was migrated to.
    pub fn adopt(&mut self, plan: Plan) {
        self.scripts = scripts(&plan, self.database.target());
        self.plan = plan;
    }

    pub fn has_script(&self, name: &str) -> bool {
        self.scripts.contains_key(name)
    }

    pub fn script(&self, name: &str) -> &str {
        &self.scripts[name]
    }

    #[track_caller]
    pub fn run(&self, sql: &str) -> String {
        self.database.run(sql).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The statements that leave just these rows staged: each table with its VALUES list.
    pub fn staging(&self, batch: &[(&str, &str)]) -> String {
        let staged = self.plan.stages.iter().filter(|stage| stage.query.is_none());
        let clear = staged.map(|stage| format!("delete from {};\n", stage.full_name));
        let rows = batch.iter().filter(|(_, rows)| !rows.is_empty());
        clear
            .chain(rows.map(|(table, rows)| format!("insert into {table} values {rows};\n")))
            .collect()
    }

    /// Loads the batch, and checks that the vault is sound.
    #[track_caller]
    pub fn load(&self, batch: &[(&str, &str)]) -> String {
        let printed = self.run(&(self.staging(batch) + self.script("load.sql")));
        assert_eq!(self.faults(), [""; 0]);
        printed
    }

    /// The statement that passes a parameter to the load after it.
    pub fn passing(&self, parameter: &str, value: &str) -> String {
        let guide = self.script("README.md");
        let example = guide.lines().find(|line| line.contains(parameter)).unwrap().trim();
        let [end, _, start] = example.rsplitn(3, '\'').collect::<Vec<_>>()[..] else {
            panic!("{example}")
        };
        generated(&format!("{start}'{value}'{end}\n"))
    }

    #[track_caller]
    pub fn load_at(&self, date: &str, batch: &[(&str, &str)]) {
        self.run(
            &(self.passing("load_date", date) + &self.staging(batch) + self.script("load.sql")),
        );
    }

    /// The error of a load that must fail and leave the vault as it was.
    #[track_caller]
    pub fn load_fails(&self, batch: &[(&str, &str)]) -> String {
        let before = self.sizes();
        self.run(&self.staging(batch));
        let error = self.database.run(self.script("load.sql")).expect_err("the load should fail");
        assert_eq!(self.sizes(), before);
        error
    }

    /// The rows of a query, sorted, each as its cells joined by spaces, with `-` for NULL.
    #[track_caller]
    pub fn rows(&self, sql: &str) -> Vec<String> {
        let line = |row: Vec<Option<String>>| {
            row.iter().map(|cell| cell.as_deref().unwrap_or("-")).collect::<Vec<_>>().join(" ")
        };
        let mut rows: Vec<String> = self.database.query(sql).into_iter().map(line).collect();
        rows.sort();
        rows
    }

    #[track_caller]
    pub fn faults(&self) -> Vec<String> {
        self.rows(self.script("verify.sql"))
    }

    /// The number of rows in every table but the log.
    pub fn sizes(&self) -> Vec<String> {
        let count = |(_, table): (_, &vaultwright_plan::Table)| {
            let (schema, name) = (&table.object.schema, &table.object.name);
            format!("select '{name}', count(*) from {schema}.\"{name}\"")
        };
        self.rows(&self.plan.loaded_tables().map(count).collect::<Vec<_>>().join(" union all "))
    }
}
