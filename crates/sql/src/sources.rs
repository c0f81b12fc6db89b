//! `sources.sql`: creates the staged tables that are missing.

use vaultwright_plan::{Object, Table};

use crate::define::Keys;
use crate::script::Text;
use crate::writer::Writer;

impl Writer<'_> {
    pub fn sources_script(&self) -> String {
        let mut text = Text::script(self, "creates the staged tables that are missing.");
        let stages = &self.plan.stages;
        let staged = stages.iter().filter(|it| it.query.is_none() && !it.staged.columns.is_empty());
        let tables: Vec<&Table> = staged.map(|stage| &stage.staged).collect();
        let queries: Vec<String> =
            stages.iter().filter_map(|it| it.query.as_deref()).map(unquoted).collect();
        text.plain(self.create_schemas(tables.iter().copied()));
        text.notes(["Their types are finer than the model's, so that no value is cut or rounded as it is staged.".into()]);
        // They get no descriptions: a table that is already there belongs to someone else.
        for table in tables {
            // A finer type may sort, compare and divide in another way.
            let is_queried = queries.iter().any(|query| names(query, &table.object));
            text.notes(is_queried.then(|| "A query reads this one, so it has the model's.".into()));
            let keys = Keys { has_fine_types: !is_queried, ..Keys::default() };
            text.plain(vec![self.create_table(table, &keys)]);
        }
        text.finish()
    }
}

/// In lower case, and without any platform's marks around a name.
fn unquoted(sql: &str) -> String {
    sql.to_lowercase().replace(['"', '`', '[', ']'], "")
}

fn names(query: &str, table: &Object) -> bool {
    let name = unquoted(&format!("{}.{}", table.schema, table.name));
    let is_of_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    query.match_indices(&name).any(|(at, _)| {
        !query[..at].ends_with(is_of_word) && !query[at + name.len()..].starts_with(is_of_word)
    })
}

#[test]
fn a_query_names_a_table_in_any_case_and_quotes() {
    let table = Object { database: None, schema: "s".into(), name: "order".into() };
    for (query, is_named) in [
        ("select * from s.order", true),
        ("SELECT * FROM db.\"S\".\"ORDER\" o", true),
        ("select * from [s].[order], t", true),
        ("select * from s.order_line", false),
        ("select * from sales.order", false),
    ] {
        assert_eq!(names(&unquoted(query), &table), is_named, "{query}");
    }
}
