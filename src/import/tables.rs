//! Choosing the tables to suggest a vault for.

use leptos::prelude::*;
use vaultwright_model::Name;

use super::{Importer, PAGE, show_more};

#[component]
pub fn TableChoice(importer: Importer, tables: Vec<Name>) -> impl IntoView {
    let (chosen, total) = (importer.chosen, tables.len());
    let (filter, shown) = (RwSignal::new(String::new()), RwSignal::new(3 * PAGE));
    let listed = Memo::new(move |_| {
        let wanted = filter.read().trim().to_lowercase();
        tables
            .iter()
            .filter(|name| name.to_lowercase().contains(&wanted))
            .cloned()
            .collect::<Vec<_>>()
    });
    let set = move |names: Vec<Name>, is_chosen: bool| {
        chosen.update(|chosen| match is_chosen {
            true => chosen.extend(names),
            false => chosen.retain(|name| !names.contains(name)),
        })
    };
    let only_listed = move |_| chosen.set(listed.get().into_iter().collect());
    let row = move |name: &Name| {
        let (label, name) = (name.to_string(), StoredValue::new(name.clone()));
        view! {
            <li>
                <label class="row" title=label.clone()>
                    <input
                        type="checkbox"
                        prop:checked=move || chosen.read().contains(&name.get_value())
                        on:change=move |event| set(vec![name.get_value()], event_target_checked(&event))
                    />
                    <span class="clip">{label.clone()}</span>
                </label>
            </li>
        }
    };
    view! {
        <details class="import-notes">
            <summary>"Tables to suggest a vault for " <span class="badge">{move || format!("{} of {total}", chosen.read().len())}</span></summary>
            <div class="row import-table-tools">
                <input class="grow" type="search" aria-label="Filter the tables" placeholder="Filter by schema or name" bind:value=filter />
                <button on:click=only_listed disabled=move || filter.read().is_empty()>"Only these"</button>
                <button on:click=move |_| set(listed.get(), true)>"Tick all"</button>
                <button on:click=move |_| set(listed.get(), false)>"Untick all"</button>
            </div>
            <ul class="import-tables" aria-label="Tables to suggest a vault for">
                {move || listed.read().iter().take(shown.get()).map(row).collect_view()}
            </ul>
            {show_more(shown, move || listed.read().len())}
        </details>
    }
}
