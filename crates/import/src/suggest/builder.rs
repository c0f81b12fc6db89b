//! Gathers the items of a proposal, and gives each a name of its own.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use vaultwright_model::{Entity, HubFeed, Id, KeySource, Kind, Model, Name};

use super::hubs::Keyed;
use super::roles::Roles;
use super::schema::Node;
use super::{Advice, Choices, Item, ItemKey, Role};
use crate::usage::Usage;
use crate::words::{shortened, without_last};

/// Leaves room for prefixes and suffixes within PostgreSQL's 63 bytes.
pub const LONGEST_NAME: usize = 42;

pub struct Builder<'a> {
    pub model: &'a Model,
    pub nodes: &'a [Node<'a>],
    pub choices: &'a Choices,
    pub roles: Roles<'a>,
    /// Whether each table is to be modelled.
    pub is_chosen: Vec<bool>,
    /// For each table that is a hub or a reference table: which one, and by what key.
    pub keyed: FxHashMap<usize, Keyed>,
    /// For each link table whose key alone gives its link: that link's position among the items.
    pub links: FxHashMap<usize, usize>,
    /// Each item, with its table.
    pub items: Vec<(usize, Item)>,
    /// The column that is to order each table's changes.
    pub ordered: FxHashMap<Id, Name>,
    suggested: FxHashSet<ItemKey>,
    taken: FxHashSet<(Kind, String)>,
}

/// An item before it has an entity.
pub struct Label {
    pub key: ItemKey,
    pub name: Name,
}

