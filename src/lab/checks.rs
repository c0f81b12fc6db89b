use leptos::prelude::*;
use vaultwright_hash::lab::{KeyProfile, Profile};

use super::parts::Observed;
use super::state::Lab;

#[component]
pub fn Checks(lab: Lab) -> impl IntoView {
    let key = |KeyProfile { name, present, distinct, missing }| {
        view! {
            <tr>
                <th scope="row">{name.to_string()}</th>
                <td>{if distinct == present { "Unique" } else { "Repeats" }}</td>
                <td class="number">{distinct}</td>
                <td class="number" class:warning={missing > 0}>{missing}</td>
            </tr>
        }
    };
    move || {
        match lab.profile.outcome.get() {
        None => view! { <p class="empty">"Testing the model against the rows…"</p> }.into_any(),
        Some(Err(failure)) => view! { <p class="empty">{failure.to_string()}</p> }.into_any(),
        Some(Ok(Profile { keys, observations })) => view! {
            <div class="lab-scroll grow">
                {observations.is_empty().then(|| view! {
                    <div class="empty"><strong>"These rows fit the model"</strong> "No key is missing or merged, and no row conflicts with another."</div>
                })}
                <ul aria-label="What the rows show">
                    {observations.into_iter().map(|observation| view! { <Observed lab observation /> }).collect_view()}
                </ul>
            </div>
            <div class="lab-side">
                <table class="lab-table" aria-label="Keys">
                    <thead><tr><th>"Key"</th><th>"Values"</th><th class="number">"Distinct"</th><th class="number">"Missing"</th></tr></thead>
                    <tbody>{keys.into_iter().map(key).collect_view()}</tbody>
                </table>
            </div>
        }
        .into_any(),
    }
    }
}
