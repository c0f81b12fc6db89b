use leptos::prelude::*;
use vaultwright_editing::parts_of;
use vaultwright_model::{Delivers, KeySource, Kind, Name, Satellite, SatelliteKind};

use super::attributes::{Purpose, attributes};
use super::earlier_name;
use super::entity::{Form, feed, no_tables_yet};
use super::keys::{mapping, part_title};
use super::names::{table_names, target_from, target_value, targets};
use crate::editor::Editor;
use crate::form::{
    Control, Field, check, choose, fold, help, pair, part, pick, section, select, when,
};

const KINDS: [(SatelliteKind, &str); 5] = [
    (SatelliteKind::Plain, "Plain: attributes and their changes"),
    (SatelliteKind::Effectivity, "Effectivity: when each link row held"),
    (SatelliteKind::Status, "Status: when each key came and went"),
    (SatelliteKind::RecordTracking, "Record tracking: when each key was seen"),
    (SatelliteKind::NonHistorised, "Non-historised: values that never change"),
];
const DELIVERS: [(Option<Delivers>, &str); 3] = [
    (None, "Not stated (right for a full feed)"),
    (Some(Delivers::Sets), "All members of each key that it mentions"),
    (Some(Delivers::Members), "Only the members that changed"),
];

pub fn form(satellite: Field<Satellite>) -> Form {
    let (editor, first) = (Editor::current(), satellite.get());
    let parent = satellite.map(
        |it| target_value(it.parents().next()),
        |it, value| {
            it.set_parent(target_from(&value));
            it.key.clear();
        },
    );
    let parents = targets(&[Kind::Hub, Kind::Link, Kind::Reference]);
    let parents = move || {
        let mut parents = parents.get();
        parents.insert(0, (Name::default(), "No parent yet".into()));
        parents
    };
    let from = satellite.map(
        |it| it.from.clone().unwrap_or_default(),
        |it, _| (it.from, it.key) = (None, Vec::new()),
    );
    let table = from.value;
    let load_from = move |name: Name| {
        if name.is_empty() { from.set(name) } else { feed(editor, first.id, &name) }
    };
    let described = move || {
        vec![section(
            "Attributes",
            "A change of any of them makes a new version.",
            attributes(Purpose::Describing, part!(satellite.attributes), table),
        )]
    };
    let members = move || {
        let mut parts = vec![help(
            "Where a key has several rows at once, such as phone numbers, the child key tells them apart.",
        )];
        parts.extend(attributes(Purpose::ChildKey, part!(satellite.child_key), table));
        parts.push(when(
            move || satellite.value.with(|it| !it.child_key.is_empty() || it.delivers.is_some()),
            move || {
                vec![
                    pick("A delta feed sends", part!(satellite.delivers), &DELIVERS)
                        .titled("This decides whether a member that is absent has gone."),
                ]
            },
        ));
        parts
    };
    let is_multi_active = !first.child_key.is_empty() || first.delivers.is_some();
    let sections = vec![
        super::introduction(vec![
            pair(
                select("Parent", parent, parents).titled(""),
                choose("Loaded from", from, "An implied table", table_names())
                    .acting(load_from)
                    .titled(""),
            ),
            no_tables_yet(),
            pick("Kind", part!(satellite.kind), &KINDS).titled(""),
        ]),
        when(
            move || {
                satellite.value.with(|it| it.kind.has_attributes() || !it.attributes.is_empty())
            },
            described,
        ),
        fold("Multi-active", is_multi_active, members),
        when(move || !table.read().is_empty(), move || vec![own_key(satellite, table)]),
    ];
    let more = move || {
        vec![
            check(
                "Store a hashdiff",
                part!(satellite.hashdiff),
                "One digest of all attributes shows a change. Without it, loads compare each column.",
            ),
            earlier_name(part!(satellite.was)),
        ]
    };
    Form { sections, more: Box::new(more) }
}

fn own_key(satellite: Field<Satellite>, table: Memo<Name>) -> AnyView {
    let editor = Editor::current();
    fold("Parent's key", !satellite.get().key.is_empty(), move || {
        let key = part!(satellite.key);
        let parts = Memo::new(move |_| {
            let satellite = satellite.value.read();
            let parts =
                satellite.parent().map(|(kind, name)| parts_of(&editor.model(), kind, name));
            parts.iter().flatten().map(part_title).collect::<Vec<_>>()
        });
        let is_stated = key.map(
            |key| !key.is_empty(),
            move |key, is_stated| {
                *key = vec![
                    KeySource::Column(Name::default());
                    if is_stated { parts.read().len() } else { 0 }
                ];
            },
        );
        vec![
            check(
                "State the key's columns",
                is_stated,
                "Needed only where the table gives the parent's key in two ways, such as buyer and payer.",
            ),
            when(move || is_stated.get(), move || vec![mapping(key, parts, table)]),
        ]
    })
}
