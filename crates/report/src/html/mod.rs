//! One HTML file that needs nothing else: no script, font or image from anywhere.

mod recipe;
mod tables;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use vaultwright_diagram::draw::Theme;
use vaultwright_diagram::{Detail, Drawing, Scene, View};
use vaultwright_model::{HistoryMode, KeyMode, Model};
use vaultwright_plan::Plan;

use crate::dictionary::{Entry, entries};
use crate::lineage::lineages;
use tables::Tables;

pub fn html(model: &Model, plan: &Plan) -> String {
    let entries = entries(plan);
    let lineages = lineages(plan, &entries);
    let tables = Tables::new(plan, &entries);
    let title = if model.name.is_empty() { "Data Vault" } else { &model.name };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                nav aria-label="Contents" {
                    a.part href="#diagrams" { "Diagrams" }
                    a.part href="#dictionary" { "Data dictionary" }
                    @for entry in &entries { (tables.link(entry)) }
                    a.part href="#lineage" { "Lineage" }
                    @for index in 0..plan.stages.len() { (tables.source_link(index)) }
                    a.part href="#recipe" { "Hash recipe" }
                }
                main {
                    h1 { (title) }
                    p.described { (model.description) }
                    (summary(model, plan))
                    h2 #diagrams { "Diagrams" }
                    @for index in 0..model.diagrams.len().max(1) { (diagram(model, index)) }
                    h2 #dictionary { "Data dictionary" }
                    @for entry in &entries { (tables.entry(entry, star(model, plan, entry))) }
                    h2 #lineage { "Lineage" }
                    p { "Where each source column goes." }
                    @for (index, lineage) in lineages.iter().enumerate() { (tables.lineage(index, lineage)) }
                    h2 #recipe { "Hash recipe" }
                    (recipe::recipe(&plan.settings))
                }
            }
        }
    };
    page.into_string()
}

fn summary(model: &Model, plan: &Plan) -> Markup {
    let settings = &plan.settings;
    let counts = [
        ("Hubs", model.hubs.len()),
        ("Links", model.links.len()),
        ("Satellites", model.satellites.len()),
        ("Reference tables", model.references.len()),
        ("PITs and bridges", model.pits.len() + model.bridges.len()),
        ("Dimensions and facts", model.dimensions.len() + model.facts.len()),
        ("Source tables", model.tables().count()),
    ];
    html! {
        dl.summary {
            @for (name, count) in counts.into_iter().filter(|it| it.1 > 0) { div { dt { (name) } dd { (count) } } }
            div { dt { "Platform" } dd { (settings.target.title()) } }
            div { dt { "Keys" } dd { (if settings.keys == KeyMode::Hash { settings.algorithm.title() } else { "Sequences" }) } }
            div { dt { "History" } dd { (if settings.history == HistoryMode::InsertOnly { "Insert-only" } else { "End-dated" }) } }
            div { dt { "Version" } dd { code { (plan.fingerprint()) } } }
        }
        @if !plan.problems.is_empty() {
            p.warning { "This model has errors. What they affect is drawn, but missing from the dictionary and the lineage." }
        }
    }
}

fn diagram(model: &Model, index: usize) -> Markup {
    let name = model.diagrams.get(index).map_or("Overview", |it| &it.name);
    let scene =
        Scene::of(model, None, View { diagram: index, detail: Detail::Keys, ..View::default() });
    let (drawing, sheet) = Drawing::sheet(&scene);
    html! {
        figure {
            figcaption { h3 { (name) } }
            label.zoom { input type="checkbox"; " Full size" }
            // The diagram escapes its own text.
            div.sheet tabindex="0" { (PreEscaped(drawing.svg(sheet, name, Theme::Light))) }
        }
    }
}

fn star(model: &Model, plan: &Plan, entry: &Entry<'_>) -> Markup {
    let centre = (entry.family == "star").then(|| model.entity(entry.id)).flatten();
    let svg = centre.map(|centre| {
        let (drawing, sheet) = Drawing::star(model, Some(plan), &centre);
        drawing.svg(sheet, entry.name, Theme::Light)
    });
    html! { @if let Some(svg) = svg { div.sheet tabindex="0" { (PreEscaped(svg)) } } }
}
