//! The frame of the page, and the panels that it holds.

pub mod mounts;
mod workspace;

use icondata_lu::{LuCircleAlert, LuX};
use leptos::{ev, prelude::*};

use crate::editor::{Command, Editor};
use crate::ui::{Icon, IconButton};
use workspace::Workspace;

#[component]
pub fn App() -> impl IntoView {
    let editor = Editor::provide();
    editor.register(
        Command::new("Edit", "Undo", move || editor.undo())
            .keys(&["Mod+Z"])
            .when(move || editor.can_undo()),
    );
    editor.register(
        Command::new("Edit", "Redo", move || editor.redo())
            .keys(&["Mod+Shift+Z", "Mod+Y"])
            .when(move || editor.can_redo()),
    );
    let scheme = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    editor.dark.set(scheme.is_some_and(|scheme| scheme.matches()));
    Effect::new(move || {
        let theme = if editor.dark.get() { "dark" } else { "light" };
        let _ = gloo::utils::document_element().set_attribute("data-theme", theme);
    });
    window_event_listener(ev::keydown, move |event| editor.press(&event));
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| {
        let files = event.data_transfer().and_then(|data| data.files());
        if let Some(files) = files.filter(|files| files.length() > 0 && !event.default_prevented())
        {
            event.prevent_default();
            editor.take_files(files, None);
        }
    });
    view! {
        <div class="app">
            <header class="top-bar"><h1>"Vaultwright"</h1></header>
            <Workspace />
            <Notices />
        </div>
    }
}

#[component]
fn Notices() -> impl IntoView {
    let editor = Editor::current();
    view! {
        <div class="notices" role="status">
            <For each=move || editor.notices.get() key=|notice| notice.id let:notice>
                <div class="notice" class:error=notice.is_error>
                    {notice.is_error.then(|| view! { <Icon of=LuCircleAlert /> })}
                    <span>{notice.text}</span>
                    <IconButton of=LuX label="Dismiss" on:click=move |_| editor.dismiss(notice.id) />
                </div>
            </For>
        </div>
    }
}
