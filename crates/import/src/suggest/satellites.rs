//! Satellites: what a table says about a hub or a link, with personal data apart.

use std::sync::Arc;

use vaultwright_model::{Attribute, DataType, Delivers, Feed, Kind, Model, Name, Satellite, Table};

use super::builder::Builder;
use super::columns::{is_change_time, is_volatile, personal};
use super::hubs::key_part;
use crate::words::{is_subset, listed, shortened, snake};

pub struct Parent {
    pub kind: Kind,
    pub name: Name,
}

/// A column's name in the vault: needs no quotes, and is none of the vault's or the platform's own.
pub fn column_name(column: &str) -> String {
    const TAKEN: [&str; 10] = [
        "load_dts",
        "record_source",
        "hashdiff",
        "load_id",
        "ctid",
        "xmin",
        "xmax",
        "cmin",
        "cmax",
        "tableoid",
    ];
    let name = shortened(&snake(column), 56);
    let is_taken = TAKEN.contains(&name.as_str())
        || ["hk_", "dv_", "sqn_"].iter().any(|start| name.starts_with(start));
    if is_taken { format!("source_{name}") } else { name }
}

impl Builder<'_> {
    /// A one-to-one or detail table.
    pub fn add_satellite_table(&mut self, at: usize) {
        let node = &self.nodes[at];
        let mut legs = self.legs(at);
        if legs.is_empty() {
            return;
        }
        let own = legs
            .remove(legs.iter().position(|leg| is_subset(&leg.columns, &node.key)).unwrap_or(0));
        let is_one_to_one = node.table.unique_keys.contains(&own.columns);
        let members: Vec<Name> = node
            .key
            .iter()
            .filter(|name| !is_one_to_one && !own.columns.contains(name))
            .cloned()
            .collect();
        // A member's foreign keys stay attributes: the parent alone does not decide them.
        legs.retain(|_| members.is_empty());
        self.feed_hub(&own.hub, at, own.key.clone());
        let intro = match (node.key.is_empty(), members.is_empty()) {
            (true, _) => format!(
                "The table declares no key, and is taken to hold one row for each {}. ",
                own.hub
            ),
            (_, true) => format!("One row for each {}, so it needs no hub of its own. ", own.hub),
            _ => String::new(),
        };
        let used: Vec<Name> =
            legs.iter().chain([&own]).flat_map(|leg| leg.columns.clone()).collect();
        let parent = Parent { kind: Kind::Hub, name: own.hub.clone() };
        if !self.add_satellites(at, &node.concept, parent, &members, &used, &intro) {
            let label = self.label(Kind::Satellite, &node.concept, at);
            let (hub, from) = (Some(own.hub.clone()), Some(node.full_name.clone()));
            let satellite = Satellite {
                hub,
                from,
                kind: vaultwright_model::SatelliteKind::Status,
                ..Satellite::default()
            };
            self.add(
                at,
                label,
                satellite,
                format!("{intro}It has only keys, so this records which are present."),
                false,
            );
        }
        self.relate(at, &node.concept, own, legs);
    }

    /// The table's columns but for the `used` ones.
    pub fn attributes(&self, at: usize, used: &[Name]) -> Vec<Attribute> {
        let node = &self.nodes[at];
        let personal = personal(node);
        let mut names: Vec<Name> = used.iter().map(|column| key_part(node, column).name).collect();
        let mut attributes = Vec::new();
        for (column, _) in node.columns().filter(|(column, _)| !used.contains(&column.name)) {
            let name = Model::unused_among(&column_name(&column.name), |name| {
                names.iter().any(|known| known == name)
            });
            names.push(name.clone());
            let list = node
                .relations
                .iter()
                .filter(|relation| relation.columns == [column.name.clone()])
                .find_map(|relation| {
                    self.keyed.get(&relation.target).filter(|keyed| {
                        keyed.kind == Kind::Reference && keyed.columns == relation.to
                    })
                });
            let mut attribute = Attribute {
                refers_to: list.map(|list| list.name.clone()),
                personal: personal.contains(&column.name),
                description: column.description.clone(),
                ..Attribute::named(name)
            };
            attribute.set_source_column(column.name.clone());
            attributes.push(attribute);
        }
        attributes
    }

    /// Tells whether the table had anything to put in one.
    pub fn add_satellites(
        &mut self,
        at: usize,
        name: &str,
        parent: Parent,
        members: &[Name],
        used: &[Name],
        intro: &str,
    ) -> bool {
        let node = &self.nodes[at];
        let order = self.order_changes(at, members, used);
        let mut attributes = self.attributes(at, used);
        let child_key: Vec<Attribute> =
            attributes.extract_if(.., |it| members.contains(it.source_column())).collect();
        attributes.retain(|attribute| Some(attribute.source_column()) != order.as_ref());
        let is_noise = |attribute: &Attribute| {
            node.column(attribute.source_column())
                .is_some_and(|column| is_volatile(column, &snake(&column.name)))
        };
        let (personal, mut plain): (Vec<_>, Vec<_>) =
            attributes.into_iter().partition(|attribute| attribute.personal);
        if !plain.iter().all(is_noise) {
            plain
                .iter_mut()
                .filter(|attribute| is_noise(attribute))
                .for_each(|attribute| attribute.in_hashdiff = false);
        }
        // Where the members are personal, or the rest is bookkeeping, there is nothing to keep apart.
        let is_bookkeeping = |attribute: &Attribute| {
            node.column(attribute.source_column())
                .is_some_and(|column| column.data_type == DataType::Uuid)
        };
        let is_one = child_key.iter().any(|part| part.personal)
            || !personal.is_empty() && plain.iter().all(is_bookkeeping);
        let (personal, plain) =
            if is_one { ([personal, plain].concat(), Vec::new()) } else { (personal, plain) };
        let has_plain = !plain.is_empty() || personal.is_empty() && !child_key.is_empty();
        let mut about = String::new();
        if !members.is_empty() {
            about += &format!(
                " A {} has several rows, told apart by {}: multi-active.",
                parent.name,
                listed(members)
            );
        }
        if let Some(order) = order {
            about += &format!(" {order} orders the changes, so late rows fall into place.");
        }
        let groups = [
            (has_plain, name.to_owned(), plain, format!("Keeps the history of what {} says about each {}.", node.table.name, parent.name)),
            (!personal.is_empty(), format!("{name}_personal"), personal, "Personal data by its column names, kept apart so that it can be restricted and erased.".into()),
        ];
        let count = self.items.len();
        for (_, wanted, attributes, reason) in groups.into_iter().filter(|group| group.0) {
            let mut satellite = Satellite {
                from: Some(node.full_name.clone()),
                // Members never end their siblings, so a partial delivery does no harm.
                delivers: (!members.is_empty() && node.table.feed == Feed::Delta)
                    .then_some(Delivers::Members),
                child_key: child_key.clone(),
                attributes,
                ..Satellite::default()
            };
            satellite.set_parent(Some((parent.kind, parent.name.clone())));
            let label = self.label(Kind::Satellite, &wanted, at);
            self.add(at, label, satellite, format!("{intro}{reason}{about}"), node.key.is_empty());
        }
        self.items.len() > count
    }

    /// Makes the table's change timestamp its `ordered_by`. A NULL there would set the row aside.
    fn order_changes(&mut self, at: usize, members: &[Name], used: &[Name]) -> Option<Name> {
        let node = &self.nodes[at];
        if node.table.feed != Feed::Delta || !node.table.ordered_by.is_empty() {
            return None;
        }
        let is_free = |name: &Name| !members.contains(name) && !used.contains(name);
        let (column, _) = node.columns().find(|(column, word)| {
            is_change_time(column, word) && column.not_null && is_free(&column.name)
        })?;
        let table = Table { ordered_by: vec![column.name.clone()], ..Table::clone(node.table) };
        self.ordered.insert(table.id, Arc::new(table));
        Some(column.name.clone())
    }
}
