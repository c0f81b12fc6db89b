//! The open model against an earlier version: in words, as marks on the canvas, and as a migration.

mod documents;
mod earlier;
mod migration;
mod panel;

use std::collections::HashMap;
use std::sync::Arc;

use leptos::prelude::*;
use vaultwright_diagram::draw::{Ink, Tone};
use vaultwright_model::Id;
use vaultwright_worker::change::{Change, Impact, Versions, subjects};

use crate::canvas::Marks;
use crate::editor::{Command, DockTab, Editor};
use crate::jobs::Latest;
pub use panel::Changes;

/// What the open model is compared with.
#[derive(Clone, PartialEq)]
struct Earlier {
    title: String,
    text: Arc<str>,
}

#[derive(Clone, Copy)]
struct Comparison {
    editor: Editor,
    earlier: RwSignal<Option<Earlier>>,
    changes: Latest<Vec<Change>>,
    /// The subjects of the model that the latest job was given. Earlier jobs never answer.
    subjects: StoredValue<Vec<Id>>,
}

impl Comparison {
    fn versions(self) -> Option<Versions> {
        let old = self.earlier.read().as_ref()?.text.to_string();
        // Read only so that an edit starts the comparison again.
        self.editor.model();
        Some(Versions { old, new: self.editor.text() })
    }

    fn subject_of(self, change: &Change) -> Option<Id> {
        self.subjects.read_value().get(change.position?).copied()
    }

    /// Each box shows its gravest change.
    fn marks(self) -> Vec<(Id, Ink, String)> {
        let mut marks = HashMap::new();
        for change in self.changes.answer().iter().flatten().rev() {
            let mark = match change.impact {
                _ if change.is_new => (Ink::Strong(Tone::Link), "new"),
                Impact::Safe => (Ink::Strong(Tone::Hub), "changed"),
                Impact::Migration => (Ink::Warning, "migrate"),
                Impact::Breaking => (Ink::Error, "breaking"),
            };
            marks.extend(self.subject_of(change).map(|id| (id, mark)));
        }
        marks.into_iter().map(|(id, (ink, word))| (id, ink, word.into())).collect()
    }
}

/// Keeps the comparison up to date whichever tab is open, and offers the documents.
#[component]
pub fn Comparing() -> impl IntoView {
    let (editor, marks) = (Editor::current(), expect_context::<Marks>());
    let comparison = Comparison {
        editor,
        earlier: RwSignal::new(None),
        changes: Latest::new(),
        subjects: StoredValue::default(),
    };
    provide_context(comparison);
    let show = move || editor.dock.set(Some(DockTab::Changes));
    editor.register(Command::new("File", "Compare with an earlier version", show));
    documents::offer(editor);
    Effect::new(move || {
        editor.opened.track();
        comparison.earlier.set(None);
    });
    Effect::new(move || match comparison.versions() {
        Some(versions) => {
            comparison.subjects.set_value(subjects(&editor.model_untracked()).collect());
            comparison.changes.start(versions, Vec::new());
        }
        None => comparison.changes.stop(None),
    });
    Effect::new(move || marks.0.set(comparison.marks()));
}
