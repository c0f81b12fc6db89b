//! A flat table as the several tables that it holds, so that the usual rules apply to each.

use vaultwright_model::{ForeignKey, Name, Repeat, Table};

use crate::lexicon::{DOCUMENTS, Identifies, KEY_WORDS, describes, is_business_thing, thing_of};
use crate::words::{concept, ends, snake, without_last};

pub struct Piece {
    /// The table's full name for its own rows, and such as `shop.sales (customer)` for the others.
    pub label: Name,
    pub concept: String,
    pub table: Table,
}

/// Where no rows were seen: `customer_no` beside `customer_name`, with no table of customers.
pub fn repeats_by_name(
    table: &Table,
    words: &[String],
    is_a_table: impl Fn(&str) -> bool,
) -> Vec<Repeat> {
    let columns = || table.columns.iter().zip(words);
    let mut things: Vec<&str> = Vec::new();
    let mut repeats = Vec::new();
    for (key, word) in
        columns().filter(|(key, word)| key.data_type.is_portable() && ends(word, KEY_WORDS))
    {
        let Some((thing, Identifies::ByKey)) = thing_of(word) else { continue };
        let alone = [key.name.clone()];
        let is_own = table.primary_key == alone || table.unique_keys.iter().any(|it| *it == alone);
        let is_foreign = table.foreign_keys.iter().any(|it| it.columns.contains(&key.name));
        if !is_business_thing(thing) || is_a_table(thing) || things.contains(&thing) {
            continue;
        }
        things.push(thing);
        let described =
            columns().filter(|(other, word)| other.name != key.name && describes(word, thing));
        let columns: Vec<Name> = described.map(|(other, _)| other.name.clone()).collect();
        if !is_own && !is_foreign && !columns.is_empty() {
            repeats.push(Repeat { key: key.name.clone(), columns });
        }
    }
    repeats
}

fn concept_of(key: &str) -> String {
    let word = snake(key);
    thing_of(&word).map_or(without_last(&word, KEY_WORDS), |(thing, _)| thing).into()
}

/// A piece for each thing that the rows repeat, and last the rows with what is left to them.
pub fn pieces(full_name: &Name, concept: &str, table: &Table, repeats: &[Repeat]) -> Vec<Piece> {
    let label = |repeat: &Repeat| Name::from(format!("{full_name} ({})", concept_of(&repeat.key)));
    let owner = |column: &Name| {
        let owner = repeats.iter().find(|it| it.key != *column && it.columns.contains(column));
        owner.filter(|_| !table.primary_key.contains(column)).map(|repeat| &repeat.key)
    };
    let piece = |key: Option<&Name>| {
        let holds = |column: &Name| owner(column) == key || Some(column) == key;
        let mut piece = table.clone();
        piece.columns.retain(|column| holds(&column.name));
        piece.unique_keys.retain(|unique| key.is_none() && unique.iter().all(holds));
        piece.foreign_keys.retain(|foreign| foreign.columns.iter().all(holds));
        let named = repeats.iter().filter(|it| holds(&it.key) && Some(&it.key) != key);
        piece.foreign_keys.extend(named.map(|repeat| ForeignKey {
            columns: vec![repeat.key.clone()],
            references: label(repeat),
            to: vec![repeat.key.clone()],
        }));
        if let Some(key) = key {
            (piece.primary_key, piece.description) = (vec![key.clone()], Name::default());
        }
        piece
    };
    let thing = |it: &Repeat| Piece {
        label: label(it),
        concept: concept_of(&it.key),
        table: piece(Some(&it.key)),
    };
    let mut pieces: Vec<Piece> = repeats.iter().map(thing).collect();
    let concept = row_concept(concept, table, &pieces);
    pieces.push(Piece { label: full_name.clone(), concept, table: piece(None) });
    pieces
}

/// A file's name says less about its rows than their key does.
fn row_concept(named: &str, table: &Table, things: &[Piece]) -> String {
    let key = match &table.primary_key[..] {
        [only] => snake(only),
        _ => String::new(),
    };
    let is_whole =
        |thing: &&Piece| thing.concept == named || key != "id" && ends(&thing.concept, DOCUMENTS);
    let concept = match (thing_of(&key), things.iter().find(is_whole)) {
        (Some((thing, _)), _) => thing.into(),
        (None, Some(whole)) => whole.concept.clone(),
        (None, None) => {
            concept(named.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_'))
        }
    };
    if things.iter().any(|thing| thing.concept == concept) { concept + "_line" } else { concept }
}
