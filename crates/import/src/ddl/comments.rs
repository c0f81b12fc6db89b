//! Descriptions that are given in statements of their own.

use vaultwright_model::Name;

use super::cursor::Cursor;
use super::{Outcome, Scope};
use crate::catalog::Catalog;

/// `COMMENT ON TABLE` and `COMMENT ON COLUMN`, after `ON`.
pub fn read_comment_on(scope: &Scope, catalog: &mut Catalog, mut rest: Cursor) -> Outcome {
    let is_column = rest.eat("column");
    if !is_column && !rest.eat("table") {
        return Ok(());
    }
    let mut path = rest.path();
    let column = if is_column { path.pop() } else { None };
    rest.eat("is");
    describe(scope, catalog, path, column, rest.text().unwrap_or_default())
}

/// The arguments of SQL Server's `sp_addextendedproperty`, by position or by name.
pub fn read_extended_property(scope: &Scope, catalog: &mut Catalog, rest: Cursor) -> Outcome {
    const PARAMETERS: [&str; 8] = [
        "@name =",
        "@value =",
        "@level0type =",
        "@level0name =",
        "@level1type =",
        "@level1name =",
        "@level2type =",
        "@level2name =",
    ];
    let mut values: [Name; 8] = Default::default();
    for (position, mut argument) in rest.items().into_iter().take(values.len()).enumerate() {
        let slot = PARAMETERS.iter().position(|name| argument.eat(name)).unwrap_or(position);
        if !argument.at("null") {
            values[slot] = argument.name().unwrap_or_default();
        }
    }
    let [property, text, _, schema, owner_kind, table, part_kind, part] = values;
    let is_column = part_kind.eq_ignore_ascii_case("column");
    if !property.eq_ignore_ascii_case("MS_Description")
        || !owner_kind.eq_ignore_ascii_case("table")
        || !(is_column || part_kind.is_empty())
    {
        return Ok(());
    }
    describe(scope, catalog, vec![schema, table], is_column.then_some(part), text)
}

fn describe(
    scope: &Scope,
    catalog: &mut Catalog,
    path: Vec<Name>,
    column: Option<Name>,
    text: Name,
) -> Outcome {
    let Some(name) = scope.table_name(path) else { return Ok(()) };
    let table = scope.find(catalog, name, None)?;
    let table = catalog.table_mut(table);
    match column.map(|column| table.position(&column)) {
        None => table.description = text,
        Some(Some(position)) => table.columns[position].description = text,
        Some(None) => {}
    }
    Ok(())
}
