//! Shows how new rows were read, and asks where they belong.

use std::sync::Arc;

use leptos::prelude::*;
use vaultwright_model::{Column, DataType, Edit, Id, Model, Name, Table, counted};
use vaultwright_rows::{Options, loose_name};
use vaultwright_worker::Failure;
use vaultwright_worker::lab::{Glimpse, Peek};

use super::{Choices, Intake, PASTED, ReadingForm};
use crate::editor::{Command, Delivery, DockTab, Editor, FileKind, SideTab, UserFile};
use crate::jobs::Latest;
use crate::lab::{JobProgress, visible};
use crate::later::later;
use crate::ui::Dialog;

const SHOWN_COLUMNS: usize = 100;

#[component]
pub fn IntakeDialog() -> impl IntoView {
    let (editor, intake) = (Editor::current(), Intake::current());
    editor.register(Command::new("File", "Add sample rows…", move || intake.choose_files()));
    move || {
        intake
            .waiting
            .with(|waiting| waiting.first().cloned())
            .map(|file| later!(|file: UserFile| view! { <Arrival file /> }))
    }
}

/// Where the rows go.
#[derive(Clone, Copy)]
struct Destination {
    /// `None` for a new table.
    owner: RwSignal<Option<Id>>,
    source: RwSignal<String>,
    name: RwSignal<String>,
    columns: RwSignal<Vec<Column>>,
}

impl Destination {
    /// Why a new table cannot be made.
    fn fault(self, model: &Model) -> Option<String> {
        let (source, name) = (self.source.get(), self.name.get());
        let (source, name) = (source.trim(), name.trim());
        match () {
            () if self.owner.get().is_some() => None,
            () if source.is_empty() || name.is_empty() => {
                Some("Name the source and the table.".into())
            }
            () if source.contains('.') => Some("A source's name holds no dot.".into()),
            () => model
                .table(&format!("{source}.{name}"))
                .map(|_| format!("{source} already has a table {name}.")),
        }
    }

    /// Makes the table if it is new.
    fn settle(self, editor: Editor, glimpse: Glimpse) -> Id {
        self.owner.get().unwrap_or_else(|| {
            let table = Table {
                name: self.name.get().trim().into(),
                columns: self.columns.get(),
                primary_key: glimpse.primary_key,
                repeats: glimpse.repeats,
                ..Table::default()
            };
            let id = table.id;
            editor.apply(Edit::PutTable {
                source: self.source.get().trim().into(),
                table: Arc::new(table),
            });
            id
        })
    }
}

#[component]
fn Arrival(file: UserFile) -> impl IntoView {
    let (editor, intake) = (Editor::current(), Intake::current());
    let model = editor.model_untracked();
    let source = model.sources.last().map_or("source".into(), |source| source.name.to_string());
    let name = Model::unused_among(&table_name(&file.name), |it| {
        model.table(&format!("{source}.{it}")).is_some()
    });
    let to = Destination {
        owner: RwSignal::new(None),
        source: RwSignal::new(source),
        name: RwSignal::new(name.into()),
        columns: RwSignal::default(),
    };
    let (options, peek) = (RwSignal::new(Options::default()), Latest::<Glimpse>::new());
    let file = StoredValue::new_local(file);
    let close = move || intake.waiting.update(|waiting| _ = waiting.drain(..waiting.len().min(1)));
    Effect::new(move || {
        let UserFile { name: file_name, content } = file.get_value();
        peek.start(Peek { file_name, options: options.get() }, vec![content])
    });
    let name_field = NodeRef::<leptos::html::Input>::new();
    let add_button = NodeRef::<leptos::html::Button>::new();
    Effect::new(move |was_read: Option<bool>| {
        let Some(glimpse) = peek.answer() else { return was_read.unwrap_or(false) };
        let names: Vec<String> = glimpse.layout.names.iter().map(|name| loose_name(name)).collect();
        if ["tablename", "columnname"].iter().all(|wanted| names.iter().any(|name| name == wanted))
        {
            editor.hand_over(FileKind::Definitions, vec![file.get_value()]);
            close();
            return true;
        }
        to.columns.set(glimpse.columns.into_iter().map(|(column, _)| column).collect());
        if was_read != Some(true) {
            to.owner.set(untrack(|| likeliest_table(editor, &names)));
            request_animation_frame(move || match name_field.try_get_untracked().flatten() {
                Some(field) if to.owner.get_untracked().is_none() => field.select(),
                _ => _ = add_button.try_get_untracked().flatten().map(|button| button.focus()),
            });
        }
        true
    });
    let fault = Memo::new(move |_| to.fault(&editor.model()));
    let is_ready =
        move || peek.answer().is_some() && !peek.is_running.get() && fault.read().is_none();
    let add = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let (UserFile { name, content }, options) = (file.get_value(), options.get());
        let Some(glimpse) = peek.answer() else { return };
        let owner = to.settle(editor, glimpse);
        let is_new = to.owner.get().is_none();
        if is_new {
            editor.side.set(SideTab::Sources);
            editor.reveal(owner);
        }
        let mut deliveries = editor.deliveries(owner);
        let name = if name == PASTED { format!("Delivery {}", deliveries.len() + 1) } else { name };
        deliveries.push(Delivery { name, content, options });
        editor.set_deliveries(owner, deliveries);
        intake.shown.set(Some(owner));
        if is_new || editor.dock.get() != Some(DockTab::Rehearsal) {
            editor.dock.set(Some(DockTab::Rows));
        }
        close();
    };
    let set = Callback::new(move |chosen| options.set(chosen));
    let outcome = move || match peek.outcome.get() {
        None => view! { <p class="muted">"Reading…"</p> }.into_any(),
        Some(Ok(glimpse)) => view! { <Preview glimpse to /> }.into_any(),
        Some(Err(failure)) => {
            let choice = if let Failure::Rows(error) = &failure { error.choice } else { None };
            view! {
                <div class="banner error" role="alert">
                    <span class="grow">{failure.to_string()}</span>
                    {choice.map(|choice| view! { <Choices choice options=options.into() set /> })}
                    {failure.may_pass().then(|| view! { <button on:click=move |_| options.notify()>"Start again"</button> })}
                </div>
            }
            .into_any()
        }
    };
    let tables = move || {
        let option = |stage: &vaultwright_plan::Stage| {
            let owner = stage.owner;
            let is_chosen = move || to.owner.get() == Some(owner);
            view! { <option prop:selected=is_chosen>{stage.full_name.to_string()}</option> }
        };
        editor.plan().stages.iter().map(option).collect_view()
    };
    let choose = move |event| {
        let plan = editor.plan();
        to.owner.set(plan.stage_named(&event_target_value(&event)).map(|at| plan.stages[at].owner));
    };
    let count = intake.waiting.read_untracked().len();
    let import_all = move |_| {
        let files = std::mem::take(&mut *intake.waiting.write());
        editor.hand_over(FileKind::Definitions, files);
    };
    let others = (count > 1).then(|| {
        view! {
            <div class="banner">
                <span class="grow">"This is the first of " {count} " files. Imported together, they give related tables with their keys."</span>
                <button on:click=import_all>"Import all " {count}</button>
            </div>
        }
    });
    view! {
        <Dialog title=file.get_value().name on_close=move |()| intake.waiting.set(Vec::new()) wide=true>
            {others}
            {outcome}
            <JobProgress progress=peek.progress on_cancel=Callback::new(move |()| close()) />
            <details>
                <summary>"Read the rows another way"</summary>
                <ReadingForm options=options.into() set />
            </details>
            <form class="stack" on:submit=add>
                <div class="lab-form">
                    <label>
                        "Rows of"
                        <select on:change=choose>
                            <option prop:selected=move || to.owner.read().is_none()>"A new table"</option>
                            {tables}
                        </select>
                    </label>
                    <Show when=move || to.owner.read().is_none()>
                        <label>"Source" <input bind:value=to.source /></label>
                        <label>"Table" <input bind:value=to.name node_ref=name_field /></label>
                    </Show>
                </div>
                <div class="actions">
                    <span class="grow help" class:error=move || fault.read().is_some()>
                        {move || fault.get().unwrap_or("The rows stay in this browser, and out of the model file.".into())}
                    </span>
                    <button type="button" on:click=move |_| close()>{if count > 1 { "Skip this file" } else { "Cancel" }}</button>
                    <button class="primary" node_ref=add_button disabled=move || !is_ready()>"Add rows"</button>
                </div>
            </form>
        </Dialog>
    }
}

