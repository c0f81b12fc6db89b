//! Statements, and their text as a script.

use rustc_hash::FxHashSet;
use vaultwright_model::Slot;
use vaultwright_plan::{Object, Role, Table};

use crate::dialect::Update;
use crate::query::{Query, Rel, Select, all_of};
use crate::writer::Writer;

pub enum Statement<'a> {
    /// Stores a query's rows for the statements after it. `keys` are the columns they join on.
    Work {
        name: String,
        query: Query,
        keys: Vec<String>,
        is_shared: bool,
    },
    /// The same for a query that the user wrote.
    UsersQuery {
        name: String,
        text: &'a str,
    },
    /// Adds rows, and logs how many, with how many this load set aside for it in `rejects`.
    Load {
        table: &'a Table,
        query: Query,
        rejects: Vec<&'a Table>,
    },
    Insert {
        table: &'a Table,
        query: Query,
    },
    Update(Update),
    Delete {
        table: &'a Table,
        conditions: Vec<String>,
    },
    Guard {
        condition: String,
        message: String,
    },
}

/// Statements, each with the comment that goes before it.
#[derive(Default)]
pub struct Block<'a>(pub Vec<(String, Statement<'a>)>);

impl<'a> Block<'a> {
    pub fn add(&mut self, comment: impl Into<String>, statement: Statement<'a>) {
        self.0.push((comment.into(), statement));
    }

    pub fn guard(&mut self, comment: impl Into<String>, condition: String, message: String) {
        self.add(comment, Statement::Guard { condition, message });
    }

    /// Adds a work table that only this step reads.
    pub fn work(&mut self, comment: &str, name: String, query: Query, keys: &[String]) -> Rel {
        let rel = Rel { name: name.clone(), columns: query.result.columns() };
        self.add(comment, Statement::Work { name, query, keys: keys.to_vec(), is_shared: false });
        rel
    }
}

/// A script as it is being written.
pub struct Text<'w, 'a> {
    writer: &'w Writer<'a>,
    out: String,
    work_tables: Vec<String>,
    /// The tables that this script has logged rows for.
    logged: FxHashSet<&'a Object>,
}

/// Names are text in a comment too: none can end it.
fn one_line(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}'),
        " ",
    )
}

impl<'w, 'a> Text<'w, 'a> {
    pub fn bare(writer: &'w Writer<'a>) -> Self {
        Self { writer, out: String::new(), work_tables: Vec::new(), logged: FxHashSet::default() }
    }

    /// Starts with a comment that says what it is for.
    pub fn new(writer: &'w Writer<'a>, purpose: &str) -> Self {
        let mut text = Self::bare(writer);
        text.comment(&format!("{}: {purpose}", writer.plan.name));
        text.comment("Written by Vaultwright. To change it, change the model.");
        text
    }

    /// As [`Text::new`], followed by what the platform needs before any statement.
    pub fn script(writer: &'w Writer<'a>, purpose: &str) -> Self {
        let mut text = Self::new(writer, purpose);
        let mut schemas: Vec<&str> = Vec::new();
        for (_, table) in writer.plan.objects().filter(|(_, table)| table.object.database.is_none())
        {
            if !schemas.contains(&table.object.schema.as_str()) {
                schemas.push(&table.object.schema);
            }
        }
        text.plain(writer.dialect.preamble(&schemas));
        text
    }

    fn comment(&mut self, comment: &str) {
        self.out.extend(["-- ", &one_line(comment), "\n"]);
    }

    pub fn heading(&mut self, title: &str) {
        self.out.push('\n');
        self.comment(&format!("==== {title} ===="));
    }

    pub fn plain(&mut self, statements: Vec<String>) {
        if !statements.is_empty() {
            self.out.push('\n');
        }
        self.out.extend(statements.iter().flat_map(|statement| [statement, ";\n"]));
    }

    pub fn begin(&mut self, locks: bool) {
        let (writer, lock) = (self.writer, &self.writer.plan.lock);
        let (table, turns) = (writer.name(lock), writer.column(lock, "dv_turns"));
        let lock = locks.then(|| writer.dialect.lock(&table, &turns));
        self.plain(writer.dialect.begin().into_iter().chain(lock).collect());
    }

    pub fn commit(&mut self) {
        let work_tables = std::mem::take(&mut self.work_tables);
        self.plain(self.writer.dialect.commit(&work_tables));
    }

