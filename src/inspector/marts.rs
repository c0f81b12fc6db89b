//! The forms of PITs, bridges, dimensions and facts.

use std::sync::Arc;

use icondata_lu::LuDownload;
use leptos::prelude::*;
use smol_str::ToSmolStr;
use vaultwright_diagram::draw::Theme;
use vaultwright_diagram::{
    Drawing, extend_path, fact_ends, further_links, next_links, rebase, take_satellite,
};
use vaultwright_model::{
    Bridge, Calendar, Dimension, DimensionKind, Entity, Fact, Hop, Id, Kind, Mart, Materialized,
    Model, Name, Pick, Pit, Satellite,
};
use vaultwright_plan::MartShape;

use super::introduction;
use super::names::{as_choices, listed, target_from, target_value, targets};
use crate::editor::{Editor, download};
use crate::form::{
    Control, Field, Item, Row, adder, button, check, chips, choose, help, list, pair, part, pick,
    section, select, text, when,
};

const CALENDARS: [(Calendar, &str); 2] = [
    (Calendar::Logarithmic, "Days, then weeks, months and years"),
    (Calendar::Daily, "Every day, for ever"),
];
const KINDS: [(DimensionKind, &str); 2] = [
    (DimensionKind::Type2, "Type 2: a row for each change"),
    (DimensionKind::Current, "Current: one row for each key"),
];
const FORMS: [(Materialized, &str); 2] =
    [(Materialized::View, "A view"), (Materialized::Table, "A table that each load keeps up")];

pub fn form(entity: Field<Entity>) -> AnyView {
    let Entity::Mart(first) = entity.get() else { return ().into_any() };
    let mart = entity.map_some(
        first.clone(),
        |it| if let Entity::Mart(it) = it { Some(it.clone()) } else { None },
        |it, new| *it = Entity::Mart(new),
    );
    macro_rules! narrowed {
        ($variant:ident, $first:ident) => {
            mart.map_some(
                (*$first).clone(),
                |it| if let Mart::$variant(it) = it { Some((**it).clone()) } else { None },
                |it, new| *it = Mart::$variant(Arc::new(new)),
            )
        };
    }
    match first {
        Mart::Pit(first) => pit(mart, narrowed!(Pit, first)),
        Mart::Bridge(first) => bridge(mart, narrowed!(Bridge, first)),
        Mart::Dimension(first) => dimension(mart, narrowed!(Dimension, first)),
        Mart::Fact(first) => fact(mart, narrowed!(Fact, first)),
    }
    .into_any()
}

fn base(label: &'static str, mart: Field<Mart>, kinds: &'static [Kind]) -> AnyView {
    let (editor, choices) = (Editor::current(), targets(kinds));
    let base = mart.map(
        |it| target_value(it.base()),
        move |it, value| match target_from(&value) {
            Some((kind, name)) => drop(rebase(&editor.model_untracked(), it, kind, &name)),
            None => it.retain_names(|_, _| false),
        },
    );
    let choices =
        move || [vec![(Name::default(), "Not chosen yet".into())], choices.get()].concat();
    select(label, base, choices).titled("")
}

/// Offers the satellites that the mart could read and does not.
fn add_satellite(mart: Field<Mart>) -> AnyView {
    let editor = Editor::current();
    let free = listed(move |model| {
        let mart = mart.get();
        let is_free = |it: &&Arc<Satellite>| {
            !mart.parts().contains(&(Kind::Satellite, &it.name))
                && take_satellite(model, &mut mart.clone(), it).is_ok()
        };
        model.satellites.iter().filter(is_free).map(|it| it.name.clone()).collect()
    });
    let add = move |name: Name| {
        let model = editor.model_untracked();
        if let Some(Entity::Satellite(satellite)) = model.find(Kind::Satellite, &name) {
            mart.update(|mart| drop(take_satellite(&model, mart, &satellite)));
        }
    };
    adder("Add a satellite", move || as_choices(free.get()), add).bare()
}

fn named(name: Field<Name>) -> AnyView {
    view! { <span class="grow clip">{move || name.get().to_string()}</span> }.into_any()
}

fn roles_of(model: &Model, link: &Name) -> Vec<Name> {
    let link = model.links.iter().find(|it| it.name == *link);
    link.iter().flat_map(|it| &it.ends).map(|end| end.role_name()).collect()
}

fn fact_roles(model: &Model, fact: &Fact) -> Vec<Name> {
    fact_ends(model, fact).iter().map(|end| end.role_name()).collect()
}

