//! The first screen.

use icondata_lu::{LuDatabase, LuFolderOpen, LuPlus, LuStore};
use leptos::prelude::*;

use super::library::StoredModels;
use super::top_bar::Logo;
use crate::session::Session;
use crate::ui::Icon;

#[component]
pub fn Start() -> impl IntoView {
    let session = Session::current();
    let choice = move |icon, title: &'static str, more: &'static str, act: fn(Session)| {
        view! {
            <button class="choice" on:click=move |_| act(session)>
                <Icon of=icon />
                <strong>{title}</strong>
                <span class="muted">{more}</span>
            </button>
        }
    };
    view! {
        <main class="start">
            <div class="row"><Logo /> <h1>"Vaultwright"</h1></div>
            <p class="lead">
                "Draw a Data Vault, see its faults and hash keys, and download the SQL that loads it."
            </p>
            <div class="choices">
                {choice(LuStore, "Explore the example", "A small shop: two sources and three days of rows.", Session::open_example)}
                {choice(LuPlus, "Start an empty model", "Draw hubs and links, or paste some rows.", Session::open_empty)}
                {choice(LuDatabase, "Start from your data", "Bring a spreadsheet or a schema dump, and get a suggested vault.", |session| session.start_with(|editor| editor.run("Import table definitions…")))}
                {choice(LuFolderOpen, "Open a file", "Choose a .vault.yaml file, or drop one on this page.", Session::choose_file)}
            </div>
            <StoredModels on_open=|| {} />
            <p class="help">"Your models and rows stay in this browser. Nothing is sent anywhere."</p>
        </main>
    }
}
