//! The tables with their keys and relations: as declared or, where none are, as names imply.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use vaultwright_model::{Column, DataType, Model, Name, Source, Table};

use super::Choices;
use crate::words::{concept, ends, is_subset, same_set, snake, without_last};

pub const KEY_WORDS: &str = "id key no nr num number code cd uid guid uuid sk usi ref";

pub struct Node<'a> {
    pub source: &'a Source,
    pub table: &'a Arc<Table>,
    pub full_name: Name,
    /// What one row is, in snake case.
    pub concept: String,
    /// Each column's name in snake case.
    pub words: Vec<String>,
    pub key: Vec<Name>,
    pub is_key_guessed: bool,
    pub relations: Vec<Relation>,
    /// The other tables that refer to it.
    pub referrers: Vec<usize>,
}

#[derive(Clone)]
pub struct Relation {
    pub columns: Vec<Name>,
    pub target: usize,
    pub to: Vec<Name>,
    pub is_guessed: bool,
}

impl Relation {
    /// This table's columns for those of the target, if the relation covers them all.
    pub fn carry(&self, theirs: &[Name]) -> Option<Vec<Name>> {
        theirs
            .iter()
            .map(|name| Some(self.columns[self.to.iter().position(|to| to == name)?].clone()))
            .collect()
    }
}

impl Node<'_> {
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.table.columns.iter().find(|column| column.name == name)
    }

    pub fn columns(&self) -> impl Iterator<Item = (&Column, &str)> {
        self.table.columns.iter().zip(self.words.iter().map(String::as_str))
    }

    pub fn type_of(&self, name: &str) -> DataType {
        self.column(name).map_or(DataType::TEXT, |column| column.data_type)
    }

    pub fn is_required(&self, name: &Name) -> bool {
        self.key.contains(name) || self.column(name).is_some_and(|column| column.not_null)
    }

    pub fn is_foreign(&self, name: &Name) -> bool {
        self.relations.iter().any(|relation| relation.columns.contains(name))
    }

    /// Whether the columns exist, and hash alike on every platform.
    pub fn can_be_key(&self, key: &[Name]) -> bool {
        !key.is_empty()
            && key
                .iter()
                .all(|name| self.column(name).is_some_and(|column| column.data_type.is_portable()))
    }

    /// Its key is a number or UUID that the source makes up.
    pub fn has_surrogate(&self) -> bool {
        matches!(&self.key[..], [only] if self.column(only).is_some_and(|column| {
            let is_made_up = column.data_type.is_exact_number() && ends(&snake(only), "id key sk usi");
            column.identity || column.data_type == DataType::Uuid || is_made_up
        }))
    }

    /// The relation that its whole key forms, as a one-to-one table's does.
    pub fn extends(&self) -> Option<&Relation> {
        self.relations.iter().find(|relation| same_set(&relation.columns, &self.key))
    }

    pub fn identifying(&self) -> impl Iterator<Item = &Relation> {
        self.relations.iter().filter(|relation| is_subset(&relation.columns, &self.key))
    }

    fn find_key(&mut self, chosen: Option<&Vec<Name>>) {
        let required = |key: &&Vec<Name>| key.iter().all(|name| self.is_required(name));
        let mut declared = [&self.table.primary_key]
            .into_iter()
            .chain(self.table.unique_keys.iter().filter(required))
            .chain(chosen);
        if let Some(key) = declared.find(|key| self.can_be_key(key)) {
            self.key = key.clone();
            return;
        }
        let names_row = |word: &str| {
            word == "id" || word != self.concept && without_last(word, KEY_WORDS) == self.concept
        };
        let named = self.columns().find(|(column, word)| {
            (column.identity || names_row(word)) && column.data_type.is_portable()
        });
        self.key = named.map(|(column, _)| column.name.clone()).into_iter().collect();
        self.is_key_guessed = true;
    }
}

