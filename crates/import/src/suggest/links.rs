//! Links: one for each unit of work and each hierarchy.

use vaultwright_model::{
    End, Feed, KeySource, Kind, Link, LinkFeed, LinkKind, Model, Name, Satellite, SatelliteKind,
};

use super::builder::{Builder, LONGEST_NAME};
use super::roles::Pointer;
use super::satellites::Parent;
use crate::words::{has, listed, same_set, shortened};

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
    fn leg(&self, at: usize, pointer: &Pointer) -> Leg {
        let (relation, keyed) = (&pointer.relation, &self.keyed[&pointer.relation.target]);
        let through = (pointer.through != relation.target)
            .then(|| self.nodes[pointer.through].concept.clone());
        let role = self
            .roles
            .role_in(at, pointer)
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
        self.roles.pointers(at).iter().map(|pointer| self.leg(at, pointer)).collect()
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
        let node = &self.nodes[at];
        if !self.add_satellites(at, name, parent, &[], &used, "")
            && node.table.feed == Feed::Full
            && !node.is_repeated()
        {
            self.add_status(at, name, own.hub.clone(), "");
        }
        let (wholes, others): (Vec<Leg>, Vec<Leg>) = others
            .into_iter()
            .partition(|leg| same_set(&leg.columns, &node.key) && leg.hub != own.hub);
        for whole in wholes {
            let reason =
                format!("Each {name} is one {}, for good: they share their id.", whole.hub);
            let (wanted, legs) = (format!("{name}_{}", whole.hub), [own.clone(), whole]);
            self.add_link(at, &wanted, self.link(at, &legs, 0), &legs, reason);
        }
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
            let is_echo = others.iter().all(|leg| has(name, &leg.hub));
            let wanted = if (spelled_out.len() > LONGEST_NAME || is_echo) && roles.len() > 1 {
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

    /// The first `driving` ends drive it.
    pub fn link(&self, at: usize, legs: &[Leg], driving: usize) -> Link {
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

    pub fn add_link(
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

    pub fn add_effectivity(&mut self, at: usize, wanted: &str, link: Name, is_driven: bool) {
        let table = &self.nodes[at].table;
        let is_endless = !is_driven && table.feed == Feed::Delta && table.deleted_when.is_none();
        let mut name = format!("{wanted}_effectivity");
        if name.len() > LONGEST_NAME {
            name = format!("{wanted}_eff");
        }
        let label = self.label(Kind::Satellite, &name, at);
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
            reason += " It can end one only if loads bring the whole table, or mark deletes.";
        }
        self.add(at, label, satellite, reason, is_endless);
    }
}
