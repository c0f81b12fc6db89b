//! How the chosen digest came about.

use icondata_lu::{LuCopy, LuX};
use leptos::prelude::*;
use vaultwright_editing::highlight::Language;
use vaultwright_hash::lab::{SetTrace, Trace, ValueTrace};
use vaultwright_model::counted;
use vaultwright_worker::lab::Steps;

use super::explainer::Explainer;
use super::state::Lab;
use super::visible;
use crate::jobs::Latest;
use crate::ui::{Code, IconButton};

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Steps,
    Sql,
    Mismatch,
}

#[component]
pub fn StepsPane(lab: Lab) -> impl IntoView {
    let (steps, page) = (Latest::<(Trace, Option<String>)>::new(), RwSignal::new(Page::Steps));
    Effect::new(move || match (lab.spot.get(), &*lab.open.outcome.read()) {
        (Some(spot), Some(Ok(_))) => steps.start(Steps(spot), Vec::new()),
        _ => steps.stop(None),
    });
    let trace = Memo::new(move |_| steps.answer().map(|it| it.0));
    let sql = Signal::derive(move || steps.answer().and_then(|it| it.1).unwrap_or_default());
    let tab = move |to: Page, label: &'static str| {
        view! { <button class="quiet" aria-pressed=move || (page.get() == to).to_string() on:click=move |_| page.set(to)>{label}</button> }
    };
    let copy = move |_| match (page.get(), trace.get().map(|it| it.digest)) {
        (Page::Sql, _) => lab.editor.copy(&sql.get(), "the SQL"),
        (_, Some(Ok(digest))) => lab.editor.copy(&digest, "the digest"),
        _ => {}
    };
    let body = move || match page.get() {
        Page::Steps => {
            view! { <div class="lab-scroll">{move || trace.get().map(story)}</div> }.into_any()
        }
        Page::Sql => view! { <Code label="SQL for this digest" text=sql language=Language::Sql /> }
            .into_any(),
        Page::Mismatch => view! { <Explainer lab /> }.into_any(),
    };
    view! {
        <Show when=move || trace.read().is_some()>
            <aside class="lab-steps" aria-label="Steps of the digest">
                <header class="row">
                    <h3 class="grow clip">{move || trace.get().map(|it| format!("{}, line {}", it.name, it.line))}</h3>
                    {tab(Page::Steps, "Steps")}
                    {tab(Page::Sql, "SQL")}
                    {tab(Page::Mismatch, "Mismatch")}
                    <IconButton of=LuCopy label="Copy" on:click=copy />
                    <IconButton of=LuX label="Close the steps" on:click=move |_| lab.spot.set(None) />
                </header>
                {body}
            </aside>
        </Show>
    }
}

fn story(Trace { values, joined, input, function, digest, notes, set, .. }: Trace) -> AnyView {
    let digest = match digest {
        Ok(digest) => digest,
        Err(gap) => {
            return view! { <p>"There is no digest here: " {gap.reason()} "."</p> }.into_any();
        }
    };
    let entry = |title: String, content: AnyView| view! { <dt title=title.clone()>{title.clone()}</dt> <dd>{content}</dd> };
    let text = |text: Option<&str>| view! { <code>{visible(text)}</code> }.into_any();
    let value = |ValueTrace { name, steps }| {
        let step = |(at, (title, after)): (usize, (String, Option<String>))| {
            let title = (at > 0)
                .then(|| view! { <span class="help">"→ " {title.to_lowercase()} " "</span> });
            view! { <span class="lab-step">{title} {text(after.as_deref())}</span> }
        };
        entry(name.into(), steps.into_iter().enumerate().map(step).collect_view().into_any())
    };
    let hashed = match &input {
        Some(input) => view! { <code class="lab-input">{visible(Some(input))}</code> }.into_any(),
        None => view! { "Nothing: the values are missing, so the digest is all zeros." }.into_any(),
    };
    let set = set.map(|SetTrace { lines, input, digest }| {
        let title = format!("Set of {}", counted(lines.len(), "row"));
        (entry(title, text(Some(&input))), entry("Set hashdiff".into(), text(Some(&digest))))
    });
    view! {
        <dl class="lab-story">
            {values.into_iter().map(value).collect_view()}
            {joined.map(|joined| entry("Joined".into(), text(Some(&joined))))}
            {entry("Hashed text".into(), hashed)}
            {entry(function, view! { <code class="lab-digest">{digest}</code> }.into_any())}
            {set}
        </dl>
        {notes.into_iter().map(|note| view! { <p class="banner warning">{note}</p> }).collect_view()}
    }
    .into_any()
}
