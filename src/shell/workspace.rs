//! The canvas, with a panel on three of its sides.

use icondata_lu::{LuChevronDown, LuChevronUp};
use leptos::prelude::*;

use super::mounts;
use crate::editor::{DockTab, Editor, SideTab};
use crate::ui::{Edge, IconButton, Splitter, Tabs};

const TAB_BAR_HEIGHT: i32 = 36;

#[component]
pub fn Workspace() -> impl IntoView {
    let editor = Editor::current();
    let (side, inspector) = (RwSignal::new(220), RwSignal::new(330));
    let side_tab = Memo::new(move |_| editor.side.get());
    let side_tabs =
        vec![(SideTab::Outline, "Outline".into_any()), (SideTab::Sources, "Sources".into_any())];
    view! {
        <main class="workspace">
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
            </section>
            {mounts::residents()}
        </main>
    }
}

#[component]
fn Dock() -> impl IntoView {
    let editor = Editor::current();
    let height = RwSignal::new(220);
    let tab = Memo::new(move |_| editor.dock.get());
    let tabs = vec![
        (DockTab::Findings, "Findings".into_any()),
        (DockTab::Rows, "Rows and hashes".into_any()),
        (DockTab::Sql, "SQL".into_any()),
        (DockTab::Attributes, "Attributes".into_any()),
        (DockTab::Text, "Text".into_any()),
    ];
    let toggle = move || {
        let (of, label, next) = match tab.get() {
            Some(_) => (LuChevronDown, "Fold the dock away", None),
            None => (LuChevronUp, "Open the dock", Some(DockTab::Findings)),
        };
        view! { <IconButton of label on:click=move |_| editor.dock.set(next) /> }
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
                {toggle}
            </div>
            {move || tab.get().map(|tab| panel(tab).into_any())}
        </section>
    }
}

/// A panel is built once for its tab, whatever it reads meanwhile.
fn built<Tab>(tab: Tab, panel: fn(Tab) -> AnyView) -> AnyView {
    untrack(|| panel(tab))
}

fn pixels(size: i32) -> String {
    format!("{size}px")
}
