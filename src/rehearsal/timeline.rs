//! A business key's versions, side by side along their moments.

use leptos::prelude::*;
use vaultwright_model::Entity;
use vaultwright_worker::rehearsal::{Lane, Seen, Sight, Span, Timeline};

use super::parts::{answer, note, picker};
use super::state::Rehearsal;

pub fn timeline(rehearsal: Rehearsal) -> AnyView {
    let Rehearsal { hub, key, .. } = rehearsal;
    let plan = rehearsal.editor.plan();
    follow_selection(rehearsal);
    let hubs = picker("Hub", plan.hubs.iter().map(|hub| hub.name.to_string()).collect(), hub);
    let seen = rehearsal.watch(move || Some(Sight::Timeline(hub.get(), key.get())));
    let keys = move || {
        let Some(Seen::Timeline(timeline)) = seen.answer() else { return None };
        Some(timeline.keys.into_iter().map(|key| view! { <option value=key /> }).collect_view())
    };
    let show = |seen| match seen {
        Seen::Timeline(timeline) => picture(timeline),
        _ => ().into_any(),
    };
    view! {
        <div class="rehearsal-column">
            <div class="toolbar">
                <span on:change=move |_| key.set(String::new())>{hubs}</span>
                <input type="search" aria-label="Business key" placeholder="Find a business key" list="rehearsal-keys" bind:value=key />
                <datalist id="rehearsal-keys">{keys}</datalist>
            </div>
            {answer(seen, show)}
        </div>
    }
    .into_any()
}

/// Selecting a hub, or one of its satellites, shows that hub's keys.
fn follow_selection(Rehearsal { editor, hub, key, .. }: Rehearsal) {
    Effect::new(move || {
        let selected = match editor.selected().and_then(|id| editor.model_untracked().entity(id)) {
            Some(Entity::Hub(it)) => Some(it.name.clone()),
            Some(Entity::Satellite(it)) => it.hub.clone(),
            _ => None,
        };
        if let Some(name) = selected.filter(|name| *name != *hub.read_untracked()) {
            hub.set(name.into());
            key.set(String::new());
        }
    });
}

fn picture(timeline: Timeline) -> AnyView {
    let Timeline { key: Some(key), moments, lanes, is_cut, .. } = timeline else {
        return note("The hub has no such key after this step.");
    };
    if lanes.is_empty() {
        return note(format!("No satellite or link says anything about {key} yet."));
    }
    let columns = format!("max-content repeat({}, minmax(min-content, 1fr))", moments.len());
    let moment = |moment: String| {
        let short = moment.trim_end_matches(" 00:00:00").to_owned();
        view! { <span class="timeline-moment">{short}</span> }
    };
    let lane = |Lane { name, detail, is_link, spans }| {
        view! {
            <div class="timeline-lane" class:link=is_link role="listitem">
                <span class="timeline-name" title=name.clone()>{name.clone()} " " <span class="muted">{detail}</span></span>
                {spans.into_iter().map(|span| version(span, is_link)).collect_view()}
            </div>
        }
    };
    view! {
        <div class="timeline" role="list" aria-label=format!("Timeline of {key}") style:grid-template-columns=columns>
            <div class="timeline-lane" role="listitem">
                <strong class="timeline-name">{key.clone()}</strong>
                {moments.into_iter().map(moment).collect_view()}
            </div>
            {lanes.into_iter().map(lane).collect_view()}
        </div>
        {is_cut.then(|| note("Some link rows or versions are left out. A query shows them all."))}
    }
    .into_any()
}

fn version(span: Span, is_link: bool) -> impl IntoView {
    let value = |(name, value, is_changed): (String, Option<String>, bool)| {
        let value = value.unwrap_or("NULL".into());
        let value =
            if is_changed { view! { <mark>{value}</mark> }.into_any() } else { value.into_any() };
        view! { <span title=name>{value}</span> " " }
    };
    let content = match (span.is_active, span.values.is_empty()) {
        (true, false) => span.values.into_iter().map(value).collect_view().into_any(),
        (true, true) => if is_link { "linked" } else { "present" }.into_any(),
        (false, _) => if is_link { "ended" } else { "deleted" }.into_any(),
    };
    let columns = format!("{} / {}", span.start + 2, span.end + 2);
    view! { <div class="timeline-span" class:inactive=!span.is_active style:grid-column=columns>{content}</div> }
}
