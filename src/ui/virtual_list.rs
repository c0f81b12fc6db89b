use leptos::{html, prelude::*};

/// Rows drawn beyond each end of the window, so that Tab always has one to go to.
const SPARE_ROWS: usize = 4;

/// A list that draws only the rows in view. It fills a flex column.
#[component]
pub fn VirtualList<Row: IntoView + 'static>(
    label: &'static str,
    #[prop(into)] count: Signal<usize>,
    /// In pixels, the same for every row.
    row_height: usize,
    /// Draws the row at an index. The list may be shorter by the time that a row's closures run.
    row: impl Fn(usize) -> Row + Clone + Send + 'static,
    /// A row to bring into view.
    #[prop(optional, into)]
    show: Signal<Option<usize>>,
) -> impl IntoView {
    let list = NodeRef::<html::Div>::new();
    let (top, height) = (RwSignal::new(0), RwSignal::new(0));
    // No list is taller than the window, whatever its panel's size.
    let measure = move || {
        height.set(window().inner_height().ok().and_then(|it| it.as_f64()).unwrap_or(0.0) as usize);
    };
    measure();
    let resizing = window_event_listener(leptos::ev::resize, move |_| measure());
    on_cleanup(move || resizing.remove());
    let in_view = Memo::new(move |_| {
        let end = ((top.get() + height.get()) / row_height + SPARE_ROWS).min(count.get());
        (top.get() / row_height).saturating_sub(SPARE_ROWS)..end
    });
    Effect::new(move || {
        if let (Some(index), Some(list)) = (show.get(), list.get()) {
            let (start, height) = ((index * row_height) as i32, list.client_height());
            let lowest = (start + row_height as i32 - height).min(start);
            list.set_scroll_top(list.scroll_top().clamp(lowest, start));
        }
    });
    let pixels = move |rows: usize| format!("{}px", rows * row_height);
    let placed = move |index: usize| {
        view! {
            <div class="virtual-row" role="listitem" style:top=pixels(index) style:height=pixels(1)>
                {row(index)}
            </div>
        }
    };
    view! {
        <div
            class="virtual"
            node_ref=list
            on:scroll=move |event| {
                top.try_set(event_target::<web_sys::Element>(&event).scroll_top().max(0) as usize);
            }
        >
            <div
                class="virtual-rows"
                role="list"
                aria-label=label
                style:height=move || pixels(count.get())
            >
                <For each=move || in_view.get() key=|index| *index children=placed />
            </div>
        </div>
    }
}
