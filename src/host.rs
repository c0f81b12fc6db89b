//! What differs between the site and the single file. `web/host.js` provides it.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::editor::{Command, Editor};

#[wasm_bindgen(js_namespace = vaultwright)]
extern "C" {
    #[wasm_bindgen(catch, js_name = startWorker)]
    pub fn start_worker() -> Result<web_sys::Worker, JsValue>;

    /// Whether the rehearsal's engine comes with this page.
    #[wasm_bindgen(js_name = hasEngine)]
    pub fn has_engine() -> bool;

    #[wasm_bindgen(js_name = showNotices)]
    fn show_notices();
}

#[component]
pub fn Licences() -> impl IntoView {
    Editor::current().register(Command::new("File", "Version and licences", show_notices));
}

pub fn announce_updates(editor: Editor) {
    window_event_listener_untyped("vaultwright-updated", move |_| {
        editor.notify("A new version is ready. Reload the page when you like: your work is kept.");
    });
}
