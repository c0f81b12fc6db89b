use std::sync::Arc;

use icondata_lu::{LuArrowDown, LuArrowUp, LuEllipsis, LuPlus, LuX};
use leptos::prelude::*;
use vaultwright_model::{Model, Name};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement, MouseEvent};

use super::field::Value;
use super::text::{Text, name};
use super::{Field, button, when};
use crate::ui::{Icon, IconButton};

/// A long list shows this many more rows each time that it is asked to.
const PAGE: usize = 40;

#[derive(Clone)]
pub struct Item<T: Value> {
    pub field: Field<T>,
    pub index: usize,
    pub all: Field<Vec<T>>,
    noun: &'static str,
}

impl<T: Value> Copy for Item<T> {}

impl<T: Value> Item<T> {
    /// For a control of this row, as in "Attribute 2 type".
    pub fn label(self, control: &str) -> String {
        format!("{} {} {control}", self.noun, self.index + 1)
    }

    pub fn others(self, name_of: fn(&T) -> Name) -> Vec<Name> {
        let all = self.all.value.read_untracked();
        all.iter().enumerate().filter(|it| it.0 != self.index).map(|it| name_of(it.1)).collect()
    }

    /// A name that no other item of the list may have.
    pub fn name(self, field: Field<Name>, name_of: fn(&T) -> Name) -> Text {
        name(self.label("name"), field, move || self.others(name_of))
    }
}

/// An item's controls: on its line, always under that, and folded away.
pub struct Row {
    line: Vec<AnyView>,
    under: Vec<AnyView>,
    details: Box<dyn Fn() -> Vec<AnyView> + Send>,
    has_details: Signal<bool>,
}

impl Row {
    pub fn new(line: Vec<AnyView>) -> Self {
        Self {
            line,
            under: Vec::new(),
            details: Box::new(Vec::new),
            has_details: Signal::default(),
        }
    }

    pub fn under(self, under: Vec<AnyView>) -> Self {
        Self { under, ..self }
    }

    /// The button that unfolds them is marked while some of them `are_used`.
    pub fn details(
        self,
        are_used: impl Fn() -> bool + Send + Sync + 'static,
        details: impl Fn() -> Vec<AnyView> + Send + 'static,
    ) -> Self {
        Self { details: Box::new(details), has_details: Signal::derive(are_used), ..self }
    }
}

/// `noun` names an item to screen readers, as in "Key part".
pub fn list<T: Value>(
    noun: &'static str,
    all: Field<Vec<T>>,
    row: impl Fn(Item<T>) -> Row + Send + Sync + 'static,
) -> AnyView {
    let row = move |index: usize| {
        let first = all.value.read_untracked().get(index)?.clone();
        let put = move |items: &mut Vec<T>, item| {
            if let Some(old) = items.get_mut(index) {
                *old = item;
            }
        };
        let field = all.map_some(first, move |items| items.get(index).cloned(), put);
        Some(row(Item { field, index, all, noun }))
    };
    let rearrange = move |from: usize, to: Option<usize>| {
        all.update(|items| {
            let item = items.remove(from);
            to.into_iter().for_each(|to| items.insert(to, item.clone()));
        });
    };
    let count = Memo::new(move |_| all.value.read().len());
    rows(noun, count, Arc::new(row), Callback::new(move |(from, to)| rearrange(from, to)))
}

/// `rearrange` moves an item to another position, or out of the list.
fn rows(
    noun: &'static str,
    count: Memo<usize>,
    row: Arc<dyn Fn(usize) -> Option<Row> + Send + Sync>,
    rearrange: Callback<(usize, Option<usize>)>,
) -> AnyView {
    let (limit, unfolded) = (RwSignal::new(PAGE), RwSignal::new(None));
    let item = move |index: usize| {
        let Row { line, under, details, has_details } = untrack(|| row(index))?;
        let title = format!("{} {}", noun.to_lowercase(), index + 1);
        let is_unfolded = move || unfolded.get() == Some(index);
        let move_to = move |to: Option<usize>| {
            rearrange.run((index, to));
            unfolded.set(to);
        };
        let mover = move |icon, label: &'static str, to: Option<usize>| {
            when(
                move || to.is_some_and(|to| to < count.get()),
                move || vec![button(icon, label, move || move_to(to))],
            )
        };
        let details = move || {
            let (up, down) = (
                mover(LuArrowUp, "Move up", index.checked_sub(1)),
                mover(LuArrowDown, "Move down", Some(index + 1)),
            );
            vec![view! { <div class="details stack">{details()} <div class="row">{up} {down}</div></div> }.into_any()]
        };
        Some(view! {
            <li class="stack">
                <div class="line">
                    {line}
                    <button
                        class="icon-button"
                        class:marked=has_details
                        title="More"
                        aria-label=format!("More about {title}")
                        aria-expanded=move || is_unfolded().to_string()
                        on:click=move |_| unfolded.set((!is_unfolded()).then_some(index))
                    >
                        <Icon of=LuEllipsis />
                    </button>
                    <IconButton of=LuX label=format!("Remove {title}") on:click=move |_| move_to(None) />
                </div>
                {under}
                {when(is_unfolded, details)}
            </li>
        })
    };
    // The last item always shows, as that is where new ones appear.
    let shown = move || {
        let (count, limit) = (count.get(), limit.get());
        (0..count).filter(move |index| *index < limit || index + 1 == count)
    };
    let hidden = move || count.get().saturating_sub(limit.get() + 1);
    let show_more = move || {
        let label =
            Signal::derive(move || format!("Show more ({} before the last are hidden)", hidden()));
        vec![button(LuArrowDown, label, move || limit.update(|limit| *limit += PAGE))]
    };
    view! {
        <ul class="list"><For each=shown key=|index| *index children=item /></ul>
        {when(move || hidden() > 0, show_more)}
    }
    .into_any()
}

/// Adds an item with an unused name like `wanted` to the list before it, and starts naming it.
pub fn add_button<T: Value>(
    label: &'static str,
    all: Field<Vec<T>>,
    wanted: &'static str,
    name_of: fn(&T) -> Name,
    named: fn(Name) -> T,
) -> AnyView {
    let add = move |event: MouseEvent| {
        all.update(|items| {
            let is_taken =
                |name: &str| items.iter().any(|it| name_of(it).eq_ignore_ascii_case(name));
            items.push(named(Model::unused_among(wanted, is_taken)));
        });
        start_naming(event_target(&event));
    };
    view! { <button class="quiet form-button" on:click=add><Icon of=LuPlus /> {label}</button> }
        .into_any()
}

fn start_naming(button: Element) {
    let focused = document().active_element();
    request_animation_frame(move || {
        // Whoever has gone on to another field in the meantime keeps typing there.
        if document().active_element() != focused {
            return;
        }
        let around = button.closest(".stack").ok().flatten();
        let input = around
            .and_then(|it| it.query_selector(":scope > .list > li:last-of-type input").ok()?);
        if let Some(input) = input.map(JsCast::unchecked_into::<HtmlInputElement>) {
            let _ = input.focus();
            input.select();
        }
    });
}
