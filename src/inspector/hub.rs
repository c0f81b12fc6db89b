//! Hubs and reference tables, which are both lists of keys.

use leptos::prelude::*;
use vaultwright_model::{Hub, HubFeed, Id, KeyPart, Name, Reference};

use super::attributes::{Purpose, attributes};
use super::earlier_name;
use super::entity::{Form, add_feed};
use super::keys::{feed_table, key_parts, mapping};
use crate::form::{Field, Row, check, list, part, section};

pub fn hub_form(hub: Field<Hub>) -> Form {
    let key = part!(hub.key);
    let sections = vec![
        section(
            "Business key",
            "What people quote to name one, such as an order number. It is hashed into the hash key.",
            key_parts("Key part", "Add a key part", key),
        ),
        feeds(hub.get().id, part!(hub.from), key),
    ];
    let more = move || {
        vec![
            case_sensitive(part!(hub.case_sensitive)),
            check(
                "Tenant id",
                part!(hub.tenant),
                "Puts each source's tenant before the key, so that tenants share no key.",
            ),
            earlier_name(part!(hub.was)),
        ]
    };
    Form { sections, more: Box::new(more) }
}

pub fn reference_form(reference: Field<Reference>) -> Form {
    let (key, from) = (part!(reference.key), part!(reference.from));
    let table = Memo::new(move |_| {
        from.value.read().first().map(|it| it.table.clone()).unwrap_or_default()
    });
    let sections = vec![
        section(
            "Code",
            "What other tables hold to refer to a row.",
            key_parts("Key part", "Add a key part", key),
        ),
        feeds(reference.get().id, from, key),
        section(
            "Attributes",
            "Only their present values are shown. For history, give it a satellite instead.",
            attributes(Purpose::Describing, part!(reference.attributes), table),
        ),
    ];
    let more = move || {
        vec![case_sensitive(part!(reference.case_sensitive)), earlier_name(part!(reference.was))]
    };
    Form { sections, more: Box::new(more) }
}

fn case_sensitive(field: Field<bool>) -> AnyView {
    check("Case-sensitive key", field, "Keeps keys such as a0B and A0b apart.")
}

fn feeds(id: Id, from: Field<Vec<HubFeed>>, key: Field<Vec<KeyPart>>) -> AnyView {
    let parts = Memo::new(move |_| {
        key.value.read().iter().map(|it| it.name.clone()).collect::<Vec<Name>>()
    });
    let feeds = list("Feed", from, move |item| {
        let feed = item.field;
        let table = part!(feed.table);
        Row::new(vec![feed_table(item.label("table"), table)]).under(vec![mapping(
            part!(feed.key),
            parts,
            table.value,
        )])
    });
    section(
        "Loaded from",
        "The tables that deliver its keys. Those that feed its links do so too.",
        vec![feeds, add_feed(id)],
    )
}
