//! The tables with their keys and relations: as declared or, where none are, as names imply.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use vaultwright_model::{Column, DataType, Model, Name, Source, Table};

use super::Choices;
use super::columns::names_an_editor;
use super::flat;
use super::guesses::{Directory, detail_key};
use crate::lexicon::KEY_WORDS;
use crate::usage::Usage;
use crate::words::{
    concept, endings, ends, has, is_subset, same_set, shared_prefix, snake, without_last,
};

pub struct Node<'a> {
    pub source: &'a Source,
    /// Of a flat table, only one piece.
    pub table: Arc<Table>,
    pub full_name: Name,
    /// What choices call it: its full name, or its piece's label.
    pub label: Name,
    /// What one row is, in snake case.
    pub concept: String,
    /// Each column's name in snake case, less a prefix that all of them have.
    pub words: Vec<String>,
    pub key: Vec<Name>,
    pub is_key_guessed: bool,
    pub relations: Vec<Relation>,
    /// The other tables that refer to it.
    pub referrers: Vec<usize>,
    /// The table whose old rows it keeps.
    pub original: Option<usize>,
    /// The tables that keep its old rows.
    pub copies: Vec<usize>,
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

impl<'a> Node<'a> {
    fn new(source: &'a Source, table: Arc<Table>, concept: String) -> Self {
        let mut words: Vec<String> =
            table.columns.iter().map(|column| snake(&column.name)).collect();
        let prefix =
            shared_prefix(&words, 100).filter(|prefix| !has(&concept, prefix)).map(str::len);
        if let Some(length) = prefix {
            words.iter_mut().for_each(|word| word.replace_range(..=length, ""));
        }
        let full_name = source.full_name(&table);
        Self {
            source,
            table,
            label: full_name.clone(),
            full_name,
            concept,
            words,
            key: Vec::new(),
            is_key_guessed: false,
            relations: Vec::new(),
            referrers: Vec::new(),
            original: None,
            copies: Vec::new(),
        }
    }

    /// It is a thing that the rows of a flat table repeat.
    pub fn is_repeated(&self) -> bool {
        self.label != self.full_name
    }

    pub fn word(&self, name: &str) -> &str {
        self.columns().find(|(column, _)| column.name == name).map_or("", |(_, word)| word)
    }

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

    /// Sample rows and many exports do not tell which columns may be NULL.
    pub fn states_nulls(&self) -> bool {
        self.table.columns.iter().any(|column| column.not_null)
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
            let is_made_up = column.data_type.is_exact_number() && ends(self.word(only), "id key sk usi");
            column.identity || column.data_type == DataType::Uuid || is_made_up
        }))
    }

    /// Its key only numbers the rows, though perhaps as text, as in a file.
    pub fn has_own_id(&self) -> bool {
        self.has_surrogate()
            || matches!(&self.key[..], [only] if ends(self.word(only), "id row row_no row_number index"))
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

pub fn nodes<'a>(model: &'a Model, choices: &Choices, usage: &Usage) -> Vec<Node<'a>> {
    let whole: Vec<Node> = model.sources.iter().flat_map(|source| of_source(source)).collect();
    let known: FxHashSet<String> = whole.iter().map(|node| node.concept.clone()).collect();
    let mut nodes = Vec::new();
    for node in whole {
        let is_open =
            choices.tables.contains(&node.full_name) && usage.of_table(&node.full_name).is_empty();
        match is_open {
            true => nodes.extend(in_pieces(node, &known)),
            false => nodes.push(node),
        }
    }
    nodes.iter_mut().for_each(|node| node.find_key(choices.keys.get(&node.label)));
    let (directory, by_label) =
        (Directory::of(&nodes), nodes.iter().map(|node| &node.label).zip(0..).collect());
    let found: Vec<_> =
        nodes.iter().map(|node| relations(node, &nodes, &by_label, &directory)).collect();
    for (at, (relations, original)) in found.into_iter().enumerate() {
        for relation in relations.iter().filter(|relation| relation.target != at) {
            let target = &mut nodes[relation.target];
            if original == Some(relation.target) {
                &mut target.copies
            } else {
                &mut target.referrers
            }
            .push(at);
        }
        (nodes[at].relations, nodes[at].original) = (relations, original);
    }
    for node in nodes.iter_mut().filter(|node| node.is_key_guessed && !node.relations.is_empty()) {
        if node.key.is_empty() || node.original.is_some() {
            node.key = detail_key(node);
        }
    }
    nodes
}

