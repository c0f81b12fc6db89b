use leptos::prelude::*;
use vaultwright_editing::parts_of_end;
use vaultwright_model::{End, KeySource, Kind, Link, LinkFeed, LinkKind, Model, Name};

use super::attributes::{Purpose, attributes};
use super::entity::{Form, add_feed};
use super::keys::{feed_table, key_parts, mapping, part_title};
use super::names::{target_from, target_value};
use super::{description, earlier_name};
use crate::editor::Editor;
use crate::form::{
    Choices, Control, Field, Item, Row, adder, check, fold, list, part, pick, section, select,
    text, when,
};

const KINDS: [(LinkKind, &str); 4] = [
    (LinkKind::Standard, "Standard: a relation between keys"),
    (LinkKind::Hierarchical, "Hierarchical: parent and child in one hub"),
    (LinkKind::SameAs, "Same-as: two keys for one thing"),
    (LinkKind::Transactional, "Transactional: events that never change"),
];

fn targets() -> impl Fn() -> Choices + Send + Sync {
    let choices = super::names::targets(&[Kind::Hub, Kind::Link]);
    move || choices.get()
}

pub fn form(link: Field<Link>) -> Form {
    let (ends, from) = (part!(link.ends), part!(link.from));
    let add_end = move |value: Name| {
        if let Some((kind, name)) = target_from(&value) {
            ends.update(|ends| ends.push(with_free_role(End::to(kind, name), ends)));
        }
    };
    let payload = move || {
        let table = Memo::new(move |_| {
            from.value.read().first().map(|it| it.table.clone()).unwrap_or_default()
        });
        vec![section(
            "Payload",
            "What each event says. It is stored once, with no history.",
            attributes(Purpose::Describing, part!(link.attributes), table),
        )]
    };
    let child_key = move || {
        let mut parts = key_parts("Child key", "Add a child key", part!(link.child_key));
        parts.insert(
            0,
            crate::form::help("Part of the link's key but of no hub, such as a line number."),
        );
        parts
    };
    let sections = vec![
        section(
            "Ends",
            "What it connects, and in which role. Two ends on one hub need different roles.",
            vec![
                list("End", ends, end_row),
                adder("Add an end", targets(), add_end).bare(),
                pick("Kind", part!(link.kind), &KINDS).titled(""),
            ],
        ),
        section(
            "Loaded from",
            "The tables in which its keys stand in one row.",
            vec![list("Feed", from, move |item| feed_row(link, item)), add_feed(link.get().id)],
        ),
        when(
            move || {
                link.value
                    .with(|it| it.kind == LinkKind::Transactional || !it.attributes.is_empty())
            },
            payload,
        ),
        fold("Dependent child key", !link.get().child_key.is_empty(), child_key),
    ];
    Form { sections, more: Box::new(move || vec![earlier_name(part!(link.was))]) }
}

/// Feeds list their columns by role, so two ends must never share one.
fn with_free_role(end: End, others: &[End]) -> End {
    let wanted = end.role_name();
    let role = Model::unused_among(&wanted, |role| others.iter().any(|it| it.role_name() == role));
    if role == wanted { end } else { End { role: Some(role), ..end } }
}

fn end_row(item: Item<End>) -> Row {
    let end = item.field;
    let target = end.map(
        |end| target_value(end.target()),
        move |end, value| {
            let Some((kind, name)) = target_from(&value) else { return };
            let End { hub, link, .. } = End::to(kind, name);
            let mut others = item.all.get();
            others.remove(item.index);
            *end = with_free_role(End { hub, link, ..end.clone() }, &others);
        },
    );
    let default_role = move || End { role: None, ..end.get() }.role_name().to_string();
    let role = text(item.label("role"), part!(end.role).or_blank())
        .placeholder(Signal::derive(default_role))
        .refusing(move |typed| {
            let role = if typed.trim().is_empty() { default_role() } else { typed.trim().into() };
            let is_taken =
                item.others(End::role_name).iter().any(|it| it.eq_ignore_ascii_case(&role));
            is_taken.then(|| format!("Another end has the role {role}."))
        });
    Row::new(vec![select(item.label("target"), target, targets()).bare(), role.bare()])
        .under(vec![view! { <p class="help under-line">{move || end.value.read().driving.then_some("Driving: it has one partner at a time.")}</p> }.into_any()])
        .details(
            move || end.value.with(|it| it.driving || it.was.is_some() || !it.description.is_empty()),
            move || {
                vec![
                    check("Driving", part!(end.driving), "A new partner ends the old one, in the link's effectivity satellite."),
                    description(part!(end.description)),
                    earlier_name(part!(end.was)),
                ]
            },
        )
}

fn feed_row(link: Field<Link>, item: Item<LinkFeed>) -> Row {
    let (editor, feed) = (Editor::current(), item.field);
    let table = part!(feed.table);
    let of_end = move |end: End| {
        let (role, same_role) = (end.role_name(), end.role_name());
        let key = feed.map(
            move |feed| feed.keys.get(&role).cloned().unwrap_or_default(),
            move |feed, key| drop(feed.keys.insert(same_role.clone(), key)),
        );
        let parts = Memo::new(move |_| {
            parts_of_end(&editor.model(), &end).iter().map(part_title).collect()
        });
        mapping(key, parts, table.value)
    };
    let ends = view! {
        <For each=move || link.get().ends key=|end| (end.role_name(), target_value(end.target())) children=move |end| untrack(|| of_end(end)) />
    };
    let children = Memo::new(move |_| {
        link.value.read().child_key.iter().map(|it| it.name.clone()).collect::<Vec<_>>()
    });
    let child_key = feed.map(
        move |feed| match &feed.child_key[..] {
            [] => children.get().into_iter().map(KeySource::Column).collect(),
            stated => stated.to_vec(),
        },
        |feed, key| feed.child_key = key,
    );
    Row::new(vec![feed_table(item.label("table"), table)])
        .under(vec![ends.into_any(), mapping(child_key, children, table.value)])
}
