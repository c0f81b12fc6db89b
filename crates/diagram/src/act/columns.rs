//! Drops of source columns, and of attributes.

use std::sync::Arc;

use vaultwright_model::{
    Attribute, Edit, Entity, Hub, HubFeed, Id, KeyPart, KeySource, Kind, LinkKind, Name, Satellite,
};

use super::create::{Spot, first_key, is_placeholder, new_satellite, unused_parent_name};
use super::{Change, Verdict, mapping};
use crate::{Board, Symbol, Vec2, text};

fn listed(columns: &[Name]) -> String {
    if columns.len() > 3 { text::count(columns.len(), "column") } else { columns.join(", ") }
}

/// `customer` for `customer_no`; the table's name where the column's says nothing.
fn concept<'a>(column: &'a str, table: &'a str) -> &'a str {
    let stem = [
        "_id", "_no", "_key", "_code", "_number", "_ID", "_NO", "_KEY", "_CODE", "ID", "Id", "No",
        "Key", "Code",
    ]
    .iter()
    .find_map(|suffix| column.strip_suffix(suffix));
    stem.filter(|stem| !stem.is_empty()).unwrap_or(table)
}

/// The table that its attributes come from.
pub fn attribute_table(entity: &Entity) -> Option<&Name> {
    match entity {
        Entity::Hub(_) | Entity::Mart(_) => None,
        Entity::Link(link) => link.from.first().map(|feed| &feed.table),
        Entity::Satellite(satellite) => satellite.from.as_ref(),
        Entity::Reference(reference) => reference.from.first().map(|feed| &feed.table),
    }
}

fn key_of(columns: &[Name]) -> Vec<KeyPart> {
    columns.iter().cloned().map(KeyPart::named).collect()
}

fn feed_of(table: &Name, columns: &[Name]) -> HubFeed {
    HubFeed { table: table.clone(), key: columns.iter().cloned().map(KeySource::Column).collect() }
}

impl Board {
    pub(super) fn drop_columns(
        &self,
        table: Id,
        columns: &[Name],
        on: Option<Entity>,
        at: Vec2,
    ) -> Verdict {
        let (source, table) =
            self.model.table_by_id(table).ok_or("That table is no longer in the model.")?;
        let first = columns.first().ok_or("Choose a column to drag.")?;
        let (full_name, list) = (source.full_name(table), listed(columns));
        let Some(target) = on else {
            let wanted = if columns.len() == 1 { concept(first, &table.name) } else { &table.name };
            let name = unused_parent_name(&self.model, wanted);
            let hub = Hub {
                name,
                key: key_of(columns),
                from: vec![feed_of(&full_name, columns)],
                ..Hub::default()
            };
            return Ok(self.add(
                format!("Add a hub with the key {list}"),
                hub.into(),
                Spot::At(at),
            ));
        };
        let attributes: Vec<Attribute> = columns.iter().cloned().map(Attribute::named).collect();
        let is_fed = mapping::is_fed_by(&self.model, &target, &full_name);
        let is_payload = match &target {
            Entity::Link(link) => link.kind == LinkKind::Transactional,
            Entity::Reference(_) => attribute_table(&target) == Some(&full_name),
            other => other.kind() == Kind::Satellite,
        };
        match &target {
            Entity::Mart(mart) => Err(format!("A {} reads the vault, not a source.", mart.kind())),
            _ if is_payload => self.add_attributes(target, Some(&full_name), attributes),
            Entity::Hub(_) | Entity::Reference(_) if !is_fed => {
                self.map_key(target, &full_name, columns)
            }
            Entity::Hub(hub) if hub.from.contains(&feed_of(&full_name, columns)) => {
                Err(format!("{list} is already the key of {}.", hub.name))
            }
            _ => {
                let feed = mapping::feed_parent(&self.model, &target, &full_name)?;
                let blank = new_satellite(&self.model, Symbol::SATELLITE, Some(&target));
                let satellite = Satellite { from: Some(full_name), attributes, ..blank };
                let says = format!("Add a satellite with {list} to {}", target.name());
                Ok(self.add(says, satellite.into(), self.below(&target)).after(feed))
            }
        }
    }

    fn map_key(&self, mut target: Entity, table: &Name, columns: &[Name]) -> Verdict {
        let (id, name) = (target.id(), target.name().clone());
        let is_drawn = !mapping::is_fed(&self.model, &target);
        if let Some(attributes) = target.attributes_mut().filter(|_| is_drawn) {
            attributes.retain(|attribute| !is_placeholder(attribute));
        }
        let (key, from) = match &mut target {
            Entity::Hub(hub) => {
                let hub = Arc::make_mut(hub);
                (&mut hub.key, &mut hub.from)
            }
            Entity::Reference(reference) => {
                let reference = Arc::make_mut(reference);
                (&mut reference.key, &mut reference.from)
            }
            _ => return Err(format!("{name} has no business key.")),
        };
        if key.is_empty() || (is_drawn && *key == first_key(&name)) {
            *key = key_of(columns);
        } else if key.len() != columns.len() {
            let parts = text::count(key.len(), "part");
            return Err(format!(
                "The key of {name} has {parts}, so it takes {}.",
                text::count(key.len(), "column")
            ));
        }
        from.push(feed_of(table, columns));
        Ok(Change::new(
            format!("Take the key of {name} from {}", listed(columns)),
            Edit::Put(target),
        )
        .selecting(vec![id]))
    }

