//! Copy, paste and duplicate. The clipboard holds a small model file, so it can go anywhere.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use vaultwright_model::{
    Diagram, Edit, Entity, Id, KeySource, Kind, Model, Name, Note, Source, Table, file,
};

use super::{Change, Verdict};
use crate::layout::{free_place, settle};
use crate::snap::GRID;
use crate::{Board, Rect, Scene, Vec2, View, text};

/// The source tables that it reads, look-ups included.
fn tables_of(entity: &Entity) -> Vec<&Name> {
    let (tables, keys): (Vec<&Name>, Vec<&KeySource>) = match entity {
        Entity::Hub(it) => (
            it.from.iter().map(|feed| &feed.table).collect(),
            it.from.iter().flat_map(|feed| &feed.key).collect(),
        ),
        Entity::Reference(it) => (
            it.from.iter().map(|feed| &feed.table).collect(),
            it.from.iter().flat_map(|feed| &feed.key).collect(),
        ),
        Entity::Link(it) => (
            it.from.iter().map(|feed| &feed.table).collect(),
            it.from
                .iter()
                .flat_map(|feed| feed.keys.values().flatten().chain(&feed.child_key))
                .collect(),
        ),
        Entity::Satellite(it) => (it.from.iter().collect(), it.key.iter().collect()),
        Entity::Mart(_) => Default::default(),
    };
    let looked_up = keys
        .into_iter()
        .filter_map(|key| if let KeySource::Lookup(it) = key { Some(&it.table) } else { None });
    tables.into_iter().chain(looked_up).collect()
}

/// Lets go of the ends, parents and codes that `exists` does not know.
fn drop_dangling(entity: &mut Entity, exists: impl Fn(Kind, &Name) -> bool) {
    for attribute in entity.attributes_mut().into_iter().flatten() {
        attribute.refers_to.take_if(|name| !exists(Kind::Reference, name));
    }
    match entity {
        Entity::Link(link) => {
            let link = Arc::make_mut(link);
            link.ends.retain(|end| end.target().is_some_and(|(kind, name)| exists(kind, name)));
            for feed in &mut link.from {
                feed.keys.retain(|role, _| link.ends.iter().any(|end| end.role_name() == *role));
            }
        }
        Entity::Satellite(satellite)
            if satellite.parents().any(|(kind, name)| !exists(kind, name)) =>
        {
            Arc::make_mut(satellite).set_parent(None);
        }
        Entity::Mart(mart) => mart.retain_names(|kind, name| exists(kind, name)),
        _ => {}
    }
}

impl Board {
    /// What is selected, with its places and the source tables that it reads, as a model file.
    pub fn copy(&self) -> Option<String> {
        let ids: FxHashSet<Id> =
            self.selected().flat_map(|node| self.folded_into(node).chain([node.id])).collect();
        if ids.is_empty() || self.chosen_edge.is_some() {
            return None;
        }
        let mut part = Model::default();
        let entities: Vec<Entity> =
            self.model.entities().filter(|entity| ids.contains(&entity.id())).collect();
        let tables: FxHashSet<&Name> = entities.iter().flat_map(tables_of).collect();
        for source in &self.model.sources {
            let read =
                source.tables.iter().filter(|table| tables.contains(&source.full_name(table)));
            let source = Source { tables: read.cloned().collect(), ..Source::clone(source) };
            part.sources.extend((!source.tables.is_empty()).then(|| Arc::new(source)));
        }
        part.apply(Edit::All(entities.iter().cloned().map(Edit::Put).collect()));
        let Diagram { places, folded, mut notes, .. } = self.diagram();
        notes.retain(|note| ids.contains(&note.id));
        part.diagrams.push(Arc::new(Diagram { name: Name::default(), places, folded, notes }));
        Some(file::write(&part))
    }

