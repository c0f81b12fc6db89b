//! What the forms of all entities share.

use leptos::prelude::*;
use vaultwright_diagram::Symbol;
use vaultwright_editing::{change_entity, feed_from};
use vaultwright_model::{Entity, Id, Kind, Name};

use super::names::{as_choices, table_names};
use super::{description, heading, hub, introduction, link, marts, satellite, waivers};
use crate::canvas::Emblem;
use crate::editor::Editor;
use crate::form::{Control, Field, adder, check, fold, help, name, when};
use crate::later::later;

pub fn emblem(kind: Kind) -> AnyView {
    let symbol = match kind {
        Kind::Hub => Symbol::Hub,
        Kind::Link => Symbol::LINK,
        Kind::Satellite => Symbol::SATELLITE,
        Kind::Reference => Symbol::Reference,
        mart => Symbol::Mart(mart),
    };
    view! { <Emblem symbol /> }.into_any()
}

pub fn explanation(kind: Kind) -> &'static str {
    match kind {
        Kind::Hub => {
            "A hub lists the keys by which the business knows something, such as a customer."
        }
        Kind::Link => {
            "A link records that keys were seen together, such as an order and its buyer."
        }
        Kind::Satellite => {
            "A satellite keeps what one source says about a hub or link, and every change."
        }
        Kind::Reference => "A reference table explains codes, such as countries or currencies.",
        Kind::Pit => "A PIT points at the row of each satellite that held at each snapshot date.",
        Kind::Bridge => "A bridge stores the keys along a path of links, and when all of it held.",
        Kind::Dimension => "A dimension shows a hub's keys with the attributes of its satellites.",
        Kind::Fact => "A fact ties a link's rows to the dimension rows that held at their time.",
    }
}

pub fn entity_field(id: Id) -> Option<Field<Entity>> {
    Field::of_model(move |model| model.entity(id), change_entity)
}

/// An entity's own form, and what of it goes under "More".
pub struct Form {
    pub sections: Vec<AnyView>,
    pub more: Box<dyn Fn() -> Vec<AnyView> + Send>,
}

pub fn form(id: Id) -> Option<AnyView> {
    let (editor, entity) = (Editor::current(), entity_field(id)?);
    macro_rules! narrowed {
        ($variant:ident, $first:ident) => {
            entity.map_some(
                (*$first).clone(),
                |it| if let Entity::$variant(it) = it { Some((**it).clone()) } else { None },
                |it, new| *it = new.into(),
            )
        };
    }
    let first = entity.get();
    let (kind, is_special) = (first.kind(), first.is_derived() || !first.waivers().is_empty());
    let Form { sections, more } = match first {
        Entity::Hub(first) => hub::hub_form(narrowed!(Hub, first)),
        Entity::Reference(first) => hub::reference_form(narrowed!(Reference, first)),
        Entity::Link(first) => link::form(narrowed!(Link, first)),
        Entity::Satellite(first) => satellite::form(narrowed!(Satellite, first)),
        Entity::Mart(_) => Form {
            sections: vec![later!(|entity: Field<Entity>| marts::form(entity))],
            more: Box::new(Vec::new),
        },
    };
    let others = move || {
        let model = editor.model_untracked();
        let others = model.entities().filter(|it| it.kind() == kind && it.id() != id);
        others.map(|it| it.name().clone()).collect()
    };
    let more = move || {
        let derived = entity.map(Entity::is_derived, Entity::set_derived);
        let mut parts = more();
        let help = "It is worked out from the raw vault, by a source table that has a query.";
        parts.extend((!kind.is_mart()).then(|| check("Business vault", derived, help)));
        parts.push(waivers(
            entity.map(|it| it.waivers().clone(), |it, new| *it.waivers_mut() = new),
        ));
        parts
    };
    let mut title = kind.to_string();
    title[..1].make_ascii_uppercase();
    let parts = vec![
        heading(emblem(kind), title, true),
        introduction(vec![
            name("Name", entity.map(|it| it.name().clone(), Entity::set_name), others)
                .titled(explanation(kind)),
            description(entity.map(|it| it.description().clone(), Entity::set_description)),
        ]),
        sections.into_any(),
        fold("More", is_special, more),
    ];
    Some(parts.into_any())
}

pub fn feed(editor: Editor, id: Id, table: &Name) {
    let model = editor.model_untracked();
    if let Some(entity) = model.entity(id) {
        editor.apply(feed_from(&model, &entity, table));
    }
}

pub fn add_feed(id: Id) -> AnyView {
    let (editor, tables) = (Editor::current(), table_names());
    let add = move || {
        let choices = move || as_choices(tables.get());
        vec![adder("Load from a table", choices, move |table| feed(editor, id, &table)).bare()]
    };
    vec![when(move || !tables.read().is_empty(), add), no_tables_yet()].into_any()
}

pub fn no_tables_yet() -> AnyView {
    let tables = table_names();
    let hint = "There is no source table yet: paste rows or drop a CSV or DDL file to get one. \
        Until then, the scripts create a staged table for you to fill.";
    when(move || tables.read().is_empty(), move || vec![help(hint)])
}
