//! The dictionary's and the lineage's sections, which link to each other.

use maud::{Markup, html};
use rustc_hash::FxHashMap;
use vaultwright_model::Id;
use vaultwright_plan::{Plan, StageIx};

use crate::dictionary::{Entry, Field};
use crate::lineage::{Lineage, place};
use crate::source::AS_DELIVERED;

pub struct Tables<'e, 'a> {
    plan: &'a Plan,
    /// Each entry, with its number.
    entries: FxHashMap<Id, (usize, &'e Entry<'a>)>,
    /// The entries that point at each.
    dependants: FxHashMap<Id, Vec<&'e Entry<'a>>>,
}

fn personal(is_personal: bool) -> Markup {
    html! { @if is_personal { " " span.personal { "personal" } } }
}

fn separated(items: impl IntoIterator<Item = Markup>) -> Markup {
    html! { @for (index, item) in items.into_iter().enumerate() { @if index > 0 { ", " } (item) } }
}

impl<'e, 'a> Tables<'e, 'a> {
    pub fn new(plan: &'a Plan, entries: &'e [Entry<'a>]) -> Self {
        let mut dependants: FxHashMap<Id, Vec<&Entry<'_>>> = FxHashMap::default();
        for entry in entries {
            for (_, id) in &entry.points_at {
                let known = dependants.entry(*id).or_default();
                known.extend(
                    Some(entry).filter(|_| known.last().is_none_or(|it| it.id != entry.id)),
                );
            }
        }
        let entries =
            entries.iter().enumerate().map(|(index, it)| (it.id, (index + 1, it))).collect();
        Self { plan, entries, dependants }
    }

    fn anchor(&self, entry: &Entry<'_>) -> String {
        format!("table-{}", self.entries[&entry.id].0)
    }

    pub fn link(&self, entry: &Entry<'_>) -> Markup {
        html! { a class=(entry.family) href={ "#" (self.anchor(entry)) } { (entry.table.object.name) } }
    }

    pub fn source_link(&self, stage: StageIx) -> Markup {
        html! { a href={ "#source-" (stage + 1) } { (self.plan.stages[stage].full_name) } }
    }

    pub fn entry(&self, entry: &Entry<'_>, picture: Markup) -> Markup {
        let points_at = entry.points_at.iter().map(|(role, id)| {
            let target = self.entries[id].1;
            html! { (self.link(target)) @if entry.family == "link" && role != target.name { " as " (role) } }
        });
        let (system, own): (Vec<&Field<'_>>, Vec<&Field<'_>>) =
            entry.fields.iter().partition(|it| it.is_system());
        html! {
            section class=(entry.family) id=(self.anchor(entry)) {
                h3 { (entry.name) " " span.kind { (entry.kind) } " " code { (place(entry.table)) } }
                p.described { (entry.table.description) }
                p.facts {
                    @if !entry.points_at.is_empty() {
                        (match entry.family { "link" => "Connects ", "satellite" => "Describes ", _ => "Reads " }) (separated(points_at)) ". "
                    }
                    @if let Some(dependants) = self.dependants.get(&entry.id) {
                        "Used by " (separated(dependants.iter().map(|it| self.link(it)))) ". "
                    }
                    (entry.notes.join(" "))
                }
                (picture)
                table.columns {
                    thead { tr { th { "Column" } th { "Type" } th { "Meaning" } th { "Source" } } }
                    tbody { @for field in own.into_iter().chain(system) { (self.field(field)) } }
                }
            }
        }
    }

    fn field(&self, field: &Field<'_>) -> Markup {
        let column = field.column;
        html! {
            tr.system[field.is_system()] {
                th scope="row" { (column.name) (personal(field.is_personal)) }
                td { (column.column_type) }
                td { (field.purpose) div.described { (column.description) } }
                td {
                    @if let Some(original) = &field.copy_of { div { (original) } }
                    @for source in &field.sources {
                        @let stage = &self.plan.stages[source.stage];
                        @let names: Vec<&str> = source.columns.iter().map(|it| stage.columns[*it].name.as_str()).collect();
                        div {
                            @if !names.is_empty() { (self.source_link(source.stage)) ": " }
                            @match source.rule.strip_prefix(AS_DELIVERED) {
                                Some(rest) => { (names.join(", ")) span.rule { (rest) } }
                                None => span.rule { (source.rule) },
                            }
                        }
                    }
                }
            }
        }
    }

    pub fn lineage(&self, index: StageIx, lineage: &Lineage<'_, '_>) -> Markup {
        html! {
            section id={ "source-" (index + 1) } {
                h3 { (lineage.stage.full_name) }
                p.described { (lineage.stage.staged.description) }
                p.facts { (lineage.feed) }
                @if let Some(query) = &lineage.stage.query { pre { (query) } }
                table.descents {
                    thead { tr { th { "Column" } th { "Type" } th { "Stored in" } th { "In the keys of" } } }
                    tbody {
                        @for descent in &lineage.columns {
                            tr {
                                th scope="row" { (descent.column.name) (personal(descent.is_personal())) div.described { (descent.column.description) } }
                                td { (descent.column.column_type) }
                                td {
                                    @for (entry, field) in descent.stores() { div { (self.link(entry)) "." (field.column.name) } }
                                    @for words in &descent.uses { div.rule { "It " (words) } }
                                    @if descent.targets.is_empty() && descent.uses.is_empty() { span.rule { "Not loaded" } }
                                }
                                td { (separated(descent.keys().into_iter().map(|it| self.link(it)))) }
                            }
                        }
                    }
                }
            }
        }
    }
}