    /// `None` if the text is no model. It lands round `at`, or as near to that as there is room.
    pub fn paste(&self, text: &str, at: Vec2) -> Option<Change> {
        // Most of what is pasted is rows, and may be large.
        text.lines().take(100).find(|line| line.starts_with("format:"))?;
        let mut part = file::read(text).ok()?;
        if let Some(places) = settle(&part) {
            part.apply(places);
        }
        let bounds =
            Scene::of(&part, None, View { detail: self.scene.view.detail, ..View::default() })
                .bounds()?;
        let wanted = Rect::around(at, bounds.size()).min.rounded_to(GRID);
        Some(self.merge(part, free_place(wanted, bounds.size(), &self.scene.index) - bounds.min))
    }

    pub fn duplicate(&self, by: Vec2) -> Verdict {
        let text = self.copy().ok_or("Select something to duplicate.")?;
        Ok(self.merge(file::read(&text).map_err(|error| error.to_string())?, by))
    }

    /// Adds `part`, which was just read and so has ids of its own, under names that are free.
    fn merge(&self, mut part: Model, by: Vec2) -> Change {
        let folded = |entity: &Entity| (entity.kind(), entity.name().to_ascii_lowercase());
        let here: FxHashSet<_> = self.model.entities().map(|entity| folded(&entity)).collect();
        let mut taken: FxHashSet<_> =
            part.entities().map(|entity| folded(&entity)).chain(here.iter().cloned()).collect();
        let clashing: Vec<Id> = part
            .entities()
            .filter(|entity| here.contains(&folded(entity)))
            .map(|it| it.id())
            .collect();
        for id in clashing {
            let Some(entity) = part.entity(id) else { continue };
            let name = Model::unused_among(entity.name(), |name| {
                taken.contains(&(entity.kind(), name.to_ascii_lowercase()))
            });
            taken.insert((entity.kind(), name.to_ascii_lowercase()));
            part.apply(Edit::rename(&entity, name));
        }
        let mut edits = self.missing_tables(&part);
        let known: FxHashMap<_, _> =
            self.model.ids_by_name().into_iter().chain(part.ids_by_name()).collect();
        for mut entity in part.entities() {
            drop_dangling(&mut entity, |kind, name| known.contains_key(&(kind, name.clone())));
            forget_past(&mut entity);
            edits.push(Edit::Put(entity));
        }
        let (detail, pasted) =
            (self.scene.view.detail, part.diagrams.first().cloned().unwrap_or_default());
        let moved = |at| detail.store(detail.show(at) + by);
        let place = self.change_diagram(|diagram| {
            diagram.places.extend(pasted.places.iter().map(|(id, at)| (*id, moved(*at))));
            diagram.folded.extend(&pasted.folded);
            diagram.notes.extend(
                pasted.notes.iter().map(|note| Note { at: moved(note.at), ..note.clone() }),
            );
        });
        let ids: Vec<Id> = part
            .entities()
            .map(|it| it.id())
            .chain(pasted.notes.iter().map(|note| note.id))
            .collect();
        Change::new(format!("Add {}", text::count(ids.len(), "item")), place)
            .after(edits)
            .selecting(ids)
    }

    /// A table that this model has by that name is taken to be the same one.
    fn missing_tables(&self, part: &Model) -> Vec<Edit> {
        let mut edits = Vec::new();
        for source in &part.sources {
            if self.model.sources.iter().all(|own| own.name != source.name) {
                edits.push(Edit::PutSource(Arc::new(Source {
                    tables: Vec::new(),
                    ..Source::clone(source)
                })));
            }
            for table in source
                .tables
                .iter()
                .filter(|table| self.model.table(&source.full_name(table)).is_none())
            {
                let mut table = Table::clone(table);
                table.foreign_keys.retain(|key| {
                    part.table(&key.references).or(self.model.table(&key.references)).is_some()
                });
                edits.push(Edit::PutTable { source: source.name.clone(), table: Arc::new(table) });
            }
        }
        edits
    }
}

/// A copy is new: a migration must not take it for the original, renamed.
fn forget_past(entity: &mut Entity) {
    match entity {
        Entity::Hub(it) => Arc::make_mut(it).was = None,
        Entity::Link(it) => Arc::make_mut(it).was = None,
        Entity::Satellite(it) => Arc::make_mut(it).was = None,
        Entity::Reference(it) => Arc::make_mut(it).was = None,
        Entity::Mart(_) => {}
    }
}
