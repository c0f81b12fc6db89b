//! What the forms' lists offer.

use std::sync::Arc;

use leptos::prelude::*;
use smol_str::format_smolstr;
use vaultwright_model::{Kind, Model, Name, Source};

use crate::editor::Editor;
use crate::form::Choices;

pub fn listed(list: impl Fn(&Model) -> Vec<Name> + Send + Sync + 'static) -> Memo<Vec<Name>> {
    let editor = Editor::current();
    Memo::new(move |_| list(&editor.model()))
}

/// Each as `SOURCE.TABLE`.
pub fn table_names() -> Memo<Vec<Name>> {
    let editor = Editor::current();
    let sources = Memo::new(move |_| editor.model().sources.clone());
    let names = |it: &Arc<Source>| it.tables.iter().map(|table| it.full_name(table)).collect();
    Memo::new(move |_| sources.read().iter().flat_map::<Vec<Name>, _>(names).collect())
}

pub fn columns_of(table: Memo<Name>) -> Memo<Vec<Name>> {
    listed(move |model| {
        let table = model.table(&table.read());
        table.into_iter().flat_map(|(_, table)| table.column_names().cloned()).collect()
    })
}

pub fn entity_names(kind: Kind) -> Memo<Vec<Name>> {
    listed(move |model| {
        model.names().filter(|it| it.1 == kind).map(|(.., name)| name.clone()).collect()
    })
}

pub fn as_choices(names: Vec<Name>) -> Choices {
    names.into_iter().map(|name| (name.clone(), name)).collect()
}

/// An entity as the value of a choice.
pub fn target_value(target: Option<(Kind, &Name)>) -> Name {
    target.map(|(kind, name)| format_smolstr!("{} {name}", kind.field())).unwrap_or_default()
}

pub fn target_from(value: &str) -> Option<(Kind, Name)> {
    let (field, name) = value.split_once(' ')?;
    Some((Kind::ALL.into_iter().find(|kind| kind.field() == field)?, name.into()))
}

/// The entities of those kinds. Any but a hub says what it is.
pub fn targets(kinds: &'static [Kind]) -> Memo<Choices> {
    let editor = Editor::current();
    let names = Memo::new(move |_| {
        let model = editor.model();
        let wanted = model.names().filter(|(_, kind, _)| kinds.contains(kind));
        wanted.map(|(_, kind, name)| (kind, name.clone())).collect::<Vec<_>>()
    });
    let choice = |(kind, name): &(Kind, Name)| {
        let title = match kind {
            Kind::Hub => name.clone(),
            kind => format_smolstr!("{name} ({kind})"),
        };
        (target_value(Some((*kind, name))), title)
    };
    Memo::new(move |_| names.read().iter().map(choice).collect())
}