    /// `table` is where the attributes come from, unless they are only drawn.
    fn add_attributes(
        &self,
        mut target: Entity,
        table: Option<&Name>,
        new: Vec<Attribute>,
    ) -> Verdict {
        let (id, name) = (target.id(), target.name().clone());
        let mut first = Vec::new();
        if matches!(&target, Entity::Satellite(satellite) if !satellite.kind.has_attributes()) {
            return Err(format!(
                "{name} records only when things held, so it takes no attributes."
            ));
        }
        match (attribute_table(&target), table) {
            (own, table) if own == table => {}
            (Some(own), _) => {
                return Err(format!(
                    "{name} loads from {own}, and takes only that table's columns. Give another source a satellite of its own."
                ));
            }
            (None, table) => {
                first = self.give_table(&mut target, table.cloned().unwrap_or_default())?
            }
        }
        let attributes = target
            .attributes_mut()
            .ok_or("A hub holds only keys. Attributes go in a satellite.")?;
        let is_there =
            |new: &Attribute| attributes.iter().any(|old| old.name.eq_ignore_ascii_case(&new.name));
        let (old, new): (Vec<Attribute>, Vec<Attribute>) = new.into_iter().partition(is_there);
        let names = |attributes: &[Attribute]| {
            listed(&attributes.iter().map(|it| it.name.clone()).collect::<Vec<_>>())
        };
        if new.is_empty() && first.is_empty() {
            return Err(format!("{name} already has {}.", names(&old)));
        }
        let says = format!("Add {} to {name}", names(if new.is_empty() { &old } else { &new }));
        attributes.extend(new);
        Ok(Change::new(says, Edit::Put(target)).after(first).selecting(vec![id]))
    }

    /// Makes what was only drawn load from `table`. Returns the edits that this takes.
    fn give_table(&self, target: &mut Entity, table: Name) -> Result<Vec<Edit>, String> {
        let mut edits = Vec::new();
        if let Entity::Satellite(satellite) = target {
            if let Some(parent) =
                satellite.parent().and_then(|(kind, name)| self.model.find(kind, name))
            {
                edits = mapping::feed_parent(&self.model, &parent, &table)?;
            }
            let satellite = Arc::make_mut(satellite);
            (satellite.from, satellite.delivers) = (Some(table), None);
        } else if let Some(Edit::Put(fed)) =
            mapping::feed_parent(&self.model, target, &table)?.pop()
        {
            *target = fed;
        }
        if let Some(attributes) = target.attributes_mut() {
            attributes.retain(|attribute| !is_placeholder(attribute));
        }
        edits.push(Edit::Put(target.clone()));
        Ok(edits)
    }

    pub(super) fn move_attribute(
        &self,
        owner: Entity,
        index: usize,
        on: Option<Entity>,
        at: Vec2,
    ) -> Verdict {
        let mut rest = owner.clone();
        let attributes =
            rest.attributes_mut().filter(|it| index < it.len()).ok_or("That attribute is gone.")?;
        let name = attributes[index].name.clone();
        if let Some(Entity::Reference(codes)) = on.as_ref().filter(|on| on.id() != owner.id()) {
            attributes[index].refers_to = Some(codes.name.clone());
            return Ok(Change::new(
                format!("Say that {name} holds codes of {}", codes.name),
                Edit::Put(rest),
            ));
        }
        let attribute = attributes.remove(index);
        let caution =
            attributes.is_empty().then_some("This leaves its satellite with no attribute.");
        let Entity::Satellite(satellite) = &owner else {
            return Err("Only a satellite's attributes can move.".into());
        };
        let change = match on {
            Some(Entity::Satellite(other)) if other.id == satellite.id => {
                return Err("Drop it on another satellite, or on empty space for a new one.".into());
            }
            Some(Entity::Satellite(other)) => {
                let change = self.add_attributes(
                    Entity::Satellite(other.clone()),
                    satellite.from.as_ref(),
                    vec![attribute],
                )?;
                Change { says: format!("Move {name} to {}", other.name), ..change }
            }
            Some(other) => {
                return Err(format!(
                    "{} is a {}. Drop {name} on a satellite.",
                    other.name(),
                    other.kind()
                ));
            }
            None => {
                let stem = satellite.parent().map_or(&satellite.name, |(_, parent)| parent);
                let split = Satellite {
                    id: Id::fresh(),
                    name: self.model.unused_name(Kind::Satellite, &format!("{stem}_{name}")),
                    was: None,
                    description: Name::default(),
                    attributes: vec![attribute],
                    ..Satellite::clone(satellite)
                };
                self.add(format!("Move {name} to a new satellite"), split.into(), Spot::At(at))
            }
        };
        Ok(Change { caution, ..change }.after(vec![Edit::Put(rest)]))
    }
}
