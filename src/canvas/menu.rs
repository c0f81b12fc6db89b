//! Menus that open at the pointer.

use std::sync::Arc;

use leptos::{html, prelude::*};
use vaultwright_diagram::{Board, Cargo, Input, Symbol, Vec2, vec2};
use vaultwright_model::Kind;
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusEvent, HtmlElement, KeyboardEvent, MouseEvent, Node};

use super::commands::{ALIGNMENTS, MARTS, ON_BOXES, ON_CANVAS, ON_EDGE};
use super::palette::{Emblem, TOOLS};
use super::stage::Stage;
use crate::editor::{Command, shortcut_label};

/// A line of a menu or of the finder.
#[derive(Clone)]
pub struct Choice {
    pub symbol: Option<Symbol>,
    pub title: String,
    /// A shortcut, or a remark.
    pub aside: String,
    pub run: Arc<dyn Fn() + Send + Sync>,
}

impl Choice {
    pub fn new(title: impl Into<String>, run: impl Fn() + Send + Sync + 'static) -> Self {
        Self { symbol: None, title: title.into(), aside: String::new(), run: Arc::new(run) }
    }

    pub fn of_command(command: Command) -> Self {
        let aside = command.keys.first().map(|keys| shortcut_label(keys)).unwrap_or_default();
        Self { aside, ..Self::new(command.title, move || command.run()) }
    }

    pub fn content(&self) -> impl IntoView + use<> {
        view! {
            {self.symbol.map(|symbol| view! { <Emblem symbol /> })}
            <span class="grow clip">{self.title.clone()}</span>
            <span class="help clip">{self.aside.clone()}</span>
        }
    }
}

#[derive(Clone)]
pub struct Menu {
    at: Vec2,
    groups: Vec<Vec<Choice>>,
}

impl Menu {
    /// The corner of the button that was clicked.
    pub fn beside(stage: Stage, event: &MouseEvent) -> Vec2 {
        let button = event_target::<Element>(event).get_bounding_client_rect();
        stage.local(button.left(), button.bottom() + 4.0)
    }

    pub fn of_commands(stage: Stage, at: Vec2, groups: &[&[&str]]) -> Self {
        let choices = |titles: &&[&str]| {
            let commands = titles.iter().filter_map(|title| stage.editor.command(title));
            commands.filter(Command::is_enabled).map(Choice::of_command).collect()
        };
        Self { at, groups: untrack(|| groups.iter().map(choices).collect()) }
    }

    /// All diagrams, as their tabs may not fit.
    pub fn of_diagrams(stage: Stage, at: Vec2, titles: Vec<String>) -> Self {
        let choice = |(index, title)| Choice::new(title, move || stage.show_diagram(index));
        Self { at, groups: vec![titles.into_iter().enumerate().map(choice).collect()] }
    }

    /// Every kind of box: to be added right there, or else to be taken up as a tool.
    pub fn of_kinds(stage: Stage, at: Vec2, adds_there: bool) -> Self {
        let choice = |symbol: Symbol| {
            let add = move || match adds_there {
                true => stage.act(|board| {
                    board.propose(&Cargo::New(symbol), None, board.camera.to_world(at))
                }),
                false if stage.chosen.read_untracked().0.is_empty() => {
                    stage.input(Input::Carry(Cargo::New(symbol)))
                }
                false => stage.act(|board| board.insert(symbol)),
            };
            Choice { symbol: Some(symbol), ..Choice::new(symbol.look().title, add) }
        };
        let is_tool = |symbol: &Symbol| TOOLS.iter().any(|tool| tool.0 == *symbol);
        let (tools, rest): (Vec<Symbol>, Vec<Symbol>) = Symbol::ALL.into_iter().partition(is_tool);
        let (marts, rest) = rest.into_iter().partition(|it| matches!(it, Symbol::Mart(_)));
        let groups = [tools, rest, marts].into_iter().skip(usize::from(!adds_there));
        Self {
            at,
            groups: groups.map(|symbols| symbols.into_iter().map(choice).collect()).collect(),
        }
    }

