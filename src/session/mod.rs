//! Keeps the open model: in the browser's storage, in its file, and through a crash.

mod autosave;
mod crash;
mod disk;
mod example;
mod opening;
mod record;
pub mod store;

use std::sync::Arc;

use futures::lock::Mutex;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::editor::Editor;
pub use crash::report_panics;
pub use disk::download_model;
pub use opening::Incoming;
use record::Entry;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Stored,
    Storing,
    Failed(store::Error),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Screen {
    Loading,
    Start,
    Workspace,
}

#[derive(Clone, Copy)]
pub struct Session {
    editor: Editor,
    pub screen: RwSignal<Screen>,
    pub status: RwSignal<Status>,
    /// A model that waits to be opened, because the open one could not be stored.
    pub waiting: RwSignal<Option<Incoming>, LocalStorage>,
    pub unread: RwSignal<Option<store::Unread>>,
    entry: StoredValue<Option<Entry>>,
    file: StoredValue<Option<disk::DiskFile>, LocalStorage>,
    /// Of the file that was opened, which a download keeps.
    file_name: StoredValue<Option<String>>,
    /// Tells this tab's saves from those of others.
    writer: StoredValue<String>,
    turn: StoredValue<Arc<Mutex<()>>>,
}

impl Session {
    pub fn provide(editor: Editor) -> Self {
        let session = Self {
            editor,
            screen: RwSignal::new(Screen::Loading),
            status: RwSignal::new(Status::Stored),
            waiting: RwSignal::new_local(None),
            unread: RwSignal::new(None),
            entry: StoredValue::new(None),
            file: StoredValue::new_local(None),
            file_name: StoredValue::new(None),
            writer: StoredValue::new(store::new_key()),
            turn: StoredValue::new(Arc::default()),
        };
        provide_context(session);
        session.keep_saving();
        session.accept_models();
        session
    }

    pub fn current() -> Self {
        expect_context()
    }

    /// The open model's key in storage.
    pub fn model_id(self) -> Option<String> {
        self.entry.with_value(|entry| Some(entry.as_ref()?.summary.id.clone()))
    }

    /// Runs the task once those before it are done, so that saves and openings never interleave.
    fn in_turn(self, task: impl Future<Output = ()> + 'static) {
        let turn = self.turn.get_value();
        spawn_local(async move {
            let _turn = turn.lock().await;
            task.await;
        });
    }
}

const OPEN_MODEL: &str = "vaultwright-open";

/// The model that a reload of this tab opens.
fn remembered_id() -> Option<String> {
    window().session_storage().ok()??.get_item(OPEN_MODEL).ok()?
}

fn remember_id(id: Option<&str>) {
    if let Ok(Some(storage)) = window().session_storage() {
        // Without it, a reload shows the list of models.
        let _ = id
            .map_or_else(|| storage.remove_item(OPEN_MODEL), |id| storage.set_item(OPEN_MODEL, id));
    }
}
