use icondata_lu::LuChevronDown;
use leptos::{html, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusEvent, HtmlElement, KeyboardEvent, Node};

use super::Icon;

/// A button that drops down its children, which are buttons with the role `menuitem`.
#[component]
pub fn Menu(label: &'static str, children: ChildrenFn) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let (button, list) = (NodeRef::<html::Button>::new(), NodeRef::<html::Div>::new());
    Effect::new(move || {
        focus(list.get().and_then(|list| list.first_element_child()));
    });
    // It runs before an item's command too, so that a dialog returns the focus to the button.
    let focus_button = move || focus(button.get_untracked().map(JsCast::unchecked_into));
    let close = move || {
        focus_button();
        is_open.set(false);
    };
    let press = move |event: KeyboardEvent| {
        let item = event_target::<Element>(&event);
        let list = item.parent_element();
        match event.key().as_str() {
            "ArrowDown" => {
                focus(item.next_element_sibling().or(list.and_then(|it| it.first_element_child())))
            }
            "ArrowUp" => focus(
                item.previous_element_sibling().or(list.and_then(|it| it.last_element_child())),
            ),
            "Escape" => close(),
            _ => return,
        }
        event.prevent_default();
    };
    let leave = move |event: FocusEvent| {
        let menu = button.get_untracked().and_then(|button| button.parent_element());
        let next = event.related_target().map(JsCast::unchecked_into::<Node>);
        if menu.is_some_and(|menu| !menu.contains(next.as_ref())) && is_open.get_untracked() {
            is_open.set(false);
        }
    };
    view! {
        <div class="menu" on:focusout=leave>
            <button
                class="quiet"
                aria-haspopup="menu"
                aria-expanded=move || is_open.get().to_string()
                node_ref=button
                on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)
            >
                {label}
                <Icon of=LuChevronDown />
            </button>
            {move || is_open.get().then(|| view! {
                // Safari would take the focus away on a press, and so close the menu.
                <div role="menu" aria-label=label node_ref=list on:keydown=press on:mousedown=|event| event.prevent_default() on:click:capture=move |_| focus_button() on:click=move |_| is_open.set(false)>
                    {children()}
                </div>
            })}
        </div>
    }
}

fn focus(element: Option<Element>) {
    if let Some(element) = element {
        let _ = element.unchecked_into::<HtmlElement>().focus();
    }
}
