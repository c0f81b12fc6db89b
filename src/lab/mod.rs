//! The Rows tab: a table's sample rows with their digests, and what they say about the model.

mod changes;
mod checks;
mod explainer;
mod grid;
mod parts;
mod recipe;
mod state;
mod steps;
mod toolbar;

use leptos::prelude::*;
use vaultwright_worker::Failure;

pub use parts::{JobProgress, visible};
pub use recipe::RecipeEditor;

use crate::editor::Editor;
use crate::rows::{Choices, Intake};
use state::{Lab, View};

#[component]
pub fn RowsPanel() -> impl IntoView {
    let (lab, intake) = (Lab::start(Editor::current()), Intake::current());
    let has_rows = Memo::new(move |_| lab.delivery.read().is_some());
    let failure = Memo::new(move |_| lab.open.outcome.get().and_then(Result::err));
    let is_open = Memo::new(move |_| lab.summary.read().is_some());
    let body = move || {
        match (has_rows.get(), failure.get(), is_open.get()) {
        (false, ..) => view! {
            <div class="empty">
                <strong>"Paste rows anywhere, or drop a CSV file"</strong>
                <span>"See their hash keys and hashdiffs, and test the model against them. They stay in this browser."</span>
                <button on:click=move |_| intake.choose_files()>"Choose a file…"</button>
            </div>
        }
        .into_any(),
        (_, Some(failure), _) => view! { <Unreadable lab failure /> }.into_any(),
        (_, None, false) => view! { <p class="empty">"Reading…"</p> }.into_any(),
        (_, None, true) => view! {
            <div class="lab-body">
                {move || match lab.view.get() {
                    View::Digests => view! { <grid::Grid lab /> <steps::StepsPane lab /> }.into_any(),
                    View::Checks => view! { <checks::Checks lab /> }.into_any(),
                    View::Compare => view! { <changes::Changes lab /> }.into_any(),
                }}
            </div>
        }
        .into_any(),
    }
    };
    let cancel = Callback::new(move |()| lab.open.stop(Some(Err(Failure::Cancelled))));
    view! {
        <toolbar::Toolbar lab />
        <JobProgress progress=lab.open.progress on_cancel=cancel />
        {body}
    }
}

#[component]
fn Unreadable(lab: Lab, failure: Failure) -> impl IntoView {
    let choice = if let Failure::Rows(error) = &failure { error.choice } else { None };
    let set = Callback::new(move |options| lab.read_with(options));
    let again = move |_| lab.retries.update(|count| *count += 1);
    view! {
        <div class="empty" role="alert">
            <strong>{failure.to_string()}</strong>
            <div class="row">
                {choice.map(|choice| view! { <Choices choice options=lab.options set /> })}
                {match failure.may_pass() {
                    true => view! { <button on:click=again>"Start again"</button> }.into_any(),
                    false => view! {
                        <button class="quiet" on:click=move |_| lab.shows_reading.set(true)>"Read the rows another way…"</button>
                    }
                    .into_any(),
                }}
            </div>
        </div>
    }
}
