//! An export of `INFORMATION_SCHEMA`: a row for each column, or for each column and key.

use indexmap::IndexMap;
use vaultwright_model::Name;
use vaultwright_rows::{Row, Sheet};

use super::Headers;
use crate::catalog::{Catalog, Draft, DraftKey, KeyKind, Origin, TableName};
use crate::platform::Platform;
use crate::report::{NoteKind, Place};
use crate::types::Written;

const TABLE: &[&str] = &["tablename", "tabname"];
const COLUMN: &[&str] = &["columnname", "colname"];
const TYPE: &[&str] = &["fulldatatype", "columntype", "datatype", "typename"];
const POSITION: &[&str] = &["ordinalposition", "columnid", "colno"];
const LENGTH: &[&str] = &["charactermaximumlength", "charlength"];
const PRECISION: &[&str] = &["numericprecision", "dataprecision"];
const SCALE: &[&str] = &["numericscale", "datascale"];
const KEY_TYPE: &[&str] = &["constrainttype"];
const PLATFORMS_OWN: [&str; 6] =
    ["information_schema", "pg_catalog", "performance_schema", "sys", "mysql", "syscat"];

pub fn is_one(sheet: &Sheet) -> bool {
    let headers = Headers::of(sheet);
    [TABLE, COLUMN].iter().all(|names| headers.position(names).is_some())
}

pub fn read(catalog: &mut Catalog, file: &str, sheet: &Sheet) {
    let headers = Headers::of(sheet);
    let place = Place { platform: platform(&headers, sheet), ..Place::in_file(file) };
    let mut tables: IndexMap<[Option<&str>; 3], Vec<Row>> = IndexMap::new();
    for row in sheet.rows() {
        let schema = headers.cell(row, &["tableschema", "schemaname", "owner", "tabschema"]);
        let path = [headers.cell(row, &["tablecatalog"]), schema, headers.cell(row, TABLE)];
        if path[2].is_none() || headers.cell(row, COLUMN).is_none() {
            catalog.note(
                NoteKind::NotRead,
                &place.at(row.line()),
                "this row names no table or no column",
            );
        } else if let Some(cell) = unreadable_number(&headers, row) {
            catalog.fail(place.at(row.line()).error(format!("`{cell}` is not a whole number")));
        } else if !schema
            .is_some_and(|schema| PLATFORMS_OWN.iter().any(|own| own.eq_ignore_ascii_case(schema)))
        {
            tables.entry(path).or_default().push(row);
        }
    }
    for (path, mut rows) in tables {
        let [database, schema, name] = path.map(|part| part.map(Name::from));
        let mut draft = Draft::new(
            TableName { database, schema, name: name.unwrap_or_default() },
            place.at(rows[0].line()),
        );
        let is_too_wide = rows.len() > crate::MAX_COLUMNS;
        rows.truncate(crate::MAX_COLUMNS);
        rows.sort_by_cached_key(|&row| headers.number(row, POSITION));
        rows.iter().for_each(|&row| add_column(&mut draft, &headers, row));
        rows.sort_by_cached_key(|&row| headers.number(row, &["keyposition"]));
        draft.keys = keys(&draft, &headers, &rows);
        if headers.position(KEY_TYPE).is_none() {
            draft.origin = Origin::Columns;
        }
        let table = catalog.define(draft);
        if is_too_wide {
            catalog.too_wide(table);
        }
    }
}

fn unreadable_number<'a>(headers: &Headers, row: Row<'a>) -> Option<&'a str> {
    let mut unread = [POSITION, LENGTH, PRECISION, SCALE]
        .into_iter()
        .filter(|names| headers.number(row, names).is_none());
    unread.find_map(|names| {
        headers
            .cell(row, names)
            .filter(|cell| !matches!(*cell, "(null)" | "[NULL]" | "null" | "\\N"))
    })
}

