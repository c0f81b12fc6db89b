use std::io::{Cursor, Write};

use icondata_lu::{LuCopy, LuDownload};
use leptos::prelude::*;
use vaultwright_editing::highlight::Language;
use vaultwright_model::{Model, Severity, Target, counted, file};
use vaultwright_plan::Plan;
use vaultwright_sql::dbt::Flavour;
use vaultwright_sql::{Refusal, Script};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::empty_state;
use super::findings::{sentence, severity_mark};
use crate::editor::{Command, DockTab, Editor, download};
use crate::ui::{Code, Dialog, Icon, IconButton, VirtualList};

const ERRORS_SHOWN: usize = 8;

#[component]
pub fn ExportDialog() -> impl IntoView {
    let editor = Editor::current();
    let is_open = RwSignal::new(false);
    editor.register(Command::new("File", "Export SQL", move || is_open.set(true)).keys(&["Mod+E"]));
    let close = Callback::new(move |()| is_open.set(false));
    view! {
        <Show when=move || is_open.get()>
            <Dialog title="Export SQL" wide=true on_close=close><Export close /></Dialog>
        </Show>
    }
}

type Exported = Result<Vec<Script>, Vec<Refusal>>;

/// The scripts with those at the top first, or else what stands in their way.
fn export(model: &Model, target: Target, dbt: Option<Flavour>, environment: &str) -> Exported {
    let mut model = model.in_environment(environment).unwrap_or_else(|| model.clone());
    std::sync::Arc::make_mut(&mut model.settings).target = target;
    let plan = Plan::of(&model);
    let errors: Vec<Refusal> = (vaultwright_rules::check(&Flavour::as_checked(dbt, &model), &plan)
        .into_iter())
    .filter(|finding| finding.severity == Severity::Error)
    .map(|finding| Refusal { subject: finding.subject, message: finding.message })
    .collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut scripts = vaultwright_sql::export(&model, &plan, dbt)?;
    scripts.sort_by_key(|script| script.name.contains('/'));
    Ok(scripts)
}

