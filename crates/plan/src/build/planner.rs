use std::sync::Arc;

use vaultwright_model::{self as model, Kept, Model, Settings};

use super::stages::Staged;
use super::tables::{RejectsShape, SatelliteShape};
use crate::{Plan, Table};

/// For a model that is planned after each edit. Most of a plan is its tables' columns, and those
/// that come out the same are shared with the last one.
#[derive(Default)]
pub struct Planner {
    settings: Arc<Settings>,
    pub(super) staged: Kept<Arc<model::Table>, Staged>,
    pub(super) rejects: Kept<RejectsShape, Table>,
    pub(super) satellites: Kept<SatelliteShape, ([Table; 3], Option<Table>)>,
}

impl Planner {
    pub fn plan(&mut self, model: &Model) -> Plan {
        if self.settings != model.settings {
            *self = Self { settings: model.settings.clone(), ..Self::default() };
        }
        let plan = super::plan(model, self);
        self.staged.sweep();
        self.rejects.sweep();
        self.satellites.sweep();
        plan
    }
}
