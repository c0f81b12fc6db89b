use std::sync::Arc;

use leptos::prelude::*;
use vaultwright_model::{Edit, Environment, Location, Name, Source};

use crate::editor::Editor;
use crate::form::{Control, Field, Row, add_button, fold, help, list, pair, part, stack, text};

pub fn form() -> Option<AnyView> {
    let editor = Editor::current();
    let all = Field::of_model(
        |model| Some(model.environments.clone()),
        |_, all| Edit::Environments(all),
    )?;
    let name_of = |environment: &Environment| environment.name.clone();
    let rows = list("Environment", all, move |item| {
        let environment = item.field;
        let model = editor.model_untracked();
        let naming = &model.settings.naming;
        let schema = |label, field: Field<Option<Name>>, usual: Name| {
            text(label, field.or_blank()).placeholder(usual.to_string()).titled("")
        };
        let schemas = pair(
            schema("Vault schema", part!(environment.schema), naming.schema_name(false)),
            schema(
                "Business vault schema",
                part!(environment.business_schema),
                naming.schema_name(true),
            ),
        );
        let of_marts = schema(
            "Schema of dimensions and facts",
            part!(environment.mart_schema),
            naming.mart_schema_name(),
        );
        let sources = model.sources.iter().map(|source| location(environment, source.clone()));
        Row::new(vec![item.name(part!(environment.name), name_of).bare()])
            .under([schemas, of_marts].into_iter().chain(sources).collect())
    });
    Some(stack(vec![
        help(
            "An environment, such as test or prod, says where things are in one installation. You choose it when you export. A blank keeps the model's own place.",
        ),
        rows,
        add_button("Add an environment", all, "test", name_of, |name| Environment {
            name,
            ..Environment::default()
        }),
    ]))
}

fn location(environment: Field<Environment>, source: Arc<Source>) -> AnyView {
    let (name, same_name) = (source.name.clone(), source.name.clone());
    let location = environment.map(
        move |it| it.sources.get(&name).cloned().unwrap_or_default(),
        move |it, location| {
            it.sources.insert(same_name.clone(), location);
            it.sources.retain(|_, location| *location != Location::default());
        },
    );
    let place = |what, field: Field<Option<Name>>, own: Option<&Name>| {
        let own = own.map_or("the vault's".into(), Name::to_string);
        text(format!("{what} of {}", source.name), field.or_blank()).placeholder(own).titled("")
    };
    let places = pair(
        place("Database", part!(location.database), source.database.as_ref()),
        place("Schema", part!(location.schema), source.schema.as_ref().or(Some(&source.name))),
    );
    let tables = move || {
        let staged = source.tables.iter().map(|table| {
            let (name, same_name) = (table.name.clone(), table.name.clone());
            let staged_as = location.map(
                move |it| it.staged_as.get(&name).cloned(),
                move |it, staged_as| match staged_as {
                    Some(staged_as) => drop(it.staged_as.insert(same_name.clone(), staged_as)),
                    None => drop(it.staged_as.shift_remove(&same_name)),
                },
            );
            let own = table.staged_as.as_ref().unwrap_or(&table.name).to_string();
            text(source.full_name(table), staged_as.or_blank()).placeholder(own).titled("")
        });
        staged.collect()
    };
    vec![places, fold("Names of its staged tables", !location.get().staged_as.is_empty(), tables)]
        .into_any()
}
