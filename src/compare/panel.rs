//! The dock's tab.

use icondata_lu::{LuDatabase, LuX};
use leptos::prelude::*;
use vaultwright_model::counted;
use vaultwright_worker::change::{Change, Impact};

use super::Comparison;
use super::earlier::ChooseEarlier;
use super::migration::MigrationDialog;
use crate::ui::{Icon, IconButton};

/// More would only slow the page: the migration and the command line list them all.
const CHANGES_SHOWN: usize = 500;

#[component]
pub fn Changes() -> impl IntoView {
    let comparison: Comparison = expect_context();
    view! {
        <Show when=move || comparison.earlier.read().is_some() fallback=ChooseEarlier>
            <Compared />
        </Show>
    }
}

fn badge(impact: Impact, text: String) -> impl IntoView {
    let tone = match impact {
        Impact::Safe => "badge safe",
        Impact::Migration => "badge warning",
        Impact::Breaking => "badge error",
    };
    view! { <span class=tone>{text}</span> }
}

#[component]
fn Compared() -> impl IntoView {
    let comparison: Comparison = expect_context();
    let Comparison { editor, earlier, changes, .. } = comparison;
    let count =
        move |impact| changes.answer().iter().flatten().filter(|it| it.impact == impact).count();
    let counts = move || {
        let shown = Impact::WORST_FIRST.into_iter().filter(|it| count(*it) > 0);
        shown.map(|it| badge(it, format!("{}: {}", it.title(), count(it)))).collect_view()
    };
    let row = move |change: Change| {
        let subject = comparison.subject_of(&change);
        view! {
            <li>
                <button class="list-row wrapping" on:click=move |_| subject.into_iter().for_each(|id| editor.reveal(id))>
                    {badge(change.impact, change.impact.title().into())}
                    <span><strong>{change.subject}</strong> " " {change.words} "."</span>
                </button>
            </li>
        }
    };
    let list = move || match changes.outcome.get() {
        None => view! { <p class="empty">"Comparing…"</p> }.into_any(),
        Some(Err(failure)) => {
            view! { <p class="banner error" role="alert">{failure.to_string()}</p> }.into_any()
        }
        Some(Ok(all)) if all.is_empty() => {
            view! { <div class="empty"><strong>"No changes"</strong></div> }.into_any()
        }
        Some(Ok(all)) => {
            let more = all.len().checked_sub(CHANGES_SHOWN).filter(|more| *more > 0);
            view! {
                <ul aria-label="Changes">{all.into_iter().take(CHANGES_SHOWN).map(row).collect_view()}</ul>
                {more.map(|more| view! { <p class="help">"And " {counted(more, "more change")} "."</p> })}
            }
            .into_any()
        }
    };
    let is_open = RwSignal::new(false);
    let hindrance = move || match (count(Impact::Breaking), count(Impact::Migration)) {
        (0, 0) => Some("The vault needs no migration"),
        (0, _) => None,
        _ => Some("A breaking change cannot be migrated"),
    };
    view! {
        <div class="toolbar">
            <span class="clip">"Since " <strong>{move || earlier.get().map(|it| it.title)}</strong></span>
            {counts}
            <span class="grow" />
            <button class="primary" disabled=move || hindrance().is_some() title=hindrance on:click=move |_| is_open.set(true)>
                <Icon of=LuDatabase /> "Migration…"
            </button>
            <IconButton of=LuX label="Stop comparing" on:click=move |_| earlier.set(None) />
        </div>
        <div class="changes">{list}</div>
        <Show when=move || is_open.get()>
            <MigrationDialog on_close=move || is_open.set(false) />
        </Show>
    }
}
