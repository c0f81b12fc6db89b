//! A walk through the three days of the example.

use icondata_lu::LuX;
use leptos::prelude::*;

use super::state::{Rehearsal, View};
use crate::ui::IconButton;

enum Place {
    Entity(&'static str),
    Row(&'static str, usize),
    Key(&'static str, &'static str),
    Checks,
}

/// The step, what is shown of it, and what is said.
const STOPS: [(usize, Place, &str); 9] = [
    (
        0,
        Place::Entity("customer"),
        "Day 1: all is new. A hub lists each business key once, with when and where it was first seen. The canvas shows what each box gained.",
    ),
    (
        0,
        Place::Row("shop.orders", 0),
        "One source row goes to several places: its keys to hubs, their pairing to a link, and its description to satellites.",
    ),
    (
        1,
        Place::Entity("customer_profile"),
        "Day 2: four customers arrive, but two rows are added. One is new, and Harbour Cafe moved up to gold. Its old row stays.",
    ),
    (
        1,
        Place::Key("order", "1002"),
        "Order 1002 passes to another customer. The order is the link's driving key, so its old purchase ends as the new one starts.",
    ),
    (
        2,
        Place::Key("customer", "C-100"),
        "Day 3: Harbour Cafe is back in silver. Rows are compared with the newest version only, so this is a third one.",
    ),
    (
        2,
        Place::Key("order", "1001"),
        "A late row says that order 1001 was packed. It came after “shipped”, but changed_at puts it in its true place.",
    ),
    (
        2,
        Place::Key("order", "1003"),
        "Order 1003 is deleted at the source. The vault removes nothing: the delete is one more version.",
    ),
    (
        2,
        Place::Row("shop.orders", 2),
        "Order 1005 has two totals for one moment. Neither is picked by chance: both rows are set aside, with the reason.",
    ),
    (
        2,
        Place::Checks,
        "The vault is sound, and the conflict is listed. Now try the buttons under the loads: run day 3 again, or back it out.",
    ),
];

/// Whether the open model is the example, with its three days.
pub fn fits(rehearsal: Rehearsal) -> bool {
    let (editor, tables) = (rehearsal.editor, rehearsal.tables());
    let names = ["crm.customers", "shop.products", "shop.orders", "shop.order_lines"];
    let has_days = |owner| editor.deliveries(owner).get(2).is_some_and(|it| it.name == "Day 3");
    tables.iter().map(|it| it.1.as_str()).eq(names) && tables.iter().all(|it| has_days(it.0))
}

pub fn start(rehearsal: Rehearsal) {
    if !rehearsal.is_running() && (rehearsal.steps.read().is_empty() || rehearsal.is_stale()) {
        rehearsal.run();
    }
    go_to(rehearsal, 0);
    rehearsal.editor.run("Zoom to fit");
}

fn go_to(rehearsal: Rehearsal, stop: usize) {
    rehearsal.tour.set((stop < STOPS.len()).then_some(stop));
    let Some((step, place, _)) = STOPS.get(stop) else { return };
    rehearsal.step.set(*step);
    let model = rehearsal.editor.model();
    let named = model.entities().filter(|entity| matches!(*place, Place::Entity(name) | Place::Key(name, _) if entity.name() == name));
    rehearsal.editor.select(named.map(|entity| entity.id()).take(1).collect());
    let view = match *place {
        Place::Entity(_) => View::Vault,
        Place::Row(table, row) => {
            rehearsal.table.set(table.into());
            rehearsal.row.set(Some(row));
            View::Sources
        }
        Place::Key(hub, key) => {
            rehearsal.hub.set(hub.into());
            rehearsal.key.set(key.into());
            View::Timeline
        }
        Place::Checks => View::Checks,
    };
    rehearsal.view.set(view);
}

pub fn banner(rehearsal: Rehearsal) -> AnyView {
    let stop = move || rehearsal.tour.get().unwrap_or(0);
    let is_hidden = move || rehearsal.tour.read().is_none() || rehearsal.steps.read().is_empty();
    view! {
        <div class="banner rehearsal-tour" role="region" aria-label="Tour" hidden=is_hidden>
            <span class="badge">{move || format!("{}/{}", stop() + 1, STOPS.len())}</span>
            <p class="grow" aria-live="polite">{move || STOPS[stop()].2}</p>
            <button class="quiet" disabled=move || stop() == 0 on:click=move |_| go_to(rehearsal, stop() - 1)>"Back"</button>
            <button on:click=move |_| go_to(rehearsal, stop() + 1)>
                {move || if stop() + 1 < STOPS.len() { "Next" } else { "Done" }}
            </button>
            <IconButton of=LuX label="Leave the tour" on:click=move |_| rehearsal.tour.set(None) />
        </div>
    }
    .into_any()
}
