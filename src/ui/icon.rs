use leptos::prelude::*;

/// A Lucide icon, which screen readers skip.
#[component]
pub fn Icon(of: icondata_core::Icon) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=of.data /> }
}

/// Give it `on:click`.
#[component]
pub fn IconButton(of: icondata_core::Icon, #[prop(into)] label: String) -> impl IntoView {
    view! {
        <button type="button" class="icon-button" aria-label=label.clone() title=label>
            <Icon of />
        </button>
    }
}