pub fn nodes<'a>(model: &'a Model, choices: &Choices) -> Vec<Node<'a>> {
    let node = |(source, table): (&'a Arc<Source>, &'a Arc<Table>)| {
        let mut node = Node {
            source,
            table,
            full_name: source.full_name(table),
            concept: concept(&table.name),
            words: table.columns.iter().map(|column| snake(&column.name)).collect(),
            key: Vec::new(),
            is_key_guessed: false,
            relations: Vec::new(),
            referrers: Vec::new(),
        };
        node.find_key(choices.keys.get(&node.full_name));
        node
    };
    let mut nodes: Vec<Node> =
        model.tables().filter(|(_, table)| table.query.is_none()).map(node).collect();
    let by_name: FxHashMap<Name, usize> =
        nodes.iter().enumerate().map(|(at, node)| (node.full_name.clone(), at)).collect();
    let mut by_concept: FxHashMap<(Name, String), usize> = FxHashMap::default();
    by_concept.extend(
        nodes
            .iter()
            .enumerate()
            .map(|(at, node)| ((node.source.name.clone(), node.concept.clone()), at)),
    );
    for at in 0..nodes.len() {
        let node = &nodes[at];
        let declared = node.table.foreign_keys.iter().filter_map(|key| {
            let target = *by_name.get(&key.references)?;
            let to = if key.to.is_empty() { nodes[target].key.clone() } else { key.to.clone() };
            Some(Relation { columns: key.columns.clone(), target, to, is_guessed: false })
        });
        let mut relations: Vec<Relation> = declared.collect();
        // A table that declares some relations is trusted, but for the parts of its key.
        let is_missing = |guess: &Relation| {
            relations.is_empty()
                || node.key.len() > 1
                    && is_subset(&guess.columns, &node.key)
                    && !relations.iter().any(|known| is_subset(&guess.columns, &known.columns))
        };
        let guesses: Vec<Relation> =
            implied(node, &nodes, &by_concept).into_iter().filter(is_missing).collect();
        relations.extend(guesses);
        relations.retain(|relation| is_sound(node, relation, &nodes[relation.target]));
        let position = |relation: &Relation| {
            node.table.columns.iter().position(|column| column.name == relation.columns[0])
        };
        relations.sort_by_cached_key(position);
        for relation in relations.iter().filter(|relation| relation.target != at) {
            nodes[relation.target].referrers.push(at);
        }
        nodes[at].relations = relations;
    }
    nodes
}

/// `customer_id`, `billing_customer_id` and `parent_id` each name a table.
fn implied(
    node: &Node,
    nodes: &[Node],
    by_concept: &FxHashMap<(Name, String), usize>,
) -> Vec<Relation> {
    let relation = |(column, word): (&Column, &str)| {
        let stem = Some(without_last(word, KEY_WORDS)).filter(|stem| *stem != word)?;
        let stem = if stem == "parent" { &node.concept } else { stem };
        let mut endings =
            [stem].into_iter().chain(stem.match_indices('_').map(|(at, _)| &stem[at + 1..]));
        let target = *endings
            .find_map(|ending| by_concept.get(&(node.source.name.clone(), ending.into())))?;
        let other = &nodes[target];
        let [key] = &other.key[..] else { return None };
        let last_word = |word: &str| word.rsplit('_').next().map(String::from);
        let is_itself = other.full_name == node.full_name && *key == column.name;
        (!is_itself && last_word(word) == last_word(&snake(key))).then(|| Relation {
            columns: vec![column.name.clone()],
            target,
            to: vec![key.clone()],
            is_guessed: true,
        })
    };
    node.columns().filter_map(relation).collect()
}

fn is_sound(node: &Node, relation: &Relation, target: &Node) -> bool {
    let are_alike = |(ours, theirs): (&Name, &Name)| {
        let (ours, theirs) = (node.type_of(ours), target.type_of(theirs));
        ours.can_store(theirs) && theirs.can_store(ours)
    };
    let is_itself = node.full_name == target.full_name && relation.columns == relation.to;
    !is_itself
        && relation.columns.len() == relation.to.len()
        && node.can_be_key(&relation.columns)
        && target.can_be_key(&relation.to)
        && relation.columns.iter().zip(&relation.to).all(are_alike)
}
