//! Short messages about what just happened.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use vaultwright_model::Id;
use wasm_bindgen_futures::JsFuture;

use super::Editor;

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub id: Id,
    pub text: String,
    pub is_error: bool,
}

impl Editor {
    /// Says something, and takes it away again after a few seconds.
    pub fn notify(self, text: impl Into<String>) {
        let id = self.show_notice(text.into(), false);
        set_timeout(move || self.dismiss(id), Duration::from_secs(6));
    }

    /// Says what went wrong, until the user dismisses it.
    pub fn notify_error(self, text: impl Into<String>) {
        self.show_notice(text.into(), true);
    }

    /// Puts the text on the clipboard. `what` names it, as in "the link".
    pub fn copy(self, text: &str, what: &'static str) {
        let clipboard = window().navigator().clipboard();
        // A page that is served without TLS has none.
        let written = (!clipboard.is_undefined()).then(|| clipboard.write_text(text));
        spawn_local(async move {
            match written {
                Some(written) if JsFuture::from(written.clone()).await.is_ok() => {
                    self.notify(format!("Copied {what}."))
                }
                _ => self.notify_error(format!("The browser refused. Select {what} and copy it.")),
            }
        });
    }

    pub fn dismiss(self, id: Id) {
        self.notices.update(|notices| notices.retain(|notice| notice.id != id));
    }

    fn show_notice(self, text: String, is_error: bool) -> Id {
        let id = Id::fresh();
        self.notices.update(|notices| {
            notices.retain(|notice| notice.is_error && notice.text != text);
            notices.push(Notice { id, text, is_error });
        });
        id
    }
}
