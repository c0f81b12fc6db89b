//! Tables from sample rows, with the keys and relations that the rows bear out.

use rustc_hash::FxHashSet;
use vaultwright_model::{Column, DataType, Name, Repeat, counted};
use vaultwright_rows::{Row, Sheet, names_a_key};

use super::flat_rows;
use crate::catalog::{Catalog, Draft, DraftColumn, DraftKey, KeyKind, Origin, TableName};
use crate::lexicon::{DOCUMENTS, thing_of};
use crate::report::{NoteKind, Place};
use crate::words::{concept, ends, snake, stem, without_last};

/// How many rows are searched for keys.
const EVIDENCE_ROWS: usize = 100_000;
/// How many leading columns may form a key together.
const LONGEST_KEY: usize = 3;
/// With fewer rows, a column is unique by chance.
pub const CONVINCING_ROWS: usize = 20;

pub struct Sample {
    pub file: Name,
    pub name: Name,
    pub sheet: Sheet,
}

/// A sample that no definition describes.
struct Found<'a> {
    sample: &'a Sample,
    concept: String,
    columns: Vec<Column>,
    key: Vec<Name>,
    /// The values of a key of one column.
    key_values: FxHashSet<&'a str>,
}

impl Sample {
    fn belongs_to(&self, table: usize, catalog: &mut Catalog) {
        catalog.rows.push((table, self.file.clone(), self.sheet.layout.sheet.clone()));
    }

    pub fn cells(&self, column: &Name) -> impl Iterator<Item = Option<&str>> {
        let at = self.sheet.names().iter().position(|name| name == column).unwrap_or(0);
        self.sheet
            .column(at)
            .take(EVIDENCE_ROWS)
            .map(|cell| cell.map(str::trim).filter(|cell| !cell.is_empty()))
    }

    pub fn is_unique(&self, key: &[Name]) -> bool {
        let mut columns: Vec<_> = key.iter().map(|column| self.cells(column)).collect();
        let mut seen = FxHashSet::default();
        let mut next_key = || {
            columns.iter_mut().map(|cells| cells.next().flatten()).collect::<Option<Vec<&str>>>()
        };
        !self.sheet.is_empty()
            && (0..self.sheet.len().min(EVIDENCE_ROWS))
                .all(|_| next_key().is_some_and(|key| seen.insert(key)))
    }
}

/// The primary key and the repeated things that one table's rows show, where they show enough.
pub fn keys_of_rows(name: &str, sheet: Sheet) -> (Vec<Name>, Vec<Repeat>) {
    let sample = Sample { file: name.into(), name: stem(name).into(), sheet };
    let (mut key, repeats) = Found::new(&sample, concept(&sample.name)).key_and_repeats(&[]);
    if repeats.is_empty() && sample.sheet.len() < CONVINCING_ROWS {
        key.clear();
    }
    (key, repeats)
}

pub fn read(catalog: &mut Catalog, samples: &[Sample]) {
    let defined: Vec<(usize, Name)> = catalog
        .standing()
        .into_iter()
        .map(|at| (at, catalog.table_mut(at).name.name.clone()))
        .collect();
    let mut found = Vec::new();
    for sample in samples {
        let wanted = concept(&sample.name);
        match defined.iter().find(|(_, name)| concept(name) == wanted) {
            Some((table, name)) => {
                widen(catalog, *table, sample);
                sample.belongs_to(*table, catalog);
                let text = format!(
                    "{} of table {name}, whose definition counts",
                    counted(sample.sheet.len(), "row")
                );
                catalog.note(NoteKind::Remark, &Place::in_file(&sample.file), text);
            }
            None => found.push(Found::new(sample, wanted)),
        }
    }
    for table in &found {
        let draft = table.draft(&found);
        for text in flat_rows::denied(table.sample, &table.columns, &draft.repeats) {
            catalog.note(NoteKind::Remark, &draft.place, text);
        }
        let at = catalog.define(draft);
        table.sample.belongs_to(at, catalog);
    }
}

/// Makes room for text that is longer than its definition allows, which would fail the load.
fn widen(catalog: &mut Catalog, table: usize, sample: &Sample) {
    for (at, name) in sample.sheet.names().iter().enumerate() {
        let draft = catalog.table_mut(table);
        let Some(column) = draft.position(name).map(|at| &mut draft.columns[at]) else { continue };
        let (DataType::Text(Some(limit)), _) = column.written.map(column.place.platform) else {
            continue;
        };
        let is_too_long =
            |row: &Row| row.get(at).is_some_and(|cell| cell.chars().count() > limit as usize);
        if let Some(row) = sample.sheet.rows().find(is_too_long) {
            column.guessed = Some(DataType::TEXT);
            let text = format!(
                "{}.{} ({}) became text: this row's value is longer",
                draft.name.name, column.name, column.written
            );
            catalog.note(NoteKind::Inexact, &Place::in_file(&sample.file).at(row.line()), text);
        }
    }
}

