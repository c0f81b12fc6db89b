//! Connecting and disconnecting, and the rules that a connection would break.

use std::sync::Arc;

use vaultwright_model::{Edit, End, Entity, Id, Kind, Link, LinkKind, Model, Name, Satellite};

use super::create::{Spot, check_parent, new_link};
use super::{Change, Verdict, mapping};
use crate::{Board, Connection, Rect, Tie, vec2};

/// An end whose hub is there already gets a role, and so does that other end.
fn add_end(link: &mut Link, target: &Entity) {
    let mut end = End::to(target.kind(), target.name().clone());
    let twins: Vec<usize> =
        (0..link.ends.len()).filter(|it| link.ends[*it].target() == end.target()).collect();
    let words = match link.kind {
        LinkKind::Hierarchical => ["parent", "child"],
        LinkKind::SameAs => ["master", "duplicate"],
        LinkKind::Standard | LinkKind::Transactional => ["first", "second"],
    };
    let role = |link: &Link, wanted: &str| {
        Model::unused_among(wanted, |role| {
            link.name == role || link.ends.iter().any(|end| end.role_name() == role)
        })
    };
    if let Some(&twin) = twins.first() {
        if link.ends[twin].role.is_none() {
            let (old, new) = (
                link.ends[twin].role_name(),
                role(link, &format!("{}_{}", words[0], target.name())),
            );
            for feed in &mut link.from {
                if let Some(index) = feed.keys.get_index_of(&old) {
                    let _ = feed.keys.replace_index(index, new.clone());
                }
            }
            link.ends[twin].role = Some(new);
        }
        end.role = Some(role(link, &format!("{}_{}", words[1], target.name())));
    } else {
        end.role = Some(role(link, target.name())).filter(|role| role != target.name());
    }
    link.ends.push(end);
}

impl Board {
    pub(super) fn connect(&self, source: &Entity, target: &Entity) -> Verdict {
        use Entity::{Hub, Link, Mart, Reference, Satellite};
        match (source, target) {
            (Hub(one), Hub(other)) if one.id == other.id => {
                Ok(self.link_within(source, LinkKind::Hierarchical))
            }
            _ if source.id() == target.id() => {
                Err("Drag on to another box, or to empty space.".into())
            }
            (Mart(mart), other) | (other, Mart(mart)) => self.connect_mart(mart, other),
            (Hub(_), Hub(_)) => Ok(self.link_between(&[source, target], LinkKind::Standard)),
            (Satellite(satellite), parent) | (parent, Satellite(satellite)) => {
                self.adopt(satellite, parent)
            }
            (Reference(_), _) | (_, Reference(_)) => {
                Err("Reference data is no end of a link. Drag an attribute on to the \
                 reference table to say that it holds its codes."
                    .into())
            }
            (end, Link(link)) | (Link(link), end) => self.extend(link, end),
        }
    }

    fn link_of(&self, name: &str, kind: LinkKind, ends: &[&Entity]) -> Link {
        let mut link = new_link(&self.model, name, kind);
        ends.iter().for_each(|end| add_end(&mut link, end));
        mapping::feed_link(&self.model, &mut link);
        link
    }

    pub(super) fn link_between(&self, hubs: &[&Entity], kind: LinkKind) -> Change {
        let names: Vec<&str> = hubs.iter().map(|hub| hub.name().as_str()).collect();
        let link = self.link_of(&names.join("_"), kind, hubs);
        let targets = |link: &Link| {
            let mut names: Vec<Option<Name>> =
                link.ends.iter().map(|end| end.hub.clone()).collect();
            names.sort();
            names
        };
        let is_twin = self.model.links.iter().any(|other| targets(other) == targets(&link));
        let centres = hubs.iter().map(|hub| Rect::point(self.rect_of(hub).centre()));
        let spot = Spot::Near(Rect::enclosing(centres).unwrap_or_default().centre());
        let says = format!("Link {}", names.join(" and "));
        let caution = is_twin.then_some(
            "Another link has the same ends: give this one roles if it means something else.",
        );
        Change { caution, ..self.add(says, link.into(), spot) }
    }

    pub(super) fn link_within(&self, hub: &Entity, kind: LinkKind) -> Change {
        let suffix = if kind == LinkKind::SameAs { "same_as" } else { "hierarchy" };
        let link = self.link_of(&format!("{}_{suffix}", hub.name()), kind, &[hub, hub]);
        let spot = Spot::Near(self.rect_of(hub).centre() - vec2(0.0, 136.0));
        self.add(format!("Link {} to itself", hub.name()), link.into(), spot)
    }