    /// About what is selected.
    pub fn in_context(stage: Stage, at: Vec2) -> Self {
        let (selection, edge) = stage.chosen.get_untracked();
        let titles = match (edge, selection.len()) {
            (Some(_), _) => ON_EDGE,
            (None, 0) => ON_CANVAS,
            (None, _) => ON_BOXES,
        };
        let mut menu = Self::of_commands(stage, at, titles);
        if titles == ON_BOXES {
            let marts = Self::of_commands(stage, at, &[&stage.read(fitting_marts)]);
            menu.groups.splice(1..1, marts.groups);
        }
        let mut lead_to = |title: &str, next: Self| {
            menu.groups[0].push(Choice {
                aside: "›".into(),
                ..Choice::new(title, move || stage.menu.set(Some(next.clone())))
            });
        };
        match selection.len() {
            0 => lead_to("Add here", Self::of_kinds(stage, at, true)),
            1 => {}
            _ => lead_to("Align", Self::of_commands(stage, at, &[&ALIGNMENTS.map(|it| it.0)])),
        }
        menu
    }
}

/// The titles of the commands that add a mart on what is selected.
fn fitting_marts(board: &Board) -> Vec<&'static str> {
    let kinds: Vec<Kind> = board.selected_entities().map(|it| it.kind()).collect();
    let fits = |mart: Kind, bases: &[Kind]| match kinds[..] {
        [] => false,
        [one] => bases.contains(&one),
        _ => mart == Kind::Bridge && kinds.iter().all(|it| *it == Kind::Link),
    };
    MARTS.into_iter().filter(|it| fits(it.0, it.2)).map(|it| it.1).collect()
}

#[component]
pub fn Popup(stage: Stage, menu: Menu) -> impl IntoView {
    let list = NodeRef::<html::Div>::new();
    let focus =
        |item: Option<Element>| item.map(|item| item.unchecked_into::<HtmlElement>().focus());
    Effect::new(move |_| _ = focus(list.get().and_then(|list| list.first_element_child())));
    let close = move || {
        stage.menu.set(None);
        stage.focus();
    };
    let press = move |event: KeyboardEvent| {
        let (item, list) = (event_target::<Element>(&event), list.get_untracked());
        let (first, last) = list
            .map(|list| (list.first_element_child(), list.last_element_child()))
            .unwrap_or_default();
        event.stop_propagation();
        match event.key().as_str() {
            "ArrowDown" => _ = focus(item.next_element_sibling().or(first)),
            "ArrowUp" => _ = focus(item.previous_element_sibling().or(last)),
            "Home" => _ = focus(first),
            "End" => _ = focus(last),
            "Escape" | "Tab" => close(),
            _ => return,
        }
        event.prevent_default();
    };
    let is_done = StoredValue::new(false);
    let leave = move |event: FocusEvent| {
        let next = event.related_target().and_then(|target| target.dyn_into::<Node>().ok());
        let stays =
            list.try_get_untracked().flatten().is_some_and(|list| list.contains(next.as_ref()));
        if !stays && is_done.try_get_value() == Some(false) {
            stage.menu.set(None);
        }
    };
    let item = move |(index, choice): (usize, Choice)| {
        let content = choice.content();
        let choose = move |_| {
            is_done.set_value(true);
            close();
            (choice.run)();
        };
        view! {
            // Safari gives a pressed button no focus, which would close the menu before the click.
            <button type="button" role="menuitem" class:first=index == 0 on:mousedown=|event| event.prevent_default() on:click=choose>
                {content}
            </button>
        }
    };
    let at = menu.at - stage.local(0.0, 0.0) + vec2(2.0, 2.0);
    let place = format!(
        "translate(min({}px, 100vw - 100% - 8px), max(0px, min({}px, 100vh - 100% - 8px)))",
        at.x, at.y
    );
    let items = menu.groups.into_iter().flat_map(|group| group.into_iter().enumerate());
    view! {
        <div class="canvas-menu" role="menu" node_ref=list style:transform=place on:keydown=press on:focusout=leave on:contextmenu=|event| event.prevent_default()>
            {items.map(item).collect_view()}
        </div>
    }
}
