//! What a flat sheet repeats: the customer on each of its orders, the order on each of its lines.

use rustc_hash::FxHashMap;
use vaultwright_model::{Column, Name, Repeat};

use super::samples::{CONVINCING_ROWS, Sample};
use crate::lexicon::{
    DOCUMENTS, PARTIES, SEQUENCES, describes, is_business_thing, is_named_as_codes, thing_of,
};
use crate::words::{ends, has, snake};

/// Rows must agree this much more than chance would have them.
const CHANCE: f64 = 0.001;
/// They belong to the deal, though a sample may show one price for each product.
const TERMS: &str = "price cost discount quantity qty";
const MOST_THINGS: usize = 24;

/// A column's values, numbered from 1 as they first appear. Empty cells are 0.
struct Values<'a> {
    name: &'a Name,
    word: String,
    numbers: Vec<usize>,
    distinct: usize,
    /// How often two rows agree by chance.
    agreement: f64,
}

impl<'a> Values<'a> {
    fn of(sample: &Sample, column: &'a Column) -> Self {
        let mut known: FxHashMap<&str, usize> = FxHashMap::default();
        let number = |cell| {
            let next = known.len() + 1;
            Option::map_or(cell, 0, |cell| *known.entry(cell).or_insert(next))
        };
        let numbers: Vec<usize> = sample.cells(&column.name).map(number).collect();
        let mut counts = vec![0.0; known.len() + 1];
        numbers.iter().for_each(|&number| counts[number] += 1.0 / numbers.len() as f64);
        let agreement = counts.iter().map(|share| share * share).sum();
        Self {
            name: &column.name,
            word: snake(&column.name),
            numbers,
            distinct: known.len(),
            agreement,
        }
    }

    /// How many rows repeat an earlier one's value, if each of them repeats the other's too.
    fn decides(&self, other: &Self) -> Option<i32> {
        let mut seen = vec![None; self.distinct + 1];
        seen[0] = Some(0);
        let mut repeats = 0;
        for (&ours, &theirs) in self.numbers.iter().zip(&other.numbers) {
            repeats += i32::from(ours > 0 && seen[ours].is_some());
            if *seen[ours].get_or_insert(theirs) != theirs {
                return None;
            }
        }
        Some(repeats)
    }
}

/// `own` holds names for what a row itself is. `taken` columns are its key or refer to other tables.
pub fn repeats(sample: &Sample, columns: &[Column], own: &[&str], taken: &[Name]) -> Vec<Repeat> {
    let names_a_thing =
        |it: &Column| !taken.contains(&it.name) && thing_of(&snake(&it.name)).is_some();
    if !columns.iter().any(names_a_thing) {
        return Vec::new();
    }
    let all: Vec<Values> = columns.iter().map(|column| Values::of(sample, column)).collect();
    let mut named: Vec<_> = (all.iter().zip(columns))
        .filter(|(values, column)| column.data_type.is_text() && values.distinct > 0)
        .filter_map(|(values, _)| Some((values, thing_of(&values.word)?)))
        .collect();
    named.sort_by_key(|(values, (_, how))| (!taken.contains(values.name), *how));
    let mut things: Vec<(&Values, &str)> = Vec::new();
    for (values, (thing, _)) in named {
        let is_unique = values.distinct == values.numbers.len();
        let is_the_row = is_unique
            && !taken.contains(values.name)
            && (own.contains(&thing) || values.distinct >= CONVINCING_ROWS);
        if !is_the_row && things.len() < MOST_THINGS && things.iter().all(|known| known.1 != thing)
        {
            things.push((values, thing));
        }
    }
    things.retain(|(key, _)| !taken.contains(key.name));
    things.sort_by_key(|(key, _)| columns.iter().position(|column| column.name == *key.name));
    let mut repeats: Vec<Repeat> = things
        .iter()
        .map(|(key, _)| Repeat { key: key.name.clone(), columns: Vec::new() })
        .collect();
    for values in &all {
        if let Some(owner) = owner_of(values, &things) {
            repeats[owner].columns.push(values.name.clone());
        }
    }
    let is_worth_a_hub = |(repeat, (key, thing)): &(Repeat, (&Values, &str))| {
        !repeat.columns.is_empty()
            || is_business_thing(thing)
            || ends(&key.word, "id") && !is_named_as_codes(thing)
    };
    repeats.into_iter().zip(things).filter(is_worth_a_hub).map(|(repeat, _)| repeat).collect()
}

