//! The commands of the top bar, and the dialogs that they open.

use leptos::prelude::*;
use vaultwright_model::counted;

use super::library::{EarlierVersions, StoredModels};
use crate::editor::{Command, Editor, Samples};
use crate::later::later;
use crate::session::Session;
use crate::ui::Dialog;

/// Mail and chat programs cut links that are much longer.
const LONG_LINK: usize = 8000;

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Models,
    Versions,
    Share,
    ClearRows,
}

#[component]
pub fn Dialogs() -> impl IntoView {
    let (editor, session) = (Editor::current(), Session::current());
    let open = RwSignal::new(None);
    let opening =
        move |group, title, dialog| Command::new(group, title, move || open.set(Some(dialog)));
    let file = move |title, act: fn(Session)| Command::new("File", title, move || act(session));
    let commands = [
        file("New model", Session::open_empty),
        file("Open a file", Session::choose_file).keys(&["Mod+O"]).while_typing(),
        file("Open the example", Session::open_example),
        opening("File", "All models", Open::Models),
        opening("File", "Earlier versions", Open::Versions),
        file("Save", Session::save).keys(&["Mod+S"]).while_typing(),
        file("Save as", Session::save_as).keys(&["Mod+Shift+S"]).while_typing(),
        file("Download a copy", Session::download),
        opening("File", "Share as a link", Open::Share),
        opening("File", "Clear sample rows", Open::ClearRows)
            .when(move || !editor.samples.read().is_empty()),
        Command::new("Edit", "Undo", move || editor.undo())
            .keys(&["Mod+Z"])
            .when(move || editor.can_undo()),
        Command::new("Edit", "Redo", move || editor.redo())
            .keys(&["Mod+Shift+Z", "Mod+Y"])
            .when(move || editor.can_redo()),
    ];
    commands.into_iter().for_each(|command| editor.register(command));

    let close = Callback::new(move |()| open.set(None));
    let dialog = move |dialog| later!(|dialog: Open, close: Callback<()>| opened(dialog, close));
    view! {
        {move || open.get().map(dialog)}
        <Show when=move || session.waiting.read().is_some()>
            <UnstoredWork />
        </Show>
    }
}

fn opened(dialog: Open, close: Callback<()>) -> AnyView {
    let (title, body): (_, Box<dyn FnOnce() -> AnyView + Send>) = match dialog {
        Open::Models => {
            ("All models", Box::new(move || view! { <StoredModels on_open=close /> }.into_any()))
        }
        Open::Versions => (
            "Earlier versions",
            Box::new(move || view! { <EarlierVersions on_restore=close /> }.into_any()),
        ),
        Open::Share => ("Share as a link", Box::new(|| Share().into_any())),
        Open::ClearRows => {
            ("Clear sample rows", Box::new(move || view! { <ClearRows close /> }.into_any()))
        }
    };
    view! { <Dialog title on_close=close children=body /> }.into_any()
}

#[component]
fn Share() -> impl IntoView {
    let editor = Editor::current();
    let link = Session::current().share_link();
    let warning = (link.len() > LONG_LINK).then(|| {
        view! {
            <p class="banner warning">
                "This link has " {link.len()} " characters, and mail or chat may cut it. The model's file is safer."
            </p>
        }
    });
    view! {
        <p>
            "The link holds the whole model as it is now, without sample rows. Whoever has it gets a copy of their own. No server sees it."
        </p>
        {warning}
        <div class="row">
            <input class="grow" readonly aria-label="Link" value=link.clone() />
            <button class="primary" autofocus on:click=move |_| editor.copy(&link, "the link")>"Copy"</button>
        </div>
    }
}

#[component]
fn ClearRows(close: Callback<()>) -> impl IntoView {
    let editor = Editor::current();
    let tables = counted(editor.samples.read_untracked().len(), "table");
    let clear = move |_| {
        editor.samples.set(Samples::new());
        close.run(());
    };
    view! {
        <p>"This removes the rows of " {tables} " from this browser, for good. The model stays as it is."</p>
        <div class="actions">
            <button autofocus on:click=move |_| close.run(())>"Keep them"</button>
            <button class="danger" on:click=clear>"Clear the rows"</button>
        </div>
    }
}

#[component]
fn UnstoredWork() -> impl IntoView {
    let session = Session::current();
    let stay = move || session.waiting.set(None);
    let go_on = move || {
        if let Some(incoming) = session.waiting.try_update(Option::take).flatten() {
            session.show(incoming);
        }
    };
    let download = move |_| {
        session.download();
        if let Some(unread) = session.unread.get_untracked() {
            crate::session::download_model("unfinished", &unread.text);
        }
        go_on();
    };
    view! {
        <Dialog title="Keep your work first?" on_close=stay>
            <p>"The open model has changes that this browser has not stored. Opening another would lose them."</p>
            <div class="actions">
                <button class="danger" on:click=move |_| go_on()>"Discard them"</button>
                <button on:click=move |_| stay()>"Cancel"</button>
                <button class="primary" autofocus on:click=download>"Download, then open"</button>
            </div>
        </Dialog>
    }
}
