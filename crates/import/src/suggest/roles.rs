//! What each table is to the vault.

use vaultwright_model::Name;

use super::Role;
use super::columns::{is_change_time, is_technical, natural_key};
use super::schema::{KEY_WORDS, Node, Relation};
use crate::words::{ends, has, is_subset, without_last};

/// Tables so named are code lists even with a few more columns.
const CODE_LISTS: &str = "type status descriptor code reason lookup kind currency language culture country country_region unit_measure unit_of_measure uom";
const SMALL_CODE_LISTS: &str = "category subcategory class genre level unit region city state province gender color colour method priority shift";
const LABELS: &str = "name description desc label title text code abbreviation";
const TOOLS_TABLES: &str = "schema_migration ar_internal_metadata flyway_schema_history databasechangelog databasechangeloglock ef_migrations_history migration_history django_migration alembic_version sysdiagram prisma_migration error_log database_log build_version";
const EVENTS: &str = "event log transaction transaction_history reading click";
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
        let mut roles =
            Self { nodes, roles: settled.iter().map(|role| role.unwrap_or(Role::Hub)).collect() };
        let open: Vec<usize> = (0..nodes.len()).filter(|&at| settled[at].is_none()).collect();
        // A code list may refer to another, so this takes a few rounds.
        for _ in 0..MAX_STEPS {
            let found: Vec<usize> = open
                .iter()
                .copied()
                .filter(|&at| roles.roles[at] != Role::Reference && roles.is_code_list(at))
                .collect();
            found.into_iter().for_each(|at| roles.roles[at] = Role::Reference);
        }
        for &at in &open {
            if let Some(list) = roles.paired_code_list(at).filter(|&list| settled[list].is_none()) {
                roles.roles[list] = Role::Hub;
            }
        }
        // A parent's key is no longer than its child's, so parents are decided first.
        let mut open: Vec<usize> =
            open.into_iter().filter(|&at| roles.roles[at] != Role::Reference).collect();
        open.sort_by_key(|&at| (nodes[at].key.len(), nodes[at].extends().is_some()));
        for at in open {
            roles.roles[at] = roles.role_of(at);
        }
        roles
    }

    /// The columns that are neither keys nor bookkeeping.
    pub fn content(&self, at: usize) -> impl Iterator<Item = &'a str> {
        let node = &self.nodes[at];
        let content = node.columns().filter(|(column, word)| {
            !node.key.contains(&column.name)
                && !node.is_foreign(&column.name)
                && !is_technical(column, word)
        });
        content.map(|(_, word)| word)
    }

    fn is_code_list(&self, at: usize) -> bool {
        let node = &self.nodes[at];
        let is_list = |relation: &Relation| {
            relation.target == at || self.roles[relation.target] == Role::Reference
        };
        if node.key.is_empty() || !node.relations.iter().all(is_list) {
            return false;
        }
        let count = self.content(at).count();
        let has_only_labels =
            self.content(at).all(|word| ends(word, LABELS) || word == node.concept);
        let is_coded = matches!(&node.key[..], [key] if node.type_of(key).is_text());
        let is_keyed_by_lists = node.key.iter().all(|key| node.is_foreign(key));
        is_keyed_by_lists
            || node.key.len() == 1
                && (ends(&node.concept, CODE_LISTS) && count <= 10
                    || ends(&node.concept, SMALL_CODE_LISTS) && count <= 3
                    || is_coded
                        && has_only_labels
                        && (1..=2).contains(&count)
                        && !node.referrers.is_empty())
    }

    /// A table that only pairs a hub with a code list is a link, and no link ends on reference data.
    fn paired_code_list(&self, at: usize) -> Option<usize> {
        let node = &self.nodes[at];
        let [a, b] = &node.relations[..] else { return None };
        let is_pair = node.key.len() == 2
            && node.identifying().count() == 2
            && self.content(at).next().is_none();
        let is_plain_code =
            |list: usize| ends(&self.nodes[list].concept, "type status descriptor code");
        match (self.roles[a.target], self.roles[b.target]) {
            (Role::Reference, Role::Hub) => Some(a.target),
            (Role::Hub, Role::Reference) => Some(b.target),
            _ => None,
        }
        .filter(|&list| is_pair && !is_plain_code(list))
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
            return [Role::LeftOut, Role::Satellite]
                .get(pointers.len())
                .copied()
                .unwrap_or(Role::Link);
        }
        let own: Vec<&Pointer> = pointers
            .iter()
            .filter(|pointer| is_subset(&pointer.relation.columns, &node.key))
            .collect();
        let is_cited = self.is_cited(at);
        if let Some(parent) = node.extends().filter(|_| own.len() == 1) {
            let is_subtype = self.content(parent.target).next().is_none()
                && self.nodes[parent.target].extends().is_none();
            return if natural_key(node).is_some() || is_subtype {
                Role::Hub
            } else {
                Role::Satellite
            };
        }
        if own.is_empty() {
            return if is_cited || natural_key(node).is_some() || !node.has_surrogate() {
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
        let is_part_of = |pointer: &Pointer| {
            self.is_named_after(at, pointer.through)
                && pointer.relation.columns.iter().all(|name| node.is_required(name))
        };
        match pointers {
            [] => Role::Hub,
            [parent] if is_part_of(parent) => Role::Satellite,
            [_] => Role::Hub,
            // Such as a bill of materials.
            [a, b]
                if a.relation.target == b.relation.target
                    && !node.columns().any(|(_, word)| has(word, "status name title")) =>
            {
                Role::Link
            }
            _ if self.grain(at) != node.key
                || self.is_event(at)
                || ends(&node.concept, DETAILS) =>
            {
                Role::Link
            }
            _ if self.content(at).next().is_none()
                && pointers
                    .iter()
                    .all(|pointer| has(&node.concept, &self.nodes[pointer.through].concept)) =>
            {
                Role::Link
            }
            _ => Role::Hub,
        }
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

    /// Rows that are written once and never changed.
    pub fn is_event(&self, at: usize) -> bool {
        let node = &self.nodes[at];
        let may_change = node
            .columns()
            .any(|(column, word)| is_change_time(column, word) || has(word, "status state"));
        ends(&node.concept, EVENTS)
            && !may_change
            && node.referrers.is_empty()
            && !node.key.is_empty()
    }

    /// What tells rows apart: a unique key made with foreign keys, sooner than a made-up one.
    pub fn grain(&self, at: usize) -> Vec<Name> {
        let node = &self.nodes[at];
        let is_relational = |key: &&Vec<Name>| {
            node.can_be_key(key)
                && key.iter().all(|name| node.is_required(name))
                && key.iter().filter(|name| node.is_foreign(name)).count() > 1
        };
        let unique =
            node.table.unique_keys.iter().find(is_relational).filter(|_| node.has_surrogate());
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
    pub fn role_in(&self, pointer: &Pointer) -> Option<String> {
        let [column] = &pointer.relation.columns[..] else { return None };
        let word = crate::words::snake(column);
        let is_plain = word == crate::words::snake(&pointer.relation.to[0]) || word == "id";
        (!is_plain).then(|| without_last(&word, KEY_WORDS).into())
    }
}
