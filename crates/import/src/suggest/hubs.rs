//! Hubs and reference tables, and how other tables reach their keys.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use vaultwright_model::{
    DataType, Hub, HubFeed, KeyPart, KeySource, Kind, Lookup, Model, Name, Reference,
};

use super::Role;
use super::builder::{Builder, Label};
use super::columns::natural_key;
use super::satellites::column_name;
use super::schema::{Node, Relation};
use crate::lexicon::KEY_WORDS;
use crate::words::{listed, snake, without_last};

/// How a table delivers the key of its own hub or reference table.
#[derive(Clone)]
pub struct Keyed {
    pub kind: Kind,
    pub name: Name,
    /// Constants and columns.
    pub parts: Vec<KeySource>,
    pub columns: Vec<Name>,
}

impl Keyed {
    fn new(kind: Kind, name: Name, parts: Vec<KeySource>) -> Self {
        Self {
            kind,
            name,
            columns: parts.iter().flat_map(KeySource::columns).cloned().collect(),
            parts,
        }
    }

    /// The key as another table gives it: in its own columns, or else by a look-up.
    pub fn through(&self, relation: &Relation, target: &Node) -> Vec<KeySource> {
        // The pieces of a flat table share their rows.
        if target.is_repeated() {
            return self.parts.clone();
        }
        let part = |part: &KeySource| {
            let KeySource::Column(take) = part else { return part.clone() };
            match relation.carry(std::slice::from_ref(take)) {
                Some(mut ours) => KeySource::Column(ours.remove(0)),
                None => KeySource::Lookup(Lookup {
                    table: target.full_name.clone(),
                    on: relation.columns.iter().cloned().zip(relation.to.iter().cloned()).collect(),
                    take: take.clone(),
                }),
            }
        };
        self.parts.iter().map(part).collect()
    }
}

/// The tables whose own key already feeds a hub or reference table of the model.
pub fn existing(model: &Model, nodes: &[Node]) -> FxHashMap<usize, Keyed> {
    let by_name: FxHashMap<&Name, usize> =
        nodes.iter().enumerate().map(|(at, node)| (&node.label, at)).collect();
    let hubs = model.hubs.iter().map(|hub| (Kind::Hub, &hub.name, &hub.from));
    let lists = model.references.iter().map(|list| (Kind::Reference, &list.name, &list.from));
    let mut keyed = FxHashMap::default();
    for (kind, name, feeds) in hubs.chain(lists) {
        for (position, feed) in feeds.iter().enumerate() {
            let Some(&at) = by_name.get(&feed.table) else { continue };
            let found = Keyed::new(kind, name.clone(), feed.key.clone());
            let is_plain = feed
                .key
                .iter()
                .all(|part| matches!(part, KeySource::Column(_) | KeySource::Value(_)));
            let is_borrowed = found.columns.iter().all(|column| nodes[at].is_foreign(column));
            if is_plain && (!is_borrowed || position == 0 && found.columns == nodes[at].key) {
                keyed.entry(at).or_insert(found);
            }
        }
    }
    keyed
}

pub fn as_sources(columns: &[Name]) -> Vec<KeySource> {
    columns.iter().cloned().map(KeySource::Column).collect()
}

pub fn key_part(node: &Node, column: &Name) -> KeyPart {
    let name = match snake(column).as_str() {
        bare @ ("id" | "name") => format!("{}_{bare}", node.concept),
        _ => column.to_string(),
    };
    let data_type = Some(node.type_of(column)).filter(|data_type| !data_type.is_text());
    KeyPart { data_type: data_type.unwrap_or(DataType::TEXT), ..KeyPart::named(column_name(&name)) }
}

fn hub_name<'a>(node: &'a Node) -> &'a str {
    without_last(&node.concept, "header master")
}

