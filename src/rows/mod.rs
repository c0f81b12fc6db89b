//! Rows on their way in: pasted, dropped or chosen, then given to a table.

mod dialog;
mod reading;

use std::time::Duration;

use leptos::{ev, prelude::*};
use vaultwright_model::Id;

pub use dialog::IntakeDialog;
pub use reading::{Choices, ReadingForm};

use crate::editor::{Editor, FileKind, UserFile, is_typing};
use crate::session::{Screen, Session};

const PASTED: &str = "Pasted rows";
const ENDINGS: &str = ".csv,.tsv,.txt,.psv,.dat,.xlsx";

#[derive(Clone, Copy)]
pub struct Intake {
    editor: Editor,
    /// The dialog shows the first.
    waiting: RwSignal<Vec<UserFile>, LocalStorage>,
    /// The table that the Rows tab shows, or the entity whose implied table it does.
    pub shown: RwSignal<Option<Id>>,
}

impl Intake {
    /// Rows that arrive on the first screen open an empty model.
    pub fn provide(editor: Editor, session: Session) {
        let intake =
            Self { editor, waiting: RwSignal::new_local(Vec::new()), shown: RwSignal::new(None) };
        provide_context(intake);
        editor.on_files(FileKind::Rows, move |files| {
            if session.screen.get_untracked() == Screen::Start {
                session.open_empty();
            }
            intake.waiting.update(|waiting| waiting.extend(files));
        });
        window_event_listener(ev::paste, move |event| {
            let Some(data) = event.clipboard_data().filter(|_| !is_typing(&event)) else { return };
            let text = data.get_data("text/plain").unwrap_or_default();
            if text.trim().is_empty() {
                return data.files().into_iter().for_each(|files| editor.take_files(files, None));
            }
            // By then the canvas has said whether the text is its own.
            let take = move || {
                if !event.default_prevented() {
                    let content = gloo::file::Blob::new(text.as_str()).into();
                    let is_ddl = text.lines().take(200).any(starts_a_definition);
                    let (kind, name) = match is_ddl {
                        true => (FileKind::Definitions, "pasted.sql"),
                        false => (FileKind::Rows, PASTED),
                    };
                    editor.hand_over(kind, vec![UserFile { name: name.into(), content }]);
                }
            };
            set_timeout(take, Duration::ZERO);
        });
    }

    pub fn current() -> Self {
        expect_context()
    }

    pub fn choose_files(self) {
        self.editor.choose_files(FileKind::Rows, ENDINGS);
    }
}

fn starts_a_definition(line: &str) -> bool {
    let start: String = line.trim_start().chars().take(40).collect::<String>().to_lowercase();
    start.starts_with("create ") && start.contains(" table ")
}
