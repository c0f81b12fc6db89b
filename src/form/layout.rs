use icondata_lu::LuChevronRight;
use leptos::prelude::*;
use vaultwright_model::Id;

use crate::ui::Icon;

pub trait Control: Sized {
    fn label(&self) -> String;

    /// `id` is for its label and help to refer to.
    fn build(self, id: Option<String>) -> AnyView;

    /// For where its place says what it is. Screen readers still get its label.
    fn bare(self) -> AnyView {
        self.build(None)
    }

    /// Under its label, and over a line that explains it.
    fn titled(self, help: &'static str) -> AnyView {
        let id = format!("field-{}", Id::fresh());
        titled(self.label(), help, id.clone(), self.build(Some(id)))
    }
}

pub(super) fn help_id(id: &Option<String>) -> Option<String> {
    id.as_ref().map(|id| format!("{id}-help"))
}

fn titled(label: String, help: &'static str, id: String, control: AnyView) -> AnyView {
    view! {
        <div class="field">
            <label for=id.clone()>{label}</label>
            {control}
            <p class="help" id=help_id(&Some(id))>{help}</p>
        </div>
    }
    .into_any()
}

pub fn help(text: &'static str) -> AnyView {
    view! { <p class="help">{text}</p> }.into_any()
}

pub fn stack(parts: Vec<AnyView>) -> AnyView {
    view! { <div class="stack">{parts}</div> }.into_any()
}

/// Side by side, in equal widths.
pub fn pair(left: AnyView, right: AnyView) -> AnyView {
    view! { <div class="pair">{left} {right}</div> }.into_any()
}

pub fn section(title: &'static str, help: &'static str, parts: Vec<AnyView>) -> AnyView {
    view! {
        <div class="section stack" role="group" aria-label=title>
            <div><h3>{title}</h3> <p class="help">{help}</p></div>
            {parts}
        </div>
    }
    .into_any()
}

/// A section for what is rarely needed. It starts open if it `is_used`.
pub fn fold(
    title: &'static str,
    is_used: bool,
    parts: impl Fn() -> Vec<AnyView> + Send + 'static,
) -> AnyView {
    let is_open = RwSignal::new(is_used);
    view! {
        <div class="section stack" role="group" aria-label=title>
            <h3>
                <button class="fold" aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.update(|it| *it = !*it)>
                    <Icon of=LuChevronRight />
                    {title}
                </button>
            </h3>
            {when(move || is_open.get(), parts)}
        </div>
    }
    .into_any()
}

/// Parts that are built when the condition comes to hold, and stay for as long as it does.
pub fn when(
    holds: impl Fn() -> bool + Send + Sync + 'static,
    parts: impl Fn() -> Vec<AnyView> + Send + 'static,
) -> AnyView {
    when_boxed(Box::new(holds), Box::new(parts))
}

fn when_boxed(
    holds: Box<dyn Fn() -> bool + Send + Sync>,
    parts: Box<dyn Fn() -> Vec<AnyView> + Send>,
) -> AnyView {
    let holds = Memo::new(move |_| holds());
    (move || holds.get().then(|| untrack(&parts))).into_any()
}

pub fn button(
    icon: icondata_core::Icon,
    label: impl Into<Signal<String>>,
    act: impl Fn() + 'static,
) -> AnyView {
    button_boxed(icon, label.into(), Box::new(act))
}

fn button_boxed(icon: icondata_core::Icon, label: Signal<String>, act: Box<dyn Fn()>) -> AnyView {
    view! {
        <button class="quiet form-button" on:click=move |_| act()>
            <Icon of=icon />
            <span class="clip">{label}</span>
        </button>
    }
    .into_any()
}