impl Builder<'_> {
    pub fn add_references(&mut self) {
        let lists = self.chosen(Role::Reference);
        let labels: Vec<Label> = lists
            .iter()
            .map(|&at| self.label(Kind::Reference, &self.nodes[at].concept, at))
            .collect();
        for (&at, label) in lists.iter().zip(&labels) {
            self.keyed.insert(
                at,
                Keyed::new(Kind::Reference, label.name.clone(), as_sources(&self.nodes[at].key)),
            );
        }
        for (at, label) in lists.into_iter().zip(labels) {
            let node = &self.nodes[at];
            let reference = Reference {
                description: node.table.description.clone(),
                key: node.key.iter().map(|column| key_part(node, column)).collect(),
                from: vec![HubFeed { table: node.full_name.clone(), key: as_sources(&node.key) }],
                attributes: self.attributes(at, &node.key),
                ..Reference::default()
            };
            let reason = format!(
                "A list of codes, keyed by {}. Other tables keep the code as an attribute, so it needs no hub or link. Treat it as a hub to keep its history.",
                listed(&node.key)
            );
            self.add(at, label, reference, reason, node.is_key_guessed);
        }
    }

    /// The chosen tables' hubs, and those that the chosen tables point at.
    pub fn add_hubs(&mut self) {
        let relating =
            [Role::Hub, Role::Link, Role::Satellite].into_iter().flat_map(|role| self.chosen(role));
        let mut tables: Vec<usize> = relating
            .flat_map(|at| self.roles.pointers(at))
            .map(|pointer| pointer.relation.target)
            .collect();
        tables.extend(self.chosen(Role::Hub));
        tables.sort_unstable();
        tables.dedup();
        tables.retain(|at| !self.keyed.contains_key(at));
        let mut concepts: IndexMap<(&str, usize), Vec<usize>> = IndexMap::new();
        for at in tables {
            let (node, key) = (&self.nodes[at], self.business_key(at));
            // `clients.customer_no` is the key of `customers`.
            let named = (without_last(node.word(&key[0]), KEY_WORDS), 1);
            let is_same = key.len() == 1
                && !self.is_made_up(at)
                && concepts
                    .get(&named)
                    .is_some_and(|known| self.nodes[known[0]].source.id != node.source.id);
            concepts
                .entry(if is_same { named } else { (hub_name(node), key.len()) })
                .or_default()
                .push(at);
        }
        for ((name, _), mut tables) in concepts {
            // The key is named after one that the business uses.
            tables.sort_by_key(|&at| self.is_made_up(at));
            self.add_hub(name, &tables);
        }
    }

    fn business_key(&self, at: usize) -> Vec<Name> {
        let node = &self.nodes[at];
        let chosen = self.choices.keys.get(&node.label).filter(|key| node.can_be_key(key));
        chosen.or(natural_key(node).filter(|_| node.has_surrogate())).unwrap_or(&node.key).clone()
    }

    fn is_made_up(&self, at: usize) -> bool {
        let node = &self.nodes[at];
        node.has_surrogate()
            && self.business_key(at) == node.key
            && node.type_of(&node.key[0]) != DataType::Uuid
    }

    /// Whether the column has that type, and so has every column that refers to it.
    fn is_always_typed(&self, at: usize, column: &Name, data_type: DataType, steps: usize) -> bool {
        let agrees = |&other: &usize| {
            let relations =
                self.nodes[other].relations.iter().filter(|relation| relation.target == at);
            relations
                .filter_map(|relation| relation.carry(std::slice::from_ref(column)))
                .all(|theirs| self.is_always_typed(other, &theirs[0], data_type, steps + 1))
        };
        let node = &self.nodes[at];
        node.type_of(column) == data_type
            && (steps > 2 || node.referrers.iter().chain((steps == 0).then_some(&at)).all(agrees))
    }

    /// One hub for tables that hold the same concept.
    fn add_hub(&mut self, name: &str, tables: &[usize]) {
        let (first, node) = (tables[0], &self.nodes[tables[0]]);
        let columns = self.business_key(first);
        let mut key: Vec<KeyPart> = columns.iter().map(|column| key_part(node, column)).collect();
        for &at in tables {
            for (part, column) in key.iter_mut().zip(self.business_key(at)) {
                if !self.is_always_typed(at, &column, part.data_type, 0) {
                    part.data_type = DataType::TEXT;
                }
            }
        }
        let is_made_up = tables.iter().any(|&at| self.is_made_up(at));
        let fits = |hub: &&std::sync::Arc<Hub>| {
            let stores = hub.key.len() == key.len()
                && hub.key.iter().zip(&key).all(|(known, part)| {
                    known.data_type.is_text() || known.data_type == part.data_type
                });
            hub.name == name && stores && !hub.derived && (!is_made_up || hub.from.is_empty())
        };
        let needs_code = is_made_up && tables.len() > 1;
        let known =
            self.model.hubs.iter().find(fits).filter(|_| !needs_code).map(|hub| hub.name.clone());
        let name = known.unwrap_or_else(|| {
            let label = self.label(Kind::Hub, name, first);
            let name = label.name.clone();
            if needs_code {
                key.insert(0, KeyPart::named("source_system"));
            }
            // Salesforce's short ids differ in letter case alone.
            let case_sensitive = columns.iter().any(|column| {
                node.type_of(column) == DataType::Text(Some(15)) && snake(column) == "id"
            });
            let hub = Hub {
                description: node.table.description.clone(),
                key,
                case_sensitive,
                ..Hub::default()
            };
            self.add(
                first,
                label,
                hub,
                self.hub_reason(tables),
                node.is_key_guessed || node.is_repeated() || tables.len() > 1,
            );
            name
        });
        for &at in tables {
            let node = &self.nodes[at];
            let shares_source = tables
                .iter()
                .any(|&other| other != at && self.nodes[other].source.id == node.source.id);
            let code = KeySource::Value(match (self.is_made_up(at), shares_source) {
                (false, _) => "default".into(),
                (true, true) => node.full_name.clone(),
                (true, false) => node.source.name.clone(),
            });
            let parts: Vec<KeySource> = needs_code
                .then_some(code)
                .into_iter()
                .chain(as_sources(&self.business_key(at)))
                .collect();
            self.feed_hub(&name, at, parts.clone());
            self.keyed.insert(at, Keyed::new(Kind::Hub, name.clone(), parts));
        }
    }

    fn hub_reason(&self, tables: &[usize]) -> String {
        let (node, key) = (&self.nodes[tables[0]], self.business_key(tables[0]));
        let (columns, own) = (listed(&key), listed(&node.key));
        let mut reason = if self.choices.keys.contains_key(&node.label) {
            format!("Keyed by {columns}, as you chose.")
        } else if node.is_repeated() {
            format!(
                "The rows of {} each name their {} by {columns}.",
                node.table.name, node.concept
            )
        } else if key != node.key {
            format!(
                "Keyed by {columns}: unique, never NULL and known outside this system, unlike {own}. Tables that hold only {own} look it up."
            )
        } else if node.is_key_guessed {
            format!("The table declares no key. By the names, a row is identified by {columns}.")
        } else if node.has_surrogate() {
            format!(
                "Keyed by {columns}, the source's own id: the table declares no better key. If the business has one, choose it."
            )
        } else {
            format!("Keyed by {columns}: the primary key, and one that the business uses.")
        };
        if tables.len() > 1 {
            let names: Vec<Name> =
                tables.iter().map(|&at| self.nodes[at].full_name.clone()).collect();
            reason += &format!(" {} hold the same concept, so they share the hub.", listed(&names));
            if tables.iter().any(|&at| self.is_made_up(at)) {
                reason += " A collision code keeps apart the ids that a source makes up by itself.";
            }
        }
        reason
    }
}
