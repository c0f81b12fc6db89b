//! The model's file, to edit as text. A plain `textarea` takes the typing; colours, line numbers
//! and findings are drawn behind it, for the lines in view.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use leptos::{html, prelude::*};
use vaultwright_editing::highlight::Language;
use vaultwright_model::file::{self, Outline, ReadError};
use vaultwright_model::{Edit, Model, Severity};

use super::findings::{sentence, severity_word};
use crate::editor::Editor;
use crate::session::Session;
use crate::ui::coloured;

const LINE_HEIGHT: usize = 18;
const LINES_DRAWN: usize = 80;
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
struct Draft {
    editor: Editor,
    text: RwSignal<String>,
    fault: RwSignal<Option<ReadError>>,
    /// The session's copy of what was typed and is not in the model yet.
    unread: RwSignal<Option<String>>,
    /// The model that the text was written from, and the one that it was last read into.
    written: StoredValue<Arc<Model>>,
    read: StoredValue<Arc<Model>>,
    timer: StoredValue<Option<TimeoutHandle>>,
}

impl Draft {
    fn write(self) {
        let model = self.editor.model_untracked();
        self.text.set(file::write(&model));
        self.fault.set(None);
        self.unread.set(None);
        self.written.set_value(model.clone());
        self.read.set_value(model);
    }

    fn read(self) {
        let Some(text) = self.unread.get_untracked() else { return };
        match file::reread(&text, &[&self.editor.model_untracked(), &self.written.get_value()]) {
            Ok(model) => {
                self.editor.type_into("text", Edit::Replace(model.into()));
                self.read.set_value(self.editor.model_untracked());
                self.unread.set(None);
                self.fault.set(None);
            }
            Err(fault) => self.fault.set(Some(fault)),
        }
    }

    /// Reading or writing a large model takes too long to do for each keystroke.
    fn after_a_pause(self, act: fn(Self)) {
        self.timer.get_value().inspect(|timer| timer.clear());
        self.timer.set_value(set_timeout_with_handle(move || act(self), PAUSE).ok());
    }

    fn is_behind(self) -> bool {
        !Arc::ptr_eq(&self.editor.model(), &self.read.get_value())
    }

    fn catch_up(self) {
        if untrack(|| self.is_behind() && self.unread.read().is_none()) {
            self.write();
        }
    }
}

#[component]
pub fn TextView() -> impl IntoView {
    let editor = Editor::current();
    let unread = Session::current().unread_text;
    let model = editor.model_untracked();
    let draft = Draft {
        editor,
        text: RwSignal::new(unread.get_untracked().unwrap_or_else(|| file::write(&model))),
        fault: RwSignal::new(unread.get_untracked().and_then(|text| file::read(&text).err())),
        unread,
        written: StoredValue::new(model.clone()),
        read: StoredValue::new(model),
        timer: StoredValue::new(None),
    };
    Effect::new(move || {
        if draft.is_behind() && unread.read_untracked().is_none() {
            draft.after_a_pause(Draft::catch_up);
        }
    });
    // A fault of one model's text is not the next one's.
    Effect::watch(move || editor.opened.track(), move |_, _, _| draft.write(), false);
    on_cleanup(move || {
        draft.timer.try_get_value().flatten().inspect(|timer| timer.clear());
    });

    let outline = Memo::new_with_compare(move |_| Outline::of(&draft.text.read()), |_, _| true);
    let remarks = Memo::new(move |last: Option<&HashMap<usize, (Severity, String)>>| {
        if let Some(fault) = draft.fault.get() {
            return HashMap::from([(fault.line, (Severity::Error, fault.cause))]);
        }
        if unread.read().is_some() || draft.is_behind() {
            draft.text.track();
            return last.cloned().unwrap_or_default();
        }
        let (paths, outline) = (editor.model().paths(), outline.read());
        let findings = editor.findings();
        // The most serious finding of a line comes last, and stays.
        let placed = findings.iter().rev().map(|finding| {
            let subject =
                finding.subject.and_then(|id| paths.get(&id)).map_or(&[][..], |path| path);
            (
                outline.locate(&[subject, &finding.at].concat()).line,
                (finding.severity, finding.message.clone()),
            )
        });
        placed.collect()
    });

    let area = NodeRef::<html::Textarea>::new();
    let go_to = move |line: usize| {
        if let Some(area) = area.try_get_untracked().flatten() {
            area.set_scroll_top((line.saturating_sub(2) * LINE_HEIGHT) as i32);
        }
    };
    Effect::new(move || {
        let path = editor.selected().and_then(|id| editor.model_untracked().paths().remove(&id));
        if let Some(line) = path.map(|path| outline.read_untracked().locate(&path).line) {
            // A text that was only just mounted cannot scroll yet.
            request_animation_frame(move || go_to(line));
        }
    });
    let scroll = RwSignal::new((0, 0));
    let first_line = Memo::new(move |_| scroll.get().1.max(0) as usize / LINE_HEIGHT);
    let lines = move || {
        let (text, remarks) = (draft.text.read(), remarks.read());
        let lines = (1..).zip(text.split('\n')).skip(first_line.get()).take(LINES_DRAWN);
        let line = |(number, line): (usize, &str)| {
            let remark = remarks.get(&number);
            let class = remark.map_or("", |remark| severity_word(remark.0));
            view! {
                <div class=format!("text-line line-{class}") data-line=number>
                    {coloured(line, Language::Yaml)}
                    <span class=format!("remark {class}")>{remark.map(|remark| remark.1.replace('`', ""))}</span>
                </div>
            }
        };
        lines.map(line).collect_view()
    };
    let fault = move || {
        draft.fault.get().map(|fault| view! {
            <div class="banner error" role="alert">
                <span class="grow">
                    "Line " {fault.line} ": " {sentence(&fault.cause)}
                    {move || draft.is_behind().then_some(" (Mending it also takes back what you have changed elsewhere since.)")}
                </span>
                <button on:click=move |_| go_to(fault.line)>"Show the line"</button>
                <button on:click=move |_| draft.write()>"Discard my typing"</button>
            </div>
        })
    };
    view! {
        <div class="text-view mono">
            <div
                class="text-lines"
                aria-hidden="true"
                style:translate=move || format!("{}px {}px", -scroll.get().0, -(scroll.get().1 % LINE_HEIGHT as i32))
            >
                {lines}
            </div>
            <textarea
                node_ref=area
                aria-label="The model's file"
                spellcheck="false"
                autocapitalize="off"
                wrap="off"
                prop:value=draft.text
                // A shortcut such as Save must see what was just typed.
                on:keydown=move |event| {
                    if event.ctrl_key() || event.meta_key() {
                        draft.read();
                    }
                }
                on:focus=move |_| draft.catch_up()
                on:input=move |event| {
                    draft.text.set(event_target_value(&event));
                    unread.set(Some(draft.text.get()));
                    draft.after_a_pause(Draft::read);
                }
                on:blur=move |_| {
                    if !draft.text.is_disposed() {
                        draft.read();
                        editor.close_field();
                    }
                }
                on:scroll=move |event| {
                    let area = event_target::<web_sys::Element>(&event);
                    scroll.try_set((area.scroll_left(), area.scroll_top()));
                }
            />
        </div>
        {fault}
    }
}
