//! Which component fills each place of the workspace.

use leptos::prelude::*;

use crate::editor::{DockTab, SideTab};

/// Fills the middle, which is a positioned flex row.
pub fn stage() -> AnyView {
    view! { <p class="empty">"Canvas"</p> }.into_any()
}

/// What is there whichever tabs are open: dialogs, commands and readers of files.
pub fn residents() -> Vec<AnyView> {
    vec![
        // One line each.
    ]
}

/// Fills a flex column, while its tab is open.
pub fn side(tab: SideTab) -> AnyView {
    match tab {
        SideTab::Outline => ().into_any(),
        SideTab::Sources => ().into_any(),
    }
}

/// Fills a flex column, while its tab is open.
pub fn dock(tab: DockTab) -> AnyView {
    match tab {
        DockTab::Findings => ().into_any(),
        DockTab::Rows => ().into_any(),
        DockTab::Sql => ().into_any(),
        DockTab::Attributes => ().into_any(),
        DockTab::Text => ().into_any(),
    }
}

/// Edits the hash recipe, among the settings.
pub fn recipe_editor() -> AnyView {
    ().into_any()
}
