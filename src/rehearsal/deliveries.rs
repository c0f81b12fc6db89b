//! Which rows each load will get.

use icondata_lu::{LuCopyPlus, LuX};
use leptos::prelude::*;
use leptos::task::spawn_local;
use vaultwright_model::Id;
use vaultwright_rows::{DecimalMark, Options, Spelling, write};
use vaultwright_worker::rehearsal::{Cells, Delivered, Draft, csv};

use super::cells::{Editing, editor_of};
use super::parts::note;
use super::state::Rehearsal;
use super::tour;
use crate::editor::Delivery;
use crate::jobs::ask;
use crate::rows::Intake;
use crate::ui::IconButton;

pub fn delivery_of(name: String, cells: &Cells) -> Delivery {
    let spelling = Spelling { decimal_mark: Some(DecimalMark::Point), utc: true, date_order: None };
    let (separator, header_line, totals_are_rows) = (Some(','), Some(1), Some(true));
    Delivery {
        name,
        content: gloo::file::Blob::new(csv(cells, write::cell).as_str()).into(),
        options: Options {
            separator,
            header_line,
            totals_are_rows,
            spelling,
            ..Options::default()
        },
    }
}

pub fn deliveries(rehearsal: Rehearsal) -> AnyView {
    let (editor, intake) = (rehearsal.editor, Intake::current());
    let tables = Memo::new(move |_| rehearsal.tables());
    let without_rows = move || {
        let mut tables = tables.get();
        tables.retain(|(owner, _)| !editor.samples.read().contains_key(owner));
        tables
    };
    let editing = RwSignal::new(None);
    // Opens the delivery at `from`, to be saved at `to`.
    let edit = move |(owner, table): (Id, String), from: usize, to: usize| {
        let Some(Delivery { content, options, name }) =
            editor.deliveries(owner).into_iter().nth(from)
        else {
            return;
        };
        let job = Draft::Copy(
            editor.bare_text(),
            Delivered { table: table.clone(), load: from, options },
        );
        let name = if from == to { name } else { format!("Day {}", to + 1) };
        spawn_local(async move {
            match ask(job, vec![content]).await {
                Ok(mut cells) => {
                    _ = editing.try_set(Some(Editing {
                        owner,
                        table,
                        position: to,
                        name,
                        cells: cells.remove(0),
                    }))
                }
                Err(failure) => editor.notify_error(failure.to_string()),
            }
        });
    };
    let line = move |table: (Id, String)| {
        let (owner, name, deliveries) = (table.0, table.1.clone(), editor.deliveries(table.0));
        let count = deliveries.len();
        let cell = |(load, delivery): (usize, Delivery)| {
            let table = table.clone();
            let remove = move |_| {
                let mut deliveries = editor.deliveries(owner);
                deliveries.remove(load);
                editor.set_deliveries(owner, deliveries);
            };
            view! {
                <td><span class="row">
                    <button class="quiet clip" title="Edit its cells" on:click=move |_| edit(table.clone(), load, load)>{delivery.name}</button>
                    <IconButton of=LuX label=format!("Remove delivery {} of {name}", load + 1) on:click=remove />
                </span></td>
            }
        };
        let cells = deliveries.into_iter().enumerate().map(cell).collect_view();
        let last = match count {
            0 => view! { <span class="muted">"No rows yet"</span> }.into_any(),
            _ => view! {
                <IconButton of=LuCopyPlus label=format!("Copy and edit the last delivery of {name}") on:click=move |_| edit(table.clone(), count - 1, count) />
            }
            .into_any(),
        };
        view! { <tr><th scope="row">{name}</th> {cells} <td>{last}</td></tr> }
    };
    let matrix = move || {
        let Some(loads) = tables.read().iter().map(|it| editor.deliveries(it.0).len()).max() else {
            return note(
                "Draw a hub, or import some tables. Then see here what loads make of their rows.",
            );
        };
        let heads = (1..=loads).map(|number| view! { <th>"Load " {number}</th> }).collect_view();
        view! {
            <table class="rehearsal-grid rehearsal-deliveries" aria-label="Deliveries">
                <thead><tr><th>"Table"</th> {heads} <td /></tr></thead>
                <tbody>{tables.get().into_iter().map(line).collect_view()}</tbody>
            </table>
        }
        .into_any()
    };
    view! {
        <div class="rehearsal-column">
            <div class="toolbar">
                <span class="help grow">"Paste or drop rows, then Run. They stay in this browser."</span>
                <button hidden=move || !tour::fits(rehearsal) on:click=move |_| tour::start(rehearsal)>"Take the tour"</button>
                <button hidden=move || without_rows().is_empty() on:click=move |_| make_up(rehearsal, without_rows())>"Make up rows"</button>
                <button class="quiet" on:click=move |_| intake.choose_files()>"Add a file…"</button>
            </div>
            <div class="rehearsal-answer">{matrix}</div>
        </div>
        {move || editing.get().map(|it| editor_of(editor, it, Callback::new(move |()| editing.set(None))))}
    }
    .into_any()
}

fn make_up(rehearsal: Rehearsal, tables: Vec<(Id, String)>) {
    let editor = rehearsal.editor;
    let (owners, names): (Vec<Id>, Vec<String>) = tables.into_iter().unzip();
    let job = Draft::MadeUp(editor.bare_text(), names);
    spawn_local(async move {
        match ask(job, Vec::new()).await {
            Ok(all) => editor.samples.update(|samples| {
                for (owner, days) in owners.into_iter().zip(all.chunks(3)) {
                    let day = |(day, cells)| delivery_of(format!("Made-up day {day}"), cells);
                    samples.entry(owner).or_insert_with(|| (1..).zip(days).map(day).collect());
                }
            }),
            Err(failure) => editor.notify_error(failure.to_string()),
        }
    });
}
