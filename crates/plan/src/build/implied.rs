//! The staged tables from which whatever is only drawn is loaded.

use rustc_hash::FxHashMap;
use smol_str::format_smolstr;
use vaultwright_model::{
    self as model, Attribute, Column, DataType, Id, KeyPart, KeySource, Name, Source,
};

use super::keys::Reading;
use super::{Builder, Place};
use crate::{Fault, Feed, Parent};

/// The source that implied tables belong to, and so their schema.
const SOURCE: Name = Name::new_static("stage");

impl<'m> Builder<'m> {
    pub(super) fn add_implied_feeds(&mut self) {
        let mut unmapped: FxHashMap<Parent, Vec<&model::Satellite>> = FxHashMap::default();
        for satellite in self.model.satellites.iter().filter(|it| it.from.is_none()) {
            let parent = satellite
                .parent()
                .and_then(|(kind, name)| *self.parents.get(&(kind, name.as_str()))?);
            if let Some(parent) = parent {
                unmapped.entry(parent).or_default().push(satellite);
            }
        }
        for parent in self.plan.parents() {
            let satellites = unmapped.remove(&parent).unwrap_or_default();
            if !self.written.contains(&parent) || !satellites.is_empty() {
                self.add_implied(parent, &satellites);
            }
        }
    }

    /// A key's columns: a hub's parts, or for a link `ROLE_PART`, then its dependent child keys.
    fn key_columns(&self, parent: Parent) -> Vec<Column> {
        let named = |parts: &'m [KeyPart]| {
            parts.iter().map(|it| Column::new(it.name.clone(), it.data_type))
        };
        match parent {
            Parent::Hub(hub) => named(self.keyed[hub].key).collect(),
            Parent::Link(link) => {
                let of_ends = self.plan.links[link].ends.iter().flat_map(|end| {
                    let columns = self.key_columns(end.target).into_iter();
                    columns.map(|it| {
                        Column::new(format_smolstr!("{}_{}", end.role, it.name), it.data_type)
                    })
                });
                of_ends.chain(named(&self.links[link].child_key)).collect()
            }
        }
    }

    fn add_implied(&mut self, parent: Parent, satellites: &[&model::Satellite]) {
        let (id, name, own_attributes) = match parent {
            Parent::Hub(hub) => {
                let keyed = self.keyed[hub];
                (keyed.id, keyed.name, if keyed.from.is_empty() { keyed.attributes } else { &[] })
            }
            Parent::Link(link) => {
                (self.links[link].id, &self.links[link].name, self.payload_of(link))
            }
        };
        let mut columns = self.key_columns(parent);
        if columns.is_empty() || columns.iter().any(|column| !column.data_type.is_portable()) {
            return;
        }
        let sources: Vec<KeySource> =
            columns.iter().map(|it| KeySource::Column(it.name.clone())).collect();
        self.add_attribute_columns(&mut columns, id, "attributes", own_attributes);
        for satellite in satellites {
            self.add_attribute_columns(
                &mut columns,
                satellite.id,
                "child_key",
                &satellite.child_key,
            );
            self.add_attribute_columns(
                &mut columns,
                satellite.id,
                "attributes",
                &satellite.attributes,
            );
        }
        let source = Source { name: SOURCE, ..Source::default() };
        let table = model::Table { id, name: name.clone(), columns, ..model::Table::default() };
        let stage = self.add_stage(&source, &table.into(), true);
        let Ok(key) =
            self.key_of(parent, name, &sources, Reading { stage, turn: 0 }, Place::of(id))
        else {
            return;
        };
        self.implied.insert(parent, stage);
        match parent {
            Parent::Hub(_) => {
                self.add_feed(parent, Feed { stage, key, is_own: true, payload: Vec::new() })
            }
            Parent::Link(link) => drop(self.add_own_link_feed(link, stage, key)),
        }
    }

    fn add_attribute_columns(
        &mut self,
        columns: &mut Vec<Column>,
        owner: Id,
        field: &str,
        attributes: &[Attribute],
    ) {
        for (index, attribute) in attributes.iter().enumerate() {
            let name = attribute.source_column();
            match columns.iter().find(|column| column.name == *name) {
                None => columns
                    .push(Column::new(name.clone(), attribute.data_type.unwrap_or(DataType::TEXT))),
                Some(column)
                    if attribute.data_type.is_none_or(|stated| stated == column.data_type) => {}
                Some(_) => {
                    let fault = Fault::ImpliedClash { column: name.clone() };
                    self.report(Place::of(owner).field(field).item(index), fault);
                }
            }
        }
    }
}
