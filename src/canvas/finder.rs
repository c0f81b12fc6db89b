//! Type to choose: the command palette, search, and the pickers that stand in for a drag.

use leptos::{html, prelude::*};
use vaultwright_diagram::{Board, Cargo, Symbol, rank, search};
use vaultwright_model::Id;
use web_sys::KeyboardEvent;

use super::menu::Choice;
use super::stage::Stage;
use crate::ui::Dialog;

const MAX_ENTITIES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quest {
    /// A command or an entity.
    Anything,
    Entity,
    /// What to connect the selected entity to.
    Partner,
    /// An entity for this subject area.
    Newcomer,
    /// A subject area for what is selected.
    Area,
}

impl Quest {
    fn title(self) -> &'static str {
        match self {
            Self::Anything => "Command palette",
            Self::Entity => "Search the model",
            Self::Partner => "Connect to",
            Self::Newcomer => "Add to this diagram",
            Self::Area => "Add to a subject area",
        }
    }

    fn prompt(self) -> &'static str {
        match self {
            Self::Anything => "Type a command or a name",
            Self::Area => "Type a subject area's name",
            Self::Entity | Self::Partner | Self::Newcomer => "Type a name, key or attribute",
        }
    }

    fn choices(self, stage: Stage, query: &str) -> Vec<Choice> {
        let model = stage.editor.model();
        let entities = |is_wanted: fn(&Board, Id) -> bool, choose: fn(Stage, Id)| {
            let found = search(&model, query)
                .into_iter()
                .filter(|(it, _)| stage.read(|board| is_wanted(board, it.id())));
            let choices = found.take(MAX_ENTITIES).map(|(entity, part)| {
                let (id, symbol) = (entity.id(), Symbol::of(&entity));
                let aside = part.map_or(symbol.look().title.into(), |part| format!("has {part}"));
                Choice {
                    symbol: Some(symbol),
                    aside,
                    ..Choice::new(entity.name().as_str(), move || choose(stage, id))
                }
            });
            choices.collect::<Vec<Choice>>()
        };
        match self {
            Self::Anything => {
                let commands = stage
                    .editor
                    .commands
                    .get()
                    .into_iter()
                    .filter(|it| it.title != self.title() && it.is_enabled());
                let mut ranked: Vec<_> =
                    commands.filter_map(|it| Some((rank(it.title, query)?, it))).collect();
                ranked.sort_by_key(|(rank, _)| *rank);
                let found =
                    if query.is_empty() { Vec::new() } else { Self::Entity.choices(stage, query) };
                ranked
                    .into_iter()
                    .map(|(_, command)| Choice::of_command(command))
                    .chain(found)
                    .collect()
            }
            Self::Entity => entities(|_, _| true, |stage, id| stage.editor.reveal(id)),
            Self::Partner => entities(
                |board, id| board.scene.holds(id),
                |stage, id| {
                    stage.act(|board| {
                        let source = *board.selection.first().ok_or("Select a box to connect.")?;
                        board.propose(&Cargo::Connection(source), Some(id), board.seen().centre())
                    });
                },
            ),
            Self::Newcomer => entities(
                |board, id| !board.scene.holds(id),
                |stage, id| {
                    stage.act(|board| board.add_to_area(board.scene.view.diagram, &[id]));
                    stage.editor.reveal(id);
                },
            ),
            Self::Area => {
                let areas = model
                    .diagrams
                    .iter()
                    .enumerate()
                    .skip(1)
                    .filter(|(_, it)| rank(&it.name, query).is_some());
                let add = move |index| {
                    move || stage.act(|board| board.add_to_area(index, &board.selection))
                };
                areas.map(|(index, area)| Choice::new(area.name.as_str(), add(index))).collect()
            }
        }
    }
}

#[component]
pub fn Finder(stage: Stage, quest: Quest) -> impl IntoView {
    let (query, current) = (RwSignal::new(String::new()), RwSignal::new(0_usize));
    let (choices, list) = (RwSignal::new(Vec::<Choice>::new()), NodeRef::<html::Ul>::new());
    // Which commands can run depends on the focus, which the dialog takes only once it is open.
    let look_up = move || choices.set(untrack(|| quest.choices(stage, query.read().trim())));
    let choose = move |index: usize| {
        let Some(choice) = choices.read_untracked().get(index).cloned() else { return };
        if let Some(Ok(Some(dialog))) = list.get_untracked().map(|list| list.closest("dialog")) {
            wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlDialogElement>(dialog).close();
        }
        stage.sheet.set(None);
        stage.focus();
        (choice.run)();
    };
    let press = move |event: KeyboardEvent| {
        let count = choices.read_untracked().len().max(1);
        match event.key().as_str() {
            "ArrowDown" => current.update(|index| *index = (*index + 1) % count),
            "ArrowUp" => current.update(|index| *index = (*index + count - 1) % count),
            "Enter" => {
                event.prevent_default();
                return choose(current.get_untracked());
            }
            _ => return,
        }
        event.prevent_default();
        if let Some(option) = document().get_element_by_id(&option_id(current.get_untracked())) {
            let options = web_sys::ScrollIntoViewOptions::new();
            options.set_block(web_sys::ScrollLogicalPosition::Nearest);
            option.scroll_into_view_with_scroll_into_view_options(&options);
        }
    };
    let option = move |(index, choice): (usize, &Choice)| {
        view! {
            <li id=option_id(index) role="option" aria-selected=move || (current.get() == index).to_string() on:click=move |_| choose(index)>
                {choice.content()}
            </li>
        }
    };
    let is_empty = move || choices.read().is_empty();
    view! {
        <Dialog title=quest.title() on_close=move || stage.sheet.set(None)>
            <input
                class="canvas-query"
                role="combobox"
                autofocus
                autocomplete="off"
                spellcheck="false"
                aria-label=quest.prompt()
                placeholder=quest.prompt()
                aria-controls="canvas-choices"
                aria-expanded=move || (!is_empty()).to_string()
                aria-activedescendant=move || (!is_empty()).then(|| option_id(current.get()))
                on:focus=move |_| look_up()
                on:keydown=press
                on:input=move |event| {
                    query.set(event_target_value(&event));
                    current.set(0);
                    look_up();
                }
            />
            <ul id="canvas-choices" role="listbox" aria-label="Matches" node_ref=list hidden=is_empty>
                {move || choices.read().iter().enumerate().map(option).collect_view()}
            </ul>
            <p class="help" hidden=move || !is_empty()>"Nothing matches. Try a part of the name."</p>
        </Dialog>
    }
}

fn option_id(index: usize) -> String {
    format!("canvas-choice-{index}")
}