    pub fn block(&mut self, block: &Block<'a>) {
        for (comment, statement) in &block.0 {
            self.out.push('\n');
            if !comment.is_empty() {
                self.comment(comment);
            }
            for text in self.statement(statement) {
                self.out.extend([&text, ";\n"]);
            }
        }
    }

    pub fn finish(self) -> String {
        self.out
    }

    fn statement(&mut self, statement: &Statement<'a>) -> Vec<String> {
        let (writer, dialect) = (self.writer, self.writer.dialect);
        match statement {
            Statement::Work { name, query, keys, is_shared } => {
                let is_shared = *is_shared && writer.shares_work;
                self.work_tables.extend((!is_shared).then(|| name.clone()));
                let analyse = dialect.analyse(name, keys).filter(|_| !keys.is_empty());
                [dialect.work_table(name, &query.text(dialect), is_shared)]
                    .into_iter()
                    .chain(analyse)
                    .collect()
            }
            Statement::UsersQuery { name, text } => {
                self.work_tables.push(name.clone());
                // The line break ends a comment on the query's last line.
                let query = format!("{}\n", text.trim_end().trim_end_matches(';'));
                vec![dialect.work_table(name, &query, false)]
            }
            Statement::Load { table, query, rejects } => self.load(table, query, rejects),
            Statement::Insert { table, query } => vec![dialect.insert(&writer.name(table), query)],
            Statement::Update(update) => vec![dialect.update(update)],
            Statement::Delete { table, conditions } => {
                vec![format!(
                    "DELETE FROM {} AS t\nWHERE {}",
                    writer.name(table),
                    all_of(conditions)
                )]
            }
            Statement::Guard { condition, message } => {
                vec![dialect.guard(condition, &one_line(message))]
            }
        }
    }

    fn load(&mut self, table: &'a Table, query: &Query, rejects: &[&Table]) -> Vec<String> {
        let (writer, dialect, log) = (self.writer, self.writer.dialect, &self.writer.plan.log);
        let target = dialect.literal(&table.object.name);
        let count = |table: &Table, conditions: Vec<String>| {
            let select = Select::from(writer.aliased(table, "t")).column("n", "COUNT(*)");
            select.filter(writer.is_of_run("t", table)).filters(conditions).nested()
        };
        let is_again = !self.logged.insert(&table.object);
        let less_logged = |column: &'static str, count: String| {
            let sum = format!("COALESCE(SUM({}), 0)", writer.at("l", log, column));
            let logged = Select::from(writer.aliased(log, "l")).column("n", sum).filters([
                format!("{} = {}", writer.at("l", log, "load_no"), writer.of_run("load_no")),
                format!("{} = {target}", writer.at("l", log, "target")),
            ]);
            if is_again { format!("{count} - {}", logged.nested()) } else { count }
        };
        let set_aside: Vec<String> = (rejects.iter())
            .map(|it| {
                count(it, vec![format!("{} = {target}", writer.at("t", it, Slot::RejectTarget))])
            })
            .collect();
        let set_aside = if rejects.is_empty() {
            "0".into()
        } else {
            less_logged("rows_set_aside", set_aside.join(" + "))
        };
        let tally = |added: String| {
            let row = writer.log_row(&target, &added, &set_aside);
            dialect.insert(&writer.name(log), &row.into())
        };
        let insert = dialect.insert(&writer.name(table), query);
        match dialect.insert_counting(&insert, &tally("(SELECT COUNT(*) FROM added)".into())) {
            Some(both) => vec![both],
            None => vec![insert, tally(less_logged("rows_added", count(table, Vec::new())))],
        }
    }
}

impl Writer<'_> {
    pub fn log_row(&self, target: &str, added: &str, set_aside: &str) -> Select {
        let select = Select::from(self.run().aliased("r"));
        let mut row = self.row(select, &self.plan.log, |column| match column.role {
            Role::Own("load_no") => Some("r.load_no".into()),
            Role::System(Slot::LoadDate) => Some("r.load_dts".into()),
            Role::System(Slot::LoadId) => Some("r.load_id".into()),
            Role::Own("target") => Some(target.into()),
            Role::Own("rows_added") => Some(added.into()),
            Role::Own("rows_set_aside") => Some(set_aside.into()),
            _ => None,
        });
        let backed_out = self.column(&self.plan.log, "backed_out_dts");
        row.columns.retain(|(name, _)| *name != backed_out);
        row
    }
}
