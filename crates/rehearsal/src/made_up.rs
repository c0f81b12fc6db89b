//! Three days of rows for a table that has none.
//!
//! A key's value depends only on its number, so that all tables speak of the same things.

use vaultwright_model::formula::Formula;
use vaultwright_model::{DataType, Name};
use vaultwright_plan::{ColumnIx, Origin, Plan, Stage, StageIx, Test};

use crate::delivery::staged_columns;
use crate::{Cells, Row};

#[derive(Clone, Copy)]
struct Sketch {
    key: u32,
    /// 0 for the first values.
    change: u32,
    /// Its place in the source's order.
    moment: u32,
    is_deleted: bool,
}

/// Day 2 changes the first key and adds one. On day 3 a late row comes for that key, or, with no
/// order, it changes back; and the fourth key is deleted, if the table has a way to say so.
pub fn made_up(plan: &Plan, index: StageIx) -> [Cells; 3] {
    let stage = &plan.stages[index];
    let row = |key, change, moment| Sketch { key, change, moment, is_deleted: false };
    let first: Vec<Sketch> = (1..=4).map(|key| row(key, 0, 1)).collect();
    let second = vec![row(1, 1, 3), row(2, 0, 1), row(3, 0, 1), row(4, 0, 1), row(5, 0, 3)];
    let can_be_late = !stage.ordered_by.is_empty() && !stage.is_full;
    let mut third = vec![if can_be_late { row(1, 2, 2) } else { row(1, 0, 4) }];
    third.extend(second.iter().filter(|it| stage.is_full && ![1, 4].contains(&it.key)));
    third.extend(stage.deleted_when.iter().map(|_| Sketch { is_deleted: true, ..row(4, 0, 4) }));
    let names: Vec<String> = staged_columns(stage).map(|column| column.name.to_string()).collect();
    let maker = Maker::new(plan, index);
    [(1, first), (2, second), (3, third)].map(|(day, sketches)| {
        let cells =
            |it: Sketch| -> Row { (0..names.len()).map(|at| maker.cell(at, it, day)).collect() };
        Cells { names: names.clone(), rows: sketches.into_iter().map(cells).collect() }
    })
}

struct Maker<'a> {
    stage: &'a Stage,
    /// The columns that say which thing a row is about.
    own_key: Vec<ColumnIx>,
    /// Those, and the ones that name other things.
    keys: Vec<ColumnIx>,
}

impl<'a> Maker<'a> {
    fn new(plan: &'a Plan, index: StageIx) -> Self {
        let stage = &plan.stages[index];
        let staged = |columns: Vec<ColumnIx>| -> Vec<ColumnIx> {
            columns.into_iter().flat_map(|column| stage.staged_inputs(column)).collect()
        };
        let feeds = plan.hubs.iter().flat_map(|hub| &hub.feeds);
        let own = feeds.filter(|feed| feed.stage == index && feed.is_own);
        let mut own_key: Vec<_> = own.flat_map(|feed| stage.key_columns(feed.key)).collect();
        let is_about_a_hub = !own_key.is_empty();
        for lookup in plan.lookups.iter().filter(|lookup| lookup.stage == index) {
            own_key.extend(lookup.id.iter().chain([&lookup.take]));
        }
        for satellite in plan.satellites.iter().filter(|it| it.stage == index) {
            own_key.extend(satellite.child_key.iter().map(|part| part.column));
        }
        let mut keys: Vec<_> =
            (0..stage.keys.len()).flat_map(|key| stage.key_columns(key)).collect();
        keys.extend(&own_key);
        let keys = staged(keys);
        Self { stage, own_key: if is_about_a_hub { staged(own_key) } else { keys.clone() }, keys }
    }

    fn cell(&self, column: ColumnIx, sketch: Sketch, day: u32) -> Option<String> {
        let stage = self.stage;
        let feeds = |other: &ColumnIx| stage.staged_inputs(*other).contains(&column);
        let is_key = self.keys.contains(&column);
        let number = match () {
            () if stage.batch.iter().any(feeds) => day,
            () if stage.ordered_by.iter().any(feeds) => sketch.moment,
            () if self.own_key.contains(&column) => sketch.key,
            // Another thing, which is there from the first day on, and which a change replaces.
            () if is_key => (sketch.key + sketch.change) % 4 + 1,
            () => sketch.key + 7 * sketch.change,
        };
        let is_label = !is_key && !stage.batch.iter().chain(&stage.ordered_by).any(feeds);
        let name = &stage.columns[column].name;
        let plain = value(self.read_as(column), is_label.then_some(name), number);
        let deleted = stage.deleted_when.iter().map(|test| (test, sketch.is_deleted));
        let mut tests = deleted.chain(stage.filter.iter().map(|test| (test, true)));
        match tests.find(|(test, _)| test.column == column) {
            Some((test, holds)) => satisfying(test, holds, plain, self.read_as(column)),
            None => Some(plain),
        }
    }

    /// Its type or, if a formula converts its text, that formula's.
    fn read_as(&self, column: ColumnIx) -> DataType {
        let own = self.stage.columns[column].data_type;
        let converted = self.stage.columns.iter().find(|it| {
            matches!(it.origin, Origin::Computed(Formula { conversion: Some(_), .. }))
                && it.origin.inputs() == [column]
        });
        converted.filter(|_| own == DataType::TEXT).map_or(own, |it| it.data_type)
    }
}

/// A value for which the test holds, or does not.
fn satisfying(test: &Test, holds: bool, plain: String, data_type: DataType) -> Option<String> {
    if test.is_null == Some(holds) {
        return None;
    }
    let listed = if holds { &test.equals } else { &test.not_equals };
    let is_free = |text: &String| !test.equals.iter().chain(&test.not_equals).any(|it| it == text);
    let others = (0..10).map(|number| value(data_type, None, number));
    listed.first().map(Name::to_string).or_else(|| [plain].into_iter().chain(others).find(is_free))
}

/// The portable text of that type's value number `number`, which is below 28.
fn value(data_type: DataType, label: Option<&Name>, number: u32) -> String {
    match data_type {
        DataType::Text(limit) => {
            let text = label.map_or(number.to_string(), |label| format!("{label} {number}"));
            let excess =
                text.chars().count().saturating_sub(limit.map_or(usize::MAX, |it| it as usize));
            text.chars().skip(excess).collect()
        }
        DataType::Decimal { precision, scale } => match precision.saturating_sub(scale) {
            0 => format!("0.{}", number % 10),
            1 => (number % 10).to_string(),
            _ => number.to_string(),
        },
        DataType::Integer | DataType::Float | DataType::Json => number.to_string(),
        DataType::Boolean => (number % 2).to_string(),
        DataType::Date => format!("2025-01-{:02}", number.max(1)),
        DataType::Time => format!("09:{number:02}:00"),
        DataType::Timestamp | DataType::TimestampTz => {
            format!("2025-01-{:02} 09:00:00", number.max(1))
        }
        DataType::Uuid => format!("00000000-0000-4000-8000-{number:012}"),
        DataType::Binary => format!("{number:02x}"),
    }
}
