//! Editing the cells of a delivery.

use icondata_lu::LuX;
use leptos::prelude::*;
use vaultwright_model::Id;
use vaultwright_worker::rehearsal::{Cells, Row};

use super::deliveries::delivery_of;
use crate::editor::Editor;
use crate::ui::{Dialog, IconButton};

#[derive(Clone)]
pub struct Editing {
    pub owner: Id,
    pub table: String,
    /// Among the table's deliveries, or just past them.
    pub position: usize,
    pub name: String,
    pub cells: Cells,
}

pub fn editor_of(editor: Editor, editing: Editing, close: Callback<()>) -> AnyView {
    let Editing { owner, table, position, name, cells: Cells { names, rows } } = editing;
    let title = format!("{table}: {name}");
    let (names, rows) = (StoredValue::new(names), RwSignal::new(rows));
    let line = move |(row, values): (usize, Row)| {
        let cell = move |(column, value): (usize, Option<String>)| {
            // Typing draws nothing again, so the field keeps the focus.
            let set = move |event| {
                let text = Some(event_target_value(&event)).filter(|text| !text.is_empty());
                rows.write_untracked()[row][column] = text;
            };
            let label = format!("{}, row {}", names.read_value()[column], row + 1);
            let placeholder = if value.as_deref() == Some("") { "empty text" } else { "NULL" };
            view! { <td><input aria-label=label placeholder=placeholder value=value on:input=set /></td> }
        };
        view! {
            <tr>
                {values.into_iter().enumerate().map(cell).collect_view()}
                <td><IconButton of=LuX label=format!("Remove row {}", row + 1) on:click=move |_| _ = rows.write().remove(row) /></td>
            </tr>
        }
    };
    // Keyed by each change of the list, since a field that is used again keeps what was typed.
    let changes = Memo::new(move |count: Option<&u32>| rows.with(|_| count.map_or(0, |it| it + 1)));
    let lines = move |_| rows.get_untracked().into_iter().enumerate().map(line).collect_view();
    let save = move |_| {
        let cells = Cells { names: names.get_value(), rows: rows.get() };
        let mut deliveries = editor.deliveries(owner);
        let replaced = position.min(deliveries.len())..(position + 1).min(deliveries.len());
        deliveries.splice(replaced, [delivery_of(name.clone(), &cells)]);
        editor.set_deliveries(owner, deliveries);
        close.run(());
    };
    let heads = names.get_value().into_iter().map(|name| view! { <th>{name}</th> }).collect_view();
    view! {
        <Dialog title on_close=close wide=true>
            <div class="rehearsal-answer rehearsal-cells">
                <table class="rehearsal-grid">
                    <thead><tr>{heads} <td /></tr></thead>
                    <tbody><For each=move || [changes.get()] key=|count| *count children=lines /></tbody>
                </table>
            </div>
            <div class="actions">
                <span class="help grow">"A cell that you clear is NULL. Dates are written 2025-01-31."</span>
                <button on:click=move |_| rows.write().push(vec![None; names.read_value().len()])>"Add a row"</button>
                <button class="primary" on:click=save>"Save the delivery"</button>
            </div>
        </Dialog>
    }
    .into_any()
}
