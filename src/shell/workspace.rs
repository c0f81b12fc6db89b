//! The canvas, with a panel on three of its sides.

use icondata_lu::{LuChevronDown, LuChevronUp, LuChevronsUpDown};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::mounts;
use crate::editor::{Command, DockTab, Editor, SideTab};
use crate::inspector::Inspector;
use crate::panels::FindingCounts;
use crate::ui::{Edge, IconButton, Splitter, Tabs, remembered};

const DOCK_HEIGHT: i32 = 230;
const TAB_BAR_HEIGHT: i32 = 36;

#[component]
pub fn Workspace() -> impl IntoView {
    let editor = Editor::current();
    let (side, inspector) = (remembered("side-width", 220), remembered("inspector-width", 330));
    let is_bare = RwSignal::new(false);
    editor.register(
        Command::new("Panels", "Hide or show the panels", move || is_bare.update(|it| *it ^= true))
            .keys(&["Mod+\\"]),
    );
    Effect::watch(move || editor.dock.track(), move |_, _, _| is_bare.set(false), false);
    editor.register(
        Command::new("Panels", "Go to the next panel", || focus_panel(1))
            .keys(&["F6"])
            .while_typing(),
    );
    editor.register(
        Command::new("Panels", "Go to the previous panel", || focus_panel(PANELS.len() - 1))
            .keys(&["Shift+F6"])
            .while_typing(),
    );
    let side_tab = Memo::new(move |_| editor.side.get());
    let side_tabs =
        vec![(SideTab::Outline, "Outline".into_any()), (SideTab::Sources, "Sources".into_any())];
    view! {
        <main class="workspace" class:bare=is_bare>
            <section class="side" aria-label="Browser" style:width=move || pixels(side.get())>
                <div class="tab-bar">
                    <Tabs
                        label="Browser"
                        tabs=side_tabs
                        current=Signal::derive(move || Some(side_tab.get()))
                        choose=move |tab| editor.side.set(tab)
                    />
                </div>
                <div class="tab-panel" role="tabpanel">{move || built(side_tab.get(), mounts::side)}</div>
            </section>
            <Splitter label="Width of the browser" edge=Edge::Left size=side />
            <div class="centre">
                <div class="stage">{mounts::stage()}</div>
                <Dock />
            </div>
            <Splitter label="Width of the inspector" edge=Edge::Right size=inspector />
            <section class="inspector" aria-label="Inspector" style:width=move || pixels(inspector.get())>
                <Inspector />
            </section>
            {mounts::residents()}
        </main>
    }
}

#[component]
fn Dock() -> impl IntoView {
    let editor = Editor::current();
    let height = remembered("dock-height", DOCK_HEIGHT);
    let tab = Memo::new(move |_| editor.dock.get());
    let panels = [
        ("Show the findings", DockTab::Findings),
        ("Show rows and hashes", DockTab::Rows),
        ("Show the SQL", DockTab::Sql),
        ("Show the attribute grid", DockTab::Attributes),
        ("Show the model as text", DockTab::Text),
    ];
    for (title, tab) in panels {
        editor.register(Command::new("Panels", title, move || editor.dock.set(Some(tab))));
    }
    let tabs = vec![
        (DockTab::Findings, view! { "Findings" <FindingCounts /> }.into_any()),
        (DockTab::Rows, "Rows and hashes".into_any()),
        (DockTab::Rehearsal, "Rehearsal".into_any()),
        (DockTab::Sql, "SQL".into_any()),
        (DockTab::Attributes, "Attributes".into_any()),
        (DockTab::Text, "Text".into_any()),
        (DockTab::Changes, "Changes".into_any()),
    ];
    let toggle = move || {
        let (of, label, next) = match tab.get() {
            Some(_) => (LuChevronDown, "Fold the dock away", None),
            None => (LuChevronUp, "Open the dock", Some(DockTab::Findings)),
        };
        view! { <IconButton of label on:click=move |_| editor.dock.set(next) /> }
    };
    let enlarge = move |_| {
        height.set(if height.get() > DOCK_HEIGHT { DOCK_HEIGHT } else { 2 * DOCK_HEIGHT });
        editor.dock.set(tab.get().or(Some(DockTab::Findings)));
    };
    let panel =
        |tab| view! { <div class="tab-panel" role="tabpanel">{built(tab, mounts::dock)}</div> };
    view! {
        <Splitter label="Height of the dock" edge=Edge::Bottom size=height />
        <section
            class="dock"
            aria-label="Dock"
            style:height=move || pixels(tab.get().map_or(TAB_BAR_HEIGHT, |_| height.get()))
        >
            <div class="tab-bar">
                <Tabs label="Dock" tabs current=tab choose=move |tab| editor.dock.set(Some(tab)) />
                <IconButton of=LuChevronsUpDown label="Make the dock taller or lower" on:click=enlarge />
                {toggle}
            </div>
            {move || tab.get().map(|tab| panel(tab).into_any())}
        </section>
    }
}

/// Each panel, and what in it takes the focus first.
const PANELS: [(&str, &str); 4] = [
    (".side", "[role=tab][tabindex='0']"),
    (".stage", ".canvas-stage"),
    (".inspector", "input, .form-button"),
    (".dock", "[role=tab][tabindex='0']"),
];

fn focus_panel(steps: usize) {
    let find = |selector: String| document().query_selector(&selector).ok().flatten();
    let current = PANELS.iter().position(|it| find(format!("{}:focus-within", it.0)).is_some());
    let (panel, first) = PANELS[current.map_or(0, |current| (current + steps) % PANELS.len())];
    if let Some(first) = find(format!("{panel} :is({first})")) {
        let _ = first.unchecked_into::<HtmlElement>().focus();
    }
}

/// A panel is built once for its tab, whatever it reads meanwhile.
fn built<Tab>(tab: Tab, panel: fn(Tab) -> AnyView) -> AnyView {
    untrack(|| panel(tab))
}

fn pixels(size: i32) -> String {
    format!("{size}px")
}
