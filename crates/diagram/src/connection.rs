//! The model as a graph.

use rustc_hash::{FxHashMap, FxHashSet};
use vaultwright_model::{Entity, Id, Kind, Mart, Model, Name};

#[derive(Clone, Debug, PartialEq)]
pub struct Connection {
    /// What is pointed at: the hub of an end, a parent, a reference table.
    pub target: Id,
    /// The entity that states the connection.
    pub owner: Id,
    pub tie: Tie,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tie {
    End {
        index: usize,
        role: Option<Name>,
        driving: bool,
    },
    Parent,
    /// Attributes that hold a reference table's codes.
    Codes,
    /// What a PIT, bridge, dimension or fact reads.
    Reads,
}

impl Connection {
    /// Whether it is the same edge, though its role may have changed, or whether it drives.
    pub fn is(&self, other: &Self) -> bool {
        let is_alike = match (&self.tie, &other.tie) {
            (Tie::End { index, .. }, Tie::End { index: other, .. }) => index == other,
            (tie, other) => tie == other,
        };
        is_alike && (self.owner, self.target) == (other.owner, other.target)
    }
}

/// Leaves out what points at nothing.
pub fn connections(model: &Model) -> Vec<Connection> {
    let mut ids: FxHashMap<(Kind, &Name), Id> = FxHashMap::default();
    let marts: Vec<Mart> = model.marts().collect();
    // Only a mart points at a satellite.
    for (id, kind, name) in model.names().filter(|it| it.1 != Kind::Satellite || !marts.is_empty())
    {
        ids.entry((kind, name)).or_insert(id);
    }
    let mut all = Vec::with_capacity(2 * model.links.len() + model.satellites.len());
    let mut add = |(kind, name): (Kind, &Name), owner: Id, tie: Tie| {
        if let Some(&target) = ids.get(&(kind, name)).filter(|id| **id != owner) {
            all.push(Connection { target, owner, tie });
        }
    };
    for link in &model.links {
        for (index, end) in link.ends.iter().enumerate() {
            let Some(target) = end.target() else { continue };
            add(target, link.id, Tie::End { index, role: end.role.clone(), driving: end.driving });
        }
    }
    for satellite in &model.satellites {
        satellite.parents().for_each(|parent| add(parent, satellite.id, Tie::Parent));
    }
    if !model.references.is_empty() {
        for entity in model.entities() {
            let mut tables: Vec<&Name> =
                entity.attributes().iter().filter_map(|it| it.refers_to.as_ref()).collect();
            tables.sort();
            tables.dedup();
            tables
                .into_iter()
                .for_each(|name| add((Kind::Reference, name), entity.id(), Tie::Codes));
        }
    }
    for mart in &marts {
        let owner = Entity::Mart(mart.clone()).id();
        let mut read: Vec<(Kind, &Name)> = mart.base().into_iter().chain(mart.parts()).collect();
        read.sort();
        read.dedup();
        read.into_iter().for_each(|target| add(target, owner, Tie::Reads));
    }
    all
}

/// Those entities, all that they are connected to, and the far ends of their links.
pub fn neighbourhood(connections: &[Connection], of: &[Id]) -> FxHashSet<Id> {
    let chosen: FxHashSet<Id> = of.iter().copied().collect();
    let touching =
        connections.iter().filter(|it| chosen.contains(&it.owner) || chosen.contains(&it.target));
    let mut near: FxHashSet<Id> = touching.flat_map(|it| [it.owner, it.target]).collect();
    let ends = connections.iter().filter(|it| matches!(it.tie, Tie::End { .. }));
    let far: Vec<Id> = ends.filter(|it| near.contains(&it.owner)).map(|it| it.target).collect();
    near.extend(far.into_iter().chain(chosen));
    near
}
