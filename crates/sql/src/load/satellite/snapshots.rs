//! Full snapshots that a batch column dates. The satellite and the list of loaded batches say what
//! each earlier snapshot held, so nothing more needs remembering.

use super::timeline::BEFORE;
use super::{GUARDED_KEYS, SatelliteLoad};
use crate::query::{Rel, Select, Steps, ascending, descending, flag, matching};
use crate::satellite::{KEY, STATE};
use crate::script::Block;

const IS_NEW: &str = "dv_is_new";

impl<'a> SatelliteLoad<'_, 'a> {
    pub(super) fn timeline_of_snapshots(&self, block: &mut Block<'a>, rows: &Rel) -> Rel {
        let (subject, point, batch) = (self.subject(), self.point(), self.shape.start());
        let mut steps = Steps::default();
        let known = self.stored_states(&mut steps);
        let of = |rel: &Rel| Select::from(rel.aliased("b")).keep("b", &subject);
        let either = steps.add("either", vec![of(&known), of(rows)]);
        let subjects = steps.add("subjects", either.select("b").distinct());
        let staged_batch = self.staged_point().pop().expect("a dated snapshot has a batch").1;
        let batches = steps.add("batches", self.placed().distinct().column(&batch, staged_batch));
        let each_subject_at = |moments: &Rel| {
            let pairs =
                Select::from(subjects.aliased("u")).keep("u", &subject).keep("m", &moments.columns);
            pairs.clause(format!("CROSS JOIN {}", moments.aliased("m")))
        };

        let expected = steps.add("expected", each_subject_at(&batches));
        let absent = (expected.select("e").column(STATE, self.no_point_state()))
            .filter(format!("NOT {}", self.is_delivered("e", &point)));

        // A late snapshot must not outlast the loaded one after it, which held what stood then.
        let followers = self.followers(&mut steps, &batches);
        let earlier =
            [matching("k", "u", &subject), vec![format!("k.{batch} <= m.{batch}")]].concat();
        let stood = each_subject_at(&followers).left_join(&known.aliased("k"), &earlier);
        let stood = steps.add(
            "stood",
            stood.column(STATE, "k.dv_state").column("dv_since", format!("k.{batch}")),
        );
        let carried = steps.add("carried", stood.first(&point, descending(["dv_since"])));

        let old = |rel: &Rel| {
            Select::from(rel.aliased("b")).keep("b", &self.stated_point()).column(IS_NEW, "0")
        };
        let all = vec![
            self.points_of(rows).column(IS_NEW, "1"),
            absent.column(IS_NEW, "1"),
            old(&known),
            old(&carried),
        ];
        let all = steps.add("points", all);
        let points = steps.add("merged", all.first(&point, descending([IS_NEW])));
        let timeline = self.store_timeline(block, steps, &points);

        let ended = format!("SUM({})", flag(&format!("b.{STATE} IS NULL")));
        let cut_short = Select::from(timeline.aliased("b"))
            .keep("b", std::slice::from_ref(&batch))
            .filters([format!("b.{IS_NEW} = 1"), format!("b.{BEFORE} IS NOT NULL")])
            .group_by(vec![format!("b.{batch}")])
            .having(format!("COUNT(*) >= {GUARDED_KEYS} AND 2 * {ended} > COUNT(*)"));
        self.guard_mass_delete(block, format!("EXISTS {}", cut_short.nested()));
        timeline
    }

    fn no_point_state(&self) -> String {
        if self.is_driven() {
            self.writer.null(self.shape.table.columns[0].column_type)
        } else {
            self.shape.no_state()
        }
    }

    /// Each subject's state at the moments where the satellite has a row.
    fn stored_states(&self, steps: &mut Steps) -> Rel {
        let standing = self.standing_rows(steps, None);
        if !self.is_driven() {
            return standing;
        }
        let partners = Select::from(standing.aliased("b"))
            .keep("b", &self.point())
            .column(STATE, format!("CASE WHEN b.{STATE} IS NOT NULL THEN b.{KEY} END"))
            .column("dv_ended", flag(&format!("b.{STATE} IS NULL")));
        let partners = steps.add("partners", partners);
        steps.add("known", partners.first(&self.point(), ascending(["dv_ended"])))
    }

    /// For each new batch, the loaded one that comes next, if any.
    fn followers(&self, steps: &mut Steps, batches: &Rel) -> Rel {
        let (writer, batch) = (self.writer, self.shape.start());
        let loaded = self
            .batch
            .stage
            .batches
            .as_ref()
            .expect("a stage with a batch column remembers its batches");
        let later = writer.at("l", loaded, "dv_batch");
        let pairs = Select::from(batches.aliased("b"))
            .column("dv_new", format!("b.{batch}"))
            .column(&batch, &later)
            .join(&writer.aliased(loaded, "l"), &[format!("{later} > b.{batch}")]);
        let pairs = steps.add("later", pairs);
        let next = steps.add("next_loaded", pairs.first(&["dv_new".into()], ascending([&batch])));
        steps.add("followers", Select::from(next.aliased("b")).distinct().keep("b", &[batch]))
    }
}
