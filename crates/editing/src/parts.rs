//! The parts of a key, in the order in which mappings list them.

use vaultwright_model::{End, Entity, KeyPart, Kind, Link, Model, Name};

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The roles that lead to it through links, outermost first.
    pub roles: Vec<Name>,
    /// The hub or reference table whose key it is part of, or the link whose child key it is.
    pub owner: (Kind, Name),
    pub name: Name,
    /// Its position in its owner's key, and that key's length.
    pub place: (usize, usize),
}

/// For a link: its ends' parts, end after end, then its child keys.
pub fn parts_of(model: &Model, kind: Kind, name: &Name) -> Vec<Part> {
    gather(model, kind, name, &mut Vec::new())
}

pub fn parts_of_end(model: &Model, end: &End) -> Vec<Part> {
    through(model, end, &mut Vec::new())
}

pub(crate) fn child_parts(link: &Link) -> Vec<Part> {
    own(Kind::Link, &link.name, &link.child_key)
}

fn gather(model: &Model, kind: Kind, name: &Name, within: &mut Vec<Name>) -> Vec<Part> {
    match model.find(kind, name) {
        Some(Entity::Hub(hub)) => own(kind, name, &hub.key),
        Some(Entity::Reference(reference)) => own(kind, name, &reference.key),
        // A circle of links has no key.
        Some(Entity::Link(link)) if !within.contains(name) => {
            within.push(name.clone());
            let ends = link.ends.iter().flat_map(|end| through(model, end, within));
            let parts = ends.chain(child_parts(&link)).collect();
            within.pop();
            parts
        }
        _ => Vec::new(),
    }
}

fn through(model: &Model, end: &End, within: &mut Vec<Name>) -> Vec<Part> {
    let Some((kind, name)) = end.target() else { return Vec::new() };
    let mut parts = gather(model, kind, name, within);
    parts.iter_mut().for_each(|part| part.roles.insert(0, end.role_name()));
    parts
}

fn own(kind: Kind, owner: &Name, key: &[KeyPart]) -> Vec<Part> {
    let part = |(index, part): (usize, &KeyPart)| Part {
        roles: Vec::new(),
        owner: (kind, owner.clone()),
        name: part.name.clone(),
        place: (index, key.len()),
    };
    key.iter().enumerate().map(part).collect()
}
