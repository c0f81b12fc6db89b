//! Mappings list a key's parts by position, so they must follow when parts come, go or move.

use std::sync::Arc;

use vaultwright_model::{
    Edit, Entity, HubFeed, KeyPart, KeySource, Kind, Link, Model, Name, Table,
};

use crate::guess::Guesser;
use crate::parts::{Part, child_parts, parts_of, parts_of_end};

/// Puts the entity into the model, and keeps every mapping on the key part that it was for.
pub fn change_entity(model: &Model, mut entity: Entity) -> Edit {
    let Some(old) = model.entity(entity.id()) else { return Edit::Put(entity) };
    if let (Entity::Link(old), Entity::Link(new)) = (&old, &mut entity)
        && !names(&old.child_key).eq(names(&new.child_key))
    {
        for feed in Arc::make_mut(new).from.iter_mut().filter(|it| it.child_key.is_empty()) {
            feed.child_key = names(&old.child_key).map(KeySource::Column).collect();
        }
    }
    if keeps_positions(&shape(&old), &shape(&entity)) {
        return Edit::Put(entity);
    }
    let mut changed = model.clone();
    changed.apply(Edit::Put(entity));
    let change = Change { before: model, after: &changed };
    let followers: Vec<Edit> = (changed.entities())
        .filter_map(|it| Some(change.follow(it.clone())).filter(|followed| *followed != it))
        .map(Edit::Put)
        .collect();
    changed.apply(Edit::All(followers));
    Edit::Replace(Arc::new(changed))
}

fn names(key: &[KeyPart]) -> impl Iterator<Item = Name> {
    key.iter().map(|part| part.name.clone())
}

/// A key's parts and a link's ends: each one's name, and what it points at.
type Shape = Vec<(Name, Option<(Kind, Name)>)>;

fn shape(entity: &Entity) -> Shape {
    let (ends, key) = match entity {
        Entity::Hub(hub) => (&[][..], &hub.key[..]),
        Entity::Reference(reference) => (&[][..], &reference.key[..]),
        Entity::Link(link) => (&link.ends[..], &link.child_key[..]),
        Entity::Satellite(_) | Entity::Mart(_) => return Vec::new(),
    };
    let ends = ends.iter().map(|it| (it.role_name(), it.target().map(|to| (to.0, to.1.clone()))));
    ends.chain(names(key).map(|name| (name, None))).collect()
}

/// Whether nothing has changed but, at most, one name.
fn keeps_positions(old: &Shape, new: &Shape) -> bool {
    let pairs = || old.iter().zip(new);
    old.len() == new.len()
        && pairs().all(|(old, new)| old.1 == new.1)
        && pairs().filter(|(old, new)| old.0 != new.0).count() <= 1
}

struct Change<'a> {
    before: &'a Model,
    after: &'a Model,
}

impl Change<'_> {
    fn follow(&self, mut entity: Entity) -> Entity {
        let (kind, name) = (entity.kind(), entity.name().clone());
        let follow_feeds = |feeds: &mut [HubFeed]| {
            for feed in feeds {
                self.follow_key(kind, &name, &feed.table, &mut feed.key);
            }
        };
        match &mut entity {
            Entity::Hub(hub) => follow_feeds(&mut Arc::make_mut(hub).from),
            Entity::Reference(reference) => follow_feeds(&mut Arc::make_mut(reference).from),
            Entity::Link(link) => self.follow_link(Arc::make_mut(link)),
            Entity::Satellite(satellite) if !satellite.key.is_empty() => {
                let old = satellite.clone();
                if let (Some((kind, parent)), Some(table)) = (old.parent(), &old.from) {
                    self.follow_key(kind, parent, table, &mut Arc::make_mut(satellite).key);
                }
            }
            Entity::Satellite(_) | Entity::Mart(_) => {}
        }
        entity
    }

    fn follow_key(&self, kind: Kind, name: &Name, table: &Name, key: &mut Vec<KeySource>) {
        let (old, new) = (parts_of(self.before, kind, name), parts_of(self.after, kind, name));
        realign(key, &old, &new, &mut Guesser::new(self.after, table));
    }

    fn follow_link(&self, link: &mut Link) {
        let Some(Entity::Link(old)) = self.before.entity(link.id) else { return };
        let children = child_parts(link);
        for feed in &mut link.from {
            let mut guesser = Guesser::new(self.after, &feed.table);
            if old.ends != link.ends {
                feed.keys.retain(|role, _| link.ends.iter().any(|end| end.role_name() == *role));
            }
            for end in &link.ends {
                let role = end.role_name();
                let was = old.ends.iter().find(|old| old.role_name() == role);
                let before = was.map(|end| parts_of_end(self.before, end)).unwrap_or_default();
                let key = feed.keys.entry(role).or_default();
                realign(key, &before, &parts_of_end(self.after, end), &mut guesser);
            }
            realign(&mut feed.child_key, &child_parts(&old), &children, &mut guesser);
        }
    }
}

fn realign(key: &mut Vec<KeySource>, old: &[Part], new: &[Part], guesser: &mut Guesser) {
    old.iter().zip(&*key).for_each(|(part, source)| guesser.keep(part, source));
    if old == new {
        return;
    }
    let source = |part: &Part| {
        let is_it =
            |it: &Part| (&it.roles, &it.owner, &it.name) == (&part.roles, &part.owner, &part.name);
        let kept = old.iter().position(is_it).and_then(|at| key.get(at));
        kept.cloned().unwrap_or_else(|| guesser.part(part))
    };
    *key = new.iter().map(source).collect();
}

/// Puts the table back into its source. Where it differs in one column's name, that is a rename,
/// which the mappings follow.
pub fn change_table(model: &Model, table: Table) -> Edit {
    let Some((source, old)) = model.table_by_id(table.id) else { return Edit::All(Vec::new()) };
    let is_as_long = old.column_names().count() == table.column_names().count();
    let changes: Vec<_> =
        old.column_names().zip(table.column_names()).filter(|it| it.0 != it.1).collect();
    match changes[..] {
        [(from, to)] if is_as_long => {
            Edit::RenameColumn { table: table.id, from: from.clone(), to: to.clone() }
        }
        _ => Edit::PutTable { source: source.name.clone(), table: table.into() },
    }
}
