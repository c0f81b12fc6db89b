//! Explains why another system has another digest for the chosen row.

use std::sync::Arc;

use leptos::prelude::*;
use vaultwright_editing::change_entity;
use vaultwright_hash::{Explanation, Match};
use vaultwright_model::{Edit, Recipe, Settings};
use vaultwright_worker::Failure;
use vaultwright_worker::lab::Explain;

use super::state::Lab;
use super::visible;
use crate::jobs::Latest;

#[component]
pub fn Explainer(lab: Lab) -> impl IntoView {
    let (theirs, search) = (RwSignal::new(String::new()), Latest::<Explanation>::new());
    Effect::new(move || match (lab.spot.get(), theirs.get(), &*lab.open.outcome.read()) {
        (Some(spot), theirs, Some(Ok(_))) if !theirs.trim().is_empty() => {
            search.start(Explain { spot, theirs }, Vec::new());
        }
        _ => search.stop(None),
    });
    let verdict = move || {
        match search.answer() {
        _ if search.is_running.get() => view! {
            <div class="row">
                <span class="muted grow">"Searching…"</span>
                <button on:click=move |_| search.stop(Some(Err(Failure::Cancelled)))>"Stop"</button>
            </div>
        }
        .into_any(),
        None if search.outcome.read().is_some() => view! {
            <div class="row">
                <span class="grow">"The search was stopped."</span>
                <button on:click=move |_| theirs.notify()>"Search again"</button>
            </div>
        }
        .into_any(),
        None => view! {
            <p class="help">"The lab looks for the algorithm, encoding, case, trimming, delimiter, NULL marker, column order and spellings that give it."</p>
        }
        .into_any(),
        Some(Explanation::Unreadable(cause)) => view! { <p class="error">{cause}</p> }.into_any(),
        Some(Explanation::Same) => view! { <p class="banner">"That is this row's digest: the two agree."</p> }.into_any(),
        Some(Explanation::Found(found)) => found_view(lab, *found),
        Some(Explanation::NotFound { tried, is_complete }) => view! {
            <p class="banner warning">
                "None of " {tried} " variations gives that digest."
                {(!is_complete).then_some(" The search stopped there, before it had tried them all.")}
                " Check that the warehouse hashed this row, these columns and these types."
            </p>
        }
        .into_any(),
    }
    };
    view! {
        <div class="lab-scroll stack">
            <input class="mono" aria-label="The digest in your warehouse" placeholder="Paste the digest that your warehouse holds" spellcheck="false" bind:value=theirs />
            <div class="stack" role="status">{verdict}</div>
        </div>
    }
}

fn found_view(lab: Lab, found: Match) -> AnyView {
    let Match { recipe, algorithm, differences, order, reordering, input } = found;
    let can_reorder = (reordering.as_ref())
        .is_some_and(|reordering| reordering.applied(&lab.editor.model_untracked()).is_some());
    let offer = match (differences.is_empty(), can_reorder) {
        (true, true) => Some("Adopt this order"),
        (false, true) => Some("Adopt recipe and order"),
        (false, false) => Some("Adopt this recipe"),
        (true, false) => None,
    };
    let headline = match recipe {
        _ if differences.is_empty() => "Found: only the order of the columns differs.".into(),
        Recipe::Custom(_) => "Found: these rules give that digest.".into(),
        _ => format!(
            "Found: the {} recipe with {} gives that digest.",
            recipe.title(),
            algorithm.title()
        ),
    };
    let adopt = move |_| {
        let model = lab.editor.model();
        let settings = Settings { recipe: recipe.clone(), algorithm, ..(*model.settings).clone() };
        let reordered = reordering.as_ref().and_then(|reordering| reordering.applied(&model));
        let edits = reordered.map(|entity| change_entity(&model, entity)).into_iter();
        lab.editor.apply(Edit::All(edits.chain([Edit::Settings(Arc::new(settings))]).collect()));
    };
    let difference = |[title, ours, theirs]: [String; 3]| {
        view! { <dt title=title.clone()>{title.clone()}</dt> <dd><strong>{theirs}</strong> <span class="muted">" here: " {ours}</span></dd> }
    };
    view! {
        <div class="row">
            <strong class="grow">{headline}</strong>
            {offer.map(|label| view! { <button class="primary" on:click=adopt>{label}</button> })}
        </div>
        <dl class="lab-story">
            <dt>"They hashed"</dt>
            <dd><code>{visible(input.as_deref())}</code></dd>
            {order.map(|order| view! { <dt>"Their order"</dt> <dd>{order.join(", ")} {(!can_reorder).then_some(". The model cannot take this order: it moves a part that has a fixed place.")}</dd> })}
            {differences.into_iter().map(difference).collect_view()}
        </dl>
        <p class="help">"One row cannot show every rule. Try one with NULLs, spaces and lower case too."</p>
    }
    .into_any()
}
