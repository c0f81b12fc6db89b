//! Finds the points whose rows disagree, and sets aside all that a satellite cannot take.

use vaultwright_plan::{Role, Table};

use super::{DELETED, SatelliteLoad};
use crate::load::layout::point;
use crate::query::{Query, Rel, Select, Steps, any_of, flag, qualified};
use crate::satellite::{MEMBER, STATE};
use crate::script::Block;

impl<'a> SatelliteLoad<'_, 'a> {
    /// The points whose rows disagree. `None` where they cannot.
    pub(super) fn conflicts(&self) -> Option<Query> {
        let state = match () {
            () if self.is_driven() => Some(self.batch.key(self.satellite.key)),
            () if self.satellite.kind.has_attributes() => Some(self.staged_hashdiff()),
            () => None,
        };
        let faults: Vec<String> =
            self.content_faults().into_iter().map(|(fault, _)| fault).collect();
        if self.shape.tracks_records()
            || (state.is_none() && !self.has_deletes() && faults.is_empty())
        {
            return None;
        }
        let wanted = point(self.satellite);
        let (_, count) = self.batch.layout.counts.iter().find(|(point, _)| *point == wanted)?;
        let mut rows = self.placed().columns(self.staged_point()).filter(format!("b.{count} > 1"));
        let mut disagree = Vec::new();
        if let Some(state) = state {
            rows = rows.column(STATE, self.if_live(state));
            let members = if self.shape.has_sets() {
                format!("COUNT(DISTINCT b.{MEMBER})")
            } else {
                "1".into()
            };
            disagree.push(format!("COUNT(DISTINCT b.{STATE}) > {members}"));
        }
        if self.shape.has_sets() {
            rows = rows.column(MEMBER, self.if_live(self.staged_member()));
        }
        if self.has_deletes() {
            rows = rows.keep("b", &[DELETED.into()]);
            disagree.push(format!("MIN(b.{DELETED}) < MAX(b.{DELETED})"));
        }
        if !faults.is_empty() {
            rows = rows.column("dv_faulty", flag(&any_of(&faults)));
            disagree.push("MAX(b.dv_faulty) = 1".into());
        }
        let mut steps = Steps::default();
        let repeated = steps.add("repeated", rows);
        let point = self.point();
        let points =
            Select::from(repeated.aliased("b")).keep("b", &point).group_by(qualified("b", &point));
        Some(steps.finish(points.having(any_of(&disagree))))
    }

    pub(super) fn set_aside(
        &self,
        block: &mut Block<'a>,
        conflicts: Option<&Rel>,
    ) -> Option<&'a Table> {
        let mut rows = self.staged();
        let mut faults = [self.placing_faults(), self.content_faults()].concat();
        if let Some(conflicts) = conflicts {
            rows = rows.left_join(&conflicts.aliased("c"), &self.is_at("c", &conflicts.columns));
            faults.push((format!("c.{} IS NOT NULL", conflicts.columns[0]), "conflict"));
        }
        if self.is_frozen() {
            let same = match self.compares_columns() {
                true => self.same_contents(
                    |it, _| self.batch.stored(it),
                    |it, _| self.writer.exact_value("t", it),
                ),
                false => {
                    vec![format!("{} = {}", self.shape.stored_state(), self.staged_hashdiff())]
                }
            };
            let key = self.shape.at(Role::Key);
            rows = rows.left_join(&self.shape.from(), &[format!("{key} = {}", self.parent_key())]);
            faults.push((
                format!("({key} IS NOT NULL AND NOT ({}))", crate::query::all_of(&same)),
                "conflict",
            ));
        }
        self.batch.set_aside(block, self.shape.table, rows, &faults)
    }
}
