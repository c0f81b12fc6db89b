//! Loads a satellite. Every kind starts alike: rows that cannot be placed, or that disagree, are set
//! aside. Without an order, the rest is then compared with each unit's newest row (`newest`); with
//! one, it is merged into the unit's timeline (`timeline`).

mod conflicts;
mod full_feed;
mod newest;
mod repeats;
mod sieve;
mod snapshots;
mod staged;
mod states;
mod timeline;

use vaultwright_model::SatelliteKind;
use vaultwright_plan::Satellite;

use crate::load::batch::Batch;
use crate::query::Steps;
use crate::satellite::{DRIVER, Shape};
use crate::script::{Block, Statement};
use crate::writer::Writer;

const HASHDIFF: &str = "dv_hashdiff";
const DELETED: &str = "dv_deleted";
/// The condition for rows that are never active.
const NEVER: &str = "1 = 0";

/// A full feed with at least this many active keys may not end more than half of them unasked.
const GUARDED_KEYS: u32 = 100;

pub struct SatelliteLoad<'w, 'a> {
    writer: &'w Writer<'a>,
    satellite: &'a Satellite,
    shape: Shape<'w, 'a>,
    batch: Batch<'w, 'a>,
}

impl<'w, 'a> SatelliteLoad<'w, 'a> {
    pub fn new(writer: &'w Writer<'a>, satellite: &'a Satellite) -> Self {
        Self {
            writer,
            satellite,
            shape: writer.shape(satellite),
            batch: writer.batch(satellite.stage),
        }
    }

    pub fn block(&self) -> Block<'a> {
        let mut block = Block::default();
        let conflicts = self.conflicts().map(|query| {
            let name = self.work_name("conflicts");
            block.work("Find the keys whose rows disagree.", name, query, &self.subject())
        });
        let rejects = self.set_aside(&mut block, conflicts.as_ref());
        let mut steps = Steps::default();
        let rows = steps.add("loadable", self.loadable(conflicts.as_ref()));
        let rejects = rejects.into_iter().collect();
        if self.shape.is_ordered() {
            self.merge_into_timeline(&mut block, steps, rows, rejects);
        } else {
            let (comment, query) = self.compare_with_newest(&mut block, steps, rows);
            block.add(comment, Statement::Load { table: self.shape.table, query, rejects });
        }
        block
    }

    /// For a work table whose columns are of a point and its state, and no attributes.
    fn work_name(&self, kind: &str) -> String {
        let types =
            self.satellite.order.iter().map(|it| self.batch.value(*it).data_type.to_string());
        let columns: Vec<String> = self.point().into_iter().chain(types).collect();
        let columns = format!("{} {}", columns.join(" "), self.batch.stage.is_full);
        self.writer.passing_work(kind, self.writer.slug(self.shape.table), &columns)
    }

    fn is_driven(&self) -> bool {
        self.satellite.driving_key.is_some()
    }

    fn is_frozen(&self) -> bool {
        self.satellite.kind == SatelliteKind::NonHistorised
    }

    /// Whether a row can say that its unit is gone.
    fn has_deletes(&self) -> bool {
        self.satellite.can_end && self.batch.stage.deleted_when.is_some()
    }

    /// What has one state at a time: a unit or, with a driving key, that key.
    fn subject(&self) -> Vec<String> {
        if self.is_driven() { vec![DRIVER.into()] } else { self.shape.unit() }
    }

    /// A subject at a moment.
    fn point(&self) -> Vec<String> {
        [self.subject(), self.shape.order()].concat()
    }
}
