//! Pieces from which fixes are made.

use std::sync::Arc;

use vaultwright_model::{
    Attribute, Edit, Entity, Id, KeyPart, KeySource, Kind, Link, Name, Satellite, SatelliteKind,
    Settings, Source, Step, Table,
};
use vaultwright_plan::{KeyIx, Origin, Parent, Part, Problem, Stage};

use crate::review::Review;

/// A fix that would not match what is already loaded says so in its label.
pub const CHANGES_KEYS: &str = "(changes hash keys)";
pub const CHANGES_HASHDIFFS: &str = "(changes hashdiffs)";

pub fn changed<T: Clone + Into<Entity>>(entity: &Arc<T>, change: impl FnOnce(&mut T)) -> Edit {
    let mut entity = T::clone(entity);
    change(&mut entity);
    Edit::put(entity)
}

/// `None` where the change finds nothing to work on.
pub fn changed_entity(
    entity: &Entity,
    change: impl FnOnce(&mut Entity) -> Option<()>,
) -> Option<Edit> {
    let mut new = entity.clone();
    change(&mut new)?;
    (new != *entity).then_some(Edit::Put(new))
}

pub fn changed_source(source: &Source, change: impl FnOnce(&mut Source)) -> Edit {
    let mut source = source.clone();
    change(&mut source);
    Edit::PutSource(source.into())
}

/// The position that follows the path's first field.
pub fn item(at: &[Step]) -> Option<usize> {
    if let [_, Step::Item(index), ..] = at { Some(*index) } else { None }
}

pub fn starts_at(at: &[Step], field: &str) -> bool {
    matches!(at.first(), Some(Step::Field(first)) if first == field)
}

pub fn key_parts_mut(entity: &mut Entity) -> Option<&mut Vec<KeyPart>> {
    match entity {
        Entity::Hub(hub) => Some(&mut Arc::make_mut(hub).key),
        Entity::Reference(reference) => Some(&mut Arc::make_mut(reference).key),
        Entity::Link(link) => Some(&mut Arc::make_mut(link).child_key),
        Entity::Satellite(_) | Entity::Mart(_) => None,
    }
}

pub fn attribute_at<'e>(entity: &'e mut Entity, at: &[Step]) -> Option<&'e mut Attribute> {
    if starts_at(at, "attributes") {
        return entity.attributes_mut()?.get_mut(item(at)?);
    }
    let Entity::Satellite(satellite) = entity else { return None };
    Arc::make_mut(satellite).child_key.get_mut(item(at).filter(|_| starts_at(at, "child_key"))?)
}

/// Takes an end off a link, and out of its feeds.
pub fn remove_end(link: &mut Link, index: usize) {
    let role = link.ends.remove(index).role_name();
    if link.ends.iter().all(|end| end.role_name() != role) {
        link.from.iter_mut().for_each(|feed| drop(feed.keys.shift_remove(&role)));
    }
}

/// A key as a mapping would write it, if it is made of named columns and constants.
pub fn written_key(stage: &Stage, key: KeyIx) -> Option<Vec<KeySource>> {
    let written = |part: &Part| match part {
        Part::Constant(value) => Some(KeySource::Value(value.clone())),
        Part::Column(column) => {
            let column = &stage.columns[*column];
            let is_named = matches!(column.origin, Origin::Staged | Origin::Computed(_));
            is_named.then(|| KeySource::Column(column.name.clone()))
        }
    };
    stage.parts(key).into_iter().map(written).collect()
}

impl Review<'_> {
    pub fn changed_table(&self, id: Id, change: impl FnOnce(&mut Table)) -> Option<Edit> {
        let (source, table) = self.table(id)?;
        let mut table = table.clone();
        change(&mut table);
        Some(Edit::PutTable { source: source.name.clone(), table: table.into() })
    }

    pub fn changed_settings(&self, change: impl FnOnce(&mut Settings)) -> Edit {
        let mut settings = Settings::clone(&self.model.settings);
        change(&mut settings);
        Edit::Settings(settings.into())
    }

    pub fn changed_link(&self, problem: &Problem, change: impl FnOnce(&mut Link)) -> Option<Edit> {
        Some(changed(self.link(problem.subject)?, change))
    }

    pub fn changed_satellite(
        &self,
        problem: &Problem,
        change: impl FnOnce(&mut Satellite),
    ) -> Option<Edit> {
        Some(changed(self.satellite(problem.subject)?, change))
    }

    /// A satellite of that parent, with a free name and nothing in it.
    pub fn new_satellite(&self, parent: &Entity, suffix: &str, from: Option<Name>) -> Satellite {
        let name = self.unused_name(Kind::Satellite, &format!("{}_{suffix}", parent.name()));
        let mut satellite =
            Satellite { name, from, derived: parent.is_derived(), ..Satellite::default() };
        satellite.set_parent(Some((parent.kind(), parent.name().clone())));
        satellite
    }

    /// An effectivity satellite on the link's first feed.
    pub fn effectivity_for(&self, link: &Arc<Link>) -> Edit {
        let from = link.from.first().map(|feed| feed.table.clone());
        let satellite = self.new_satellite(&Entity::Link(link.clone()), "effectivity", from);
        Edit::put(Satellite { kind: SatelliteKind::Effectivity, ..satellite })
    }

    /// The names of a parent's key parts, end after end, each with the hub or link that owns it.
    pub fn flat_key(&self, parent: Parent) -> Vec<(Parent, &KeyPart)> {
        let ends = match parent {
            Parent::Link(link) => &self.plan.links[link].ends[..],
            Parent::Hub(_) => &[],
        };
        let own = self.parent(parent).key_parts().iter().map(|part| (parent, part));
        ends.iter().flat_map(|end| self.flat_key(end.target)).chain(own).collect()
    }

    /// The table's columns that are named as the key's parts, with or without the role before.
    pub fn key_by_name(&self, parent: Parent, role: &str, table: &Table) -> Option<Vec<KeySource>> {
        let named = |wanted: &str| table.column_names().find(|it| it.eq_ignore_ascii_case(wanted));
        let column = |(_, part): (_, &KeyPart)| {
            let column = named(&format!("{role}_{}", part.name)).or_else(|| named(&part.name))?;
            Some(KeySource::Column(column.clone()))
        };
        let key: Vec<KeySource> =
            self.flat_key(parent).into_iter().map(column).collect::<Option<_>>()?;
        (!key.is_empty()).then_some(key)
    }
}