/// Our own queries name their platform. Other exports show it in their types.
fn platform(headers: &Headers, sheet: &Sheet) -> Platform {
    use Platform::*;
    const SIGNS: [(Platform, &[&str]); 7] = [
        (Sqlite, &["sqlite"]),
        (Oracle, &["oracle", "varchar2"]),
        (BigQuery, &["bigquery", "int64", "float64"]),
        (Snowflake, &["snowflake", "timestamp_ntz", "variant"]),
        (SqlServer, &["sqlserver", "nvarchar", "datetime2", "uniqueidentifier"]),
        (Postgres, &["postgres", "character varying"]),
        (Databricks, &["databricks", "string"]),
    ];
    let words: Vec<&str> =
        sheet.rows().filter_map(|row| headers.cell(row, &["platform", "datatype"])).collect();
    let shows = |signs: &[&str]| {
        words.iter().any(|word| signs.iter().any(|sign| sign.eq_ignore_ascii_case(word)))
    };
    SIGNS.iter().find(|(_, signs)| shows(signs)).map_or(Unknown, |found| found.0)
}

fn add_column(draft: &mut Draft, headers: &Headers, row: Row) {
    let cell = |names: &[&str]| headers.cell(row, names).unwrap_or_default();
    let mut written = Written::parse(cell(TYPE));
    if written.name == "user-defined" {
        written = Written::parse(cell(&["udtname"]));
    }
    let size = |names: &[&str]| headers.number(row, names).map(|size| Name::from(size.to_string()));
    if written.sizes.is_empty()
        && written.built_in().is_some_and(|data_type| data_type.is_exact_number())
    {
        let (precision, scale) = (size(PRECISION), size(SCALE));
        written.sizes = [precision, scale].map(Option::unwrap_or_default).into();
        written.sizes.truncate(if written.sizes[1].is_empty() {
            usize::from(!written.sizes[0].is_empty())
        } else {
            2
        });
    } else if written.sizes.is_empty() && written.name.contains("char")
        || written.name == "text" && draft.place.platform == Platform::Snowflake
    {
        written.sizes.push(size(LENGTH).unwrap_or("max".into()));
    }
    if draft.description.is_empty() {
        draft.description = cell(&["tablecomment"]).into();
    }
    let place = draft.place.at(row.line());
    let column = draft.column(cell(COLUMN), &place);
    column.written = written;
    column.not_null = headers.says_yes(row, &["isnullable", "nullable", "nulls"]) == Some(false);
    column.description =
        cell(&["columncomment", "comment", "comments", "remarks", "description"]).into();
    column.identity = headers.says_yes(row, &["isidentity", "identitycolumn"]) == Some(true)
        || cell(&["extra"]).contains("auto_increment")
        || cell(&["columndefault"]).starts_with("nextval(");
}

fn keys(draft: &Draft, headers: &Headers, rows: &[Row]) -> Vec<DraftKey> {
    let mut keys: IndexMap<(&str, &str), DraftKey> = IndexMap::new();
    for &row in rows {
        let cell = |names: &[&str]| headers.cell(row, names);
        let stated =
            cell(KEY_TYPE).or(cell(&["columnkey"]).filter(|key| *key == "PRI")).unwrap_or_default();
        let kind = match (
            stated.chars().next().map(|first| first.to_ascii_uppercase()),
            cell(&["referencedtablename"]),
        ) {
            (Some('P'), _) => KeyKind::Primary,
            (Some('U'), _) => KeyKind::Unique,
            (_, Some(name)) => {
                let schema = cell(&["referencedtableschema"]).map(Name::from);
                KeyKind::Foreign {
                    table: TableName { schema, name: name.into(), ..draft.name.clone() },
                    to: Vec::new(),
                }
            }
            _ => continue,
        };
        let column = cell(COLUMN).unwrap_or_default();
        let name =
            cell(&["constraintname"]).unwrap_or(if kind == KeyKind::Primary { "" } else { column });
        let key = keys.entry((stated, name)).or_insert(DraftKey::new(
            kind,
            Vec::new(),
            draft.place.at(row.line()),
        ));
        if !key.columns.iter().any(|known| known == column) {
            key.columns.push(column.into());
            if let KeyKind::Foreign { to, .. } = &mut key.kind {
                to.extend(cell(&["referencedcolumnname"]).map(Name::from));
            }
        }
    }
    keys.into_values().collect()
}
