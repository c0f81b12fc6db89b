//! The key mappings of a model, wherever they are written.

use std::sync::Arc;

use crate::change::{item, key_parts_mut};
use crate::prelude::*;

/// One list of key sources.
pub struct Mapping<'e> {
    pub table: &'e Name,
    pub key: &'e [KeySource],
    /// Whose key it gives. `None` for a link's dependent child keys, or where that is unclear.
    pub of: Option<(Kind, &'e Name)>,
    feed: Option<usize>,
    field: &'static str,
    role: Option<&'e Name>,
}

impl Mapping<'_> {
    pub fn at(&self) -> Vec<Step> {
        let mut at = self.feed.map_or(path![], |feed| path!["from", feed]);
        at.push(self.field.into());
        at.extend(self.role.cloned().map(Step::Field));
        at
    }
}

pub fn each<'e>(entity: &'e Entity, mut visit: impl FnMut(Mapping<'e>)) {
    let mut of_feeds = |feeds: &'e [HubFeed]| {
        for (index, HubFeed { table, key }) in feeds.iter().enumerate() {
            let of = Some((entity.kind(), entity.name()));
            visit(Mapping { table, key, of, feed: Some(index), field: "key", role: None });
        }
    };
    match entity {
        Entity::Hub(hub) => of_feeds(&hub.from),
        Entity::Reference(reference) => of_feeds(&reference.from),
        Entity::Link(link) => {
            for (index, LinkFeed { table, keys, child_key }) in link.from.iter().enumerate() {
                let feed = Some(index);
                for (role, key) in keys {
                    let of =
                        link.ends.iter().find(|end| end.role_name() == *role).and_then(End::target);
                    visit(Mapping { table, key, of, feed, field: "keys", role: Some(role) });
                }
                visit(Mapping {
                    table,
                    key: child_key,
                    of: None,
                    feed,
                    field: "child_key",
                    role: None,
                });
            }
        }
        Entity::Mart(_) => {}
        Entity::Satellite(satellite) => {
            if let Some(table) = satellite.from.as_ref().filter(|_| !satellite.key.is_empty()) {
                let (key, of) = (&satellite.key, satellite.parent());
                visit(Mapping { table, key, of, feed: None, field: "key", role: None });
            }
        }
    }
}

pub fn at_mut<'e>(entity: &'e mut Entity, at: &[Step]) -> Option<&'e mut Vec<KeySource>> {
    match entity {
        Entity::Hub(hub) => Some(&mut Arc::make_mut(hub).from.get_mut(item(at)?)?.key),
        Entity::Reference(it) => Some(&mut Arc::make_mut(it).from.get_mut(item(at)?)?.key),
        Entity::Mart(_) => None,
        Entity::Satellite(satellite) => Some(&mut Arc::make_mut(satellite).key),
        Entity::Link(link) => {
            let feed = Arc::make_mut(link).from.get_mut(item(at)?)?;
            match &at[2..] {
                [_, Step::Field(role)] => feed.keys.get_mut(role),
                [Step::Field(field)] if field == "child_key" => Some(&mut feed.child_key),
                _ => None,
            }
        }
    }
}

impl Review<'_> {
    /// The mapping that a problem is about, and the parent whose key it gives.
    pub fn mapping_of(&self, problem: &Problem) -> Option<(Mapping<'_>, Parent)> {
        let mut found = None;
        each(self.entity(problem.subject)?, |mapping| {
            if mapping.at() == problem.at {
                found = Some(mapping);
            }
        });
        let (kind, name) = found.as_ref()?.of?;
        Some((found?, self.planned(self.find(kind, name)?.id())?))
    }

    /// Changes a hub's key, and in step with it that stretch of every mapping that gives the key.
    pub fn rekeyed(
        &self,
        hub: usize,
        change_parts: impl FnOnce(&mut Vec<KeyPart>),
        change_sources: impl Fn(&Name, &mut Vec<KeySource>),
    ) -> Edit {
        let owner = self.parent(Parent::Hub(hub));
        let length = owner.key_parts().len();
        let mut stack = vec![Parent::Hub(hub)];
        // Each link comes after those that it stands on.
        for (index, link) in self.plan.links.iter().enumerate() {
            if link.ends.iter().any(|end| stack.contains(&end.target)) {
                stack.push(Parent::Link(index));
            }
        }
        let mut change_parts = Some(change_parts);
        let mut edits = Vec::new();
        for entity in self.model.entities() {
            let mut new = entity.clone();
            each(&entity, |mapping| {
                let is_target = |it: &&Parent| {
                    Some((self.parent(**it).kind(), self.parent(**it).name())) == mapping.of
                };
                let Some(target) = stack.iter().find(is_target) else { return };
                let flat = self.flat_key(*target);
                let Some(key) = at_mut(&mut new, &mapping.at()).filter(|it| it.len() == flat.len())
                else {
                    return;
                };
                let own = (0..flat.len()).filter(|at| flat[*at].0 == Parent::Hub(hub));
                for start in own.step_by(length.max(1)).collect::<Vec<_>>().into_iter().rev() {
                    let mut stretch = key[start..start + length].to_vec();
                    change_sources(mapping.table, &mut stretch);
                    key.splice(start..start + length, stretch);
                }
            });
            if entity.id() == owner.id()
                && let Some((change, parts)) = change_parts.take().zip(key_parts_mut(&mut new))
            {
                change(parts);
            }
            if new != entity {
                edits.push(Edit::Put(new));
            }
        }
        Edit::All(edits)
    }
}