/// The thing that a column describes: the one that it is named after, or else the one with the
/// fewest keys that decides it. So a customer's city goes with the customer, not with the order.
fn owner_of(values: &Values, things: &[(&Values, &str)]) -> Option<usize> {
    let keyed = things.iter().find(|(key, _)| key.name == values.name);
    let (is_key, is_party) =
        (keyed.is_some(), keyed.is_some_and(|(_, thing)| ends(thing, PARTIES)));
    let is_named_after_one =
        !is_key && things.iter().any(|(_, thing)| describes(&values.word, thing));
    let fit = |(at, (key, thing)): (usize, &(&Values, &str))| {
        let is_its_party = is_party && ends(thing, DOCUMENTS);
        if key.name == values.name || is_key && !is_its_party && key.distinct <= values.distinct {
            return None;
        }
        let repeats = key.decides(values)?;
        let is_named = describes(&values.word, thing) || is_its_party;
        let is_shown = values.agreement.powi(repeats) < CHANCE
            && !has(&values.word, TERMS)
            && (!is_named_after_one || ends(thing, DOCUMENTS));
        (is_named || is_shown).then_some((!is_named, key.distinct, at))
    };
    things.iter().enumerate().filter_map(fit).min().map(|(.., at)| at)
}

/// A remark for each column that is named after a thing, and yet differs among the rows of one.
pub fn denied(sample: &Sample, columns: &[Column], repeats: &[Repeat]) -> Vec<String> {
    let remark = |column: &Column| {
        let word = snake(&column.name);
        let is_its = |repeat: &&Repeat| {
            !repeat.columns.contains(&column.name)
                && thing_of(&snake(&repeat.key)).is_some_and(|(thing, _)| describes(&word, thing))
        };
        let key = &repeats.iter().find(is_its)?.key;
        let keys = Values::of(sample, columns.iter().find(|it| it.name == *key)?);
        keys.decides(&Values::of(sample, column)).is_none().then(|| {
            format!(
                "rows with the same {key} differ in {}, so it is not kept by that key",
                column.name
            )
        })
    };
    columns.iter().filter_map(remark).collect()
}

/// What tells the rows apart: a document and its line, or else the things that a row names, with
/// as many further columns as it takes.
pub fn row_key(
    sample: &Sample,
    columns: &[Column],
    repeats: &[Repeat],
    foreign: &[Name],
) -> Vec<Name> {
    const MOST_ADDED: usize = 4;
    let of_row = columns.iter().filter(|column| {
        column.data_type.is_portable()
            && repeats.iter().all(|it| !it.columns.contains(&column.name))
    });
    let (things, mut rest): (Vec<&Column>, Vec<&Column>) = of_row.partition(|column| {
        foreign.contains(&column.name) || repeats.iter().any(|it| it.key == column.name)
    });
    let document = things.iter().find(|column| {
        thing_of(&snake(&column.name)).is_some_and(|(thing, _)| ends(thing, DOCUMENTS))
    });
    let is_line = |column: &Column| ends(&snake(&column.name), SEQUENCES);
    let by_line = document.zip(rest.iter().find(|column| is_line(column)));
    let by_line = by_line.map(|(document, line)| vec![document.name.clone(), line.name.clone()]);
    rest.sort_by_key(|column| (!is_line(column), !column.data_type.is_point_in_time()));
    // The same things meet again on another day, whether or not the sample shows it.
    let needs_time =
        document.is_none() && rest.first().is_some_and(|it| it.data_type.is_point_in_time());
    let grown = (usize::from(needs_time)..=rest.len().min(MOST_ADDED)).map(|added| {
        things.iter().chain(&rest[..added]).map(|column| column.name.clone()).collect()
    });
    by_line
        .into_iter()
        .chain(grown)
        .find(|key: &Vec<Name>| !key.is_empty() && sample.is_unique(key))
        .unwrap_or_default()
}
