use std::collections::HashSet;

use icondata_lu::LuListPlus;
use leptos::prelude::*;
use vaultwright_editing::unused_columns;
use vaultwright_model::{Attribute, Kind, Model, Name, counted};

use super::names::{as_choices, columns_of, entity_names};
use super::{description, earlier_name};
use crate::editor::Editor;
use crate::form::{
    Control, Field, Row, add_button, adder, button, check, choose, data_type, list, part, when,
};

/// Renaming an attribute leaves it on its source column, where it has a `table`.
pub fn attribute_name(attribute: Field<Attribute>, table: Memo<Name>) -> Field<Name> {
    attribute.map(
        |it| it.name.clone(),
        move |it, name| {
            let column = it.source_column().clone();
            it.name = name;
            if !table.read_untracked().is_empty() {
                it.set_source_column(column);
            }
        },
    )
}

pub fn source_column(attribute: Field<Attribute>) -> Field<Name> {
    attribute.map(|it| it.source_column().clone(), Attribute::set_source_column)
}

/// A choice that is no column's name.
const NEW_COLUMN: &str = "\u{1}";

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Describing,
    /// They tell the members of a multi-active satellite apart.
    ChildKey,
}

/// `table` is blank where they come from an implied staged table.
pub fn attributes(purpose: Purpose, all: Field<Vec<Attribute>>, table: Memo<Name>) -> Vec<AnyView> {
    let (noun, add_column, add_named, new_name) = match purpose {
        Purpose::Describing => ("Attribute", "Add a column", "Add an attribute", "attribute"),
        Purpose::ChildKey => ("Child key", "Add a child key column", "Add a child key", "member"),
    };
    let (editor, columns) = (Editor::current(), columns_of(table));
    let has_table = move || !table.read().is_empty();
    let name_of = |attribute: &Attribute| attribute.name.clone();
    let rows = list(noun, all, move |item| {
        let attribute = item.field;
        let column = move || {
            vec![
                choose(item.label("column"), source_column(attribute), "Choose a column", columns)
                    .bare(),
            ]
        };
        let own_type =
            move || vec![data_type(item.label("type"), part!(attribute.data_type)).bare()];
        let has_details = move || {
            let it = attribute.get();
            let data_type = it.data_type.filter(|_| !has_table());
            it != Attribute {
                column: it.column.clone(),
                data_type,
                ..Attribute::named(it.name.clone())
            }
        };
        Row::new(vec![
            item.name(attribute_name(attribute, table), name_of).bare(),
            when(has_table, column),
            when(move || !has_table(), own_type),
        ])
        .details(has_details, move || details(attribute, has_table))
    });

    let add = move |columns: Vec<Name>| {
        all.update(|all| {
            for column in columns {
                let is_taken = |name: &str| all.iter().any(|it| it.name.eq_ignore_ascii_case(name));
                let mut attribute = Attribute::named(Model::unused_among(&column, is_taken));
                attribute.set_source_column(column);
                all.push(attribute);
            }
        });
    };
    let not_here = move |mut columns: Vec<Name>| {
        let all = all.value.read();
        let here: HashSet<&Name> = all.iter().map(Attribute::source_column).collect();
        columns.retain(|column| !here.contains(column));
        columns
    };
    let from_table = move || {
        let unused = Memo::new(move |_| not_here(unused_columns(&editor.model(), &table.read())));
        let label = Signal::derive(move || {
            format!("Add the {}", counted(unused.read().len(), "unused column"))
        });
        let choices = move || {
            let new = (NEW_COLUMN.into(), "A column that the table lacks…".into());
            [as_choices(not_here(columns.get())), vec![new]].concat()
        };
        let add_chosen = move |column: Name| match column == NEW_COLUMN {
            true => {
                editor.model().table(&table.get()).iter().for_each(|it| editor.reveal(it.1.id));
                editor.notify("Add the column to this table, then go back and choose it.");
            }
            false => add(vec![column]),
        };
        vec![
            adder(add_column, choices, add_chosen).bare(),
            when(
                move || purpose == Purpose::Describing && unused.read().len() > 1,
                move || vec![button(LuListPlus, label, move || add(unused.get_untracked()))],
            ),
        ]
    };
    let by_name = move || vec![add_button(add_named, all, new_name, name_of, Attribute::named)];
    vec![rows, when(has_table, from_table), when(move || !has_table(), by_name)]
}

fn details(
    attribute: Field<Attribute>,
    has_table: impl Fn() -> bool + Send + Sync + 'static,
) -> Vec<AnyView> {
    let stored_type = move || {
        vec![data_type("Type", part!(attribute.data_type)).placeholder("as the column").titled("")]
    };
    vec![
        when(has_table, stored_type),
        check(
            "In the hashdiff",
            part!(attribute.in_hashdiff),
            "If not, it is stored, but a change of it alone makes no new version.",
        ),
        check(
            "Personal data",
            part!(attribute.personal),
            "Best kept in a satellite of its own, which can be restricted or erased.",
        ),
        choose(
            "Holds codes of",
            part!(attribute.refers_to).or_blank(),
            "No reference table",
            entity_names(Kind::Reference),
        )
        .titled(""),
        description(part!(attribute.description)),
        earlier_name(part!(attribute.was)),
    ]
}
