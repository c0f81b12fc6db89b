//! Tables from sample rows, with the keys and relations that the rows bear out.

use rustc_hash::FxHashSet;
use vaultwright_model::{Column, DataType, Name, counted};
use vaultwright_rows::{Row, Sheet, names_a_key};

use crate::catalog::{Catalog, Draft, DraftColumn, DraftKey, KeyKind, Origin, TableName};
use crate::report::{NoteKind, Place};
use crate::words::{concept, ends, snake, without_last};

/// How many rows are searched for keys.
const EVIDENCE_ROWS: usize = 100_000;
/// How many leading columns may form a key together.
const LONGEST_KEY: usize = 3;
/// With fewer rows, a column is unique by chance.
const CONVINCING_ROWS: usize = 20;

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

    fn cells(&self, column: &Name) -> impl Iterator<Item = Option<&str>> {
        let at = self.sheet.names().iter().position(|name| name == column).unwrap_or(0);
        self.sheet
            .column(at)
            .take(EVIDENCE_ROWS)
            .map(|cell| cell.map(str::trim).filter(|cell| !cell.is_empty()))
    }

    fn is_unique(&self, key: &[Name]) -> bool {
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
        let at = catalog.define(table.draft(&found));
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
            snake(name) == "id"
                || names_a_key(name)
                    && without_last(&snake(name), "id key no number code") == concept
        };
        let named = texts.iter().filter(names_row).map(std::slice::from_ref);
        // Two ids in front are a pair, even where a few rows show no repeat of the first.
        let is_pair = texts.len() > 1
            && texts[..2].iter().all(|name| ends(&snake(name), "id"))
            && concept.contains('_');
        let leading = (1 + usize::from(is_pair)..=LONGEST_KEY.min(texts.len()))
            .map(|length| &texts[..length]);
        let leading = leading.filter(|key| {
            names_a_key(&key[0]) || key.len() == 1 && sample.sheet.len() >= CONVINCING_ROWS
        });
        let key: Vec<Name> =
            named.chain(leading).find(|key| sample.is_unique(key)).unwrap_or_default().to_vec();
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
            draft.keys.push(DraftKey { kind, columns: columns.to_vec(), place: place.clone() })
        };
        if !self.key.is_empty() {
            add_key(KeyKind::Primary, &self.key);
        }
        let mut columns = Vec::new();
        for Column { name, data_type, .. } in &self.columns {
            let alone = std::slice::from_ref(name);
            let target = self.target_of(name, all);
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
            columns.push(DraftColumn {
                guessed: Some(*data_type),
                not_null: is_unique,
                ..DraftColumn::new(name.clone(), place.clone())
            });
        }
        // A key keeps its text, though it may look like an amount.
        let foreign = draft.keys.iter().filter(|key| matches!(key.kind, KeyKind::Foreign { .. }));
        for key in foreign {
            let target = self.target_of(&key.columns[0], all).and_then(|target| {
                target.columns.iter().find(|column| target.key.contains(&column.name))
            });
            columns
                .iter_mut()
                .filter(|column| key.columns.contains(&column.name))
                .for_each(|column| column.guessed = target.map(|it| it.data_type));
        }
        Draft { columns, ..draft }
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