    fn adopt(&self, satellite: &Satellite, parent: &Entity) -> Verdict {
        check_parent(satellite.kind, parent)?;
        let (name, parent_name) = (&satellite.name, parent.name());
        let says = match satellite.parent() {
            Some(old) if old == (parent.kind(), parent_name) => {
                return Err(format!("{name} already describes {parent_name}."));
            }
            Some((_, old)) => format!("Move {name} from {old} to {parent_name}"),
            None => format!("Attach {name} to {parent_name}"),
        };
        let mut satellite = Satellite { key: Vec::new(), ..satellite.clone() };
        satellite.set_parent(Some((parent.kind(), parent_name.clone())));
        let feed = match &satellite.from {
            Some(table) => mapping::feed_parent(&self.model, parent, table)?,
            None => {
                mapping::feed_satellite(&self.model, &mut satellite, parent);
                Vec::new()
            }
        };
        let id = satellite.id;
        Ok(Change::new(says, Edit::put(satellite)).after(feed).selecting(vec![id]))
    }

    /// Whether `from` is `wanted`, or has it at an end, however indirectly.
    fn reaches(&self, from: Id, wanted: Id) -> bool {
        let (mut seen, mut next) = (vec![from], 0);
        while let Some(&link) = seen.get(next) {
            for end in self.scene.connections.iter().filter(|it| it.owner == link) {
                if !seen.contains(&end.target) {
                    seen.push(end.target);
                }
            }
            next += 1;
        }
        seen.contains(&wanted)
    }

    fn extend(&self, link: &Link, end: &Entity) -> Verdict {
        if self.reaches(end.id(), link.id) {
            return Err(format!(
                "{} is built on {}, so this would make a circle.",
                end.name(),
                link.name
            ));
        }
        let is_within = matches!(link.kind, LinkKind::Hierarchical | LinkKind::SameAs);
        if is_within
            && link.ends.iter().any(|other| other.target() != Some((end.kind(), end.name())))
        {
            return Err(format!("{} relates the keys of one hub to each other.", link.name));
        }
        let mut link = link.clone();
        add_end(&mut link, end);
        mapping::feed_link(&self.model, &mut link);
        let is_unmapped = link.from.iter().any(|feed| {
            link.ends.iter().any(|end| feed.keys.get(&end.role_name()).is_none_or(Vec::is_empty))
        });
        let (id, says) = (link.id, format!("Add {} as an end of {}", end.name(), link.name));
        let caution = (end.kind() == Kind::Link)
            .then_some("A link on a link is advised against: link to its hubs instead.")
            .or(is_unmapped.then_some("You must then choose the column that holds its key."));
        Ok(Change { caution, ..Change::new(says, Edit::put(link)) }.selecting(vec![id]))
    }

    pub fn disconnect(&self, connection: &Connection) -> Verdict {
        let (mut owner, target) = (self.entity(connection.owner)?, self.entity(connection.target)?);
        match (&mut owner, &connection.tie) {
            (Entity::Link(link), Tie::End { index, .. }) => {
                let link = Arc::make_mut(link);
                let role = link.ends.remove(*index).role_name();
                if link.ends.iter().all(|end| end.role_name() != role) {
                    link.from.iter_mut().for_each(|feed| drop(feed.keys.shift_remove(&role)));
                }
            }
            (Entity::Satellite(satellite), Tie::Parent) => {
                let other = satellite
                    .parents()
                    .find(|it| it.0 != target.kind())
                    .map(|(kind, name)| (kind, name.clone()));
                Arc::make_mut(satellite).set_parent(other);
            }
            (Entity::Mart(mart), _) => {
                mart.retain_names(|kind, name| (kind, &*name) != (target.kind(), target.name()));
            }
            (owner, _) => {
                for attribute in owner.attributes_mut().into_iter().flatten() {
                    attribute.refers_to.take_if(|table| table == target.name());
                }
            }
        }
        Ok(Change::new(
            format!("Disconnect {} from {}", owner.name(), target.name()),
            Edit::Put(owner),
        ))
    }

    pub fn toggle_driving(&self, connection: &Connection) -> Verdict {
        let (Entity::Link(link), Tie::End { index, .. }) =
            (self.entity(connection.owner)?, &connection.tie)
        else {
            return Err("Only the end of a link can drive.".into());
        };
        let mut link = Arc::unwrap_or_clone(link);
        link.ends[*index].driving ^= true;
        if link.ends.iter().all(|end| end.driving) {
            return Err(
                "Driving ends have one partner at a time, so one end at least must not drive."
                    .into(),
            );
        }
        Ok(Change::new("Change the driving key", Edit::put(link)))
    }
}
