//! The page: panels, events and storage around the library crates.

mod editor;
mod shell;
mod ui;

fn main() {
    leptos::mount::mount_to_body(shell::App);
}
