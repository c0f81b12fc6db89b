use std::sync::Arc;

use gloo::file::futures::read_as_text;
use icondata_lu::{LuCopy, LuDownload};
use leptos::prelude::*;
use leptos::task::spawn_local;
use vaultwright_editing::highlight::Language;
use vaultwright_model::{Edit, Severity, Target, counted, file};
use vaultwright_sql::dbt::Flavour;
use vaultwright_worker::change::subjects;
use vaultwright_worker::export::{Export, Listed, Refusal, flavour};

use super::empty_state;
use super::findings::{sentence, severity_mark};
use super::readme::readme;
use crate::editor::{Command, DockTab, Editor, download_blob};
use crate::jobs::{Latest, ask_with};
use crate::later::later;
use crate::ui::{Code, Dialog, Icon, IconButton, VirtualList};

const ERRORS_SHOWN: usize = 8;

#[component]
pub fn ExportDialog() -> impl IntoView {
    let editor = Editor::current();
    let is_open = RwSignal::new(false);
    editor.register(Command::new("File", "Export SQL", move || is_open.set(true)).keys(&["Mod+E"]));
    let close = Callback::new(move |()| is_open.set(false));
    let dialog = move || {
        later!(|close: Callback<()>| view! {
            <Dialog title="Export SQL" wide=true on_close=close><Exporting close /></Dialog>
        })
    };
    view! { <Show when=move || is_open.get()>{dialog}</Show> }
}

type Exported = Latest<Result<Vec<Listed>, Vec<Refusal>>>;

#[component]
fn Exporting(close: Callback<()>) -> impl IntoView {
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
    let (form, is_zipping) = (RwSignal::new(String::new()), RwSignal::new(false));
    let job = move |as_zip| Export {
        model: file::write(&editor.model()),
        target: target.get(),
        form: form.get(),
        environment: environment.get(),
        as_zip,
    };
    let exported = Exported::new();
    Effect::new(move || {
        exported.stop(None);
        exported.start(job(false), Vec::new());
    });
    let save_zip = move |_| {
        let code = flavour(&form.read()).map_or(target.get().code(), Flavour::code);
        let name =
            file::name_for(&editor.model()).replace(file::EXTENSION, &format!("-{code}.zip"));
        let zipping = ask_with(job(true), Vec::new(), None);
        is_zipping.set(true);
        spawn_local(async move {
            match zipping.await {
                Ok((_, zip)) => zip.into_iter().for_each(|zip| download_blob(&name, zip.into())),
                Err(failure) => editor.notify_error(format!("{name} could not be made. {failure}")),
            }
            is_zipping.try_set(false);
        });
    };
    let targets = Target::ALL.map(|it| view! { <option value=it.code() selected=it == model.settings.target>{it.title()}</option> });
    let choose_target = move |event| {
        let code = event_target_value(&event);
        target.set(Target::ALL.into_iter().find(|it| it.code() == code).unwrap_or_default());
    };
    let adopt = move |_| {
        let mut settings = editor.model().settings.clone();
        Arc::make_mut(&mut settings).target = target.get();
        editor.apply(Edit::Settings(settings));
    };
    let flavours = Flavour::ALL.map(|it| view! { <option value=it.code()>{it.title()}</option> });
    let checked = move || match flavour(&form.read()) {
        Some(flavour) => flavour.checked(target.get()),
        None => vaultwright_sql::checked(target.get()),
    };
    let environments = model
        .environments
        .iter()
        .map(|it| view! { <option value=it.name.to_string()>{it.name.to_string()}</option> });
    let refused = move |errors: &[Refusal]| {
        let error = |refusal: &Refusal| {
            let subject =
                refusal.position.and_then(|at| subjects(&editor.model_untracked()).nth(at));
            let go = move |_| {
                subject.into_iter().for_each(|id| editor.reveal(id));
                editor.dock.set(Some(DockTab::Findings));
                close.run(());
            };
            view! { <li><button class="list-row wrapping" on:click=go>{severity_mark(Severity::Error)} <span>{sentence(&refusal.message)}</span></button></li> }
        };
        view! {
            <p class="banner error" role="alert">
                "The model has " {counted(errors.len(), "error")} " for " {target.get().title()}
                ". Its scripts would fail or load wrongly, so there are none yet."
            </p>
            <ul>{errors.iter().take(ERRORS_SHOWN).map(error).collect_view()}</ul>
        }
        .into_any()
    };
    let is_refused = move || matches!(*exported.outcome.read(), Some(Ok(Err(_))));
    // Which script is read stays the same for another platform.
    let reading = Reading { chosen: RwSignal::new(0), shows_parts: RwSignal::new(false) };
    let body = move || {
        match exported.outcome.get() {
        None => view! {
            <div class="scripts"><p class="empty">"Writing the scripts…" <progress aria-label="Progress" /></p></div>
        }
        .into_any(),
        Some(Err(failure)) => {
            view! { <p class="banner error" role="alert">{failure.to_string()}</p> }.into_any()
        }
        Some(Ok(Err(errors))) => untrack(|| refused(&errors)),
        Some(Ok(Ok(listed))) => {
            let texts = exported.blobs.read_value()[0].clone().into();
            untrack(|| scripts(listed, texts, reading))
        }
    }
    };
    view! {
        <div class="row export-choices">
            <label class="row">"Platform" <select on:change=choose_target>{targets}</select></label>
            <label class="row">
                "Form"
                <select on:change=move |event| form.set(event_target_value(&event))><option value="">"Scripts"</option> {flavours}</select>
            </label>
            <label class="row" hidden=model.environments.is_empty()>
                "Environment"
                <select on:change=move |event| environment.set(event_target_value(&event))>
                    <option value="">"As the model says"</option>
                    {environments.collect_view()}
                </select>
            </label>
            <span class="grow" />
            <button class="primary" autofocus disabled=is_refused aria-busy=move || is_zipping.get().to_string() on:click=save_zip>
                <Icon of=LuDownload />
                "Download all as a zip"
            </button>
        </div>
        <div class="row" hidden=move || editor.model().settings.target == target.get()>
            <span class="help">"The findings, the SQL tab and the documentation are for " {move || editor.model().settings.target.title()} "."</span>
            <button class="quiet form-button" on:click=adopt>"Make " {move || target.get().title()} " the model's platform"</button>
        </div>
        {body}
        <p class="help" hidden=is_refused>"How this output is tested: " {checked}</p>
    }
    .into_any()
}

