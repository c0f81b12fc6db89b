//! dbt's `sources.yml`. Its `unique`, `not_null` and `relationships` tests give the keys.

use serde::Deserialize;
use serde_json::Value;
use vaultwright_model::Name;

use crate::catalog::{Catalog, Draft, DraftKey, KeyKind, Origin, TableName};
use crate::report::{NoteKind, Place, ReadError};
use crate::types::Written;
use serde_saphyr::Spanned;

const MAX_NODES: usize = 2_000_000;

#[derive(Deserialize)]
struct Document {
    sources: Vec<Entry>,
}

/// A source, a table or a column.
#[derive(Deserialize)]
struct Entry {
    name: Spanned<Name>,
    description: Option<Name>,
    database: Option<Name>,
    schema: Option<Name>,
    identifier: Option<Name>,
    #[serde(alias = "type")]
    data_type: Option<Name>,
    tables: Option<Vec<Entry>>,
    columns: Option<Vec<Entry>>,
    #[serde(alias = "data_tests")]
    tests: Option<Vec<Value>>,
}

/// Whether a text lists dbt sources. A model has `sources` too, but also a `format`.
pub fn is_one(text: &str) -> bool {
    let has = |field: &str| {
        text.lines().any(|line| line.trim_start_matches('\u{feff}').starts_with(field))
    };
    has("sources:") && !has("format:") && !has("name:")
}

pub fn read(catalog: &mut Catalog, file: &str, text: &str) -> Result<(), ReadError> {
    let place = Place::in_file(file);
    let options = serde_saphyr::options! {
        with_snippet: false,
        budget: serde_saphyr::budget! { max_events: 2 * MAX_NODES, max_nodes: MAX_NODES },
    };
    let document: Document =
        serde_saphyr::from_str_with_options(text, options).map_err(|error| {
            let line = error.location().map_or(0, |at| at.line() as usize);
            place.at(line).error(error.render_with_formatter(&serde_saphyr::UserMessageFormatter))
        })?;
    for source in &document.sources {
        let home = table_name(&source.name.value, "");
        let mut stated = |value: &Option<Name>| {
            let template =
                value.as_ref().filter(|value| value.contains("{{") || value.contains("{%"));
            if let Some(template) = template {
                let text = format!(
                    "`{template}` is a template: state where the tables of {} are staged",
                    source.name.value
                );
                catalog.note(NoteKind::Remark, &source.place(&place), text);
            }
            value.clone().filter(|_| template.is_none())
        };
        let staged_in = (stated(&source.database), stated(&source.schema));
        for table in source.tables.iter().flatten() {
            let mut draft = Draft::new(
                TableName { name: table.name.value.clone(), ..home.clone() },
                table.place(&place),
            );
            (draft.origin, draft.staged_in, draft.staged_as) =
                (Origin::Columns, staged_in.clone(), table.identifier.clone());
            draft.description = table.description.clone().unwrap_or_default();
            let columns = table.columns.as_deref().unwrap_or_default();
            columns
                .iter()
                .take(crate::MAX_COLUMNS)
                .for_each(|column| add_column(&mut draft, column));
            let combinations = table
                .arguments_of("unique_combination_of_columns")
                .filter_map(|test| test["combination_of_columns"].as_array());
            for listed in combinations {
                let columns = listed.iter().filter_map(Value::as_str).map(Name::from).collect();
                draft.keys.push(DraftKey::new(KeyKind::Unique, columns, draft.place.clone()));
            }
            let table = catalog.define(draft);
            if columns.len() > crate::MAX_COLUMNS {
                catalog.too_wide(table);
            }
        }
    }
    Ok(())
}

fn table_name(source: &str, table: &str) -> TableName {
    TableName { database: None, schema: Some(source.into()), name: table.into() }
}

fn add_column(draft: &mut Draft, entry: &Entry) {
    let (place, columns) = (entry.place(&draft.place), vec![entry.name.value.clone()]);
    let has = |test| entry.arguments_of(test).next().is_some();
    let column = draft.column(&entry.name.value, &place);
    column.written = Written::parse(entry.data_type.as_deref().unwrap_or_default());
    column.description = entry.description.clone().unwrap_or_default();
    column.not_null = has("not_null");
    let has_primary = draft.keys.iter().any(|key| key.kind == KeyKind::Primary);
    let unique = has("unique").then_some(if has("not_null") && !has_primary {
        KeyKind::Primary
    } else {
        KeyKind::Unique
    });
    let foreign = entry.arguments_of("relationships").filter_map(|test| {
        // `source('shop', 'orders')` or `ref('orders')`.
        let mut names = test["to"].as_str()?.split(['\'', '"']).skip(1).step_by(2);
        let table = match (names.next()?, names.next()) {
            (source, Some(table)) => table_name(source, table),
            (model, None) => TableName { name: model.into(), ..TableName::default() },
        };
        Some(KeyKind::Foreign {
            table,
            to: test["field"].as_str().map(Name::from).into_iter().collect(),
        })
    });
    for kind in unique.into_iter().chain(foreign) {
        draft.keys.push(DraftKey::new(kind, columns.clone(), place.clone()));
    }
}

impl Entry {
    fn place(&self, file: &Place) -> Place {
        file.at(self.name.referenced.line() as usize)
    }

    /// The arguments of each test of that name, from whatever package.
    fn arguments_of(&self, wanted: &'static str) -> impl Iterator<Item = &Value> {
        self.tests.iter().flatten().filter_map(move |test| {
            let (name, given) = match test {
                Value::String(name) => (name, &Value::Null),
                _ => test.as_object()?.iter().next()?,
            };
            let covers_all_rows = given["config"]["where"].is_null() && given["where"].is_null();
            (name.rsplit('.').next() == Some(wanted) && covers_all_rows)
                .then(|| given.get("arguments").unwrap_or(given))
        })
    }
}