fn pit(mart: Field<Mart>, pit: Field<Pit>) -> Vec<AnyView> {
    let count = |label, field: Field<u16>| {
        let typed =
            field.map(|it| it.to_smolstr(), |it, typed| *it = typed.trim().parse().unwrap_or(0));
        let refusal = |typed: &str| {
            let is_count = typed.trim().is_empty() || typed.trim().parse::<u16>().is_ok();
            (!is_count).then(|| "Type how many snapshots to keep, or 0.".into())
        };
        text(label, typed).refusing(refusal).titled("")
    };
    let keep = move || {
        vec![
            pair(count("Days", part!(pit.keep.days)), count("Weeks", part!(pit.keep.weeks))),
            pair(count("Months", part!(pit.keep.months)), count("Years", part!(pit.keep.years))),
        ]
    };
    let calendar = pit.map(
        |it| it.calendar,
        |it, calendar| (it.calendar, it.keep) = (calendar, Default::default()),
    );
    let is_daily = move || calendar.get() == Calendar::Daily;
    let no_limit = move || if is_daily() { "the first load" } else { "no limit" }.to_owned();
    vec![
        introduction(vec![base("Stands on", mart, &[Kind::Hub, Kind::Link])]),
        section(
            "Satellites",
            "A snapshot points at the row of each that held on its date.",
            vec![
                list("Satellite", part!(pit.satellites), |item| Row::new(vec![named(item.field)])),
                add_satellite(mart),
            ],
        ),
        section(
            "Snapshots",
            "Each shows the end of its day, in UTC. A late row repairs those that it changes.",
            vec![
                pick("Calendar", calendar, &CALENDARS).titled(""),
                when(move || !is_daily(), keep),
                text("None before", part!(pit.since).or_blank())
                    .placeholder(Signal::derive(no_limit))
                    .titled("A date, such as 2024-01-31."),
            ],
        ),
    ]
}

fn bridge(mart: Field<Mart>, bridge: Field<Bridge>) -> Vec<AnyView> {
    let editor = Editor::current();
    let row = |item: Item<Hop>| {
        let hop = item.field;
        let ends = move || {
            let roles = listed(move |model| roles_of(model, &hop.get().name));
            let end = |label, role: Field<Option<Name>>| {
                choose(label, role.or_blank(), "The one that fits", roles).titled("")
            };
            vec![pair(end("Enter by", part!(hop.from)), end("Leave by", part!(hop.to)))]
        };
        Row::new(vec![named(part!(hop.name))])
            .details(move || hop.value.with(|it| it.from.is_some() || it.to.is_some()), ends)
    };
    let next = listed(move |model| next_links(model, &bridge.get()));
    let follow = move |name: Name| {
        let model = editor.model_untracked();
        if let Some(Entity::Link(link)) = model.find(Kind::Link, &name) {
            bridge.update(|bridge| drop(extend_path(&model, bridge, &link)));
        }
    };
    let id = bridge.get().id;
    let route = move || {
        let plan = editor.plan();
        let MartShape::Bridge(path) = &plan.marts.iter().find(|it| it.id == id)?.shape else {
            return None;
        };
        let roles = path.iter().map(|hop| plan.links[hop.link].ends[hop.to].role.clone());
        Some(bridge.get().hub.into_iter().chain(roles).collect::<Vec<_>>().join(" → "))
    };
    vec![
        introduction(vec![base("Starts at", mart, &[Kind::Hub])]),
        section(
            "Path",
            "The links to follow, in order. A row holds while all of its links do.",
            vec![
                view! { <strong>{route}</strong> }.into_any(),
                list("Link", part!(bridge.path), row),
                adder("Follow a link", move || as_choices(next.get()), follow).bare(),
            ],
        ),
    ]
}

fn picks(mart: Field<Mart>, picks: Field<Vec<Pick>>, help: &'static str) -> AnyView {
    let row = move |item: Item<Pick>| {
        let pick = item.field;
        let details = move || {
            let all = listed(move |model| {
                let satellite = model.find(Kind::Satellite, &pick.get().name);
                satellite.iter().flat_map(Entity::attributes).map(|it| it.name.clone()).collect()
            });
            let takes_all = pick.map(
                |it| it.attributes.is_none(),
                move |it, takes_all| it.attributes = (!takes_all).then(|| all.get_untracked()),
            );
            let taken = pick.map(
                |it| it.attributes.clone().unwrap_or_default(),
                |it, names| it.attributes = Some(names),
            );
            let roles = listed(move |model| {
                if let Mart::Fact(fact) = mart.get() {
                    fact_roles(model, &fact)
                } else {
                    Vec::new()
                }
            });
            vec![
                check("All its attributes", takes_all, "Those that are added later too."),
                when(
                    move || !takes_all.get(),
                    move || vec![chips("Attributes", taken, all).titled("")],
                ),
                when(
                    move || !roles.read().is_empty(),
                    move || {
                        vec![
                            choose(
                                "At the end",
                                part!(pick.role).or_blank(),
                                "The one that fits",
                                roles,
                            )
                            .titled(""),
                        ]
                    },
                ),
            ]
        };
        Row::new(vec![named(part!(pick.name))]).details(
            move || pick.value.with(|it| it.attributes.is_some() || it.role.is_some()),
            details,
        )
    };
    section("Satellites", help, vec![list("Satellite", picks, row), add_satellite(mart)])
}

