//! The vault's rows, the source's rows, queries and checks.

use leptos::prelude::*;
use vaultwright_model::counted;
use vaultwright_worker::rehearsal::{Fate, Gain, Grid, Outcome, Seen, Sight};

use super::parts::{answer, choice, gained, grid, note, picker, rows};
use super::state::Rehearsal;

pub fn vault(rehearsal: Rehearsal) -> AnyView {
    let editor = rehearsal.editor;
    // It stays on the last entity while something else is selected.
    let shown = Memo::new(move |last: Option<&Option<usize>>| {
        let (selected, gains) = (editor.selected(), rehearsal.gains());
        let mut entities = gains.iter().map(|gain| gain.entity);
        let first = entities.clone().next();
        let last = last.copied().flatten().filter(|last| entities.clone().any(|it| it == *last));
        entities
            .find(|it| selected.is_some() && rehearsal.entity(*it) == selected)
            .or(last)
            .or(first)
    });
    let entity = move |gain: Gain| {
        let (position, title) = (gain.entity, Some(counted(gain.rows, "row")));
        let choose = move || _ = rehearsal.entity(position).map(|id| editor.reveal(id));
        choice(
            gain.table.clone(),
            gained(&gain),
            title,
            move || shown.get() == Some(position),
            choose,
        )
    };
    let seen = rehearsal.watch(move || shown.get().map(Sight::Entity));
    view! {
        <div class="rehearsal-choices rehearsal-entities" role="group" aria-label="Tables of the vault">
            {move || rehearsal.gains().into_iter().map(entity).collect_view()}
        </div>
        {rows(seen, "Rows of the vault", None)}
    }
    .into_any()
}

pub fn sources(rehearsal: Rehearsal) -> AnyView {
    let Rehearsal { table, row, .. } = rehearsal;
    let tables =
        picker("Source table", rehearsal.tables().into_iter().map(|it| it.1).collect(), table);
    let staged = rehearsal.watch(move || Some(Sight::Staged(table.get())));
    let fates = rehearsal.watch(move || {
        let Some(Seen::Grid(staged)) = staged.answer() else { return None };
        Some(Sight::Fates(table.get(), row.get().filter(|row| *row < staged.total)?))
    });
    let fate = |Fate { table, outcome, why }| {
        let (class, word) = match outcome {
            Outcome::Added => ("badge added", "added"),
            Outcome::Unchanged => ("badge", "no change"),
            Outcome::SetAside => ("badge warning", "set aside"),
        };
        view! { <li><span class="row"><strong class="grow clip">{table}</strong> <span class=class>{word}</span></span> {why}</li> }
    };
    let show = move |seen| {
        match seen {
        Seen::Fates(fates) => {
            view! { <ul aria-label="Where the row went">{fates.into_iter().map(fate).collect_view()}</ul> }.into_any()
        }
        _ => ().into_any(),
    }
    };
    view! {
        <div class="rehearsal-column">
            <div class="toolbar">{tables}</div>
            {rows(staged, "Staged rows", Some(row))}
        </div>
        <div class="rehearsal-fates">
            {move || fates.outcome.read().is_none().then(|| note("Click a row to see where it went."))}
            {answer(fates, show)}
        </div>
    }
    .into_any()
}

pub fn query(rehearsal: Rehearsal) -> AnyView {
    let Rehearsal { query: typed, asked, .. } = rehearsal;
    if typed.read().trim().is_empty() {
        let plan = rehearsal.editor.plan();
        let first = plan.satellites.first().map_or(&plan.log, |it| &it.history);
        typed.set(format!("SELECT * FROM \"{}\".\"{}\"", first.object.schema, first.object.name));
    }
    let seen = rehearsal.keep_asking(rehearsal.result, move || asked.get().map(Sight::Query));
    let ask = move || asked.set(Some(typed.get()));
    let key = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
            event.prevent_default();
            ask();
        }
    };
    view! {
        <div class="rehearsal-column">
            <div class="toolbar">
                <textarea class="grow mono" aria-label="Query" rows="2" spellcheck="false" bind:value=typed on:keydown=key />
                <button title="Ctrl+Enter" on:click=move |_| ask()>"Run query"</button>
                <button class="quiet" on:click=move |_| rehearsal.download(Sight::QueryAsFile(typed.get()))>"Save as CSV"</button>
            </div>
            {rows(seen, "Result", None)}
        </div>
    }
    .into_any()
}

pub fn checks(rehearsal: Rehearsal) -> AnyView {
    answer(rehearsal.watch(|| Some(Sight::Checks)), move |seen| {
        let Seen::Checks(broken, exceptions) = seen else { return ().into_any() };
        let changes = rehearsal.gains().into_iter().map(|gain| (gained(&gain), gain.table));
        let changes: Vec<String> = changes
            .filter(|it| !it.0.is_empty())
            .map(|(words, table)| format!("{table} {words}"))
            .collect();
        let changes = match changes.is_empty() {
            true => "This step changed no hub, link or satellite.".into(),
            false => format!("This step: {}.", changes.join("; ")),
        };
        let result = |script: &'static str, none: &'static str, rows: Grid| {
            let (words, table) = match rows.total {
                0 => (none.into(), None),
                count => {
                    (format!("gives {}:", counted(count, "row")), Some(grid(script, rows, None)))
                }
            };
            view! { <p class="rehearsal-note"><strong>{script}</strong> " " {words}</p> {table} }
        };
        view! {
            {result("verify.sql", "finds no broken invariant.", broken)}
            {result("exceptions.sql", "finds nothing that deserves a look.", exceptions)}
            {note(changes)}
        }
        .into_any()
    })
}
