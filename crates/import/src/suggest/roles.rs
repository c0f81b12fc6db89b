//! What each table is to the vault.

use vaultwright_model::Name;

use super::Role;
use super::code_lists::code_lists;
use super::columns::{content, natural_key};
use super::events::is_event;
use super::schema::{Node, Relation};
use crate::lexicon::KEY_WORDS;
use crate::words::{ends, has, is_subset, without_last};

const TOOLS_TABLES: &str = "schema_migration ar_internal_metadata flyway_schema_history databasechangelog databasechangeloglock ef_migrations_history migration_history django_migration alembic_version sysdiagram prisma_migration error_log database_log build_version";
const DETAILS: &str = "line line_item item detail position";

/// How far a chain of one-to-one and detail tables is followed.
const MAX_STEPS: usize = 8;

pub struct Roles<'a> {
    pub nodes: &'a [Node<'a>],
    pub roles: Vec<Role>,
}

/// A hub that some columns of a table point at.
#[derive(Clone)]
pub struct Pointer {
    /// Its target is the hub's own table.
    pub relation: Relation,
    /// The table that the foreign key itself names.
    pub through: usize,
}

impl<'a> Roles<'a> {
    pub fn decide(nodes: &'a [Node<'a>], settled: &[Option<Role>]) -> Self {
        let is_list = code_lists(nodes, settled);
        let at_first = |at: usize| {
            settled[at].unwrap_or(if is_list[at] { Role::Reference } else { Role::Hub })
        };
        let mut roles = Self { nodes, roles: (0..nodes.len()).map(at_first).collect() };
        let mut open: Vec<usize> =
            (0..nodes.len()).filter(|&at| settled[at].is_none() && !is_list[at]).collect();
        // A parent's key is no longer than its child's, so parents are decided first.
        open.sort_by_key(|&at| (nodes[at].key.len(), nodes[at].extends().is_some()));
        for at in open {
            roles.roles[at] = roles.role_of(at);
        }
        roles
    }

    fn role_of(&self, at: usize) -> Role {
        let node = &self.nodes[at];
        let pointers = self.pointers(at);
        if ends(&node.concept, TOOLS_TABLES)
            && node.relations.is_empty()
            && node.referrers.is_empty()
        {
            return Role::LeftOut;
        }
        if node.key.is_empty() {
            return Role::LeftOut;
        }
        if self.is_event_link(at, &pointers) {
            return Role::Link;
        }
        let own: Vec<&Pointer> = pointers
            .iter()
            .filter(|pointer| is_subset(&pointer.relation.columns, &node.key))
            .collect();
        let is_cited = self.is_cited(at);
        if let Some(parent) = node.extends().filter(|_| own.len() == 1) {
            let is_subtype = content(&self.nodes[parent.target]).next().is_none()
                && self.nodes[parent.target].extends().is_none();
            return if natural_key(node).is_some() || is_subtype {
                Role::Hub
            } else {
                Role::Satellite
            };
        }
        if own.is_empty() {
            return if is_cited || natural_key(node).is_some() || !node.has_own_id() {
                Role::Hub
            } else {
                self.role_with_surrogate(at, &pointers)
            };
        }
        let has_own_part = node
            .key
            .iter()
            .any(|key| !own.iter().any(|pointer| pointer.relation.columns.contains(key)));
        match (own.len(), pointers.len()) {
            _ if is_cited && has_own_part => Role::Hub,
            (1, 1) => Role::Satellite,
            _ => Role::Link,
        }
    }

    /// For a table with a made-up key that nothing refers to.
    fn role_with_surrogate(&self, at: usize, pointers: &[Pointer]) -> Role {
        let node = &self.nodes[at];
        if pointers.iter().any(|pointer| pointer.relation.target == at) {
            return Role::Hub;
        }
        let is_detail = self.parent(at, pointers).is_some();
        let has_life_cycle = node.columns().any(|(_, word)| has(word, "status state"));
        match pointers {
            [] => Role::Hub,
            [only] if is_detail || is_subset(&only.relation.columns, &self.grain(at)) => {
                Role::Satellite
            }
            [_] => Role::Hub,
            // Such as a bill of materials.
            [a, b]
                if a.relation.target == b.relation.target
                    && !node.columns().any(|(_, word)| has(word, "status name title")) =>
            {
                Role::Link
            }
            _ if self.grain(at).len() > 1
                || is_detail
                    && !has_life_cycle
                    && node.words.iter().all(|word| !ends(word, "date"))
                || ends(&node.concept, DETAILS) =>
            {
                Role::Link
            }
            _ if content(node).next().is_none()
                && pointers
                    .iter()
                    .all(|pointer| has(&node.concept, &self.nodes[pointer.through].concept)) =>
            {
                Role::Link
            }
            _ => Role::Hub,
        }
    }

    /// What a table is a detail of, by its name: the order of `order_lines`.
    pub fn parent<'p>(&self, at: usize, pointers: &'p [Pointer]) -> Option<&'p Pointer> {
        let node = &self.nodes[at];
        pointers.iter().find(|pointer| {
            self.is_named_after(at, pointer.through)
                && (!node.states_nulls()
                    || pointer.relation.columns.iter().all(|name| node.is_required(name)))
        })
    }

    /// Events relate several hubs, or are told apart within one.
    pub fn is_event_link(&self, at: usize, pointers: &[Pointer]) -> bool {
        let node = &self.nodes[at];
        let are_enough = match pointers {
            [] => false,
            [only] => !is_subset(&node.key, &only.relation.columns),
            _ => true,
        };
        are_enough && is_event(node) && pointers.iter().all(|it| it.relation.target != at)
    }

    /// Whether a table other than its own details refers to it.
    fn is_cited(&self, at: usize) -> bool {
        self.nodes[at].referrers.iter().any(|&other| {
            let is_identified =
                self.nodes[other].identifying().any(|relation| relation.target == at);
            !(is_identified && self.is_named_after(other, at) && self.nodes[at].key.len() > 1)
        })
    }

    fn is_named_after(&self, at: usize, parent: usize) -> bool {
        let parent = without_last(&self.nodes[parent].concept, "header association");
        self.nodes[at].concept.strip_prefix(parent).is_some_and(|rest| rest.starts_with('_'))
    }

    /// What tells rows apart: a unique key made with foreign keys, sooner than a made-up one.
    pub fn grain(&self, at: usize) -> Vec<Name> {
        let node = &self.nodes[at];
        let is_relational = |key: &&Vec<Name>| {
            node.can_be_key(key)
                && key.iter().all(|name| node.is_required(name))
                && key.iter().any(|name| node.is_foreign(name))
        };
        let unique = node
            .table
            .unique_keys
            .iter()
            .filter(is_relational)
            .max_by_key(|key| key.len())
            .filter(|_| node.has_surrogate());
        unique.unwrap_or(&node.key).clone()
    }

    /// The hubs that a table's foreign keys lead to, through tables that are no hubs themselves.
    pub fn pointers(&self, at: usize) -> Vec<Pointer> {
        let mut pointers: Vec<Pointer> = Vec::new();
        let mut open: Vec<(Relation, usize, usize)> = self.nodes[at]
            .relations
            .iter()
            .rev()
            .map(|first| (first.clone(), first.target, 0))
            .collect();
        while let Some((relation, through, steps)) = open.pop() {
            let is_known = |known: &Pointer| {
                known.relation.target == relation.target
                    && known.relation.columns == relation.columns
            };
            match self.roles[relation.target] {
                Role::Hub if !pointers.iter().any(is_known) => {
                    pointers.push(Pointer { relation, through })
                }
                Role::Link | Role::Satellite if steps < MAX_STEPS && open.len() < 100 => {
                    for next in self.nodes[relation.target]
                        .relations
                        .iter()
                        .rev()
                        .filter(|next| next.target != relation.target)
                    {
                        let is_same_thing = next.columns.len() == relation.columns.len();
                        let onward = relation
                            .carry(&next.columns)
                            .map(|columns| Relation { columns, ..next.clone() });
                        open.extend(onward.map(|onward| {
                            (onward, if is_same_thing { through } else { next.target }, steps + 1)
                        }));
                    }
                }
                _ => {}
            }
        }
        pointers
    }

    /// `ship_to_address` for `ShipToAddressID`, or nothing where the column is named as its target.
    pub fn role_in(&self, at: usize, pointer: &Pointer) -> Option<String> {
        let Relation { columns, target, to, .. } = &pointer.relation;
        let [column] = &columns[..] else { return None };
        let word = self.nodes[at].word(column);
        let is_plain = word == self.nodes[*target].word(&to[0]) || *column == to[0] || word == "id";
        (!is_plain).then(|| without_last(word, KEY_WORDS).into())
    }
}
