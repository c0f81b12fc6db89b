//! The shown delivery against the one before it.

use leptos::prelude::*;
use vaultwright_hash::lab::{Change, Comparison, SatelliteChanges};
use vaultwright_model::counted;
use vaultwright_worker::lab::Compare;

use super::parts::Observed;
use super::state::Lab;
use crate::jobs::Latest;

#[component]
pub fn Changes(lab: Lab) -> impl IntoView {
    let earlier =
        Memo::new(move |_| lab.deliveries().get(lab.position.get().checked_sub(1)?).cloned());
    let comparison = Latest::<Option<Comparison>>::new();
    Effect::new(move || match (earlier.get(), &*lab.open.outcome.read()) {
        (Some(earlier), Some(Ok(_))) => {
            comparison.start(Compare(earlier.options), vec![earlier.content])
        }
        _ => comparison.stop(None),
    });
    move || {
        let Some(name) = earlier.get().map(|earlier| earlier.name) else {
            return view! {
                <div class="empty">
                    <strong>"No delivery comes before this one"</strong>
                    "Paste a later one to see which rows are new, changed or gone, and which columns change together."
                </div>
            }
            .into_any();
        };
        let said = |text: String| view! { <p class="empty">{text}</p> }.into_any();
        match comparison.outcome.get() {
            None => said("Comparing…".into()),
            Some(Err(failure)) => said(format!("{name} cannot be read. {failure}")),
            Some(Ok(None)) => said("The table gives no key by which to match rows.".into()),
            Some(Ok(Some(comparison))) => compared(lab, name, comparison),
        }
    }
}

fn compared(lab: Lab, earlier: String, comparison: Comparison) -> AnyView {
    let Comparison { key, new, changed, gone, absent, unchanged, satellites } = comparison;
    let kinds = [
        ("new", new),
        ("changed", changed),
        ("gone", gone),
        ("not delivered again", absent),
        ("unchanged", unchanged),
    ];
    let kind = |(title, Change { keys, listed, rows }): (&'static str, Change)| {
        let more = (keys > listed.len())
            .then(|| view! { <li class="muted">"and " {keys - listed.len()} " more"</li> });
        let show = (!rows.is_empty()).then(|| {
            let show =
                move |_| lab.show_only(format!("Rows of keys that are {title}"), rows.clone());
            view! { <button class="quiet" on:click=show>"Show rows"</button> }
        });
        view! {
            <details open=keys <= 6 && title != "unchanged">
                <summary><strong>{keys}</strong> " " {title} {show}</summary>
                <ul>{listed.into_iter().map(|key| view! { <li>{key.replace('`', "")}</li> }).collect_view()} {more}</ul>
            </details>
        }
    };
    let satellite = |SatelliteChanges { name, compared, groups, advice }| {
        let group = |(attributes, keys): (Vec<vaultwright_model::Name>, usize)| {
            view! {
                <li class="row">
                    <span class="grow">{attributes.join(", ")}</span>
                    <progress max=compared.max(1) value=keys aria-hidden="true" />
                    <span class="number">{keys}</span>
                </li>
            }
        };
        view! {
            <section class="lab-rates">
                <h4>{name.to_string()} <span class="help">" changes among " {counted(compared, "key")}</span></h4>
                <ul>{groups.into_iter().map(group).collect_view()} {advice.map(|observation| view! { <Observed lab observation /> })}</ul>
            </section>
        }
    };
    view! {
        <div class="lab-scroll lab-changes grow">
            <p class="help">"Since " {earlier} ", by " {key.to_string()}</p>
            {kinds.into_iter().filter(|(_, change)| change.keys > 0).map(kind).collect_view()}
        </div>
        <div class="lab-side lab-scroll stack">{satellites.into_iter().map(satellite).collect_view()}</div>
    }
    .into_any()
}