pub fn zipped(scripts: &[Script]) -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for script in scripts {
        zip.start_file(&script.name, SimpleFileOptions::default())?;
        zip.write_all(script.text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

#[component]
fn Export(close: Callback<()>) -> impl IntoView {
    let editor = Editor::current();
    let model = editor.model_untracked();
    editor.issue();
    if model.entities().next().is_none() {
        return empty_state(
            "Nothing to export yet",
            "Draw a hub first. Even a drawing with no source gets scripts that load.",
        );
    }
    let (target, environment) =
        (RwSignal::new(model.settings.target), RwSignal::new(String::new()));
    let dbt = RwSignal::new(None::<Flavour>);
    let result = Memo::new_with_compare(
        move |_| export(&editor.model(), target.get(), dbt.get(), &environment.read()),
        |_, _| true,
    );
    let save_zip = move |_| {
        let name = file::name_for(&editor.model()).replace(
            file::EXTENSION,
            &format!("-{}.zip", dbt.get().map_or(target.get().code(), Flavour::code)),
        );
        match result.read().as_deref().map(zipped) {
            Ok(Ok(bytes)) => download(&name, "application/zip", &bytes),
            Ok(Err(error)) => editor.notify_error(format!("The zip could not be made: {error}")),
            Err(_) => {}
        }
    };
    let targets = Target::ALL.map(|it| view! { <option value=it.code() selected=it == model.settings.target>{it.title()}</option> });
    let choose_target = move |event| {
        let code = event_target_value(&event);
        target.set(Target::ALL.into_iter().find(|it| it.code() == code).unwrap_or_default());
    };
    let flavours = Flavour::ALL.map(|it| view! { <option value=it.code()>{it.title()}</option> });
    let choose_flavour = move |event| {
        let code = event_target_value(&event);
        dbt.set(Flavour::ALL.into_iter().find(|it| it.code() == code));
    };
    let checked = move || match dbt.get() {
        Some(flavour) => flavour.checked(target.get()),
        None => vaultwright_sql::checked(target.get()),
    };
    let environments = model
        .environments
        .iter()
        .map(|it| view! { <option value=it.name.to_string()>{it.name.to_string()}</option> });
    let refusal = move || {
        let result = result.read();
        let errors = result.as_ref().err()?;
        let error = |refusal: &Refusal| {
            let subject = refusal.subject;
            let go = move |_| {
                subject.into_iter().for_each(|id| editor.reveal(id));
                editor.dock.set(Some(DockTab::Findings));
                close.run(());
            };
            view! { <li><button class="list-row wrapping" on:click=go>{severity_mark(Severity::Error)} <span>{sentence(&refusal.message)}</span></button></li> }
        };
        Some(view! {
            <p class="banner error" role="alert">
                "The model has " {counted(errors.len(), "error")} " for " {target.get().title()}
                ". Its scripts would fail or load wrongly, so there are none yet."
            </p>
            <ul>{errors.iter().take(ERRORS_SHOWN).map(error).collect_view()}</ul>
        })
    };
    view! {
        <div class="row export-choices">
            <label class="row">"Platform" <select on:change=choose_target>{targets}</select></label>
            <label class="row">
                "Form"
                <select on:change=choose_flavour><option value="">"Scripts"</option> {flavours}</select>
            </label>
            <label class="row" hidden=model.environments.is_empty()>
                "Environment"
                <select on:change=move |event| environment.set(event_target_value(&event))>
                    <option value="">"As the model says"</option>
                    {environments.collect_view()}
                </select>
            </label>
            <span class="grow" />
            <button class="primary" autofocus disabled=move || result.read().is_err() on:click=save_zip>
                <Icon of=LuDownload />
                "Download all as a zip"
            </button>
        </div>
        {refusal}
        <Show when=move || result.read().is_ok()>
            <Scripts result />
            <p class="help">"How this output is tested: " {checked}</p>
        </Show>
    }
    .into_any()
}

#[component]
fn Scripts(result: Memo<Exported>) -> impl IntoView {
    let editor = Editor::current();
    let (chosen, shows_parts) = (RwSignal::new(0), RwSignal::new(false));
    let of_script = move |index: usize, part: fn(&Script) -> &String| {
        let result = result.read();
        result
            .as_ref()
            .ok()
            .and_then(|scripts| scripts.get(index))
            .map(part)
            .cloned()
            .unwrap_or_default()
    };
    let name = move || of_script(chosen.get(), |it| &it.name);
    let text = Signal::derive(move || of_script(chosen.get(), |it| &it.text));
    let count = Memo::new(move |_| {
        result
            .read()
            .iter()
            .flatten()
            .filter(|it| shows_parts.get() || !it.name.contains('/'))
            .count()
    });
    let row = move |index: usize| {
        view! {
            <button class="list-row" aria-current=move || (chosen.get() == index).to_string() on:click=move |_| chosen.set(index)>
                <span class="clip">{move || of_script(index, |it| &it.name)}</span>
            </button>
        }
    };
    // Another platform or form may have fewer files.
    Effect::new(move || {
        if count.get() <= chosen.get_untracked() {
            chosen.set(0);
        }
    });
    let language =
        Signal::derive(
            move || if name().ends_with(".sql") { Language::Sql } else { Language::Plain },
        );
    let save = move |_| {
        download(&name().replace('/', "-"), "application/octet-stream", text.read().as_bytes())
    };
    view! {
        <div class="scripts">
            <div class="script-list">
                <VirtualList label="Scripts" count row_height=28 row />
                <label class="check"><input type="checkbox" bind:checked=shows_parts /> "Show the folders too"</label>
            </div>
            <div class="script">
                <div class="toolbar">
                    <strong class="grow clip">{name}</strong>
                    <IconButton of=LuCopy label="Copy this script" on:click=move |_| editor.copy(&text.get(), "the script") />
                    <button on:click=save>"Download this script"</button>
                </div>
                {move || chosen.with(|_| view! { <Code label="Script" text language /> }.into_any())}
            </div>
        </div>
    }
}
