//! The relations and keys that names imply, where a table declares none.

use rustc_hash::FxHashMap;
use vaultwright_model::{Column, Name};
use vaultwright_rows::names_a_key;

use super::columns::{is_change_time, is_technical};
use super::events::is_named_as_events;
use super::schema::{Node, Relation};
use crate::lexicon::{KEY_WORDS, SEQUENCES};
use crate::words::{COPIES, endings, ends, has, without_last};

/// Finds the tables of a source by what they hold, and by the name of their key.
pub struct Directory<'a> {
    nodes: &'a [Node<'a>],
    by_concept: FxHashMap<(&'a str, &'a str), usize>,
    by_key: FxHashMap<(&'a str, &'a str), Vec<usize>>,
}

impl<'a> Directory<'a> {
    pub fn of(nodes: &'a [Node<'a>]) -> Self {
        let mut directory =
            Self { nodes, by_concept: FxHashMap::default(), by_key: FxHashMap::default() };
        for (at, node) in nodes.iter().enumerate().filter(|(_, node)| !node.is_repeated()) {
            directory.by_concept.insert((&node.source.name, &node.concept), at);
            if let [key] = &node.key[..] {
                directory.by_key.entry((&node.source.name, node.word(key))).or_default().push(at);
            }
        }
        directory
    }

    /// The relations that the table does not declare. One that declares some is trusted, but for
    /// the parts of its keys.
    pub fn implied(&self, node: &Node, declared: &[Relation]) -> Vec<Relation> {
        let declares_some = declared.iter().any(|it| !self.nodes[it.target].is_repeated());
        let is_open = |name: &Name| {
            let is_in_key = node.key.len() > 1 && node.key.contains(name)
                || node.table.unique_keys.iter().any(|key| key.contains(name));
            (!declares_some || is_in_key)
                && declared.iter().all(|known| !known.columns.contains(name))
        };
        let relation = |(column, word): (&Column, &str)| {
            let target = self
                .named_by(node, word)
                .or_else(|| self.keyed_by(node, word).filter(|_| !declares_some))?;
            let other = &self.nodes[target];
            let is_itself = other.label == node.label && other.key[0] == column.name;
            (!is_itself).then(|| Relation {
                columns: vec![column.name.clone()],
                target,
                to: other.key.clone(),
                is_guessed: true,
            })
        };
        node.columns().filter(|(column, _)| is_open(&column.name)).filter_map(relation).collect()
    }

    /// `customer_id`, `billing_customer_id` and `parent_id` each name a table.
    fn named_by(&self, node: &Node, word: &str) -> Option<usize> {
        let stem = Some(without_last(word, KEY_WORDS)).filter(|stem| *stem != word)?;
        let stem = if stem == "parent" { &node.concept } else { stem };
        let target =
            *endings(stem).find_map(|ending| self.by_concept.get(&(&node.source.name, ending)))?;
        let other = &self.nodes[target];
        let [key] = &other.key[..] else { return None };
        (endings(word).last() == endings(other.word(key)).last()).then_some(target)
    }

    /// `cust_id` is the key of `customers`, and `subject_id` of the one table that is keyed so.
    fn keyed_by(&self, node: &Node, word: &str) -> Option<usize> {
        let is_telling = names_a_key(word)
            && !KEY_WORDS.split(' ').any(|bare| bare == word)
            && !ends(word, SEQUENCES)
            && word != "row_id";
        let owners = self.by_key.get(&(&node.source.name, word)).filter(|_| is_telling)?;
        let stem = without_last(word, KEY_WORDS);
        match owners[..] {
            [only] => Some(only),
            _ => owners.iter().copied().find(|&at| self.nodes[at].concept.starts_with(stem)),
        }
    }

    /// The table whose old rows this one keeps, with the same columns.
    pub fn original_of(&self, node: &Node) -> Option<usize> {
        let stem = Some(without_last(&node.concept, COPIES)).filter(|it| *it != node.concept)?;
        let original = *self.by_concept.get(&(&node.source.name, stem))?;
        let other = &self.nodes[original];
        let is_copy = other.table.columns.iter().all(|column| node.column(&column.name).is_some());
        (is_copy && !other.key.is_empty()).then_some(original)
    }
}

/// For a table with no key of its own: what it refers to, and a line number or a time that tells
/// apart the rows that refer to the same.
pub fn detail_key(node: &Node) -> Vec<Name> {
    let free = || node.columns().filter(|(column, _)| !node.is_foreign(&column.name));
    let is_series = is_named_as_events(&node.concept) || ends(&node.concept, COPIES);
    let is_time = |(column, word): &(&Column, &str)| {
        column.data_type.is_point_in_time()
            && (has(word, "from start begin effective as_of snapshot")
                || is_series && !is_technical(column, word)
                || node.original.is_some() && is_change_time(column, word))
    };
    let lines =
        free().filter(|(column, word)| ends(word, SEQUENCES) && column.data_type.is_portable());
    let telling = lines.chain(free().find(is_time)).map(|(column, _)| &column.name);
    let foreign = || node.relations.iter().flat_map(|relation| &relation.columns);
    let has_required = foreign().any(|name| node.is_required(name));
    let mut key: Vec<Name> = Vec::new();
    for name in foreign().filter(|name| !has_required || node.is_required(name)).chain(telling) {
        if !key.contains(name) {
            key.push(name.clone());
        }
    }
    key
}
