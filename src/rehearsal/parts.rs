//! What the views share.

use leptos::prelude::*;
use vaultwright_worker::rehearsal::{Gain, Grid, Row, Seen};

use crate::jobs::Latest;

const LONGEST_CELL: usize = 200;

/// Such as `+2, 1 set aside`. Empty if nothing happened.
pub fn gained(gain: &Gain) -> String {
    let counts =
        [("+", gain.added, ""), ("−", gain.removed, ""), ("", gain.set_aside, " set aside")];
    let counts = counts.into_iter().filter(|(_, count, _)| *count > 0);
    counts.map(|(sign, count, noun)| format!("{sign}{count}{noun}")).collect::<Vec<_>>().join(", ")
}

/// One of a list of things to show.
pub fn choice(
    name: String,
    note: String,
    title: Option<String>,
    is_chosen: impl Fn() -> bool + Send + 'static,
    choose: impl Fn() + 'static,
) -> AnyView {
    view! {
        <button class="quiet" title=title aria-pressed=move || is_chosen().to_string() on:click=move |_| choose()>
            <span class="grow clip">{name}</span> " " <span class="rehearsal-gain">{note}</span>
        </button>
    }
    .into_any()
}

/// A drop-down that keeps `chosen` among its options.
pub fn picker(label: &'static str, options: Vec<String>, chosen: RwSignal<String>) -> AnyView {
    if !options.contains(&chosen.read_untracked()) {
        chosen.set(options.first().cloned().unwrap_or_default());
    }
    let option = move |name: String| {
        let own = name.clone();
        view! { <option value=name.clone() prop:selected=move || *chosen.read() == own>{name.clone()}</option> }
    };
    view! {
        <select aria-label=label on:change=move |event| chosen.set(event_target_value(&event))>
            {options.into_iter().map(option).collect_view()}
        </select>
    }
    .into_any()
}

/// An answer, or why there is none.
pub fn answer(seen: Latest<Seen>, show: impl Fn(Seen) -> AnyView + Send + 'static) -> AnyView {
    let shown = move || {
        Some(match seen.outcome.get()? {
            Ok(seen) => show(seen),
            Err(failure) => {
                view! { <p class="error rehearsal-note" role="alert">{failure.to_string()}</p> }
                    .into_any()
            }
        })
    };
    view! { <div class="rehearsal-answer" tabindex="0" aria-busy=move || seen.is_running.get().to_string()>{shown}</div> }
        .into_any()
}

pub fn note(text: impl Into<String>) -> AnyView {
    view! { <p class="help rehearsal-note">{text.into()}</p> }.into_any()
}

/// With `chosen`, a click on a row chooses it.
pub fn grid(label: &'static str, grid: Grid, chosen: Option<RwSignal<Option<usize>>>) -> AnyView {
    let Grid { cells, total, new } = grid;
    let footer = match cells.rows.len() {
        0 => Some(note("No rows.")),
        shown => (shown < total).then(|| note(format!("The first {shown} of {total} rows."))),
    };
    let cell = |value: Option<String>| {
        let is_null = value.is_none();
        let text: String = value.as_deref().unwrap_or("NULL").chars().take(LONGEST_CELL).collect();
        let title = (text.len() > 20).then(|| text.clone());
        view! { <td class:null=is_null title=title>{text}</td> }
    };
    let row = move |(index, row): (usize, Row)| {
        let is_chosen = move || chosen.is_some_and(|it| it.get() == Some(index));
        let head = match chosen {
            Some(_) => view! { <button class="quiet" aria-label=format!("Follow row {}", index + 1)>{index + 1}</button> }.into_any(),
            None if index < new => "new".into_any(),
            None => (index + 1).into_any(),
        };
        view! {
            <tr class:new={index < new} class:chosen=is_chosen on:click=move |_| _ = chosen.map(|it| it.set(Some(index)))>
                <th scope="row">{head}</th>
                {row.into_iter().map(cell).collect_view()}
            </tr>
        }
    };
    view! {
        <table class="rehearsal-grid" aria-label=label>
            <thead><tr><td /> {cells.names.into_iter().map(|name| view! { <th>{name}</th> }).collect_view()}</tr></thead>
            <tbody>{cells.rows.into_iter().enumerate().map(row).collect_view()}</tbody>
        </table>
        {footer}
    }
    .into_any()
}

/// Shows an answer that is a grid.
pub fn rows(
    seen: Latest<Seen>,
    label: &'static str,
    chosen: Option<RwSignal<Option<usize>>>,
) -> AnyView {
    answer(seen, move |seen| match seen {
        Seen::Grid(rows) => grid(label, rows, chosen),
        _ => ().into_any(),
    })
}
