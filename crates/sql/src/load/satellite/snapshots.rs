//! Full snapshots that a batch column dates. The satellite itself says what each earlier snapshot
//! held, so a load remembers only which were delivered (under the zero key), and the subjects that
//! one had rows for but gave no state. A second mark for such a subject says that it has one now.

use vaultwright_model::Slot;
use vaultwright_plan::Table;

use super::timeline::BEFORE;
use super::{GUARDED_KEYS, SatelliteLoad};
use crate::load::FIRST_READ;
use crate::query::{
    Rel, Select, Steps, ascending, descending, exists, flag, matching, not_exists, qualified,
};
use crate::satellite::{KEY, STATE};
use crate::script::Block;

const IS_NEW: &str = "dv_is_new";

impl<'a> SatelliteLoad<'_, 'a> {
    pub(super) fn timeline_of_snapshots(
        &self,
        block: &mut Block<'a>,
        seen: &'a Table,
        rows: &Rel,
    ) -> Rel {
        let (subject, point) = (self.subject(), self.point());
        let mut steps = Steps::default();
        let known = self.stored_states(&mut steps);
        let of = |rel: &Rel| Select::from(rel.aliased("b")).keep("b", &subject);
        let either = steps.add("either", vec![of(&known), of(rows)]);
        let subjects = steps.add("subjects", either.select("b").distinct());
        let batches = steps.add("batches", self.delivered_batches());
        // A snapshot ends keys when it is first read. What is read later may be only a part of it.
        let is_first = format!("b.{FIRST_READ} IS NULL");
        let whole = steps.add("whole_batches", self.delivered_batches().filter(&is_first));
        let expected = steps.add("expected", self.each_at_each(&subjects, &whole));
        let absent = (expected.select("e").column(STATE, self.no_point_state()))
            .filter(format!("NOT {}", self.is_delivered("e", &point)))
            .filters(self.names_every_key("e"));
        let carried = self.later_states(&mut steps, seen, [&known, &subjects, &batches]);

        let old = |rel: &Rel| {
            Select::from(rel.aliased("b")).keep("b", &self.stated_point()).column(IS_NEW, "0")
        };
        let new = [self.points_of(rows), absent].map(|points| points.column(IS_NEW, "1"));
        let all = steps.add("points", [new, [old(&known), old(&carried)]].concat());
        let points = steps.add("merged", all.first(&point, descending([IS_NEW])));
        let timeline = self.store_timeline(block, steps, &points);
        self.guard_snapshots(block, &timeline);

        let mut steps = Steps::default();
        let undecided = (self.placed().distinct().columns(self.staged_point()))
            .filter(not_exists(&rows.aliased("r"), &self.is_at("r", &point)))
            .filter(&is_first);
        let marked = steps.add("marked", self.seen_points(seen));
        let decided = (Select::from(rows.aliased("b")).distinct().keep("b", &point))
            .filter(exists(&marked.aliased("m"), &matching("m", "b", &point)));
        let marks =
            steps.add("marks", vec![self.delivered_batches().filter(is_first), undecided, decided]);
        self.remember(
            block,
            "Remember the snapshots, and the keys that they left undecided.",
            seen,
            steps,
            &marks,
        );
        timeline
    }

    /// The part of the timeline that may need rows: that of the subjects which a new point changes,
    /// or which are in a snapshot that was read before.
    pub(super) fn unsettled(&self, steps: &mut Steps, seen: &Table, timeline: &Rel) -> Rel {
        let (subject, writer) = (self.subject(), self.writer);
        let earlier = self.seen_points(seen).filters([
            format!("{} = {}", self.seen_points(seen).columns[0].1, self.zero_subject()),
            format!("{} < {}", writer.at("t", seen, Slot::LoadDate), writer.of_run("load_dts")),
        ]);
        let earlier = steps.add("earlier_batches", earlier);
        let new = Select::from(timeline.aliased("b"))
            .keep("b", &subject)
            .filter(format!("b.{IS_NEW} = 1"));
        let changed = new
            .clone()
            .filter(writer.dialect.differ(&format!("b.{STATE}"), &format!("b.{BEFORE}")));
        let again =
            new.filter(exists(&earlier.aliased("e"), &matching("e", "b", &self.shape.order())));
        let subjects = steps.add("changed_subjects", vec![changed, again]);
        let is_theirs = exists(&subjects.aliased("c"), &matching("c", "b", &subject));
        steps.add("unsettled", timeline.select("b").filter(is_theirs))
    }

    fn zero_subject(&self) -> String {
        let writer = self.writer;
        match self.is_driven() && writer.has_sequence_keys() {
            true => writer.dialect.bytewise(&writer.digests.zero_identity()),
            false => writer.zero_key(),
        }
    }

    /// The zero key's point for each batch that has a keyed row.
    fn delivered_batches(&self) -> Select {
        self.placed()
            .distinct()
            .columns(self.staged_point())
            .column(&self.subject()[0], self.zero_subject())
    }

    fn each_at_each(&self, subjects: &Rel, batches: &Rel) -> Select {
        subjects
            .select("u")
            .keep("m", &self.shape.order())
            .clause(format!("CROSS JOIN {}", batches.aliased("m")))
    }

    fn no_point_state(&self) -> String {
        match self.is_driven() {
            true => self.writer.null(self.shape.table.columns[0].column_type),
            false => self.shape.no_state(),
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

    /// A late snapshot must not outlast the next loaded one that gave its subject a state, which is
    /// the state that stood there until now.
    fn later_states(
        &self,
        steps: &mut Steps,
        seen: &Table,
        [known, subjects, batches]: [&Rel; 3],
    ) -> Rel {
        let (subject, point, batch) = (self.subject(), self.point(), self.shape.start());
        let marks = steps.add("seen", self.seen_points(seen));
        let once = marks.select("m").group_by(qualified("m", &point)).having("COUNT(*) = 1");
        let marks = steps.add("standing_marks", once);
        let is_batch = |alias: &str| format!("{alias}.{} = {}", subject[0], self.zero_subject());
        let undecided = marks.select("b").filter(format!("NOT ({})", is_batch("b")));
        let starts = steps.add("starts", vec![batches.select("b"), undecided]);
        let later = [is_batch("l"), format!("l.{batch} > b.{batch}")];
        let later = starts
            .select("b")
            .column("dv_later", format!("l.{batch}"))
            .join(&marks.aliased("l"), &later);
        let later = steps.add("later", later);
        let next = steps.add("next_loaded", later.first(&point, ascending(["dv_later"])));
        let moved = Select::from(next.aliased("b"))
            .distinct()
            .keep("b", &subject)
            .column(&batch, "b.dv_later");
        let followers = steps.add("followers", moved.clone().filter(is_batch("b")));
        let of_undecided = moved.filter(format!("NOT ({})", is_batch("b")));
        let pairs = steps.add("pairs", vec![self.each_at_each(subjects, &followers), of_undecided]);

        let earlier =
            [matching("k", "b", &subject), vec![format!("k.{batch} <= b.{batch}")]].concat();
        let stood = (pairs.select("b").left_join(&known.aliased("k"), &earlier))
            .column(STATE, format!("k.{STATE}"))
            .column("dv_since", format!("k.{batch}"))
            .filter(not_exists(&marks.aliased("m"), &matching("m", "b", &point)));
        let stood = steps.add("stood", stood);
        steps.add("carried", stood.first(&point, descending(["dv_since"])))
    }

    fn guard_snapshots(&self, block: &mut Block<'a>, timeline: &Rel) {
        let ended = format!("SUM({})", flag(&format!("b.{STATE} IS NULL")));
        let cut_short = Select::from(timeline.aliased("b"))
            .keep("b", &self.shape.order())
            .filters([format!("b.{IS_NEW} = 1"), format!("b.{BEFORE} IS NOT NULL")])
            .group_by(vec![format!("b.{}", self.shape.start())])
            .having(format!("COUNT(*) >= {GUARDED_KEYS} AND 2 * {ended} > COUNT(*)"));
        self.guard_mass_delete(block, format!("EXISTS {}", cut_short.nested()));
    }
}
