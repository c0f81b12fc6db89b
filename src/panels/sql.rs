use icondata_lu::LuCopy;
use leptos::prelude::*;
use vaultwright_editing::highlight::Language;

use super::empty_state;
use crate::editor::Editor;
use crate::ui::{Code, IconButton};

#[component]
pub fn SqlPreview() -> impl IntoView {
    let editor = Editor::current();
    let target = Memo::new(move |_| editor.model().settings.target);
    let sql = Memo::new(move |_| {
        let id = editor.selected()?;
        vaultwright_sql::preview(&editor.plan(), target.get(), id)
    });
    let text = Signal::derive(move || sql.get().unwrap_or_default());
    let none = move || match editor.selected() {
        Some(_) => empty_state(
            "No SQL for this yet",
            "Nothing loads it, or it has an error: see the findings.",
        ),
        None => empty_state(
            "Select one entity",
            "Its table and its load show here, and change as you edit.",
        ),
    };
    view! {
        <Show when=move || sql.read().is_some() fallback=move || none>
            <div class="sql-preview">
                <Code label="SQL of the selection" text language=Language::Sql />
                <div class="corner row">
                    <button class="quiet muted" title="Choose the platform" on:click=move |_| editor.run("Settings")>
                        {move || target.get().title()}
                    </button>
                    <IconButton of=LuCopy label="Copy the SQL" on:click=move |_| editor.copy(&text.get(), "the SQL") />
                </div>
            </div>
        </Show>
    }
}
