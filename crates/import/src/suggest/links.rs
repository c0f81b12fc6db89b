//! Links: one for each unit of work, each hierarchy and each link table.

use std::sync::Arc;

use vaultwright_model::{
    End, Entity, Feed, KeySource, Kind, Link, LinkFeed, LinkKind, Model, Name, Satellite,
    SatelliteKind,
};

use super::builder::{Builder, LONGEST_NAME};
use super::hubs::{as_sources, key_part};
use super::roles::Pointer;
use super::satellites::Parent;
use crate::words::{is_subset, listed, shortened};

/// One end of a link, as a table delivers it.
#[derive(Clone)]
pub struct Leg {
    pub hub: Name,
    pub role: Name,
    pub key: Vec<KeySource>,
    pub columns: Vec<Name>,
    pub is_guessed: bool,
}

const GUESSED: &str = " No foreign key is declared: the relation is judged from column names.";

impl Builder<'_> {
    pub fn leg(&self, pointer: &Pointer) -> Leg {
        let (relation, keyed) = (&pointer.relation, &self.keyed[&pointer.relation.target]);
        let through = (pointer.through != relation.target)
            .then(|| self.nodes[pointer.through].concept.clone());
        let role = self
            .roles
            .role_in(pointer)
            .or(through)
            .map(|role| shortened(&role, LONGEST_NAME).into());
        Leg {
            hub: keyed.name.clone(),
            role: role.unwrap_or(keyed.name.clone()),
            key: keyed.through(relation, &self.nodes[relation.target]),
            columns: relation.columns.clone(),
            is_guessed: relation.is_guessed,
        }
    }

    pub fn legs(&self, at: usize) -> Vec<Leg> {
        self.roles.pointers(at).iter().map(|pointer| self.leg(pointer)).collect()
    }

    /// The satellites and links of a table that is a hub.
    pub fn describe_hub(&mut self, at: usize) {
        let keyed = &self.keyed[&at];
        let own = Leg {
            hub: keyed.name.clone(),
            role: keyed.name.clone(),
            key: keyed.parts.clone(),
            columns: keyed.columns.clone(),
            is_guessed: false,
        };
        let others = self.legs(at);
        let name = crate::words::without_last(&self.nodes[at].concept, "header master");
        let parent = Parent { kind: Kind::Hub, name: own.hub.clone() };
        let used: Vec<Name> =
            others.iter().chain([&own]).flat_map(|leg| leg.columns.clone()).collect();
        self.add_satellites(at, name, parent, &[], &used, "");
        self.relate(at, name, own, others);
    }

    /// The links from the hub that a row describes to the others that it names.
    pub fn relate(&mut self, at: usize, name: &str, own: Leg, others: Vec<Leg>) {
        let is_parent = |leg: &Leg| leg.hub == own.hub && own.role == own.hub;
        let (parents, others): (Vec<Leg>, Vec<Leg>) = others.into_iter().partition(is_parent);
        let table = &self.nodes[at].table.name;
        if !others.is_empty() {
            let roles: Vec<Name> = others.iter().map(|leg| leg.role.clone()).collect();
            let is_alone =
                |leg: &Leg| others.iter().filter(|other| other.hub == leg.hub).count() == 1;
            let partners = others
                .iter()
                .map(|leg| if is_alone(leg) && others.len() > 1 { &*leg.hub } else { &*leg.role });
            let spelled_out = [name].into_iter().chain(partners).collect::<Vec<_>>().join("_");
            let wanted = if spelled_out.len() > LONGEST_NAME && roles.len() > 1 {
                format!("{name}_relations")
            } else {
                spelled_out
            };
            let reason = match &roles[..] {
                [role] => format!("Each row of {table} names its {role}."),
                _ => format!(
                    "Each row of {table} names its {} together: one unit of work, which separate links would break up.",
                    listed(&roles)
                ),
            };
            let legs: Vec<Leg> = [own.clone()].into_iter().chain(others).collect();
            let link = self.link(at, &legs, 1);
            let link = self.add_link(at, &wanted, link, &legs, reason);
            self.add_effectivity(at, &wanted, link, true);
        }
        for mut parent in parents {
            if parent.role == own.role {
                parent.role = format!("parent_{}", own.role).into();
            }
            let wanted = format!(
                "{name}_{}",
                parent.role.strip_suffix(&format!("_{name}")).unwrap_or(&parent.role)
            );
            let reason = format!(
                "{table} refers to itself through {}: a hierarchy.",
                listed(&parent.columns)
            );
            let legs = [own.clone(), parent];
            let link = Link { kind: LinkKind::Hierarchical, ..self.link(at, &legs, 1) };
            let link = self.add_link(at, &wanted, link, &legs, reason);
            self.add_effectivity(at, &wanted, link, true);
        }
    }

    pub fn add_link_table(&mut self, at: usize) {
        let node = &self.nodes[at];
        let grain = self.roles.grain(at);
        let all = self.legs(at);
        if all.len() < 2 {
            return self.add_satellite_table(at);
        }
        if self.add_link_detail(at, all.len()).is_some() {
            return;
        }
        let (mut legs, extra): (Vec<Leg>, Vec<Leg>) =
            all.into_iter().partition(|leg| grain.is_empty() || is_subset(&leg.columns, &grain));
        let rest: Vec<Name> = grain
            .iter()
            .filter(|name| !legs.iter().any(|leg| leg.columns.contains(name)))
            .cloned()
            .collect();
        let is_event = self.roles.is_event(at);
        let driving = if extra.is_empty() || is_event { 0 } else { legs.len() };
        // Periods of one relation are members of its satellite, not further relations.
        let is_period =
            |name: &Name| extra.is_empty() && !is_event && node.type_of(name).is_point_in_time();
        let (members, child_key): (Vec<Name>, Vec<Name>) = rest.into_iter().partition(is_period);
        if extra.is_empty() && !is_event {
            self.links.insert(at, self.items.len());
        }
        legs.extend(extra);
        let used: Vec<Name> =
            legs.iter().flat_map(|leg| leg.columns.clone()).chain(child_key.clone()).collect();

        let mut link = self.link(at, &legs, driving);
        link.description = node.table.description.clone();
        link.child_key = child_key.iter().map(|column| key_part(node, column)).collect();
        link.from[0].child_key = as_sources(&child_key);
        let roles = listed(&link.ends.iter().map(End::role_name).collect::<Vec<_>>());
        let mut reason = format!(
            "A row of {} relates {roles}, and is no business object of its own.",
            node.table.name
        );
        if !child_key.is_empty() {
            reason +=
                &format!(" Rows are told apart by {}: a dependent child key.", listed(&child_key));
        } else if grain.is_empty() {
            reason += " It declares no key: rows that name the same ends and differ otherwise will be set aside.";
        }
        if is_event {
            reason += " Its rows are events that show no sign of changing, so the link holds their payload.";
            (link.kind, link.attributes) = (LinkKind::Transactional, self.attributes(at, &used));
        }
        let name = self.add_link(at, &node.concept, link, &legs, reason);
        if let Some((_, item)) = self.items.last_mut() {
            item.is_doubtful |= is_event || grain.is_empty();
        }
        if !is_event {
            let parent = Parent { kind: Kind::Link, name: name.clone() };
            if !self.add_satellites(at, &node.concept, parent, &members, &used, "") || driving > 0 {
                self.add_effectivity(at, &node.concept, name, driving > 0);
            }
        }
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

    /// The first `driving` ends drive it.
    fn link(&self, at: usize, legs: &[Leg], driving: usize) -> Link {
        let mut feed = LinkFeed { table: self.nodes[at].full_name.clone(), ..LinkFeed::default() };
        let mut ends = Vec::new();
        for (position, leg) in legs.iter().enumerate() {
            let role = Model::unused_among(&leg.role, |role| feed.keys.contains_key(role));
            feed.keys.insert(role.clone(), leg.key.clone());
            ends.push(End {
                role: (role != leg.hub).then_some(role),
                driving: position < driving,
                ..End::to(Kind::Hub, leg.hub.clone())
            });
        }
        Link { ends, from: vec![feed], ..Link::default() }
    }

    fn add_link(
        &mut self,
        at: usize,
        wanted: &str,
        link: Link,
        legs: &[Leg],
        reason: String,
    ) -> Name {
        // The link's own key column is named after it, as each end's is after its role.
        let clashes =
            link.ends.iter().any(|end| end.role_name() == shortened(wanted, LONGEST_NAME));
        let label = self.label(
            Kind::Link,
            &if clashes { format!("{wanted}_link") } else { wanted.into() },
            at,
        );
        let (name, is_guessed) = (label.name.clone(), legs.iter().any(|leg| leg.is_guessed));
        self.add(at, label, link, reason + if is_guessed { GUESSED } else { "" }, is_guessed);
        name
    }

    fn add_effectivity(&mut self, at: usize, wanted: &str, link: Name, is_driven: bool) {
        let table = self.nodes[at].table;
        let is_endless = !is_driven && table.feed == Feed::Delta && table.deleted_when.is_none();
        let label = self.label(Kind::Satellite, &format!("{wanted}_effectivity"), at);
        let from = Some(self.nodes[at].full_name.clone());
        let satellite = Satellite {
            link: Some(link),
            from,
            kind: SatelliteKind::Effectivity,
            ..Satellite::default()
        };
        let mut reason = String::from(
            "Records when each row of the link held, as a link alone never forgets a relation.",
        );
        if is_endless {
            reason +=
                " To end any, the table needs a full feed or a delete mark: state which it has.";
        }
        self.add(at, label, satellite, reason, is_endless);
    }
}
