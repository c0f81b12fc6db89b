//! The first step: drop, pick or paste.

use icondata_lu::LuFileUp;
use leptos::prelude::*;
use vaultwright_import::EXPORT_QUERIES;
use web_sys::DragEvent;

use super::Importer;
use crate::editor::{FileKind, UserFile};
use crate::ui::Icon;

const ENDINGS: &str = ".sql,.ddl,.txt,.csv,.tsv,.yml,.yaml,.xlsx";
const ENCODINGS: [&str; 5] = ["windows-1252", "windows-1250", "windows-1251", "shift_jis", "gbk"];

#[component]
pub fn Choose(importer: Importer) -> impl IntoView {
    let editor = importer.editor;
    let pasted = RwSignal::new(String::new());
    let platform = RwSignal::new(0);
    let query = move || EXPORT_QUERIES[platform.get()].1;
    let read_pasted = move |_| {
        let content = gloo::file::Blob::new(pasted.read().as_str()).into();
        importer.read(vec![UserFile { name: "pasted".into(), content }], None);
    };
    // Here every file is a definition, sample rows too.
    let drop = move |event: DragEvent| {
        event.prevent_default();
        event.stop_propagation();
        if let Some(files) = event.data_transfer().and_then(|data| data.files()) {
            editor.take_files(files, Some(FileKind::Definitions));
        }
    };
    let refusal = move |cause: String| {
        let reread = move |event| {
            importer.read(importer.files.get_value(), Some(event_target_value(&event)))
        };
        let encodings = cause.contains("UTF-8").then(|| {
            view! {
                <select aria-label="Read it in another encoding" on:change=reread>
                    <option disabled selected>"Read it as…"</option>
                    {ENCODINGS.map(|label| view! { <option>{label}</option> })}
                </select>
            }
        });
        view! { <div class="banner error row" role="alert"><span class="grow">{cause.trim_end_matches('.').to_owned()} ". The model is unchanged."</span> {encodings}</div> }
    };
    view! {
        {move || importer.refusal.get().map(refusal)}
        <div class="import-drop" on:dragover=|event: DragEvent| event.prevent_default() on:drop=drop>
            <Icon of=LuFileUp />
            <strong role="status">{move || if importer.reading.is_running.get() { "Reading…" } else { "Drop one file or several here" }}</strong>
            <span class="muted">
                "A SQL dump of any platform, an export of INFORMATION_SCHEMA, dbt's sources.yml, a TurboVault4dbt workbook, or sample CSV or xlsx files."
            </span>
            <button autofocus on:click=move |_| editor.choose_files(FileKind::Definitions, ENDINGS)>"Choose files"</button>
        </div>
        <textarea class="mono" rows="5" spellcheck="false" aria-label="Pasted definitions" placeholder="Or paste them: CREATE TABLE …" bind:value=pasted></textarea>
        <details class="import-notes">
            <summary>"No dump at hand? Run a query, and paste or drop its result"</summary>
            <div class="row">
                <select aria-label="Platform" on:change=move |event| platform.set(event_target_value(&event).parse().unwrap_or(0))>
                    {EXPORT_QUERIES.iter().enumerate().map(|(at, (name, _))| view! { <option value=at>{*name}</option> }).collect_view()}
                </select>
                <button on:click=move |_| editor.copy(query(), "the query")>"Copy the query"</button>
            </div>
            <pre class="import-query" tabindex="0">{query}</pre>
        </details>
        <div class="actions">
            <span class="help grow">"The files are read in this browser. Nothing is sent anywhere."</span>
            <button class="primary" disabled=move || pasted.read().trim().is_empty() on:click=read_pasted>"Read the pasted text"</button>
        </div>
    }
}
