//! `CREATE` of tables, unique indexes, domains and alias types.

use vaultwright_model::Name;

use super::body::{described_in_options, written_type};
use super::cursor::Cursor;
use super::{Outcome, Scope};
use crate::catalog::{Catalog, Draft, DraftKey, KeyKind};
use crate::platform::Platform;
use crate::report::NoteKind;
use crate::types::Written;

const ROUTINES: [&str; 6] = ["procedure", "proc", "function", "trigger", "package", "event"];
const OBJECTS: [&str; 12] = [
    "table",
    "index",
    "view",
    "domain",
    "type",
    "schema",
    "database",
    "sequence",
    "user",
    "role",
    "synonym",
    "publication",
];
/// The most tokens between `CREATE` and the kind of object, as in `DEFINER = user @ host`.
const MAX_MODIFIERS: usize = 12;

/// Moves to the word that names the kind of object, and gives the words before it.
fn modifiers<'a>(rest: &mut Cursor<'a>) -> Cursor<'a> {
    let is_kind = |token: &super::Token| token.is_any(&OBJECTS) || token.is_any(&ROUTINES);
    let count = rest.0.iter().take(MAX_MODIFIERS).position(is_kind).unwrap_or(0);
    let (before, after) = rest.0.split_at(count);
    rest.0 = after;
    Cursor(before)
}

pub fn is_routine(mut statement: Cursor) -> bool {
    statement.eat("create") && {
        let is_partitioning = modifiers(&mut statement).at("partition");
        let is_table = statement.at("table function (");
        !is_partitioning
            && !is_table
            && (statement.at_any(&ROUTINES) || statement.at_any(&["type body", "table function"]))
    }
}

pub fn read(scope: &mut Scope, catalog: &mut Catalog, mut rest: Cursor) -> Outcome {
    let before = modifiers(&mut rest);
    let says = |words: &[&str]| Cursor(before.0).seek(words);
    if rest.eat("table") {
        let is_temporary = says(&["temp", "temporary", "volatile"]);
        table(scope, catalog, rest, is_temporary);
    } else if rest.eat("index") && says(&["unique"]) {
        return unique_index(scope, catalog, rest);
    } else if rest.eat_any(&["domain", "type"]) {
        alias(catalog, rest);
    } else if scope.place.platform == Platform::Snowflake && rest.eat("schema") {
        // Snowflake moves into a schema on creating it, and `GET_DDL` relies on that.
        rest.eat("if not exists");
        scope.schema = rest.path().pop();
    }
    Ok(())
}

fn table(scope: &Scope, catalog: &mut Catalog, mut rest: Cursor, is_temporary: bool) {
    let only_if_new = rest.eat("if not exists");
    let Some(name) = scope.table_name(rest.path()) else {
        return catalog.note(NoteKind::NotRead, &scope.place, "a table's name was not understood");
    };
    if only_if_new && catalog.namesake(&name, &scope.place.file).is_some() {
        return;
    }
    let mut draft = Draft::new(name.clone(), scope.place.clone());
    draft.is_temporary =
        is_temporary || name.name.starts_with('#') || name.name.starts_with("sqlite_");
    // Redshift, Teradata and Snowflake may put options before the columns.
    let mut ahead = rest;
    while !ahead.is_empty()
        && !ahead.at_any(&["(", "as", "like", "clone", "partition of", "of", "using", "with"])
    {
        if ahead.eat("cluster by") {
            ahead.eat("linear");
        }
        ahead.skip();
    }
    let is_open = ahead.at("(");
    let casts = cast_columns(ahead).filter(|_| !is_open);
    let body = ahead.group();
    if is_open && body.is_none() {
        return catalog
            .cut_off(scope.place.clone(), &format!("the bracket of table {name} never closes"));
    }
    if body.is_none() && ahead.eat("partition of") {
        draft.partition_of = scope.table_name(ahead.path());
    } else if body.is_none() && ahead.eat_any(&["like", "clone"]) {
        draft.copies.extend(scope.table_name(ahead.path()));
    } else if body.is_none() && !draft.is_temporary && casts.is_none() {
        let text = format!("table {name} was not read: its definition lists no columns");
        return catalog.note(NoteKind::NotRead, &scope.place, text);
    }
    while !ahead.is_empty() && !ahead.at("as") {
        if ahead.eat("comment") {
            ahead.eat("=");
            draft.description = ahead.text().unwrap_or_default();
        } else if ahead.eat("options") {
            draft.description = described_in_options(&mut ahead).unwrap_or_default();
        } else if ahead.eat("inherits") {
            let parents = ahead.group().map(Cursor::items).unwrap_or_default();
            draft.inherits.extend(
                parents.into_iter().filter_map(|mut parent| scope.table_name(parent.path())),
            );
        } else {
            ahead.skip();
        }
    }
    for (name, written) in casts.unwrap_or_default().into_iter().take(crate::MAX_COLUMNS) {
        draft.column(&name, &scope.place).written = written;
    }
    let table = catalog.define(draft);
    let mut items = body.map(Cursor::items).unwrap_or_default();
    // Hive's partition columns are defined after the others.
    if rest.seek(&["partitioned by"]) {
        let columns = rest.group().map(Cursor::items).unwrap_or_default();
        items.extend(
            columns.into_iter().filter(|column| column.0.get(1).is_some_and(super::Token::is_name)),
        );
    }
    if items.len() > crate::MAX_COLUMNS {
        return catalog.too_wide(table);
    }
    scope.fill(catalog, table, |body| items.into_iter().for_each(|item| body.item(item)));
}

