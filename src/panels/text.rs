//! The model's file, to edit as text. A plain `textarea` takes the typing; colours, line numbers
//! and findings are drawn behind it, for the lines in view.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use icondata_lu::{LuChevronDown, LuChevronUp};
use leptos::{html, prelude::*};
use vaultwright_editing::Page;
use vaultwright_editing::highlight::Language;
use vaultwright_model::file::{self, Outline, ReadError};
use vaultwright_model::{Edit, Model, Severity};

use super::findings::{sentence, severity_word};
use crate::editor::Editor;
use crate::session::Session;
use crate::session::store::Unread;
use crate::ui::{IconButton, coloured};

const LINE_HEIGHT: usize = 18;
const LINES_DRAWN: usize = 80;
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
struct Draft {
    editor: Editor,
    text: RwSignal<Arc<str>>,
    page: RwSignal<Page>,
    fault: RwSignal<Option<ReadError>>,
    /// The session's copy of what was typed and is not in the model yet.
    unread: RwSignal<Option<Unread>>,
    /// The model that the text was written from, and the one that it was last read into.
    written: StoredValue<Arc<Model>>,
    read: StoredValue<Arc<Model>>,
    timer: StoredValue<Option<TimeoutHandle>>,
}

impl Draft {
    /// Shows the model, or what was typed and is not in it yet.
    fn start(self) {
        let (model, unread) = (self.editor.model_untracked(), self.unread.get_untracked());
        self.text.set(unread.map_or_else(|| self.editor.text().into(), |it| it.text));
        self.turn_to(self.page.get_untracked().first_line);
        self.fault.set(None);
        self.written.set_value(model.clone());
        self.read.set_value(model);
        self.read();
    }

    fn turn_to(self, line: usize) {
        self.page.set(Page::with(line, &self.text.read_untracked()));
    }

    fn read(self) {
        let Some(Unread { text, .. }) = self.unread.get_untracked() else { return };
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
            self.start();
        }
    }
}

#[component]
pub fn TextView() -> impl IntoView {
    let editor = Editor::current();
    let unread = Session::current().unread;
    let model = editor.model_untracked();
    let draft = Draft {
        editor,
        text: RwSignal::default(),
        page: RwSignal::default(),
        fault: RwSignal::default(),
        unread,
        written: StoredValue::new(model.clone()),
        read: StoredValue::new(model),
        timer: StoredValue::new(None),
    };
    draft.start();
    Effect::new(move || {
        if draft.is_behind() && unread.read_untracked().is_none() {
            draft.after_a_pause(Draft::catch_up);
        }
    });
    Effect::watch(move || editor.opened.track(), move |_, _, _| draft.start(), false);
    // Another tab's typing may be taken over, and any may be discarded.
    let follow = move |unread: &Option<Unread>| match unread {
        Some(unread) if unread.text == *draft.text.read_untracked() => {}
        None if draft.fault.read_untracked().is_none() => {}
        _ => draft.start(),
    };
    Effect::watch(move || unread.get(), move |unread, _, _| follow(unread), false);
    let is_behind = move || unread.read().as_ref().is_some_and(|it| it.is_behind);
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
        let findings = editor.findings();
        if findings.is_empty() {
            return HashMap::new();
        }
        let (paths, outline) = (editor.model().paths(), outline.read());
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
    let page_lines = Memo::new(move |_| draft.page.read().lines(&draft.text.read()));
    let go_to = move |line: usize| {
        if !page_lines.read_untracked().contains(&line) {
            draft.turn_to(line);
        }
        let above = line.saturating_sub(draft.page.read_untracked().first_line + 1);
        // A text that was only just put there cannot scroll yet.
        request_animation_frame(move || {
            if let Some(area) = area.try_get_untracked().flatten() {
                area.set_scroll_top((above * LINE_HEIGHT) as i32);
            }
        });
    };
    Effect::new(move || {
        let path = editor.selected().and_then(|id| editor.model_untracked().paths().remove(&id));
        if let Some(line) = path.map(|path| outline.read_untracked().locate(&path).line) {
            go_to(line);
        }
    });
    let scroll = RwSignal::new((0, 0));
    let first_line = Memo::new(move |_| scroll.get().1.max(0) as usize / LINE_HEIGHT);
    let lines = move || {
        let (text, page, remarks) = (draft.text.read(), draft.page.read(), remarks.read());
        let lines = (page.first_line..)
            .zip(page.of(&text).split('\n'))
            .skip(first_line.get())
            .take(LINES_DRAWN);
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
                    {move || is_behind().then_some(" (Mending it also takes back what you have changed elsewhere since.)")}
                </span>
                <button on:click=move |_| go_to(fault.line)>"Show the line"</button>
                <button on:click=move |_| unread.set(None)>"Discard my typing"</button>
            </div>
        })
    };
    let has_more = move || draft.page.read().bytes.end < draft.text.read().len();
    let is_paged = Memo::new(move |_| page_lines.read().start > 1 || has_more());
    let pager = move || {
        view! {
            <div class="text-pager row help">
                {move || format!("Lines {} to {}", page_lines.read().start, page_lines.read().end - 1)}
                <IconButton of=LuChevronUp label="Earlier lines" attr:disabled=move || page_lines.read().start == 1
                    on:click=move |_| go_to(page_lines.get().start - 1) />
                <IconButton of=LuChevronDown label="Later lines" attr:disabled=move || !has_more()
                    on:click=move |_| go_to(page_lines.get().end) />
            </div>
        }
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
                prop:value=move || draft.page.read().of(&draft.text.read()).to_owned()
                // A shortcut such as Save must see what was just typed.
                on:keydown=move |event| {
                    if event.ctrl_key() || event.meta_key() {
                        draft.read();
                    }
                }
                on:focus=move |_| draft.catch_up()
                on:input=move |event| {
                    let whole = draft.page.write().replace(&draft.text.read(), &event_target_value(&event));
                    draft.text.set(whole.into());
                    unread.set(Some(Unread { text: draft.text.get(), is_behind: is_behind() }));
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
            {move || is_paged.get().then(pager)}
        </div>
        {fault}
    }
}
