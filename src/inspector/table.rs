use leptos::prelude::*;
use vaultwright_editing::change_table;
use vaultwright_model::{Condition, Edit, Feed, Id, Name, Table};

use super::columns::{computed, constraints, staged};
use super::names::as_choices;
use super::{description, earlier_name, introduction, source_heading, waivers};
use crate::editor::Editor;
use crate::form::{
    Control, Field, Row, adder, chips, choose, fold, help, list, name, pair, part, pick, section,
    select, text, when,
};

const FEEDS: [(Feed, &str); 2] = [
    (Feed::Delta, "Some keys: new and changed rows"),
    (Feed::Full, "Every key: one that is absent was deleted"),
];
const NULL_TESTS: [(Option<bool>, &str); 3] =
    [(None, "Does not matter"), (Some(true), "Must be NULL"), (Some(false), "Must not be NULL")];

pub fn form(id: Id) -> Option<AnyView> {
    let editor = Editor::current();
    let table =
        Field::of_model(move |model| Some(Table::clone(model.table_by_id(id)?.1)), change_table)?;
    let columns =
        Memo::new(move |_| table.value.read().column_names().cloned().collect::<Vec<_>>());
    let siblings = move || {
        let model = editor.model_untracked();
        let tables = model.table_by_id(id).into_iter().flat_map(|(source, _)| &source.tables);
        tables.filter(|it| it.id != id).map(|it| it.name.clone()).collect()
    };
    let first = table.get();
    let staging =
        [&first.staged_as, &first.batch_column, &first.record_source_column, &first.extract_column];
    let query = move || {
        vec![text("Query", part!(table.query).or_blank()).long().code().placeholder("SELECT … FROM vault.…").titled(
            "A SELECT on the vault, read in place of a staged table. It must give the columns above.",
        )]
    };
    let parts = vec![
        source_heading(true),
        introduction(vec![
            pair(name("Name", part!(table.name), siblings).titled(""), source(id)?),
            description(part!(table.description)),
        ]),
        deliveries(table, columns),
        section("Columns", "", staged(table)),
        fold("Computed columns", !first.computed.is_empty(), move || computed(table)),
        fold("Filter", !first.filter.is_empty(), move || filter(part!(table.filter), columns)),
        fold("Keys in the source", false, move || constraints(table, columns)),
        fold("Staging", staging.iter().any(|it| it.is_some()), move || {
            staged_table(table, columns)
        }),
        fold("Business vault query", first.query.is_some(), query),
        fold("More", !first.waive.is_empty(), move || {
            vec![earlier_name(part!(table.was)), waivers(part!(table.waive))]
        }),
    ];
    Some(parts.into_any())
}

fn source(id: Id) -> Option<AnyView> {
    let editor = Editor::current();
    let home = Field::of_model(
        move |model| Some(model.table_by_id(id)?.0.name.clone()),
        move |model, source| {
            let moved =
                model.table_by_id(id).map(|(_, it)| Edit::PutTable { source, table: it.clone() });
            Edit::All(moved.into_iter().collect())
        },
    )?;
    let with_room = move || {
        let model = editor.model();
        let name = model.table_by_id(id).map(|(_, table)| &table.name);
        let free = model
            .sources
            .iter()
            .filter(|source| source.tables.iter().all(|it| it.id == id || Some(&it.name) != name));
        as_choices(free.map(|source| source.name.clone()).collect())
    };
    Some(select("Source", home, with_room).titled(""))
}

fn deliveries(table: Field<Table>, columns: Memo<Vec<Name>>) -> AnyView {
    let of_delta = move || {
        let test = table.map(
            |it| it.deleted_when.clone().unwrap_or_default(),
            |it, test: Condition| {
                it.deleted_when = Some(test).filter(|test| !test.column.is_empty())
            },
        );
        vec![
            chips("Ordered by", part!(table.ordered_by), columns).titled("The source's own order of changes. It puts late rows in their place in the history."),
            choose("Deletes are marked in", part!(test.column), "No column", columns).titled(""),
            when(move || !test.value.read().column.is_empty(), move || vec![equals("By the value", test), fold("Other tests", has_rare_tests(test), move || rare_tests(test))]),
        ]
    };
    section(
        "Deliveries",
        "",
        vec![
            pick("Each delivery holds", part!(table.feed), &FEEDS).titled(""),
            when(
                move || {
                    table.value.with(|it| {
                        it.feed == Feed::Delta
                            || !it.ordered_by.is_empty()
                            || it.deleted_when.is_some()
                    })
                },
                of_delta,
            ),
        ],
    )
}

fn equals(label: &'static str, test: Field<Condition>) -> AnyView {
    text(label, part!(test.equals).one_a_line())
        .long()
        .code()
        .placeholder("One value a line")
        .titled("")
}

fn has_rare_tests(test: Field<Condition>) -> bool {
    test.value.with(|it| !it.not_equals.is_empty() || it.is_null.is_some())
}

fn rare_tests(test: Field<Condition>) -> Vec<AnyView> {
    vec![
        text("Is none of", part!(test.not_equals).one_a_line())
            .long()
            .code()
            .placeholder("One value a line")
            .titled("NULL passes this test."),
        pick("NULL", part!(test.is_null), &NULL_TESTS).titled(""),
    ]
}

fn filter(tests: Field<Vec<Condition>>, columns: Memo<Vec<Name>>) -> Vec<AnyView> {
    let rows = list("Test", tests, move |item| {
        let test = item.field;
        Row::new(vec![
            choose(item.label("column"), part!(test.column), "Choose a column", columns).bare(),
        ])
        .under(vec![equals("Is one of", test)])
        .details(move || has_rare_tests(test), move || rare_tests(test))
    });
    let add = move |column| {
        tests.update(|tests| tests.push(Condition { column, ..Condition::default() }))
    };
    vec![
        help("Only the rows that pass every test are loaded."),
        rows,
        adder("Test a column", move || as_choices(columns.get()), add).bare(),
    ]
}

fn staged_table(table: Field<Table>, columns: Memo<Vec<Name>>) -> Vec<AnyView> {
    let column = |label, field: Field<Option<Name>>, blank, help| {
        choose(label, field.or_blank(), blank, columns).titled(help)
    };
    vec![
        text("Staged as", part!(table.staged_as).or_blank())
            .placeholder(Signal::derive(move || table.value.read().name.to_string()))
            .titled("The staged table's name. The source says in which schema it is."),
        column(
            "Batch column",
            part!(table.batch_column),
            "As the source says",
            "Where staging keeps earlier batches: it tells them apart, and orders them.",
        ),
        column(
            "Record source column",
            part!(table.record_source_column),
            "As the source says",
            "It carries the record source, in place of SOURCE.TABLE.",
        ),
        column(
            "Extract time column",
            part!(table.extract_column),
            "None",
            "It says when a row was extracted.",
        ),
    ]
}
