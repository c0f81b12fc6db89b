//! Which component fills each place of the workspace.

use leptos::prelude::*;

use crate::editor::{DockTab, SideTab};
use crate::later::later;
use crate::panels;

/// Fills the middle, which is a positioned flex row.
pub fn stage() -> AnyView {
    view! { <crate::canvas::Canvas /> }.into_any()
}

/// What is there whichever tabs are open: dialogs, commands and readers of files.
pub fn residents() -> Vec<AnyView> {
    vec![
        view! { <panels::ExportDialog /> }.into_any(),
        view! { <crate::compare::Comparing /> }.into_any(),
        view! { <crate::import::ImportDialog /> }.into_any(),
        view! { <crate::rehearsal::Rehearsing /> }.into_any(),
        view! { <crate::rows::IntakeDialog /> }.into_any(),
        view! { <crate::inspector::SettingsDialog /> }.into_any(),
        view! { <crate::host::Licences /> }.into_any(),
    ]
}

/// Fills a flex column, while its tab is open.
pub fn side(tab: SideTab) -> AnyView {
    match tab {
        SideTab::Outline => view! { <panels::Outline /> }.into_any(),
        SideTab::Sources => later!(|| view! { <crate::import::SourceBrowser /> }),
    }
}

/// Fills a flex column, while its tab is open.
pub fn dock(tab: DockTab) -> AnyView {
    match tab {
        DockTab::Findings => view! { <panels::Findings /> }.into_any(),
        DockTab::Rows => later!(|| view! { <crate::lab::RowsPanel /> }),
        DockTab::Rehearsal => later!(|| view! { <crate::rehearsal::RehearsalPanel /> }),
        DockTab::Sql => later!(|| view! { <panels::SqlPreview /> }),
        DockTab::Attributes => later!(|| view! { <panels::AttributeGrid /> }),
        DockTab::Changes => later!(|| view! { <crate::compare::Changes /> }),
        DockTab::Text => later!(|| view! { <panels::TextView /> }),
    }
}

/// Edits the hash recipe, among the settings.
pub fn recipe_editor() -> AnyView {
    view! { <crate::lab::RecipeEditor /> }.into_any()
}
