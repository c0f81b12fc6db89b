//! Rows on their way in: pasted, dropped or chosen, then given to a table.

mod dialog;
mod reading;
mod renames;

use std::time::Duration;

use leptos::{ev, prelude::*};
use vaultwright_model::Id;

pub use dialog::IntakeDialog;
pub use reading::{Choices, ReadingForm};

use crate::editor::{Editor, FileKind, UserFile, is_typing};
use crate::session::{Screen, Session};

const PASTED: &str = "Pasted rows";
/// A dump may define many types and functions before its first table.
const SEARCHED_LINES: usize = 20_000;
const SEARCHED_BYTES: u64 = 1 << 20;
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
        renames::follow(editor);
        editor.on_files(FileKind::Rows, move |files| {
            leptos::task::spawn_local(async move {
                let mut has_script = false;
                for file in &files {
                    has_script |= is_script(file).await;
                }
                if has_script {
                    editor.hand_over(FileKind::Definitions, files);
                } else {
                    if session.screen.get_untracked() == Screen::Start {
                        session.open_empty();
                    }
                    intake.waiting.update(|waiting| waiting.extend(files));
                }
            });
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
                    let (kind, name) = match defines_tables(&text) {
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

/// Dumps are also saved as `.txt`, `.dump`, `.pgsql` or with no ending.
async fn is_script(file: &UserFile) -> bool {
    let name = file.name.to_lowercase();
    if [".csv", ".tsv", ".psv", ".xlsx"].iter().any(|ending| name.ends_with(ending)) {
        return false;
    }
    let start = gloo::file::Blob::from(file.content.clone()).slice(0, SEARCHED_BYTES);
    gloo::file::futures::read_as_text(&start).await.is_ok_and(|text| defines_tables(&text))
}

fn defines_tables(text: &str) -> bool {
    text.lines().take(SEARCHED_LINES).any(starts_a_definition)
}

fn starts_a_definition(line: &str) -> bool {
    let start: String = line.trim_start().chars().take(40).collect::<String>().to_lowercase();
    start.starts_with("create ") && start.contains(" table ")
}