#[component]
fn Preview(glimpse: Glimpse, to: Destination) -> impl IntoView {
    let (rows, columns) = (counted(glimpse.rows, "row"), counted(glimpse.columns.len(), "column"));
    let shown = &glimpse.columns[..glimpse.columns.len().min(SHOWN_COLUMNS)];
    let heading = |(at, (column, _)): (usize, &(Column, _))| {
        let guessed = column.data_type;
        let mut types: Vec<DataType> = DataType::PLAIN.map(|(_, plain)| plain).into();
        types.insert(
            2,
            if matches!(guessed, DataType::Decimal { .. }) {
                guessed
            } else {
                DataType::WIDE_DECIMAL
            },
        );
        let option =
            |it: DataType| view! { <option selected=it == guessed>{it.to_string()}</option> };
        let retype = move |event| {
            let chosen = event_target_value(&event).parse().unwrap_or(guessed);
            to.columns.update(|columns| columns[at].data_type = chosen);
        };
        view! {
            <th scope="col">
                <div>{column.name.to_string()}</div>
                <select aria-label=format!("Type of {}", column.name) hidden=move || to.owner.read().is_some() on:change=retype>
                    {types.into_iter().map(option).collect_view()}
                </select>
            </th>
        }
    };
    let line = |row: usize| {
        let cells =
            shown.iter().map(|(_, values)| view! { <td>{visible(values[row].as_deref())}</td> });
        view! { <tr>{cells.collect_view()}</tr> }
    };
    view! {
        <p>{rows} ", " {columns} ". " <span class="muted">{glimpse.layout.describe()} "."</span></p>
        <div class="lab-preview" tabindex="0" role="region" aria-label="The first rows">
            <table class="lab-table">
                <thead><tr>{shown.iter().enumerate().map(heading).collect_view()}</tr></thead>
                <tbody>{(0..shown.first().map_or(0, |it| it.1.len())).map(line).collect_view()}</tbody>
            </table>
        </div>
    }
}

fn table_name(file_name: &str) -> Name {
    let stem = file_name.rsplit_once('.').map_or("sheet", |(stem, _)| stem).to_lowercase();
    let words =
        stem.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").into()
}

/// The table most of whose columns the header names, if it has most of the header's too.
fn likeliest_table(editor: Editor, names: &[String]) -> Option<Id> {
    let plan = editor.plan();
    let fits = plan.stages.iter().filter_map(|stage| {
        let columns = &stage.staged.columns;
        let found = columns.iter().filter(|it| names.contains(&loose_name(&it.name))).count();
        (found * 4 >= columns.len().max(names.len()) * 3).then_some((found, stage.owner))
    });
    fits.max().map(|(_, owner)| owner)
}
