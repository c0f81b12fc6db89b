//! Short messages about what just happened.

use std::time::Duration;

use leptos::prelude::*;
use vaultwright_model::Id;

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
