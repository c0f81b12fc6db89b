//! `ALTER TABLE`, `RENAME TABLE` and `DROP`, so that a run of migrations gives its last state.

use super::body::Body;
use super::cursor::Cursor;
use super::{Outcome, Scope};
use crate::catalog::{Catalog, KeyKind, TableName};
use crate::platform::Platform;

pub fn read(scope: &Scope, catalog: &mut Catalog, mut rest: Cursor) -> Outcome {
    rest.eat("if exists");
    rest.eat("only");
    let Some(name) = scope.table_name(rest.path()) else { return Ok(()) };
    let mentions = |words: &[&str]| rest.0.iter().any(|token| token.is_any(words));
    let declares = mentions(&["primary", "references", "unique"])
        .then_some("a key")
        .or(mentions(&["add"]).then_some("an addition"));
    // A dump may begin by taking apart the tables that it goes on to create.
    if mentions(&["drop"])
        && catalog.find(&name, &scope.place.file).is_none()
        && !mentions(&["add"])
    {
        return Ok(());
    }
    let table = scope.find(catalog, name.clone(), declares)?;
    rest.eat_any(&["with check", "with nocheck"]);
    if rest.eat("attach partition") {
        if let Some(partition) = scope.table_name(rest.path()) {
            let partition = scope.find(catalog, partition, None)?;
            catalog.table_mut(partition).partition_of = Some(name);
        }
    } else if rest.eat_any(&["rename to", "rename as"]) {
        if let Some(new_name) = rest.path().pop() {
            catalog.rename(table, new_name);
        }
    } else {
        scope.fill(catalog, table, |body| {
            // In SQL Server, one `ADD` serves a whole list.
            let mut is_adding = false;
            for action in rest.items() {
                is_adding = act(body, action, is_adding);
            }
        });
    }
    Ok(())
}

/// Does one action, and tells whether it added something.
fn act(body: &mut Body, mut action: Cursor, is_adding: bool) -> bool {
    const NO_COLUMN: [&str; 12] = [
        "default",
        "partition",
        "subpartition",
        "row access",
        "search optimization",
        "versioning",
        "algorithm =",
        "lock =",
        "auto_increment =",
        "engine =",
        "comment =",
        "owner to",
    ];
    if action.eat("add")
        || is_adding && !action.at_any(&["alter", "modify", "change", "drop", "rename"])
    {
        action.eat_any(&["column", "columns"]);
        action.eat("if not exists");
        if !action.at_any(&NO_COLUMN) {
            // Db2 repeats `ADD` with no comma between.
            for mut item in listed(action) {
                while !item.is_empty() {
                    let all = item.0;
                    let more = item.seek(&["add"]);
                    body.item(Cursor(&all[..all.len() - item.0.len() - usize::from(more)]));
                }
            }
        }
        return true;
    }
    if action.eat_any(&["alter", "modify"]) {
        action.eat("column");
        listed(action).into_iter().for_each(|change| change_column(body, change));
    } else if action.eat_any(&["change column", "change", "rename column", "rename"]) {
        let old = action.name().and_then(|old| body.table.position(&old));
        action.eat("to");
        if let (Some(old), Some(new)) = (old, Cursor(action.0).name()) {
            body.table.rename_column(old, new);
            change_column(body, action);
        }
    } else if action.eat_any(&["drop constraint", "drop foreign key", "drop index", "drop key"]) {
        action.eat("if exists");
        body.table.drop_key(&action.name().unwrap_or_default());
    } else if action.eat("drop primary key") {
        body.table.keys.retain(|key| key.kind != KeyKind::Primary);
    } else if action.eat("drop") && !action.at_any(&["check", "partition"]) {
        action.eat("column");
        action.eat("if exists");
        for name in listed(action).iter_mut().filter_map(Cursor::name) {
            body.table.drop_column(&name);
        }
    }
    false
}

/// Oracle wraps several items in one pair of brackets.
fn listed(mut action: Cursor) -> Vec<Cursor> {
    action.group().map_or(vec![action], Cursor::items)
}

fn change_column(body: &mut Body, mut change: Cursor) {
    let Some(line) = change.peek().map(|first| first.line) else { return };
    let Some(name) = change.name() else { return };
    let Some(position) = body.table.position(&name) else { return };
    if change.at("drop not null") {
        body.table.columns[position].not_null = false;
    } else if change.eat_any(&["set data type", "type"])
        || !change.at_any(&["set", "add", "drop", "restart", "reset", "after"])
    {
        body.column(name, change, line);
    } else if !change.at("drop") {
        body.options(change, Some(position));
    }
}

/// Gives the names of those that this file has not defined.
pub fn drop_tables(scope: &Scope, catalog: &mut Catalog, mut rest: Cursor) -> Vec<TableName> {
    rest.eat("if exists");
    let mut names: Vec<TableName> =
        rest.items().iter_mut().filter_map(|item| scope.table_name(item.path())).collect();
    names.retain(|name| {
        catalog.namesake(name, &scope.place.file).map(|table| catalog.remove(table)).is_none()
    });
    names
}

/// `DROP INDEX name`, `DROP INDEX name ON table`, and SQL Server's older `DROP INDEX table.name`.
pub fn drop_indexes(scope: &Scope, catalog: &mut Catalog, mut rest: Cursor) {
    rest.eat("concurrently");
    rest.eat("if exists");
    for mut item in rest.items() {
        let path = item.path();
        let Some((index, before)) = path.split_last() else { continue };
        let is_old_form = scope.place.platform == Platform::SqlServer && !before.is_empty();
        if item.eat("on") || is_old_form {
            let table = scope.table_name(if is_old_form { before.to_vec() } else { item.path() });
            if let Some(table) = table.and_then(|table| catalog.find(&table, &scope.place.file)) {
                catalog.table_mut(table).drop_key(index);
            }
        } else if let Some(index) = scope.table_name(path) {
            catalog.drop_index(&index);
        }
    }
}

pub fn rename_tables(scope: &Scope, catalog: &mut Catalog, rest: Cursor) {
    for mut item in rest.items() {
        let table =
            scope.table_name(item.path()).and_then(|old| catalog.find(&old, &scope.place.file));
        item.eat("to");
        if let (Some(table), Some(name)) = (table, item.path().pop()) {
            catalog.rename(table, name);
        }
    }
}
