//! All of a sample's rows at once, for questions that span them.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use vaultwright_plan::{ColumnIx, Stage};
use vaultwright_rows::{Row, excerpt};

use super::Sample;
use crate::derive::holds;
use crate::{Digest, Digests, Subject, Values};

pub struct Rows<'s> {
    pub sample: &'s Sample,
    batches: Vec<Values>,
    /// Each row's batch, and its position there.
    places: Vec<(u32, u32)>,
}

/// Some of a row's values, compared where they lie.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    row: Row<'a>,
    columns: &'a [ColumnIx],
}

impl<'a> Cells<'a> {
    pub fn iter(self) -> impl Iterator<Item = Option<&'a str>> {
        self.columns.iter().map(move |&column| self.row.get(column))
    }

    pub fn show(self) -> String {
        let shown = self.iter().map(|value| value.map_or("NULL".into(), excerpt));
        shown.collect::<Vec<_>>().join(", ")
    }
}

impl PartialEq for Cells<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Cells<'_> {}

impl Hash for Cells<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.iter().for_each(|value| value.hash(state));
    }
}

impl<'s> Rows<'s> {
    pub fn of(sample: &'s Sample) -> Self {
        let batches: Vec<Values> = (0..sample.digests.len()).map(|at| sample.values(at)).collect();
        let places = (batches.iter().zip(0..))
            .flat_map(|(values, batch)| (0..values.batch.len() as u32).map(move |at| (batch, at)));
        Self { sample, places: places.collect(), batches }
    }

    pub fn stage(&self) -> &'s Stage {
        self.sample.hasher.stage()
    }

    pub fn all(&self) -> std::ops::Range<usize> {
        0..self.places.len()
    }

    pub fn row(&self, row: usize) -> Row<'_> {
        let (batch, index) = self.places[row];
        Row { batch: &self.batches[batch as usize].batch, index: index as usize }
    }

    pub fn cells<'a>(&'a self, row: usize, columns: &'a [ColumnIx]) -> Cells<'a> {
        Cells { row: self.row(row), columns }
    }

    pub fn is_delete(&self, row: usize) -> bool {
        self.stage().deleted_when.as_ref().is_some_and(|test| holds(test, self.row(row)))
    }

    /// Each row's digest, where it has one.
    pub fn digests(&self, subject: Subject) -> impl Fn(usize) -> Option<Digest> + Copy {
        let output = self.sample.hasher.outputs.iter().position(|it| it.subject == subject);
        move |row| {
            let (batch, index) = self.places[row];
            let digests: &Digests = &self.sample.digests[batch as usize][output?];
            digests.get(index as usize).ok()
        }
    }

    /// Each row's key, unless it has none or the zero key.
    pub fn keys(&self, key: usize) -> impl Fn(usize) -> Option<Digest> + Copy {
        let digests = self.digests(Subject::Key(key));
        move |row| digests(row).filter(|digest| !digest.is_zero())
    }
}

/// Each row that differs in state from the first row of its group, after that first row.
pub fn clashes<Group: Hash + Eq, State: PartialEq>(
    rows: impl IntoIterator<Item = usize>,
    group: impl Fn(usize) -> Option<Group>,
    state: impl Fn(usize) -> State,
) -> Vec<(usize, usize)> {
    let mut firsts = FxHashMap::default();
    let clash = |row| {
        let first = *firsts.entry(group(row)?).or_insert(row);
        (first != row && state(first) != state(row)).then_some((first, row))
    };
    rows.into_iter().filter_map(clash).collect()
}
