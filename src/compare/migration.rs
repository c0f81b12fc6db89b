//! The migration's scripts, to read and download.

use icondata_lu::LuDownload;
use leptos::prelude::*;
use vaultwright_editing::highlight::Language;
use vaultwright_model::Target;
use vaultwright_worker::change::Migrate;

use super::Comparison;
use crate::editor::download;
use crate::jobs::Latest;
use crate::ui::{Code, Dialog, Icon};

#[component]
pub fn MigrationDialog(#[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let comparison: Comparison = expect_context();
    let (editor, model) = (comparison.editor, comparison.editor.model_untracked());
    let (target, environment) =
        (RwSignal::new(model.settings.target), RwSignal::new(String::new()));
    let migration = Latest::new();
    Effect::new(move || {
        if let Some(versions) = comparison.versions() {
            migration.stop(None);
            migration.start(
                Migrate { versions, target: target.get(), environment: environment.get() },
                Vec::new(),
            );
        }
    });
    let scripts = move || migration.answer().and_then(Result::ok).unwrap_or_default();
    let buttons = move || {
        let button = |(index, (name, text)): (usize, (String, String))| {
            let label = format!("Download {name}");
            let save = move |_| {
                editor.issue();
                download(&name, "application/octet-stream", text.as_bytes());
            };
            view! { <button class:primary=index == 0 on:click=save><Icon of=LuDownload /> {label}</button> }
        };
        scripts().into_iter().enumerate().rev().map(button).collect_view()
    };
    let body = move || {
        match migration.outcome.get() {
        None => view! { <p class="empty">"Writing the migration…"</p> }.into_any(),
        Some(Err(failure)) => view! { <p class="banner error" role="alert">{failure.to_string()}</p> }.into_any(),
        Some(Ok(Err(reasons))) => view! {
            <p class="banner error" role="alert">"There is no migration for " {target.get().title()} " yet."</p>
            <ul>{reasons.into_iter().map(|it| view! { <li class="list-row wrapping">{it}</li> }).collect_view()}</ul>
        }
        .into_any(),
        Some(Ok(Ok(mut scripts))) => {
            let ((name, text), drops) = (scripts.remove(0), scripts.pop());
            let text = Signal::stored(text);
            view! {
                <p class="help">
                    {format!("Run {name} once, then load with this model's scripts. It drops no data.")}
                    {drops.map(|(name, _)| format!(" What the model no longer has stays in the vault until you choose to run {name}."))}
                </p>
                <div class="script migration"><Code label="Migration" text language=Signal::stored(Language::Sql) /></div>
            }
            .into_any()
        }
    }
    };
    let choose_target = move |event| {
        let code = event_target_value(&event);
        target.set(Target::ALL.into_iter().find(|it| it.code() == code).unwrap_or_default());
    };
    view! {
        <Dialog title="Migration" wide=true on_close>
            <div class="row export-choices">
                <label class="row">
                    "Platform"
                    <select on:change=choose_target>
                        {Target::ALL.map(|it| view! { <option value=it.code() selected=it == model.settings.target>{it.title()}</option> })}
                    </select>
                </label>
                <label class="row" hidden=model.environments.is_empty()>
                    "Environment"
                    <select on:change=move |event| environment.set(event_target_value(&event))>
                        <option value="">"As the model says"</option>
                        {model.environments.iter().map(|it| view! { <option value=it.name.to_string()>{it.name.to_string()}</option> }).collect_view()}
                    </select>
                </label>
                <span class="grow" />
                {buttons}
            </div>
            {body}
        </Dialog>
    }
}
