use serde::{Deserialize, Serialize};
use vaultwright_model::Slot;
use vaultwright_plan::{Role, Table};

pub type Row = Vec<Option<String>>;

/// One session of an empty DuckDB. An error is the engine's own message.
pub trait Engine {
    /// Only cells of type `varchar` are read.
    fn run(&self, statement: &str) -> impl Future<Output = Result<Vec<Row>, String>>;

    /// Makes a file under `rows/` readable.
    fn put(&self, path: &str, text: &str) -> impl Future<Output = Result<(), String>>;
}

/// What went wrong, and where.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub message: String,
    /// Such as `Load 2, load.sql, Load hub_order`.
    pub place: String,
    pub statement: String,
    /// A position among the model's entities, and its name.
    pub entity: Option<(usize, String)>,
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        let lacks = |extension| message.contains(&format!("required extension '{extension}'"));
        let message = match () {
            () if lacks("icu") => "The engine in the page has no time zones or calendars.".into(),
            () if lacks("json") => "The engine in the page has no JSON functions.".into(),
            () => message,
        };
        Self { message, ..Self::default() }
    }
}

pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(crate) fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

pub(crate) fn name_of(table: &Table) -> String {
    format!("{}.{}", quoted(&table.object.schema), quoted(&table.object.name))
}

/// `alias.column`, or NULL if the table has no such column.
pub(crate) fn at(alias: &str, table: &Table, role: impl Into<Role>) -> String {
    table.column(role).map_or("NULL".into(), |it| format!("{alias}.{}", quoted(&it.name)))
}

/// Leaves out the zero key's row, and empty rows.
pub(crate) fn is_delivered(alias: &str, table: &Table) -> String {
    format!("{} IS DISTINCT FROM 'SYSTEM'", at(alias, table, Slot::RecordSource))
}

/// A cell that the query never leaves NULL.
pub(crate) fn text(row: &Row, column: usize) -> &str {
    row[column].as_deref().unwrap_or_default()
}

/// SQL for a value as text. A decimal with room for many digits leaves out its last zeros.
pub(crate) fn shown(value: &str) -> String {
    let text = format!("CAST({value} AS varchar)");
    format!(
        r"CASE WHEN regexp_matches(typeof({value}), '^DECIMAL\(\d+,([5-9]|\d\d)\)$')
        THEN regexp_replace({text}, '(\d)\.0+$|(\.\d+?)0+$', '\1\2') ELSE {text} END"
    )
}