impl<'a> Builder<'a> {
    pub fn new(
        model: &'a Model,
        nodes: &'a [Node<'a>],
        choices: &'a Choices,
        usage: &Usage,
    ) -> Self {
        let keyed = super::hubs::existing(model, nodes);
        let described: FxHashSet<&Name> =
            model.satellites.iter().filter_map(|satellite| satellite.from.as_ref()).collect();
        let is_open = |(at, node): (usize, &Node)| {
            // A hub that was made for another table's sake still lacks its satellites.
            let is_bare_hub = keyed.get(&at).is_some_and(|keyed| keyed.kind == Kind::Hub)
                && !described.contains(&node.full_name)
                && !model
                    .links
                    .iter()
                    .flat_map(|link| &link.from)
                    .any(|feed| feed.table == node.full_name);
            choices.tables.contains(&node.full_name)
                && (is_bare_hub || usage.of_table(&node.full_name).is_empty())
        };
        let settled = |(at, node): (usize, &Node)| match keyed.get(&at) {
            Some(keyed) => Some(if keyed.kind == Kind::Hub { Role::Hub } else { Role::Reference }),
            None => choices.roles.get(&node.label).copied().filter(|role| {
                !node.key.is_empty() || !matches!(role, Role::Hub | Role::Reference)
            }),
        };
        let settled: Vec<Option<Role>> = nodes.iter().enumerate().map(settled).collect();
        Self {
            model,
            nodes,
            choices,
            roles: Roles::decide(nodes, &settled),
            is_chosen: nodes.iter().enumerate().map(is_open).collect(),
            keyed,
            links: FxHashMap::default(),
            items: Vec::new(),
            ordered: FxHashMap::default(),
            suggested: FxHashSet::default(),
            taken: model
                .entities()
                .map(|entity| (entity.kind(), entity.name().to_lowercase()))
                .collect(),
        }
    }

    pub fn chosen(&self, role: Role) -> Vec<usize> {
        (0..self.nodes.len())
            .filter(|&at| self.is_chosen[at] && self.roles.roles[at] == role)
            .collect()
    }

    pub fn build(&mut self) {
        self.add_references();
        self.add_hubs();
        self.chosen(Role::Hub).into_iter().for_each(|at| self.describe_hub(at));
        let mut link_tables = self.chosen(Role::Link);
        link_tables.sort_by_key(|&at| self.nodes[at].key.len());
        link_tables.into_iter().for_each(|at| self.add_link_table(at));
        self.chosen(Role::Satellite).into_iter().for_each(|at| self.add_satellite_table(at));
        self.follow_declines();
    }

    /// A name for an item of that table. The source's name tells namesakes apart.
    pub fn label(&mut self, kind: Kind, wanted: &str, at: usize) -> Label {
        let is_taken = |name: &str| {
            self.suggested.contains(&(kind, name.into()))
                || self.taken.contains(&(kind, name.to_lowercase()))
        };
        // The views of satellites and reference tables end in these words.
        let is_like_a_view = matches!(kind, Kind::Satellite | Kind::Reference)
            && crate::words::ends(wanted, "history current");
        let bare = without_last(wanted, "history");
        let mut wanted = match is_like_a_view {
            true if bare != wanted
                && bare.contains('_')
                && self.nodes.iter().all(|it| it.concept != bare) =>
            {
                bare.into()
            }
            true => format!("{wanted}_detail"),
            false => wanted.into(),
        };
        wanted = shortened(&wanted, LONGEST_NAME);
        if is_taken(&wanted) && self.model.sources.len() > 1 {
            wanted = shortened(
                &format!("{wanted}_{}", crate::words::snake(&self.nodes[at].source.name)),
                LONGEST_NAME,
            );
        }
        let key = (kind, Model::unused_among(&wanted, is_taken));
        let name = self.choices.names.get(&key).unwrap_or(&key.1);
        let name =
            Model::unused_among(name, |name| self.taken.contains(&(kind, name.to_lowercase())));
        self.suggested.insert(key.clone());
        self.taken.insert((kind, name.to_lowercase()));
        Label { key, name }
    }

    pub fn add(
        &mut self,
        at: usize,
        label: Label,
        entity: impl Into<Entity>,
        reason: String,
        is_doubtful: bool,
    ) {
        let mut entity = entity.into();
        entity.set_name(label.name);
        let is_accepted = !self.choices.declined.contains(&label.key);
        self.items.push((at, Item { key: label.key, entity, reason, is_doubtful, is_accepted }));
    }

    /// Lets a further table feed a hub, whether the hub is suggested or in the model.
    pub fn feed_hub(&mut self, name: &Name, at: usize, key: Vec<KeySource>) {
        let is_it = |item: &Item| item.key.0 == Kind::Hub && item.entity.name() == name;
        if !self.items.iter().any(|(_, item)| is_it(item))
            && let Some(hub) = self.model.find(Kind::Hub, name)
        {
            let reason = format!(
                "The model has this hub already, and {} delivers its key too.",
                self.nodes[at].full_name
            );
            self.add(
                at,
                Label { key: (Kind::Hub, name.clone()), name: name.clone() },
                hub,
                reason,
                false,
            );
        }
        if let Some((_, Item { entity: Entity::Hub(hub), .. })) =
            self.items.iter_mut().find(|(_, item)| is_it(item))
        {
            let feed = HubFeed { table: self.nodes[at].full_name.clone(), key };
            // The pieces of a flat table all deliver the same key.
            if !hub.from.contains(&feed) {
                Arc::make_mut(hub).from.push(feed);
            }
        }
    }

    /// Links and satellites come after what they need, so one pass will do.
    fn follow_declines(&mut self) {
        let mut gone: FxHashSet<(Kind, Name)> = FxHashSet::default();
        for (_, item) in &mut self.items {
            let is_gone = |(kind, name): (Kind, &Name)| gone.contains(&(kind, name.clone()));
            item.is_accepted &= match &item.entity {
                Entity::Link(link) => !link.ends.iter().filter_map(|end| end.target()).any(is_gone),
                Entity::Satellite(satellite) => !satellite.parents().any(is_gone),
                _ => true,
            };
            if !item.is_accepted {
                gone.insert((item.key.0, item.entity.name().clone()));
            }
        }
        let holders = self
            .items
            .iter_mut()
            .filter(|_| !gone.is_empty())
            .filter_map(|(_, item)| item.entity.attributes_mut());
        for attribute in holders.flatten() {
            attribute.refers_to.take_if(|list| gone.contains(&(Kind::Reference, list.clone())));
        }
    }

    pub fn add_to(&self, model: &mut Model) {
        for (_, item) in self.items.iter().filter(|(_, item)| item.is_accepted) {
            match item.entity.clone() {
                Entity::Hub(hub) => match model.hubs.iter_mut().find(|known| known.id == hub.id) {
                    Some(known) => *known = hub,
                    None => model.hubs.push(hub),
                },
                Entity::Link(link) => model.links.push(link),
                Entity::Satellite(satellite) => model.satellites.push(satellite),
                Entity::Reference(reference) => model.references.push(reference),
                mart => model.store(mart),
            }
        }
    }

    /// For each table that is chosen or has an item, after its position.
    pub fn advice(self) -> Vec<(usize, Advice)> {
        let mut items: Vec<Vec<Item>> = vec![Vec::new(); self.nodes.len()];
        self.items.iter().for_each(|(at, item)| items[*at].push(item.clone()));
        let shown = items
            .into_iter()
            .enumerate()
            .filter(|(at, items)| self.is_chosen[*at] || !items.is_empty());
        shown.map(|(at, items)| (at, self.advise(at, items))).collect()
    }

    fn advise(&self, at: usize, items: Vec<Item>) -> Advice {
        let node = &self.nodes[at];
        // A thing that rows repeat has a key of its own, so it is no link or satellite.
        let pointers = if node.is_repeated() { Vec::new() } else { self.roles.pointers(at) };
        let hubs = pointers.iter().filter(|pointer| pointer.relation.target != at).count();
        let has_key = !node.key.is_empty();
        let allowed = [
            (Role::Hub, has_key),
            (Role::Link, hubs > 1 || self.roles.is_event_link(at, &pointers)),
            (Role::Satellite, hubs > 0),
            (Role::Reference, has_key),
            (Role::LeftOut, true),
        ];
        let role = self.roles.roles[at];
        let key = self.keyed.get(&at).map_or(&node.key, |keyed| &keyed.columns).clone();
        let mut keys: Vec<Vec<Name>> = Vec::new();
        if role == Role::Hub || node.table.primary_key.is_empty() {
            let declared = [&key, &node.key].into_iter().chain(&node.table.unique_keys).cloned();
            let singles = node.table.columns.iter().map(|column| vec![column.name.clone()]);
            // A detail's rows are told apart within what they refer to.
            let foreign: Vec<Name> = node
                .key
                .iter()
                .filter(|it| role != Role::Hub && node.is_foreign(it))
                .cloned()
                .collect();
            let within = singles
                .clone()
                .filter(|it| !foreign.contains(&it[0]))
                .map(|it| [&foreign[..], &it].concat());
            for other in declared.chain([foreign.clone()]).chain(within).chain(singles) {
                if node.can_be_key(&other) && !keys.contains(&other) {
                    keys.push(other);
                }
            }
        }
        let roles = allowed
            .into_iter()
            .filter(|&(other, is_allowed)| is_allowed || other == role)
            .map(|(role, _)| role)
            .collect();
        Advice { table: node.label.clone(), role, roles, key, keys, items, left_out: None }
    }
}
