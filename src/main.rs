//! The page: panels, events and storage around the library crates.

mod canvas;
mod compare;
mod editor;
mod form;
mod host;
mod import;
mod inspector;
mod jobs;
mod lab;
mod later;
mod panels;
mod rehearsal;
mod rows;
mod session;
mod shell;
mod ui;

/// An edit makes and frees a whole plan, and this does that faster than the standard allocator.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    session::report_panics();
    leptos::mount::mount_to_body(shell::App);
}