/// The columns of `AS SELECT CAST(NULL AS type) AS name, ...`, if each states its type so.
fn cast_columns(mut rest: Cursor) -> Option<Vec<(Name, Written)>> {
    rest.seek(&["as select"]);
    let all = rest.0;
    let has_clause = rest.seek(&["from", "where"]);
    let column = |mut item: Cursor| {
        let mut cast = item.eat("cast").then(|| item.group())??;
        cast.seek(&["as"]);
        item.eat("as");
        Some((item.name()?, written_type(&mut cast)?))
    };
    let items = Cursor(&all[..all.len() - rest.0.len() - usize::from(has_clause)]).items();
    items.into_iter().map(column).collect::<Option<Vec<_>>>().filter(|columns| !columns.is_empty())
}

fn unique_index(scope: &Scope, catalog: &mut Catalog, mut rest: Cursor) -> Outcome {
    rest.eat("concurrently");
    rest.eat("if not exists");
    let index = if rest.at("on") { None } else { rest.path().pop() };
    rest.seek(&["on only", "on"]);
    let Some(name) = scope.table_name(rest.path()) else { return Ok(()) };
    // An index of a view is no loss.
    let table = scope.find(catalog, name.clone(), None)?;
    if rest.eat("using") {
        rest.advance();
    }
    let columns = rest.columns();
    let is_partial =
        rest.seek(&["where"]) && !only_spares_nulls(rest, columns.as_deref().unwrap_or_default());
    match columns.filter(|_| !is_partial) {
        Some(columns) => {
            let key = DraftKey {
                name: index,
                kind: KeyKind::Unique,
                columns,
                place: scope.place.clone(),
            };
            catalog.table_mut(table).keys.push(key);
        }
        None => {
            let text = format!(
                "a unique index of table {name} is no key: it covers an expression or only some rows"
            );
            catalog.note(NoteKind::NotRead, &scope.place, text);
        }
    }
    Ok(())
}

/// `WHERE code IS NOT NULL` is how SQL Server lets many rows have NULL, as other platforms do anyway.
fn only_spares_nulls(mut condition: Cursor, columns: &[Name]) -> bool {
    while !condition.is_empty() && !condition.at_any(&["with", "on"]) {
        if !condition.eat_any(&["(", ")", "and"]) {
            let is_own = |name: Name| columns.iter().any(|it| it.eq_ignore_ascii_case(&name));
            if !(condition.name().is_some_and(is_own) && condition.eat("is not null")) {
                return false;
            }
        }
    }
    true
}

fn alias(catalog: &mut Catalog, mut rest: Cursor) {
    let Some(name) = rest.path().pop() else { return };
    rest.eat_any(&["as", "from"]);
    let is_composite = rest.at_any(&["(", "object", "table", "varray"]);
    let written =
        if is_composite { Some(Written::named("struct")) } else { written_type(&mut rest) };
    if let Some(written) = written {
        catalog.alias(&name, written, rest.seek(&["not null"]));
    }
}
