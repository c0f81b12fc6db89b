//! The views that a migration must drop before it can make them anew. The others are replaced where
//! they stand, and so keep their grants and whatever reads them.

use rustc_hash::{FxHashMap, FxHashSet};
use vaultwright_change::Difference;
use vaultwright_plan::{Object, Table};

use super::Migration;
use super::structure::Structure;
use crate::audit::AuditView;

#[derive(Default)]
pub struct Views<'a> {
    /// Each before those that it reads.
    pub stale: Vec<Object>,
    /// The audit's views that are new, or were stale.
    pub audits: Vec<AuditView<'a>>,
}

pub(super) fn has_same_shape(old: &Table, new: &Table) -> bool {
    let shape = |table: &Table| {
        table.columns.iter().map(|it| (it.name.clone(), it.column_type)).collect::<Vec<_>>()
    };
    old.object == new.object && shape(old) == shape(new)
}

impl<'a> Migration<'_, 'a> {
    pub(super) fn views(&self, structure: &Structure<'a>) -> Views<'a> {
        let Difference { old, new, satellites, .. } = self.difference;
        let kept: FxHashMap<usize, _> = satellites.iter().map(|it| (it.old, it)).collect();
        let mut stale: Vec<Object> = Vec::new();
        for (index, before) in old.satellites.iter().enumerate() {
            let views = [&before.current, &before.history];
            let is_stale = match kept.get(&index) {
                None => {
                    views.iter().any(|it| structure.is_wanted(&it.object))
                        || structure.is_wanted(&before.table.object)
                }
                Some(kept) => {
                    let after = &new.satellites[kept.new];
                    !has_same_shape(&before.history, &after.history)
                        || before.current.object != after.current.object
                        || structure.retyped.contains(&before.table.object)
                }
            };
            stale.extend(views.map(|it| it.object.clone()).into_iter().filter(|_| is_stale));
        }
        let changed: FxHashSet<&Object> = stale.iter().chain(&structure.retyped).collect();
        let mut audits = self.new.audit_views();
        let successors: FxHashMap<&Object, _> =
            audits.iter().map(|it| (&it.view.object, it)).collect();
        let is_as_it_was = |before: &AuditView<'_>| {
            let is_same = |after: &&AuditView<'_>| {
                after.view == before.view
                    && after.query.text(self.new.dialect) == before.query.text(self.old.dialect)
            };
            !before.reads.iter().any(|it| changed.contains(it))
                && successors.get(&before.view.object).is_some_and(is_same)
        };
        let (sound, unsound): (Vec<_>, Vec<_>) =
            self.old.audit_views().into_iter().partition(is_as_it_was);
        let sound: FxHashSet<Object> = sound.into_iter().map(|it| it.view.object).collect();
        audits.retain(|it| !sound.contains(&it.view.object));
        let stale_audits = unsound.into_iter().map(|it| it.view.object).collect();
        Views { stale: [stale_audits, stale].concat(), audits }
    }
}
