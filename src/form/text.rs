use std::sync::Arc;

use leptos::prelude::*;
use vaultwright_model::{DataType, Name};
use web_sys::{Event, KeyboardEvent};

use super::layout::help_id;
use super::{Control, Field};

/// Says why a text cannot go into the model.
type Objection = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

pub struct Text {
    label: String,
    field: Field<Name>,
    placeholder: Signal<String>,
    objections: Vec<Objection>,
    suggestions: Option<&'static str>,
    is_long: bool,
    is_code: bool,
}

pub fn text(label: impl Into<String>, field: Field<Name>) -> Text {
    Text {
        label: label.into(),
        field,
        placeholder: Signal::default(),
        objections: Vec::new(),
        suggestions: None,
        is_long: false,
        is_code: false,
    }
}

/// References go by name, so a name that is empty or one of the `others` never reaches the model.
pub fn name(
    label: impl Into<String>,
    field: Field<Name>,
    others: impl Fn() -> Vec<Name> + Send + Sync + 'static,
) -> Text {
    let trimmed = field.map(Name::clone, |name, text: Name| *name = text.trim().into());
    text(label, trimmed).refusing(move |text| match text.trim() {
        "" => Some("A name cannot be empty.".into()),
        name => (others().iter().find(|other| other.eq_ignore_ascii_case(name)))
            .map(|other| format!("The name {other} is taken.")),
    })
}

const TYPES: &str = "data-types";

/// A blank is `None`.
pub fn data_type(label: impl Into<String>, field: Field<Option<DataType>>) -> Text {
    let written = field.map(
        |data_type| data_type.map(|it| it.to_string()).unwrap_or_default().into(),
        |data_type, text: Name| *data_type = text.parse().ok(),
    );
    Text { suggestions: Some(TYPES), ..text(label, written) }.code().placeholder("text").refusing(
        |text| match text.parse::<DataType>() {
            Err(_) if text.trim().is_empty() => None,
            Err(_) if text.contains('(') && !text.contains(')') => {
                Some("Close the bracket.".into())
            }
            parsed => parsed.err(),
        },
    )
}

/// What every type field suggests. Mount it once.
#[component]
pub fn TypeSuggestions() -> impl IntoView {
    let words = DataType::PLAIN.iter().map(|it| it.0).chain(["text(100)", "decimal(18,2)"]);
    view! { <datalist id=TYPES>{words.map(|word| view! { <option value=word /> }).collect_view()}</datalist> }
}

impl Text {
    /// What a blank stands for.
    pub fn placeholder(self, placeholder: impl Into<Signal<String>>) -> Self {
        Self { placeholder: placeholder.into(), ..self }
    }

    pub fn refusing(
        mut self,
        why: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.objections.push(Arc::new(why));
        self
    }

    /// It takes line breaks, and grows with them.
    pub fn long(self) -> Self {
        Self { is_long: true, ..self }
    }

    pub fn code(self) -> Self {
        Self { is_code: true, ..self }
    }
}

/// What is in the box while it has the focus. The model may spell it differently, or refuse it.
#[derive(Clone)]
struct Typed {
    text: String,
    objection: Option<String>,
    /// The field's value before the first keystroke, and after the last.
    before: Name,
    after: Name,
}

impl Control for Text {
    fn label(&self) -> String {
        self.label.clone()
    }

    fn build(self, id: Option<String>) -> AnyView {
        let Self { label, field, placeholder, objections, suggestions, is_long, is_code } = self;
        let typed = RwSignal::new(None::<Typed>);
        let current = move || typed.get().filter(|typed| typed.after == field.get());
        let shown = move || current().map_or_else(|| field.get().into(), |typed| typed.text);
        let objection = move || current()?.objection;
        let input = move |event: Event| {
            let text = event_target_value(&event);
            let before = current().map_or_else(|| field.get(), |typed| typed.before);
            let objection = objections.iter().find_map(|why| why(&text));
            // A refused text leaves the value that the field had, not the last keystroke's.
            field.type_in(if objection.is_some() { before.clone() } else { text.as_str().into() });
            typed.set(Some(Typed { text, objection, before, after: field.get() }));
        };
        let leave = move || {
            typed.try_set(None);
            field.end_typing();
        };
        let press = move |event: KeyboardEvent| match (event.key().as_str(), current()) {
            ("Escape", Some(typed)) => {
                event.prevent_default();
                field.type_in(typed.before);
                leave();
            }
            ("Enter", Some(Typed { objection: None, .. })) if !is_long => leave(),
            _ => {}
        };
        let control = match is_long {
            true => view! { <textarea rows="1" /> }.into_any(),
            false => view! { <input list=suggestions autocomplete="off" /> }.into_any(),
        };
        let attributes = view! {
            <{..}
                aria-describedby=help_id(&id)
                id=id
                class:mono=is_code
                aria-label=label
                aria-invalid=move || objection().map(|_| "true")
                spellcheck=(is_long && !is_code).to_string()
                placeholder=placeholder
                prop:value=shown
                on:input=input
                on:keydown=press
                on:blur=move |_| leave()
            />
        };
        view! {
            <div class="text-control">
                {control.add_any_attr(attributes)}
                {move || objection().map(|why| view! { <p class="objection" role="alert">{why}</p> })}
            </div>
        }
        .into_any()
    }
}
