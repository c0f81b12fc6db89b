//! New boxes. Each starts with what it needs to load.

use vaultwright_model::{
    Attribute, Delivers, Edit, End, Entity, Hub, Id, KeyPart, Kind, Link, LinkKind, Model, Name,
    Note, Reference, Satellite, SatelliteKind,
};

use super::{Change, Verdict, mapping};
use crate::layout::free_place;
use crate::snap::GRID;
use crate::{Board, Card, Rect, Symbol, Vec2, vec2};

pub const FIRST_ATTRIBUTE: &str = "description";

/// The key that a hub of that name starts with.
pub fn first_key(name: &str) -> Vec<KeyPart> {
    vec![KeyPart::named(format!("{name}_key"))]
}

/// Whether it is one that a new box starts with, untouched.
pub fn is_placeholder(attribute: &Attribute) -> bool {
    let stem = attribute
        .name
        .trim_end_matches(|letter: char| letter.is_ascii_digit())
        .trim_end_matches('_');
    stem == FIRST_ATTRIBUTE && *attribute == Attribute::named(attribute.name.clone())
}

/// Hubs, links and reference tables share the names of key columns and implied staged tables.
pub fn unused_parent_name(model: &Model, wanted: &str) -> Name {
    let parents = model.entities().filter(|entity| entity.kind().is_parent());
    let taken: Vec<Name> = parents.map(|entity| entity.name().clone()).collect();
    Model::unused_among(wanted, |name| taken.iter().any(|other| other.eq_ignore_ascii_case(name)))
}

pub fn new_link(model: &Model, wanted: &str, kind: LinkKind) -> Link {
    let attributes = if kind == LinkKind::Transactional {
        vec![Attribute::named(FIRST_ATTRIBUTE)]
    } else {
        Vec::new()
    };
    Link { name: unused_parent_name(model, wanted), kind, attributes, ..Link::default() }
}

/// With a parent that has a source table, it takes that table's unused columns.
pub fn new_satellite(model: &Model, symbol: Symbol, parent: Option<&Entity>) -> Satellite {
    let kind = if let Symbol::Satellite(kind) = symbol { kind } else { SatelliteKind::Plain };
    let suffix = match kind {
        SatelliteKind::Effectivity => "effectivity",
        SatelliteKind::Status => "status",
        SatelliteKind::RecordTracking => "tracking",
        _ if symbol == Symbol::MultiActive => "items",
        SatelliteKind::Plain | SatelliteKind::NonHistorised => "details",
    };
    let wanted = parent.map_or("satellite".into(), |parent| format!("{}_{suffix}", parent.name()));
    let mut satellite = Satellite {
        name: model.unused_name(Kind::Satellite, &wanted),
        kind,
        ..Satellite::default()
    };
    satellite.set_parent(parent.map(|parent| (parent.kind(), parent.name().clone())));
    if kind.has_attributes() {
        // Drawn satellites of one parent share a staged table, so each needs a column of its own.
        let siblings = model
            .satellites
            .iter()
            .filter(|it| it.parent() == satellite.parent() && it.from.is_none());
        let own = parent.into_iter().flat_map(Entity::attributes);
        let taken: Vec<&Name> =
            siblings.flat_map(|it| &it.attributes).chain(own).map(|it| &it.name).collect();
        let name =
            Model::unused_among(FIRST_ATTRIBUTE, |name| taken.iter().any(|other| *other == name));
        satellite.attributes.push(Attribute::named(name));
    }
    if symbol == Symbol::MultiActive {
        satellite.child_key.push(Attribute::named("item_no"));
        // An implied staged table is ours to define. Of a real one, only the user knows.
        satellite.delivers = Some(Delivers::Sets);
    }
    if let Some(parent) = parent {
        mapping::feed_satellite(model, &mut satellite, parent);
    }
    satellite
}

/// Why a satellite of that kind cannot have that parent.
pub fn check_parent(kind: SatelliteKind, parent: &Entity) -> Result<(), String> {
    match parent.kind() {
        Kind::Satellite => {
            Err("A satellite describes a hub, link or reference table, never another satellite."
                .into())
        }
        other if other.is_mart() => Err(format!(
            "A {other} has no satellites of its own. Drag on to one that it should read."
        )),
        Kind::Hub | Kind::Reference if kind == SatelliteKind::Effectivity => {
            Err("An effectivity satellite says when a link held, so its parent is a link.".into())
        }
        _ => Ok(()),
    }
}

/// Where a new box goes.
#[derive(Clone, Copy)]
pub enum Spot {
    At(Vec2),
    /// As near to there as there is room.
    Near(Vec2),
}

impl Board {
    pub(super) fn add(&self, says: String, entity: Entity, spot: Spot) -> Change {
        let (id, detail) = (entity.id(), self.scene.view.detail);
        let card = Card::logical(&entity, detail);
        let at = self.corner_for(spot, card.size);
        let parent = if let Entity::Satellite(it) = &entity { it.parent() } else { None };
        let parent = parent.and_then(|(kind, name)| self.model.find(kind, name));
        let place = self.change_diagram(|diagram| {
            diagram.places.insert(id, detail.store(at));
            diagram.folded.retain(|folded| Some(*folded) != parent.as_ref().map(Entity::id));
        });
        Change {
            created: Some(card),
            ..Change::new(says, Edit::All(vec![Edit::Put(entity), place]))
        }
        .selecting(vec![id])
    }

