use icondata_lu::{LuPlus, LuTable2};
use leptos::prelude::*;
use vaultwright_model::{Edit, Id, Model, Name, Source, Table};

use super::{description, earlier_name, introduction, source_heading};
use crate::editor::Editor;
use crate::form::{Control, Field, button, fold, name, pair, part, section, text};

pub fn form(id: Id) -> Option<AnyView> {
    let editor = Editor::current();
    let source = Field::of_model(
        move |model| model.sources.iter().find(|it| it.id == id).map(|it| Source::clone(it)),
        |_, source| Edit::PutSource(source.into()),
    )?;
    let others = move || {
        let model = editor.model_untracked();
        model.sources.iter().filter(|it| it.id != id).map(|it| it.name.clone()).collect()
    };
    let own_name = part!(source.name);
    let add_table = move || {
        let Source { name: source, tables, .. } = source.get();
        let name = Model::unused_among("table", |name| tables.iter().any(|it| it.name == name));
        let table = Table { name, ..Table::default() };
        editor.select(vec![table.id]);
        editor.apply(Edit::PutTable { source, table: table.into() });
    };
    let tables = move || source.get().tables.into_iter().map(|it| (it.id, it.name.clone()));
    let table =
        move |(id, name): (Id, Name)| button(LuTable2, name.to_string(), move || editor.reveal(id));
    let more = move || {
        vec![
            text("Tenant", part!(source.tenant).or_blank())
                .placeholder("default")
                .titled("What hubs with a tenant id store for its rows."),
            text("Record source column", part!(source.record_source_column).or_blank())
                .titled("For each of its tables that states none."),
            text("Batch column", part!(source.batch_column).or_blank())
                .titled("For each of its tables that states none."),
            earlier_name(part!(source.was)),
        ]
    };
    let first = source.get();
    let has_more = first.tenant.or(first.record_source_column).or(first.batch_column).is_some();
    let parts = vec![
        source_heading(false),
        introduction(vec![
            name("Name", own_name, others)
                .refusing(|name| name.contains('.').then(|| "A source's name holds no dot.".into()))
                .titled("A system that delivers tables. The vault stores its name as the record source."),
            description(part!(source.description)),
        ]),
        section("Staging", "Where your extraction puts its tables, for the load to read.", vec![
            pair(
                text("Database", part!(source.database).or_blank()).placeholder("the vault's").titled(""),
                text("Schema", part!(source.schema).or_blank()).placeholder(Signal::derive(move || own_name.get().to_string())).titled(""),
            ),
            text("Time zone", part!(source.time_zone).or_blank()).placeholder("UTC").titled("Of its timestamp columns, such as Europe/Oslo."),
        ]),
        section("Tables", "", vec![
            view! { <div class="links"><For each=tables key=Clone::clone children=table /></div> }.into_any(),
            button(LuPlus, "Add a table", add_table),
        ]),
        fold("More", has_more, more),
    ];
    Some(parts.into_any())
}
