use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, PointerEvent};

const SMALLEST: i32 = 140;
const LARGEST: i32 = 1200;

/// The side of the window at which a panel stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Left,
    Right,
    Bottom,
}

/// The line between a panel and the canvas. Dragging it, or the arrow keys, set the panel's size.
#[component]
pub fn Splitter(label: &'static str, edge: Edge, size: RwSignal<i32>) -> impl IntoView {
    let outwards = move |x: i32, y: i32| match edge {
        Edge::Left => x,
        Edge::Right => -x,
        Edge::Bottom => -y,
    };
    let along = move |event: &PointerEvent| outwards(event.client_x(), event.client_y());
    let resize = move |to: i32| size.set(to.clamp(SMALLEST, LARGEST));
    let grip = StoredValue::new(None);
    let press = move |event: KeyboardEvent| {
        let (x, y) = match event.key().as_str() {
            "ArrowLeft" => (-24, 0),
            "ArrowRight" => (24, 0),
            "ArrowUp" => (0, -24),
            "ArrowDown" => (0, 24),
            _ => return,
        };
        event.prevent_default();
        resize(size.get_untracked() + outwards(x, y));
    };
    view! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-label=label
            aria-orientation=if edge == Edge::Bottom { "horizontal" } else { "vertical" }
            aria-valuemin=SMALLEST
            aria-valuemax=LARGEST
            aria-valuenow=size
            on:keydown=press
            on:pointerdown=move |event| {
                event.prevent_default();
                if event_target::<Element>(&event).set_pointer_capture(event.pointer_id()).is_ok() {
                    grip.set_value(Some(size.get_untracked() - along(&event)));
                }
            }
            on:pointermove=move |event| {
                if let Some(grip) = grip.get_value() {
                    resize(grip + along(&event));
                }
            }
            on:lostpointercapture=move |_| grip.set_value(None)
        />
    }
}
