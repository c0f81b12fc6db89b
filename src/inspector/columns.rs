//! A source table's columns, and the keys that the source has on them.

use icondata_lu::LuPlus;
use leptos::prelude::*;
use vaultwright_model::formula::Formula;
use vaultwright_model::{Column, Computed, DataType, ForeignKey, Name, Table};

use super::keys::{feed_table, plain_type};
use super::names::{as_choices, columns_of, table_names};
use super::{description, earlier_name};
use crate::form::{
    Control, Field, Row, add_button, adder, button, check, chips, data_type, help, list, name,
    part, text,
};

/// Staged and computed columns share their names.
fn column_name(label: String, table: Field<Table>, own: Field<Name>) -> AnyView {
    let others = move || {
        let mut names: Vec<Name> = table.value.read_untracked().column_names().cloned().collect();
        names.iter().position(|it| *it == own.get()).map(|at| names.remove(at));
        names
    };
    name(label, own, others).bare()
}

pub fn staged(table: Field<Table>) -> Vec<AnyView> {
    let all = part!(table.columns);
    let rows = list("Column", all, move |item| {
        let column = item.field;
        let details = move || {
            vec![
                check(
                    "Identity",
                    part!(column.identity),
                    "The source numbers it by itself, so it means nothing in another system.",
                ),
                check("Never NULL", part!(column.not_null), ""),
                description(part!(column.description)),
                earlier_name(part!(column.was)),
            ]
        };
        Row::new(vec![
            column_name(item.label("name"), table, part!(column.name)),
            plain_type(item.label("type"), part!(column.data_type)),
        ])
        .details(
            move || column.value.with(|it| *it != Column::new(it.name.clone(), it.data_type)),
            details,
        )
    });
    vec![
        rows,
        add_button(
            "Add a column",
            all,
            "column",
            |it| it.name.clone(),
            |name| Column::new(name, DataType::TEXT),
        ),
    ]
}

pub fn computed(table: Field<Table>) -> Vec<AnyView> {
    let all = part!(table.computed);
    let rows = list("Computed column", all, move |item| {
        let column = item.field;
        let formula = part!(column.formula);
        // An unfinished formula is kept, as it may be long: the fault is only pointed out.
        let fault =
            move || formula.get().parse::<Formula>().err().filter(|_| !formula.get().is_empty());
        let details = move || {
            vec![
                data_type("Type", part!(column.data_type))
                    .placeholder("as the formula gives")
                    .titled(""),
                description(part!(column.description)),
                earlier_name(part!(column.was)),
            ]
        };
        Row::new(vec![column_name(item.label("name"), table, part!(column.name))])
            .under(vec![
                text(item.label("formula"), formula)
                    .long()
                    .code()
                    .placeholder("to_date(trim(day), 'DD.MM.YYYY')")
                    .bare(),
                view! { <p class="help error">{fault}</p> }.into_any(),
            ])
            .details(
                move || {
                    column.value.with(|it| it.data_type.is_some() || !it.description.is_empty())
                },
                details,
            )
    });
    vec![
        help(
            "A formula uses columns, 'constants', concat(a, b), substring(a, 1, 3), trim(a) and default(a, b). \
            It may end in to_date or to_timestamp with a format such as 'DD.MM.YYYY HH:MI', or to_number(a, '1.234,56').",
        ),
        rows,
        add_button(
            "Add a computed column",
            all,
            "computed",
            |it| it.name.clone(),
            |name| Computed { name, ..Computed::default() },
        ),
    ]
}

pub fn constraints(table: Field<Table>, columns: Memo<Vec<Name>>) -> Vec<AnyView> {
    let (unique, foreign, tables) =
        (part!(table.unique_keys), part!(table.foreign_keys), table_names());
    let foreign_rows = list("Foreign key", foreign, move |item| {
        let key = item.field;
        let other = part!(key.references);
        Row::new(vec![feed_table(item.label("table"), other)]).under(vec![
            chips("Columns here", part!(key.columns), columns).titled(""),
            chips("Columns there", part!(key.to), columns_of(other.value))
                .titled("With none, that table's primary key."),
        ])
    });
    let add_foreign = move |references| {
        foreign.update(|keys| keys.push(ForeignKey { references, ..ForeignKey::default() }))
    };
    vec![
        help("They guide suggestions and guessed mappings. The staged table gets no constraint."),
        chips("Primary key", part!(table.primary_key), columns).titled(""),
        list("Unique key", unique, move |item| {
            Row::new(vec![chips("Unique key", item.field, columns).bare()])
        }),
        button(LuPlus, "Add a unique key", move || unique.update(|keys| keys.push(Vec::new()))),
        foreign_rows,
        adder("Add a foreign key", move || as_choices(tables.get()), add_foreign).bare(),
    ]
}
