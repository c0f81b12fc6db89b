//! Schemas, tables, keys, views and their descriptions.

use vaultwright_plan::{Object, Table};

use super::{Definition, Expressions, KeyKind};

pub trait Definitions: Expressions {
    /// Starts every script that is more than one query.
    fn preamble(&self, _schemas: &[&str]) -> Vec<String> {
        Vec::new()
    }

    /// Whether keys are enforced, and indexes worth having, beyond a table's unique key.
    fn uses_indexes(&self) -> bool {
        true
    }

    fn create_schema(&self, database: Option<&str>, schema: &str) -> String {
        let names: Vec<String> =
            database.into_iter().chain([schema]).map(|it| self.quote(it)).collect();
        format!("CREATE SCHEMA IF NOT EXISTS {}", names.join("."))
    }

    /// A key's clause in a definition. `None` where the platform has no such key.
    fn key(&self, kind: KeyKind, columns: &str) -> Option<String> {
        let kind = if kind == KeyKind::Primary { "PRIMARY KEY" } else { "UNIQUE" };
        Some(format!("{kind} ({columns})"))
    }

    fn enforces_keys(&self) -> bool {
        true
    }

    /// Ends the definition of a column that is not required.
    fn may_be_null(&self) -> &'static str {
        ""
    }

    fn create_table(&self, Definition { table, body, .. }: &Definition<'_>) -> String {
        format!("CREATE TABLE IF NOT EXISTS {} {body}", self.object(&table.object))
    }

    fn create_index(&self, name: &str, table: &str, columns: &str) -> String {
        format!("CREATE INDEX IF NOT EXISTS {name} ON {table} ({columns})")
    }

    fn create_view(&self, view: &Table, query: &str) -> String {
        format!("CREATE OR REPLACE VIEW {} AS\n{query}", self.object(&view.object))
    }

    /// A description as the end of a column's definition, where it goes there.
    fn described(&self, _text: &str) -> String {
        String::new()
    }

    /// Describes a `TABLE` or `VIEW`, or one of its columns, where that is a statement of its own.
    fn describe(
        &self,
        kind: &str,
        of: &Object,
        column: Option<&str>,
        text: &str,
    ) -> Option<String> {
        let name = self.object(of);
        Some(match column {
            Some(column) => {
                self.comment_on("COLUMN", &format!("{name}.{}", self.quote(column)), text)
            }
            None => self.comment_on(kind, &name, text),
        })
    }

    fn comment_on(&self, kind: &str, name: &str, text: &str) -> String {
        format!("COMMENT ON {kind} {name} IS {}", self.literal(text))
    }
}
