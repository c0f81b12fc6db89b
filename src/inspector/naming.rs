//! How generated objects are named, beside a sample of the result.

use std::sync::Arc;

use leptos::prelude::*;
use vaultwright_model::{LetterCase, Model, Name, Naming, Preset, Settings, Slot, file};
use vaultwright_plan::Plan;

use crate::form::{Control, Field, fold, help, pair, part, pick, section, stack, text};

const PRESETS: [(Preset, &str); 5] = [
    (Preset::Standard, "hub_customer, link_sale, sat_customer"),
    (Preset::Short, "H_CUSTOMER, L_SALE, S_CUSTOMER"),
    (Preset::Long, "HUB_CUSTOMER, LINK_SALE, SAT_CUSTOMER"),
    (Preset::Suffix, "customer_h, sale_l, customer_s"),
    (Preset::Pascal, "HubCustomer, LinkSale, SatCustomer"),
];
const CASES: [(Option<LetterCase>, &str); 5] = [
    (None, "As the preset"),
    (Some(LetterCase::AsWritten), "As written"),
    (Some(LetterCase::Lower), "lower case"),
    (Some(LetterCase::Upper), "UPPER CASE"),
    (Some(LetterCase::Pascal), "PascalCase"),
];
const SAMPLE: &str = "format: 1
hubs: [{name: customer, key: [customer_no]}, {name: product, key: [sku]}]
links: [{name: sale, ends: [{hub: customer}, {hub: product}]}]
satellites: [{name: customer, hub: customer, attributes: [trade_name]}]";

pub fn form(settings: Field<Settings>) -> AnyView {
    let naming = part!(settings.naming);
    let patterns = move || {
        let intro = help(
            "{name} stands for the entity, role or table. A blank keeps the preset's pattern.",
        );
        [intro].into_iter().chain(Slot::ALL.iter().map(|slot| pattern(naming, *slot))).collect()
    };
    let controls = stack(vec![
        pick("Preset", part!(naming.preset), &PRESETS).titled(""),
        pick("Letter case", part!(naming.case), &CASES).titled(""),
        pair(
            text("Schema", part!(naming.schema).or_blank()).placeholder("vault").titled(""),
            text("Business vault schema", part!(naming.business_schema).or_blank())
                .placeholder("the same")
                .titled(""),
        ),
        text("Schema of dimensions and facts", part!(naming.mart_schema).or_blank())
            .placeholder("the business vault's")
            .titled(""),
        fold("Patterns", !naming.get().patterns.is_empty(), patterns),
    ]);
    pair(
        controls,
        view! { <div class="sticky">{section("Sample", "", vec![sample(settings)])}</div> }
            .into_any(),
    )
}

fn pattern(naming: Field<Naming>, slot: Slot) -> AnyView {
    let code = serde_json::to_value(slot).unwrap_or_default();
    let title = code.as_str().unwrap_or_default().replace('_', " ");
    let own = naming.map(
        move |it| it.patterns.get(&slot).cloned(),
        move |it, pattern: Option<Name>| {
            it.patterns.remove(&slot);
            it.patterns.extend(pattern.map(|pattern| (slot, pattern)));
        },
    );
    let preset = Signal::derive(move || naming.value.read().preset.pattern(slot).to_owned());
    let input = text(format!("Pattern for {title}"), own.or_blank()).code().placeholder(preset);
    view! {
        <div class="pattern">
            <span>{title}</span>
            {input.bare()}
            <code class="muted clip">{move || naming.value.read().name(slot, "sale").to_string()}</code>
        </div>
    }
    .into_any()
}

fn sample(settings: Field<Settings>) -> AnyView {
    let model = file::read(SAMPLE).unwrap_or_default();
    let tables = move || {
        let plan = Plan::of(&Model { settings: Arc::new(settings.get()), ..model.clone() });
        let tables = plan.entity_tables().map(|(_, table)| {
            let columns = table.columns.iter().map(|it| view! { <li>{it.name.to_string()}</li> });
            view! {
                <div>
                    <strong>{format!("{}.{}", table.object.schema, table.object.name)}</strong>
                    <ul>{columns.collect_view()}</ul>
                </div>
            }
        });
        tables.collect_view()
    };
    view! { <div class="sample mono">{tables}</div> }.into_any()
}
