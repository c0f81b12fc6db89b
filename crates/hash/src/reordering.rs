//! Puts the model's key parts, ends or attributes in the order that another system hashes them in.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vaultwright_model::{Entity, Kind, Model, Name};

use crate::{Hasher, Method, Subject};

/// An entity by its name, and the present positions of what it hashes, in their new order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reordering {
    Hub(Name, Vec<usize>),
    Link(Name, Vec<usize>),
    Satellite(Name, Vec<usize>),
}

impl Reordering {
    /// `method` has its values or ends in that `order` already.
    pub(crate) fn of(
        hasher: &Hasher,
        subject: Subject,
        method: &Method,
        order: &[usize],
    ) -> Option<Self> {
        let plan = &hasher.plan;
        let key = match subject {
            Subject::Key(key) => (hasher.stage, key),
            Subject::Hashdiff(at) => {
                let satellite = &plan.satellites[at];
                let position = |name: &vaultwright_model::Name| {
                    satellite.hashed().position(|it| it.name == *name)
                };
                let order = method.values().into_iter().map(|value| position(&value.name));
                return Some(Self::Satellite(
                    satellite.name.clone(),
                    order.collect::<Option<_>>()?,
                ));
            }
        };
        let hub = plan.hubs.iter().find(|hub| hub.feeds.iter().any(|it| (it.stage, it.key) == key));
        let link =
            plan.links.iter().find(|link| link.feeds.iter().any(|it| (it.stage, it.key) == key));
        (hub.map(|hub| Self::Hub(hub.name.clone(), order.into())))
            .or_else(|| Some(Self::Link(link?.name.clone(), order.into())))
    }

    /// The entity in the new order. `None` where that would move what has a fixed place, such as a
    /// collision code or a child key. A key's mappings are left for the caller to move.
    pub fn applied(&self, model: &Model) -> Option<Entity> {
        let (kind, name, order) = match self {
            Self::Hub(name, order) => (Kind::Hub, name, order),
            Self::Link(name, order) => (Kind::Link, name, order),
            Self::Satellite(name, order) => (Kind::Satellite, name, order),
        };
        let mut entity = model.find(kind, name)?;
        match &mut entity {
            Entity::Hub(hub) => {
                let key = &mut Arc::make_mut(hub).key;
                arrange(order, [key.iter_mut().collect()])?;
            }
            Entity::Link(link) => {
                let link = Arc::make_mut(link);
                let last = link.ends.len();
                let of_ends = match link.child_key.is_empty() {
                    true => order,
                    false => order.strip_suffix(&[last])?,
                };
                arrange(of_ends, [link.ends.iter_mut().collect()])?;
            }
            Entity::Satellite(satellite) => {
                let satellite = Arc::make_mut(satellite);
                let hashed = satellite.attributes.iter_mut().filter(|it| it.in_hashdiff);
                arrange(order, [satellite.child_key.iter_mut().collect(), hashed.collect()])?;
            }
            Entity::Reference(_) | Entity::Mart(_) => return None,
        }
        Some(entity)
    }
}

/// Positions count through all the groups, and no item may leave its own.
fn arrange<T: Clone, const N: usize>(mut order: &[usize], groups: [Vec<&mut T>; N]) -> Option<()> {
    let mut start = 0;
    for group in groups {
        let old: Vec<T> = group.iter().map(|item| T::clone(item)).collect();
        for (item, at) in group.into_iter().zip(order.split_off(..old.len())?) {
            *item = old.get(at.checked_sub(start)?)?.clone();
        }
        start += old.len();
    }
    order.is_empty().then_some(())
}
