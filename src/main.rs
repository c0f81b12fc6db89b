//! The page: panels, events and storage around the library crates.

mod canvas;
mod compare;
mod editor;
mod form;
mod import;
mod inspector;
mod jobs;
mod lab;
mod panels;
mod rehearsal;
mod rows;
mod session;
mod shell;
mod ui;

fn main() {
    session::report_panics();
    leptos::mount::mount_to_body(shell::App);
}
