//! After a panic the program cannot be trusted to run on, so the way out is plain HTML.

use std::cell::RefCell;
use std::sync::Arc;

use gloo::file::Blob;
use leptos::prelude::*;
use vaultwright_model::{Model, file};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, HtmlDialogElement, Url};

use super::{Session, disk, remember_id};

thread_local! {
    static NEWEST: RefCell<Option<(Session, Arc<Model>)>> = const { RefCell::new(None) };
    /// For when writing the model is itself what panics.
    static LAST_TEXT: RefCell<String> = const { RefCell::new(String::new()) };
}

pub(super) fn protect(session: Session, model: Arc<Model>) {
    NEWEST.set(Some((session, model)));
}

pub(super) fn keep_text(text: &str) {
    LAST_TEXT.set(text.to_owned());
}

pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let cause = panic.to_string();
        gloo::console::error!(&cause);
        // A model that causes the panic must not be opened again by the reload.
        remember_id(None);
        let _ = show(&cause);
    }));
}

/// Does the safest things first, as each step may panic again.
fn show(cause: &str) -> Result<(), JsValue> {
    let part = |id: &str| document().get_element_by_id(id).ok_or(JsValue::NULL);
    part("crash-cause")?.set_text_content(Some(cause));
    part("crash")?.unchecked_into::<HtmlDialogElement>().show_modal()?;
    let Some((session, model)) = NEWEST.take() else { return Ok(()) };
    let link = part("crash-download")?;
    link.set_attribute("download", &file::name_for(&model))?;
    offer(&link, &LAST_TEXT.take())?;
    offer(&link, &file::write(&model))?;
    session.park();
    Ok(())
}

fn offer(link: &Element, text: &str) -> Result<(), JsValue> {
    let blob = Blob::new_with_options(text, Some(disk::MEDIA_TYPE));
    link.set_attribute("href", &Url::create_object_url_with_blob(blob.as_ref())?)?;
    link.remove_attribute("hidden")
}
