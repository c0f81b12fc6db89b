//! The Rehearsal tab: the exported DuckDB scripts, run on the sample rows.

mod cells;
mod deliveries;
mod parts;
mod state;
mod timeline;
mod tour;
mod views;

use icondata_lu::{LuDownload, LuPlay, LuRepeat, LuSquare, LuUndo2};
use leptos::prelude::*;
use vaultwright_diagram::draw::{Ink, Tone};
use vaultwright_editing::highlight::Language;
use vaultwright_worker::rehearsal::{FETCHING, Fault, Gain, Rehearse, Sight};

use crate::canvas::Marks;
use crate::ui::{Code, Icon};
pub use state::Rehearsing;
use state::{Rehearsal, View};

#[component]
pub fn RehearsalPanel() -> impl IntoView {
    match crate::host::has_engine() {
        true => panel().into_any(),
        false => crate::panels::empty_state(
            "This single file leaves out the rehearsal",
            "To rehearse, use Vaultwright as a site, or export the scripts for DuckDB and run them there.",
        ),
    }
}

fn panel() -> impl IntoView {
    let rehearsal = expect_context::<Rehearsal>();
    let is_stale = Memo::new(move |_| rehearsal.is_stale());
    mark_boxes(rehearsal, is_stale);
    let has_steps = Memo::new(move |_| !rehearsal.steps.read().is_empty());
    let shown =
        Memo::new(move |_| if has_steps.get() { rehearsal.view.get() } else { View::Deliveries });
    let views = [
        (View::Deliveries, "Deliveries"),
        (View::Vault, "Vault"),
        (View::Sources, "Source rows"),
        (View::Timeline, "Timeline"),
        (View::Query, "Query"),
        (View::Checks, "Verify"),
    ];
    let view_button = move |(view, label): (View, &'static str)| {
        view! {
            <button
                class="quiet"
                disabled=move || view != View::Deliveries && !has_steps.get()
                aria-pressed=move || (shown.get() == view).to_string()
                on:click=move |_| rehearsal.view.set(view)
            >
                {label}
            </button>
        }
    };
    let body = move || {
        let view = match shown.get() {
            View::Deliveries => deliveries::deliveries,
            View::Vault => views::vault,
            View::Sources => views::sources,
            View::Timeline => timeline::timeline,
            View::Query => views::query,
            View::Checks => views::checks,
        };
        untrack(|| view(rehearsal))
    };
    view! {
        <div class="rehearsal">
            {rail(rehearsal, is_stale)}
            <div class="rehearsal-main">
                <div class="toolbar">{views.map(view_button)}</div>
                {tour::banner(rehearsal)}
                <div class="banner warning" role="status" hidden=move || !is_stale.get() || rehearsal.is_running()>
                    <span class="grow">"Stale: the model or its rows have changed since this ran."</span>
                    <button on:click=move |_| rehearsal.run()>"Replay"</button>
                </div>
                {move || rehearsal.fault.get().map(|fault| failure(rehearsal, fault))}
                <div class="rehearsal-body">{body}</div>
            </div>
        </div>
    }
}

/// Running, and the steps that there are.
fn rail(rehearsal: Rehearsal, is_stale: Memo<bool>) -> AnyView {
    let steps = move || {
        let steps = rehearsal.steps.get().into_iter().enumerate().map(|(index, step)| {
            let total = step.gains.iter().fold(Gain::default(), |sum, it| Gain {
                added: sum.added + it.added,
                removed: sum.removed + it.removed,
                ..sum
            });
            let date = step.load_date.map(|date| format!("Load date {date} UTC"));
            let choose = move || rehearsal.step.set(index);
            parts::choice(
                step.title,
                parts::gained(&total),
                date,
                move || rehearsal.step.get() == index,
                choose,
            )
        });
        steps.collect_view()
    };
    let progress = move || {
        let share = rehearsal.progress.get();
        let label = if share.is_some_and(|it| it <= FETCHING) {
            "Starting the engine…"
        } else {
            "Loading…"
        };
        rehearsal.is_running().then(|| view! { <progress aria-label=label value=share /> <span class="help">{label}</span> })
    };
    let is_settled = move || !rehearsal.is_running() && !rehearsal.steps.read().is_empty();
    let can_go_on =
        Signal::derive(move || is_settled() && !is_stale.get() && rehearsal.fault.read().is_none());
    let action = |of, label: &'static str, is_enabled: Signal<bool>, act: fn(Rehearsal)| {
        view! {
            <button class="icon-button" aria-label=label title=label disabled=move || !is_enabled.get() on:click=move |_| act(rehearsal)>
                <Icon of />
            </button>
        }
    };
    let is_busy = Memo::new(move |_| rehearsal.is_running() || rehearsal.result.is_running.get());
    view! {
        <div class="rehearsal-rail">
            <button
                class="primary"
                disabled=move || !is_busy.get() && rehearsal.editor.samples.read().is_empty()
                on:click=move |_| if is_busy.get() { rehearsal.stop() } else { rehearsal.run() }
            >
                {move || view! { <Icon of=if is_busy.get() { LuSquare } else { LuPlay } /> }}
                {move || if is_busy.get() { "Stop" } else { "Run" }}
            </button>
            {progress}
            <div class="rehearsal-choices" role="group" aria-label="Steps">{steps}</div>
            <div class="row">
                {action(LuRepeat, "Run the last delivery again", can_go_on, |it| it.go_on(Rehearse::Again))}
                {action(LuUndo2, "Back out the last load", can_go_on, |it| it.go_on(Rehearse::BackOut))}
                {action(LuDownload, "Download the scripts and rows", Signal::derive(is_settled), |it| it.download(Sight::Folder))}
            </div>
        </div>
    }
    .into_any()
}

fn failure(rehearsal: Rehearsal, fault: Fault) -> AnyView {
    let Fault { message, place, statement, entity } = fault;
    let entity = entity.map(|(position, name)| {
        let reveal = move |_| _ = rehearsal.entity(position).map(|id| rehearsal.editor.reveal(id));
        view! { <button on:click=reveal>"Show " {name}</button> }
    });
    let statement = (!statement.is_empty()).then(|| {
        view! {
            <details>
                <summary>{place}</summary>
                <Code label="The statement that failed" text=statement language=Language::Sql />
            </details>
        }
    });
    view! {
        <div class="banner error rehearsal-fault" role="alert">
            <div class="grow"><p>{message}</p> {statement}</div>
            {entity}
        </div>
    }
    .into_any()
}

/// While the tab is open, the canvas shows what the chosen step did.
fn mark_boxes(rehearsal: Rehearsal, is_stale: Memo<bool>) {
    let marks = expect_context::<Marks>().0;
    let before = marks.get_untracked();
    on_cleanup(move || _ = marks.try_set(before));
    Effect::new(move || {
        let mark = |gain: Gain| {
            let ink = match gain {
                _ if is_stale.get() => Ink::Muted,
                Gain { set_aside: 0, removed: 0, .. } => Ink::Strong(Tone::Link),
                _ => Ink::Warning,
            };
            let words = Some(parts::gained(&gain)).filter(|words| !words.is_empty())?;
            Some((rehearsal.entity(gain.entity)?, ink, words))
        };
        marks.set(rehearsal.gains().into_iter().filter_map(mark).collect());
    });
}