fn of_source(source: &Source) -> Vec<Node<'_>> {
    let tables = || source.tables.iter().filter(|table| table.query.is_none());
    let concepts: Vec<String> = tables().map(|table| concept(&table.name)).collect();
    // `wp_` marks an application's tables, but `user_` may be what they are about.
    let prefix = shared_prefix(&concepts, 80).filter(|prefix| {
        let key = format!("{prefix}_id");
        let names_key = |table: &Arc<Table>| table.columns.iter().any(|it| snake(&it.name) == key);
        concepts.iter().all(|concept| concept != prefix) && !tables().any(names_key)
    });
    let node = |(table, concept): (&Arc<Table>, &String)| {
        let bare = concept.split_once('_').filter(|(first, _)| Some(*first) == prefix);
        Node::new(source, table.clone(), bare.map_or(concept.as_str(), |(_, rest)| rest).into())
    };
    tables().zip(&concepts).map(node).collect()
}

fn in_pieces<'a>(node: Node<'a>, known: &FxHashSet<String>) -> Vec<Node<'a>> {
    let mut repeats = node.table.repeats.clone();
    repeats.retain(|repeat| node.can_be_key(std::slice::from_ref(&repeat.key)));
    if repeats.is_empty() && node.table.foreign_keys.is_empty() {
        let is_a_table = |thing: &str| endings(thing).any(|ending| known.contains(ending));
        repeats = flat::repeats_by_name(&node.table, &node.words, is_a_table);
        // Among other tables, one such pair of columns does not make a table flat.
        if repeats.len() < 2 && node.source.tables.len() > 1 {
            repeats.clear();
        }
    }
    if repeats.is_empty() {
        return vec![node];
    }
    let pieces = flat::pieces(&node.full_name, &node.concept, &node.table, &repeats).into_iter();
    pieces
        .map(|it| Node {
            label: it.label,
            ..Node::new(node.source, Arc::new(it.table), it.concept)
        })
        .collect()
}

/// In the order of their columns, and the table whose old rows this one keeps.
fn relations(
    node: &Node,
    nodes: &[Node],
    by_label: &FxHashMap<&Name, usize>,
    directory: &Directory,
) -> (Vec<Relation>, Option<usize>) {
    let original = directory.original_of(node);
    if let Some(target) = original.filter(|_| node.is_key_guessed) {
        let key = &nodes[target].key;
        let versions = Relation { columns: key.clone(), target, to: key.clone(), is_guessed: true };
        if is_sound(node, &versions, &nodes[target]) {
            return (vec![versions], original);
        }
    }
    let declared = node.table.foreign_keys.iter().filter_map(|key| {
        let target = *by_label.get(&key.references)?;
        let to = if key.to.is_empty() { nodes[target].key.clone() } else { key.to.clone() };
        Some(Relation { columns: key.columns.clone(), target, to, is_guessed: false })
    });
    let mut relations: Vec<Relation> = declared.collect();
    if original.is_none() || relations.is_empty() {
        let implied = directory.implied(node, &relations);
        relations.extend(implied.into_iter().filter(|it| Some(it.target) != original));
    }
    // Who last touched a row is no part of its unit of work.
    relations.retain(|relation| {
        is_sound(node, relation, &nodes[relation.target])
            && !names_an_editor(node, &relation.columns[0])
    });
    relations.sort_by_cached_key(|relation| {
        node.table.columns.iter().position(|column| column.name == relation.columns[0])
    });
    (relations, original)
}

fn is_sound(node: &Node, relation: &Relation, target: &Node) -> bool {
    let are_alike = |(ours, theirs): (&Name, &Name)| {
        let (ours, theirs) = (node.type_of(ours), target.type_of(theirs));
        ours.can_store(theirs) && theirs.can_store(ours)
    };
    let is_itself = node.label == target.label && relation.columns == relation.to;
    !is_itself
        && relation.columns.len() == relation.to.len()
        && node.can_be_key(&relation.columns)
        && target.can_be_key(&relation.to)
        && relation.columns.iter().zip(&relation.to).all(are_alike)
}
