use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};

/// A row of tabs, each a value and what its tab shows. The arrow keys go from one to the next.
#[component]
pub fn Tabs<T: Copy + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    tabs: Vec<(T, AnyView)>,
    #[prop(into)] current: Signal<Option<T>>,
    choose: impl Fn(T) + Copy + 'static,
) -> impl IntoView {
    let tabs = tabs.into_iter().enumerate().map(|(index, (tab, title))| {
        let is_stop = move || current.get().map_or(index == 0, |current| current == tab);
        view! {
            <button
                role="tab"
                aria-selected=move || (current.get() == Some(tab)).to_string()
                tabindex=move || if is_stop() { 0 } else { -1 }
                on:click=move |_| choose(tab)
                on:keydown=step
            >
                {title}
            </button>
        }
    });
    view! { <div class="tabs" role="tablist" aria-label=label>{tabs.collect_view()}</div> }
}

fn step(event: KeyboardEvent) {
    let tab = event_target::<Element>(&event);
    let next = match event.key().as_str() {
        "ArrowLeft" => tab.previous_element_sibling(),
        "ArrowRight" => tab.next_element_sibling(),
        _ => return,
    };
    event.prevent_default();
    if let Some(next) = next.map(JsCast::unchecked_into::<HtmlElement>) {
        let _ = next.focus();
        next.click();
    }
}