fn dimension(mart: Field<Mart>, dimension: Field<Dimension>) -> Vec<AnyView> {
    vec![
        introduction(vec![
            base("Hub", mart, &[Kind::Hub]),
            pick("Kind", part!(dimension.kind), &KINDS).titled(""),
            pick("Made as", part!(dimension.materialized), &FORMS).titled(""),
        ]),
        picks(mart, part!(dimension.satellites), "It shows their attributes side by side."),
        star(dimension.get().id),
    ]
}

fn fact(mart: Field<Mart>, fact: Field<Fact>) -> Vec<AnyView> {
    let (editor, id) = (Editor::current(), fact.get().id);
    let times = Memo::new(move |last: Option<&Vec<Name>>| {
        match editor.plan().marts.iter().find(|it| it.id == id).map(|it| &it.shape) {
            Some(MartShape::Fact(planned)) => planned.times.clone(),
            _ => last.cloned().unwrap_or_default(),
        }
    });
    let at_end = move |role: Name| {
        let (label, own, same) = (format!("Dimension for {role}"), role.clone(), role.clone());
        let chosen = fact.map(
            move |it| it.dimensions.get(&own).cloned().unwrap_or_default(),
            move |it, name| {
                it.dimensions.insert(same.clone(), name);
                it.dimensions.retain(|_, name| !name.is_empty());
            },
        );
        let fitting = listed(move |model| {
            let ends = fact_ends(model, &fact.get());
            let end = ends.iter().find(|end| end.role_name() == role);
            let fitting = model
                .dimensions
                .iter()
                .filter(|it| end.is_some_and(|end| end.hub.is_some() && end.hub == it.hub));
            fitting.map(|it| it.name.clone()).collect()
        });
        choose(label, chosen, "None: show its business key", fitting).titled("")
    };
    let roles = listed(move |model| fact_roles(model, &fact.get()));
    let further = listed(move |model| {
        further_links(model, &fact.get()).iter().map(|it| it.name.clone()).collect()
    });
    let through = part!(fact.through);
    let reach = move || {
        let add = move |name: Name| through.update(|links| links.push(name));
        vec![
            list("Link", through, |item| Row::new(vec![help("Through"), named(item.field)])),
            adder("Reach through a link", move || as_choices(further.get()), add).bare(),
        ]
    };
    let ends = view! { <For each=move || roles.get() key=Name::clone children=move |role| untrack(|| at_end(role)) /> };
    vec![
        introduction(vec![
            base("Link", mart, &[Kind::Link]),
            pick("Made as", part!(fact.materialized), &FORMS).titled(""),
        ]),
        picks(
            mart,
            part!(fact.satellites),
            "Of the link, or of a hub at its ends. Each gives its newest values.",
        ),
        section(
            "Dimensions",
            "Each row is tied to the dimension rows that held at its time. To make a dimension, \
             right-click its hub.",
            vec![
                choose("Time", part!(fact.at).or_blank(), "When its row was first known", times)
                    .titled(""),
                ends.into_any(),
                when(move || !further.read().is_empty() || !through.value.read().is_empty(), reach),
            ],
        ),
        star(id),
    ]
}

fn star(id: Id) -> AnyView {
    let editor = Editor::current();
    let picture = Memo::new(move |_| {
        let (model, theme) =
            (editor.model(), if editor.dark.get() { Theme::Dark } else { Theme::Light });
        let (drawing, sheet) = Drawing::star(&model, None, &model.entity(id)?);
        Some(drawing.svg(sheet, "The star", theme))
    });
    let save = move || {
        let model = editor.model_untracked();
        let Some(entity) = model.entity(id) else { return };
        let (drawing, sheet) = Drawing::star(&model, Some(&editor.plan()), &entity);
        download(
            "star.svg",
            "image/svg+xml",
            drawing.svg(sheet, entity.name(), Theme::Light).as_bytes(),
        );
    };
    // The drawing escapes its own text.
    let picture =
        view! { <div class="star" inner_html=move || picture.get().unwrap_or_default() /> };
    section(
        "Star",
        "",
        vec![picture.into_any(), button(LuDownload, "Download it with its columns", save)],
    )
}