    pub(super) fn rect_of(&self, entity: &Entity) -> Rect {
        self.scene.node(entity.id()).map_or(Rect::point(self.seen().centre()), |node| node.rect)
    }

    pub(super) fn create(&self, symbol: Symbol, on: Option<&Entity>, at: Vec2) -> Verdict {
        let spot = if on.is_some() { Spot::Near(at) } else { Spot::At(at) };
        match (symbol, on) {
            (Symbol::Satellite(_) | Symbol::MultiActive, Some(parent)) => {
                self.satellite_for(parent, symbol, self.below(parent))
            }
            (
                Symbol::Link(kind @ (LinkKind::Hierarchical | LinkKind::SameAs)),
                Some(hub @ Entity::Hub(_)),
            ) => Ok(self.link_within(hub, kind)),
            (Symbol::Link(kind), Some(hub @ Entity::Hub(_))) => {
                let link = Link {
                    ends: vec![End::to(Kind::Hub, hub.name().clone())],
                    ..new_link(&self.model, "link", kind)
                };
                Ok(self.add(format!("Start a link at {}", hub.name()), link.into(), spot))
            }
            (Symbol::Mart(kind), _) => self.create_mart(kind, on, spot),
            _ => self.create_alone(symbol, spot),
        }
    }

    fn create_alone(&self, symbol: Symbol, spot: Spot) -> Verdict {
        let model = &self.model;
        let entity: Entity = match symbol {
            Symbol::Hub => {
                let name = unused_parent_name(model, "hub");
                Hub { key: first_key(&name), name, ..Hub::default() }.into()
            }
            Symbol::Link(kind) => new_link(model, "link", kind).into(),
            Symbol::Satellite(_) | Symbol::MultiActive => new_satellite(model, symbol, None).into(),
            Symbol::Reference => Reference {
                name: unused_parent_name(model, "codes"),
                key: vec![KeyPart::named("code")],
                attributes: vec![Attribute::named(FIRST_ATTRIBUTE)],
                ..Reference::default()
            }
            .into(),
            Symbol::Mart(kind) => return self.create_mart(kind, None, spot),
            Symbol::Note => return Ok(self.add_note(spot)),
        };
        Ok(self.add(format!("Add a {}", entity.kind()), entity, spot))
    }

    fn add_note(&self, spot: Spot) -> Change {
        let mut note = Note { text: "Note".into(), ..Note::default() };
        let (id, card) = (note.id, Card::note(&note));
        note.at = self.scene.view.detail.store(self.corner_for(spot, card.size));
        let edit = self.change_diagram(|diagram| diagram.notes.push(note));
        Change { created: Some(card), ..Change::new("Add a note", edit) }.selecting(vec![id])
    }

    fn corner_for(&self, spot: Spot, size: Vec2) -> Vec2 {
        let corner = |centre: Vec2| (centre - size * 0.5).rounded_to(GRID);
        match spot {
            Spot::At(centre) => corner(centre),
            Spot::Near(centre) => free_place(corner(centre), size, &self.scene.index),
        }
    }

    pub(super) fn satellite_for(&self, parent: &Entity, symbol: Symbol, spot: Spot) -> Verdict {
        let satellite = new_satellite(&self.model, symbol, Some(parent));
        check_parent(satellite.kind, parent)?;
        Ok(self.add(format!("Add a satellite to {}", parent.name()), satellite.into(), spot))
    }

    pub(super) fn below(&self, entity: &Entity) -> Spot {
        let rect = self.rect_of(entity);
        Spot::Near(vec2(rect.centre().x, rect.max.y + 88.0))
    }

    /// A click on a handle: a satellite on that side.
    pub(crate) fn sprout(&self, id: Id, handle: Vec2) -> Verdict {
        let parent = self.entity(id)?;
        let way = (handle - self.rect_of(&parent).centre()).unit();
        self.satellite_for(
            &parent,
            Symbol::SATELLITE,
            Spot::Near(handle + vec2(way.x * 160.0, way.y * 80.0)),
        )
    }

    /// Adds without a pointer: a satellite to what is selected, a link between the selected hubs,
    /// a bridge along the selected links, anything else where there is room.
    pub fn insert(&self, symbol: Symbol) -> Verdict {
        let selected: Vec<&Entity> = self.selected_entities().collect();
        let are = |kind| selected.iter().all(|entity| entity.kind() == kind);
        let beside =
            self.scene.bounds_of(&self.selection).map(|rect| rect.centre() + vec2(200.0, 0.0));
        let at = beside.unwrap_or(self.seen().centre());
        match (symbol, &selected[..]) {
            (Symbol::Link(kind), [_, _, ..]) if are(Kind::Hub) => {
                Ok(self.link_between(&selected, kind))
            }
            (_, [one]) => self.create(symbol, Some(one), at),
            (Symbol::Mart(Kind::Bridge), [_, _, ..]) if are(Kind::Link) => {
                self.bridge_along(&selected)
            }
            _ => self.create_alone(symbol, Spot::Near(at)),
        }
    }
}