impl<'a> Found<'a> {
    fn new(sample: &'a Sample, concept: String) -> Self {
        let columns = sample.sheet.guess_columns();
        let texts: Vec<Name> = columns
            .iter()
            .take_while(|column| column.data_type.is_portable())
            .map(|column| column.name.clone())
            .collect();
        let names_row = |name: &&Name| {
            matches!(snake(name).as_str(), "id" | "row_id")
                || names_a_key(name)
                    && without_last(&snake(name), "id key no number code") == concept
        };
        let portable = columns.iter().filter(|it| it.data_type.is_portable()).map(|it| &it.name);
        // A sheet called `export` holds orders if no two of its rows have one order number.
        let names_document = |name: &&Name| {
            thing_of(&snake(name)).is_some_and(|(thing, _)| ends(thing, DOCUMENTS))
                && sample.sheet.len() >= CONVINCING_ROWS
        };
        let named = portable.clone().filter(names_row).map(std::slice::from_ref);
        let documents = portable.filter(names_document).map(std::slice::from_ref);
        // Two ids in front are a pair, even where a few rows show no repeat of the first.
        let is_pair = texts.len() > 1
            && texts[..2].iter().all(|name| ends(&snake(name), "id"))
            && concept.contains('_');
        let leading = (1 + usize::from(is_pair)..=LONGEST_KEY.min(texts.len()))
            .map(|length| &texts[..length]);
        let leading = leading.filter(|key| {
            names_a_key(&key[0]) || key.len() == 1 && sample.sheet.len() >= CONVINCING_ROWS
        });
        let (single, composite): (Vec<&[Name]>, Vec<&[Name]>) =
            leading.partition(|key| key.len() == 1);
        let key: Vec<Name> = named
            .chain(single)
            .chain(documents)
            .chain(composite)
            .find(|key| sample.is_unique(key))
            .unwrap_or_default()
            .to_vec();
        let key_values = key
            .first()
            .filter(|_| key.len() == 1)
            .map(|only| sample.cells(only).flatten().collect());
        Self { sample, concept, columns, key_values: key_values.unwrap_or_default(), key }
    }

    fn draft(&self, all: &[Found]) -> Draft {
        let place = Place::in_file(&self.sample.file);
        let mut draft =
            Draft { origin: Origin::Rows, ..Draft::new(self.table_name(), place.clone()) };
        let mut add_key = |kind, columns: &[Name]| {
            draft.keys.push(DraftKey::new(kind, columns.to_vec(), place.clone()))
        };
        let targets: Vec<Option<&Found>> =
            self.columns.iter().map(|column| self.target_of(&column.name, all)).collect();
        let foreign = self.columns.iter().zip(&targets).filter(|(_, target)| target.is_some());
        let (key, repeats) = self
            .key_and_repeats(&foreign.map(|(column, _)| column.name.clone()).collect::<Vec<_>>());
        if !key.is_empty() {
            add_key(KeyKind::Primary, &key);
        }
        let mut columns = Vec::new();
        for (Column { name, data_type, .. }, target) in self.columns.iter().zip(targets) {
            let alone = std::slice::from_ref(name);
            let is_code = ends(&snake(name), "no number code sku isbn")
                && !ends(&snake(name), "postal_code zip_code phone_number");
            let is_unique = target.is_none()
                && is_code
                && self.sample.sheet.len() >= CONVINCING_ROWS
                && self.sample.is_unique(alone);
            if let Some(target) = target {
                add_key(
                    KeyKind::Foreign { table: target.table_name(), to: target.key.clone() },
                    alone,
                );
            } else if is_unique {
                add_key(KeyKind::Unique, alone);
            }
            // A key keeps its text, though it may look like an amount.
            let referred = target
                .and_then(|it| it.columns.iter().find(|column| it.key.contains(&column.name)));
            columns.push(DraftColumn {
                guessed: Some(referred.map_or(*data_type, |column| column.data_type)),
                not_null: is_unique,
                ..DraftColumn::new(name.clone(), place.clone())
            });
        }
        Draft { columns, repeats, ..draft }
    }

    fn key_and_repeats(&self, foreign: &[Name]) -> (Vec<Name>, Vec<Repeat>) {
        let single = if self.key.len() == 1 { &self.key[..] } else { &[] };
        let word = single.first().map(|key| snake(key));
        let own: Vec<&str> = word
            .iter()
            .flat_map(|word| [self.concept.as_str(), thing_of(word).map_or("", |it| it.0)])
            .collect();
        let repeats =
            flat_rows::repeats(self.sample, &self.columns, &own, &[single, foreign].concat());
        let key = match single.is_empty() && !repeats.is_empty() {
            true => flat_rows::row_key(self.sample, &self.columns, &repeats, foreign),
            false => self.key.clone(),
        };
        (key, repeats)
    }

    fn table_name(&self) -> TableName {
        TableName { name: self.sample.name.clone(), ..TableName::default() }
    }

    /// The table whose key has all of the column's values. Small numbers fit any key, so the names
    /// must agree too.
    fn target_of<'b>(&self, column: &Name, all: &'b [Found<'b>]) -> Option<&'b Found<'b>> {
        let word = snake(column);
        let values: FxHashSet<&str> = self.sample.cells(column).flatten().collect();
        let is_telling = values.len() > 2
            && values
                .iter()
                .all(|value| value.len() > 3 && !value.bytes().all(|byte| byte.is_ascii_digit()));
        let strength = |other: &Found| {
            let is_itself = other.concept == self.concept;
            let key = snake(other.key.first()?);
            let stem = without_last(&word, "id key no number code");
            let is_named = key != "id" && word == key || stem != word && ends(stem, &other.concept);
            let is_hinted = if is_itself {
                ends(stem, "parent manager supervisor reports_to")
            } else {
                // `ship_via` for `shippers`.
                word.split_once('_').is_some_and(|(first, last)| {
                    first.len() > 3 && other.concept.starts_with(first) && ends(last, "via by to")
                })
            };
            let is_own_key =
                self.key == [column.clone()] && (is_itself || !ends(stem, &other.concept));
            let fits = !values.is_empty() && values.is_subset(&other.key_values) && !is_own_key;
            [is_named, is_hinted, is_telling].iter().position(|&holds| holds && fits)
        };
        all.iter()
            .filter_map(|other| Some((strength(other)?, other)))
            .min_by_key(|(strength, _)| *strength)
            .map(|(_, other)| other)
    }
}
