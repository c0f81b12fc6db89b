use icondata_lu::{LuCopy, LuDownload, LuPlus, LuSettings2, LuTrash2};
use leptos::prelude::*;
use leptos::task::spawn_local;
use vaultwright_model::counted;
use vaultwright_plan::Stage;
use vaultwright_worker::lab::Export;

use super::RecipeEditor;
use super::state::{Lab, View};
use crate::editor::download_blob;
use crate::jobs::ask_with;
use crate::rows::{Intake, ReadingForm};
use crate::ui::{Dialog, Icon, IconButton, chosen_index};

/// A clipboard is no place for more.
const MOST_COPIED: usize = 100_000;

#[component]
pub fn Toolbar(lab: Lab) -> impl IntoView {
    let (editor, intake) = (lab.editor, Intake::current());
    let tables = Memo::new(move |_| {
        let entry = |stage: &Stage| (stage.owner, stage.full_name.to_string());
        editor.plan().stages.iter().map(entry).collect::<Vec<_>>()
    });
    let table_option = move |(owner, name)| {
        let is_shown = move || lab.table.read().as_ref().is_some_and(|it| it.0 == owner);
        view! { <option prop:selected=is_shown>{name}</option> }
    };
    let delivery_option = move |(at, delivery): (usize, crate::editor::Delivery)| {
        view! { <option prop:selected=move || lab.position.get() == at>{delivery.name}</option> }
    };
    let view_button = move |view: View, label: &'static str| {
        let findings =
            move || lab.profile.answer().filter(|_| view == View::Checks).map(|it| it.observations);
        let badge = move || {
            let findings = findings().filter(|all| !all.is_empty())?;
            Some(
                view! { <span class="badge" class:warning=findings[0].is_warning>{findings.len()}</span> },
            )
        };
        view! {
            <button class="quiet" aria-pressed=move || (lab.view.get() == view).to_string() on:click=move |_| lab.view.set(view)>
                {label} {badge}
            </button>
        }
    };
    let shows_recipe = RwSignal::new(false);
    let recipe = move || {
        let settings = editor.model().settings.clone();
        (settings.recipe.title(), settings.algorithm.title())
    };
    let remove = move |_| {
        lab.change_deliveries(|deliveries, at| {
            editor.notify(format!("Removed {} from this browser.", deliveries.remove(at).name));
        });
    };
    view! {
        <div class="toolbar lab-toolbar" hidden=move || tables.read().is_empty()>
            <select aria-label="Table" title=move || lab.table.get().map(|it| it.1.to_string()) on:change=move |event| intake.shown.set(Some(tables.read()[chosen_index(&event)].0))>
                {move || tables.get().into_iter().map(table_option).collect_view()}
            </select>
            <Show when=move || lab.delivery.read().is_some() fallback=|| view! { <span class="grow" /> }>
                <select aria-label="Delivery" title=move || lab.delivery.get().map(|it| it.name) on:change=move |event| lab.chosen_position.set(Some(chosen_index(&event)))>
                    {move || lab.deliveries().into_iter().enumerate().map(delivery_option).collect_view()}
                </select>
                {view_button(View::Digests, "Digests")}
                {view_button(View::Checks, "Checks")}
                {view_button(View::Compare, "Compare")}
                <span class="grow" />
                <button class="quiet lab-recipe" title=move || format!("Hash recipe: {}", recipe().0) on:click=move |_| shows_recipe.set(true)>
                    <Icon of=LuSettings2 /> <span><span class="lab-recipe-name">{move || recipe().0} ", "</span> {move || recipe().1}</span>
                </button>
                <IconButton of=LuCopy label="Copy the digests and rows" on:click=move |_| export(lab, true) />
                <IconButton of=LuDownload label="Download the digests and rows" on:click=move |_| export(lab, false) />
                <IconButton of=LuTrash2 label="Remove these rows from the browser" on:click=remove />
            </Show>
            <IconButton of=LuPlus label="Add rows from a file" on:click=move |_| intake.choose_files() />
        </div>
        <Show when=move || shows_recipe.get()>
            <Dialog title="Hash recipe" on_close=move |()| shows_recipe.set(false) wide=true><RecipeEditor /></Dialog>
        </Show>
        <Show when=move || lab.shows_reading.get()>
            <Dialog title="How the rows are read" on_close=move |()| lab.shows_reading.set(false)>
                {move || match lab.open.outcome.get() {
                    Some(Ok(summary)) => {
                        let first = format!("{}. {}", counted(summary.rows, "row"), summary.layout.describe());
                        let lines = [first].into_iter().chain(summary.notes);
                        lines.map(|line| view! { <p>{line} "."</p> }).collect_view().into_any()
                    }
                    other => view! { <p class="error">{other.and_then(Result::err).map(|it| it.to_string())}</p> }.into_any(),
                }}
                <ReadingForm options=lab.options set=Callback::new(move |options| lab.read_with(options)) />
            </Dialog>
        </Show>
    }
}

fn export(lab: Lab, to_clipboard: bool) {
    let (editor, Some(summary), Some((_, table))) =
        (lab.editor, lab.summary.get(), lab.table.get())
    else {
        return;
    };
    if to_clipboard && summary.rows > MOST_COPIED {
        return editor
            .notify_error(format!("Up to {MOST_COPIED} rows can be copied; download these."));
    }
    let job = Export { separator: if to_clipboard { '\t' } else { ',' } };
    spawn_local(async move {
        match ask_with(job, Vec::new(), None).await.map(|((), mut blobs)| blobs.remove(0)) {
            Ok(blob) if to_clipboard => match gloo::file::futures::read_as_text(&blob.into()).await
            {
                Ok(text) => editor.copy(&text, "the digests and rows"),
                Err(error) => editor.notify_error(error.to_string()),
            },
            Ok(blob) => {
                let stem = table.replace(|letter: char| !letter.is_alphanumeric(), "_");
                download_blob(&format!("{stem}_digests.csv"), blob.into());
            }
            Err(failure) => editor.notify_error(failure.to_string()),
        }
    });
}
