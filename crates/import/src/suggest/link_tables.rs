//! Tables that are links themselves: pairs, details that name other hubs, and events.

use std::sync::Arc;

use vaultwright_model::{End, Entity, KeySource, Kind, Link, LinkKind, Name};

use super::builder::Builder;
use super::events::is_final;
use super::hubs::{as_sources, key_part};
use super::links::Leg;
use super::satellites::Parent;
use crate::words::{has, is_subset, listed};

const ABOVE_OR_BELOW: &str = "parent child assembly component ancestor descendant manager";

impl Builder<'_> {
    pub fn add_link_table(&mut self, at: usize) {
        let node = &self.nodes[at];
        let (grain, pointers) = (self.roles.grain(at), self.roles.pointers(at));
        let is_event = self.roles.is_event_link(at, &pointers);
        if pointers.len() < 2 && !is_event {
            return self.add_satellite_table(at);
        }
        if self.add_link_detail(at, pointers.len()).is_some() {
            return;
        }
        // A line stays with its order, whatever else it comes to name.
        let parent =
            self.roles.parent(at, &pointers).filter(|_| grain == node.key && node.has_own_id());
        let (mut legs, extra): (Vec<Leg>, Vec<Leg>) = self.legs(at).into_iter().partition(|leg| {
            is_subset(&leg.columns, &grain)
                || parent.is_some_and(|it| it.relation.columns == leg.columns)
        });
        let rest = grain.iter().filter(|name| !legs.iter().any(|leg| leg.columns.contains(name)));
        let is_settled = extra.is_empty() && !is_event;
        // Periods of one relation are members of its satellite, not further relations.
        let (members, child_key): (Vec<Name>, Vec<Name>) =
            rest.cloned().partition(|name| is_settled && node.type_of(name).is_point_in_time());
        let driving = if extra.is_empty() || is_event { 0 } else { legs.len() };
        if is_settled {
            self.links.insert(at, self.items.len());
        }
        legs.extend(extra);
        let used: Vec<Name> =
            legs.iter().flat_map(|leg| leg.columns.clone()).chain(child_key.clone()).collect();

        let mut link = self.link(at, &legs, driving);
        link.description = node.table.description.clone();
        link.child_key = child_key.iter().map(|column| key_part(node, column)).collect();
        link.from[0].child_key = as_sources(&child_key);
        link.kind = match &legs[..] {
            _ if is_event => LinkKind::Transactional,
            [a, b] if a.hub == b.hub && legs.iter().any(|leg| has(&leg.role, ABOVE_OR_BELOW)) => {
                LinkKind::Hierarchical
            }
            _ => LinkKind::Standard,
        };
        let holds_payload = is_event && is_final(node);
        if holds_payload {
            link.attributes = self.attributes(at, &used);
        }
        let name = self.feed_original(at, &link).unwrap_or_else(|| {
            let reason = self.link_table_reason(at, &link, &child_key);
            let name = self.add_link(at, &node.concept, link, &legs, reason);
            if let Some((_, item)) = self.items.last_mut() {
                item.is_doubtful |= holds_payload || node.is_key_guessed;
            }
            name
        });
        if !holds_payload {
            let parent = Parent { kind: Kind::Link, name: name.clone() };
            let is_described = self.add_satellites(at, &node.concept, parent, &members, &used, "");
            if !is_described && !is_event || driving > 0 {
                self.add_effectivity(at, &node.concept, name, driving > 0);
            }
        }
    }

    fn link_table_reason(&self, at: usize, link: &Link, child_key: &[Name]) -> String {
        let node = &self.nodes[at];
        let (table, roles) =
            (&node.table.name, listed(&link.ends.iter().map(End::role_name).collect::<Vec<_>>()));
        let mut reason = match link.kind {
            LinkKind::Transactional if link.attributes.is_empty() => format!(
                "A row of {table} is an event of {roles}. The source may correct it, so its values go in a satellite."
            ),
            LinkKind::Transactional => format!(
                "A row of {table} is an event of {roles}. It shows no sign of changing, so the link holds its values."
            ),
            _ => format!("A row of {table} relates {roles}, and is no business object of its own."),
        };
        if !child_key.is_empty() {
            reason +=
                &format!(" Rows are told apart by {}: a dependent child key.", listed(child_key));
        }
        if node.is_key_guessed {
            reason += &format!(
                " It declares no key: rows that agree on {} and differ otherwise will be set aside.",
                listed(&node.key)
            );
        }
        reason
    }

    /// An archive feeds the link of the table that its rows came from.
    fn feed_original(&mut self, at: usize, link: &Link) -> Option<Name> {
        let original = self.nodes[at].original.filter(|_| link.kind == LinkKind::Transactional)?;
        let known = self.items.iter_mut().find_map(|(table, item)| match &mut item.entity {
            Entity::Link(known) if *table == original => Some(known),
            _ => None,
        })?;
        let types =
            |link: &Link| link.child_key.iter().map(|part| part.data_type).collect::<Vec<_>>();
        let is_alike = known.ends == link.ends && types(known) == types(link);
        (is_alike && known.attributes.is_empty() && link.attributes.is_empty()).then(|| {
            Arc::make_mut(known).from.extend(link.from.clone());
            known.name.clone()
        })
    }

    /// A detail of a link table that names no further hub is a satellite of that table's link.
    fn add_link_detail(&mut self, at: usize, hubs: usize) -> Option<()> {
        let node = &self.nodes[at];
        let (relation, position) = node
            .identifying()
            .find_map(|relation| Some((relation, *self.links.get(&relation.target)?)))?;
        let Entity::Link(link) = &mut self.items[position].1.entity else { return None };
        let parent_table = &self.nodes[relation.target].full_name;
        let mut feed = link
            .from
            .iter()
            .find(|feed| feed.table == *parent_table && feed.keys.len() == hubs)?
            .clone();
        feed.table = node.full_name.clone();
        let mut used = Vec::new();
        for part in feed.keys.values_mut().flatten().chain(&mut feed.child_key) {
            let mut carry = |theirs: &Name| {
                let ours = relation.carry(std::slice::from_ref(theirs))?.remove(0);
                used.push(ours.clone());
                (node.type_of(&ours).can_store(self.nodes[relation.target].type_of(theirs)))
                    .then_some(ours)
            };
            match part {
                KeySource::Column(column) => *column = carry(column)?,
                KeySource::Lookup(lookup) => {
                    lookup.on = lookup
                        .on
                        .iter()
                        .map(|(theirs, id)| Some((carry(theirs)?, id.clone())))
                        .collect::<Option<_>>()?
                }
                _ => {}
            }
        }
        let members: Vec<Name> =
            node.key.iter().filter(|name| !used.contains(name)).cloned().collect();
        let parent = Parent { kind: Kind::Link, name: link.name.clone() };
        Arc::make_mut(link).from.push(feed);
        self.links.insert(at, position);
        self.add_satellites(at, &node.concept, parent, &members, &used, "");
        Some(())
    }
}
