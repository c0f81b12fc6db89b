use icondata_lu::LuX;
use leptos::{html, prelude::*};

use super::IconButton;

/// A modal dialog, open for as long as it is mounted. An `autofocus` child gets the focus.
#[component]
pub fn Dialog(
    #[prop(into)] title: String,
    /// Called on Escape and by the close button; it must unmount the dialog.
    #[prop(into)]
    on_close: Callback<()>,
    #[prop(optional)] wide: bool,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move || {
        if let Some(dialog) = dialog.get() {
            let _ = dialog.show_modal();
        }
    });
    // Closing, unlike removing, gives the focus back to what had it.
    on_cleanup(move || {
        if let Some(dialog) = dialog.try_get_untracked().flatten() {
            dialog.close();
        }
    });
    view! {
        <dialog
            class="dialog"
            class:wide=wide
            aria-label=title.clone()
            node_ref=dialog
            on:cancel=move |_: web_sys::Event| on_close.run(())
        >
            <header>
                <h2>{title.clone()}</h2>
                <IconButton of=LuX label="Close" on:click=move |_| on_close.run(()) />
            </header>
            <div class="dialog-body">{children()}</div>
        </dialog>
    }
}
