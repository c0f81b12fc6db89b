//! Controls that know nothing of the model.

mod dialog;
mod icon;
mod splitter;
mod tabs;
mod virtual_list;

pub use dialog::Dialog;
pub use icon::{Icon, IconButton};
pub use splitter::{Edge, Splitter};
pub use tabs::Tabs;
pub use virtual_list::VirtualList;

/// `1 hub`, `2 hubs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
