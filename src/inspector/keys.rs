//! A key's parts, and where each comes from in a table.

use icondata_lu::LuX;
use leptos::prelude::*;
use smol_str::format_smolstr;
use vaultwright_editing::Part;
use vaultwright_model::{DataType, KeyPart, KeySource, Lookup, Name};

use super::names::{columns_of, table_names};
use super::{description, earlier_name};
use crate::form::{
    Control, Field, Row, add_button, adder, button, chips, choose, data_type, help, list, part,
    select, text, when,
};

pub fn key_parts(noun: &'static str, add: &'static str, key: Field<Vec<KeyPart>>) -> Vec<AnyView> {
    let name_of = |part: &KeyPart| part.name.clone();
    let parts = list(noun, key, move |item| {
        let part = item.field;
        Row::new(vec![
            item.name(part!(part.name), name_of).bare(),
            plain_type(item.label("type"), part!(part.data_type)),
        ])
        .details(
            move || part.value.with(|it| it.was.is_some() || !it.description.is_empty()),
            move || vec![description(part!(part.description)), earlier_name(part!(part.was))],
        )
    });
    vec![parts, add_button(add, key, "part", name_of, KeyPart::named)]
}

/// A blank is text.
pub fn plain_type(label: String, field: Field<DataType>) -> AnyView {
    data_type(label, field.map(|it| Some(*it), |it, new| *it = new.unwrap_or_default())).bare()
}

pub fn feed_table(label: String, table: Field<Name>) -> AnyView {
    choose(label, table, "Choose a table", table_names()).bare()
}

/// As in `buyer: customer_no`.
pub fn part_title(part: &Part) -> Name {
    let steps: Vec<&str> = part.roles.iter().chain([&part.name]).map(Name::as_str).collect();
    steps.join(": ").into()
}

fn unmapped() -> KeySource {
    KeySource::Column(Name::default())
}

/// A line for each of the key's `parts`, which says where in the table it comes from.
pub fn mapping(key: Field<Vec<KeySource>>, parts: Memo<Vec<Name>>, table: Memo<Name>) -> AnyView {
    let columns = columns_of(table);
    let line = move |(index, title): (usize, Name)| {
        let source = key.map(
            move |key| key.get(index).cloned().unwrap_or_else(unmapped),
            move |key, source| {
                key.resize(key.len().max(index + 1), unmapped());
                key[index] = source;
            },
        );
        view! {
            <div class="mapped">
                <span>{title.to_string()}</span>
                {way_of(&title, source, columns)}
            </div>
            {particulars(source, columns)}
        }
    };
    let trim = move || key.update(|key| key.truncate(parts.read_untracked().len()));
    let surplus = when(
        move || key.value.read().len() > parts.read().len(),
        move || vec![button(LuX, "Drop the columns that have no key part", trim)],
    );
    view! {
        <For each=move || parts.get().into_iter().enumerate() key=Clone::clone children=move |it| untrack(|| line(it)) />
        {surplus}
    }
    .into_any()
}

fn other_ways() -> [(KeySource, &'static str); 4] {
    [
        (KeySource::Value(Name::default()), "A constant…"),
        (
            KeySource::Concat { columns: Vec::new(), separator: KeySource::DEFAULT_SEPARATOR },
            "Columns joined…",
        ),
        (KeySource::Pivot(Vec::new()), "Columns, a key each…"),
        (KeySource::Lookup(Lookup::default()), "Looked up by an id…"),
    ]
}

/// One list offers the columns, then the other ways. A column's value starts with `=`.
fn way_of(title: &str, source: Field<KeySource>, columns: Memo<Vec<Name>>) -> AnyView {
    let value = |source: &KeySource| match source {
        KeySource::Column(column) => format_smolstr!("={column}"),
        _ => {
            let same = |way: &(KeySource, _)| {
                std::mem::discriminant(&way.0) == std::mem::discriminant(source)
            };
            other_ways().into_iter().find(same).map(|way| way.1.into()).unwrap_or_default()
        }
    };
    let way = source.map(value, |source, value: Name| {
        *source = match other_ways().into_iter().find(|way| way.1 == value) {
            Some((other, _)) => other,
            None => KeySource::Column(value[1..].into()),
        };
    });
    let choices = move || {
        let columns = columns.get().into_iter().map(|name| (format_smolstr!("={name}"), name));
        let others = other_ways().map(|way| (way.1.into(), way.1.into()));
        [("=".into(), "Choose a column".into())].into_iter().chain(columns).chain(others).collect()
    };
    select(format!("Source of {title}"), way, choices).bare()
}

fn particulars(source: Field<KeySource>, columns: Memo<Vec<Name>>) -> AnyView {
    /// The controls for what one variant holds, shown while the source is of that variant.
    macro_rules! of_way {
        ($way:pat => $held:ident, $controls:expr) => {
            when(
                move || {
                    if let $way = source.get() {
                        let _ = $held;
                        true
                    } else {
                        false
                    }
                },
                move || {
                    let $held = source.map(
                        |it| if let $way = it { $held.to_owned() } else { Default::default() },
                        |it, new| {
                            if let $way = it {
                                *$held = new
                            }
                        },
                    );
                    vec![view! { <div class="details stack">{$controls}</div> }.into_any()]
                },
            )
        };
    }
    vec![
        of_way!(KeySource::Value(value) => value,
            text("Constant", value).titled("A collision code: it keeps this source's keys apart from equal ones elsewhere.")),
        of_way!(KeySource::Concat { columns: joined, .. } => joined,
            chips("Columns to join", joined, columns).titled("They are trimmed and joined into this one part.")),
        of_way!(KeySource::Concat { separator, .. } => separator, text("Between them", separator).code().titled("")),
        of_way!(KeySource::Pivot(each) => each,
            chips("Columns that each hold a key", each, columns).titled("Each gives a key of its own, as phone_1 and phone_2 would.")),
        of_way!(KeySource::Lookup(lookup) => lookup, lookup_controls(lookup, columns)),
    ]
    .into_any()
}

fn lookup_controls(lookup: Field<Lookup>, here: Memo<Vec<Name>>) -> Vec<AnyView> {
    let table = part!(lookup.table);
    let there = columns_of(table.value);
    let pairs = lookup.map(
        |it| it.on.clone().into_iter().collect::<Vec<_>>(),
        |it, pairs| it.on = pairs.into_iter().collect(),
    );
    let free = move || {
        let free = here.get().into_iter().filter(|it| !lookup.value.read().on.contains_key(it));
        free.map(|name| (name.clone(), name)).collect()
    };
    let add = move |column: Name| {
        let same = there.get_untracked().into_iter().find(|it| *it == column || it == "id");
        pairs.update(|pairs| pairs.push((column, same.unwrap_or_default())));
    };
    let matches = list("Match", pairs, move |item| {
        let pair = item.field;
        Row::new(vec![
            choose(item.label("here"), part!(pair.0), "This table's", here).bare(),
            choose(item.label("there"), part!(pair.1), "That table's", there).bare(),
        ])
    });
    vec![
        choose("Look up in", table, "Choose a table", table_names())
            .titled("A table that holds both the source's own id and the business key."),
        help("This table's id column, and the one that it equals there:"),
        matches,
        adder("Match on a column", free, add).bare(),
        choose("Business key there", part!(lookup.take), "Choose a column", there).titled(""),
    ]
}