#[derive(Clone, Copy)]
struct Reading {
    chosen: RwSignal<usize>,
    shows_parts: RwSignal<bool>,
}

fn scripts(listed: Vec<Listed>, texts: gloo::file::Blob, reading: Reading) -> AnyView {
    let (editor, Reading { chosen, shows_parts }) = (Editor::current(), reading);
    let (listed, texts) = (StoredValue::new(listed), StoredValue::new_local(texts));
    let count = Memo::new(move |_| {
        listed.read_value().iter().filter(|it| shows_parts.get() || !it.name.contains('/')).count()
    });
    let shown = Memo::new(move |_| Some(chosen.get()).filter(|at| *at < count.get()).unwrap_or(0));
    let name_of = move |index: usize| listed.read_value()[index].name.clone();
    let content = move || {
        let bytes = listed.read_value()[shown.get()].bytes.clone();
        texts.read_value().slice(bytes.start as u64, bytes.end as u64)
    };
    // With its script's position, so that no script is shown or copied under another's name.
    let read = RwSignal::new(None::<(usize, String)>);
    Effect::new(move || {
        let (index, content) = (shown.get(), content());
        spawn_local(async move {
            match read_as_text(&content).await {
                Ok(_) if shown.try_get_untracked() != Some(index) => {}
                Ok(text) => read.set(Some((index, text))),
                Err(error) => editor.notify_error(format!("The script cannot be shown: {error}")),
            }
        });
    });
    let text = move || read.get().filter(|(index, _)| *index == shown.get()).map(|it| it.1);
    let row = move |index: usize| {
        view! {
            <button class="list-row" aria-current=move || (shown.get() == index).to_string() on:click=move |_| chosen.set(index)>
                <span class="clip">{name_of(index)}</span>
            </button>
        }
    };
    let code = move || {
        let name = name_of(shown.get());
        if name.ends_with(".md") {
            return readme(&text().unwrap_or_default());
        }
        let language = if name.ends_with(".sql") { Language::Sql } else { Language::Plain };
        view! { <Code label="Script" text=text().unwrap_or_default() language /> }.into_any()
    };
    let copy = move |_| text().into_iter().for_each(|text| editor.copy(&text, "the script"));
    let save = move |_| {
        let content =
            gloo::file::Blob::new_with_options(content(), Some("application/octet-stream"));
        download_blob(&name_of(shown.get()).replace('/', "-"), content);
    };
    view! {
        <div class="scripts">
            <div class="script-list">
                <VirtualList label="Scripts" count row_height=28 row />
                <label class="check"><input type="checkbox" bind:checked=shows_parts /> "Show the folders too"</label>
            </div>
            <div class="script">
                <div class="toolbar">
                    <strong class="grow clip">{move || name_of(shown.get())}</strong>
                    <IconButton of=LuCopy label="Copy this script" on:click=copy />
                    <button on:click=save>"Download this script"</button>
                </div>
                {code}
            </div>
        </div>
    }
    .into_any()
}
