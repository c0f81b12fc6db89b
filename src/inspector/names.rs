//! What the forms' lists offer.

use leptos::prelude::*;
use smol_str::format_smolstr;
use vaultwright_model::{Kind, Model, Name};

use crate::editor::Editor;
use crate::form::Choices;

fn listed(list: impl Fn(&Model) -> Vec<Name> + Send + Sync + 'static) -> Memo<Vec<Name>> {
    let editor = Editor::current();
    Memo::new(move |_| list(&editor.model()))
}

/// Each as `SOURCE.TABLE`.
pub fn table_names() -> Memo<Vec<Name>> {
    listed(|model| model.tables().map(|(source, table)| source.full_name(table)).collect())
}

pub fn columns_of(table: Memo<Name>) -> Memo<Vec<Name>> {
    listed(move |model| {
        let table = model.table(&table.read());
        table.into_iter().flat_map(|(_, table)| table.column_names().cloned()).collect()
    })
}

pub fn entity_names(kind: Kind) -> Memo<Vec<Name>> {
    listed(move |model| {
        model.entities().filter(|it| it.kind() == kind).map(|it| it.name().clone()).collect()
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
pub fn targets(model: &Model, kinds: &[Kind]) -> Choices {
    let choice = |entity: vaultwright_model::Entity| {
        let title = match entity.kind() {
            Kind::Hub => entity.name().clone(),
            kind => format_smolstr!("{} ({kind})", entity.name()),
        };
        (target_value(Some((entity.kind(), entity.name()))), title)
    };
    model.entities().filter(|entity| kinds.contains(&entity.kind())).map(choice).collect()
}
