//! With an order, a batch's points are merged into all that is known of their subjects, so that the
//! history is the same however the rows were batched.

use vaultwright_model::Slot;
use vaultwright_plan::{Role, Table};

use super::{NEVER, SatelliteLoad};

use crate::query::{
    Over, Rel, Select, Steps, any_of, ascending, descending, exists, flag, matching, not_exists,
};
use crate::satellite::{DRIVER, KEY, LOADED, STATE};
use crate::script::{Block, Statement};

pub(super) const BEFORE: &str = "dv_before";
/// 1 for a point that only repeats the last one known, and so changes no timeline.
const GOES_ON: &str = "dv_goes_on";

impl<'a> SatelliteLoad<'_, 'a> {
    pub(super) fn merge_into_timeline(
        &self,
        block: &mut Block<'a>,
        mut steps: Steps,
        rows: Rel,
        rejects: Vec<&'a Table>,
    ) {
        self.with_states(&mut steps, &rows);
        let rows = block.work(
            "Give each key one state at each moment.",
            self.shape.work_name("rows"),
            steps.finish_with_last(),
            &self.subject(),
        );
        let seen =
            self.satellite.seen.as_ref().expect("a satellite with an order remembers what it saw");
        let (timeline, news) = match self.batch.stage.is_full {
            true => (self.timeline_of_snapshots(block, seen, &rows), None),
            false => {
                let (timeline, news) = self.timeline_of_changes(block, seen, &rows);
                (timeline, Some(news))
            }
        };
        let mut steps = Steps::default();
        let timeline =
            if news.is_none() { self.unsettled(&mut steps, seen, &timeline) } else { timeline };
        let stored = self.standing_rows(&mut steps, Some(&timeline));
        let changes = if self.is_driven() {
            self.partner_changes(&timeline, &stored)
        } else {
            self.changes(&timeline, &stored)
        };
        let changes = steps.add("changes", changes);
        let selects = self.rows_for(&mut steps, &changes, &rows);
        let query = steps.finish(selects);
        block.add(
            "Add the changes that the table lacks, also those that a late row made of earlier repeats.",
            Statement::Load { table: self.shape.table, query, rejects },
        );
        self.remember_repeats(block, &rows, news.as_ref());
    }

    /// A point and its state.
    pub(super) fn stated_point(&self) -> Vec<String> {
        [self.point(), vec![STATE.into()]].concat()
    }

    pub(super) fn points_of(&self, rows: &Rel) -> Select {
        let points = Select::from(rows.aliased("b")).keep("b", &self.stated_point());
        if self.shape.has_sets() { points.distinct() } else { points }
    }

    fn point_roles(&self) -> Vec<(Role, String)> {
        let subject = if self.is_driven() {
            vec![(Slot::DrivingKey.into(), DRIVER.into())]
        } else {
            self.shape.unit_columns()
        };
        subject
            .into_iter()
            .chain(
                self.shape
                    .order()
                    .into_iter()
                    .enumerate()
                    .map(|(index, name)| (Role::Order(index), name)),
            )
            .collect()
    }

    /// A condition: the row `t` of `table` is of a subject that `among` has.
    fn has_subject_in(&self, table: &Table, among: &Rel) -> String {
        let subject = self.point_roles().into_iter().take(self.subject().len());
        let same: Vec<String> = subject
            .map(|(role, name)| format!("b.{name} = {}", self.writer.at("t", table, role)))
            .collect();
        exists(&among.aliased("b"), &same)
    }

    pub(super) fn seen_points(&self, seen: &Table) -> Select {
        let columns = self
            .point_roles()
            .into_iter()
            .map(|(role, name)| (name, self.writer.at("t", seen, role)));
        Select::from(self.writer.aliased(seen, "t")).columns(columns)
    }

    pub(super) fn remember(
        &self,
        block: &mut Block<'a>,
        comment: &str,
        seen: &'a Table,
        steps: Steps,
        points: &Rel,
    ) {
        let roles = self.point_roles();
        let rows =
            self.writer.row(Select::from(points.aliased("b")), seen, |column| match column.role {
                Role::Own(_) => Some(format!("b.{STATE}")),
                role => roles.iter().find(|it| it.0 == role).map(|(_, name)| format!("b.{name}")),
            });
        block.add(
            comment,
            Statement::Load { table: seen, query: steps.finish(rows), rejects: Vec::new() },
        );
    }

    /// Remembers the points that are news, and gives the whole timeline of their subjects, then them.
    fn timeline_of_changes(
        &self,
        block: &mut Block<'a>,
        seen: &'a Table,
        rows: &Rel,
    ) -> (Rel, Rel) {
        let writer = self.writer;
        let known = |steps: &mut Steps, among: &Rel| {
            let points = self
                .seen_points(seen)
                .column(STATE, writer.at("t", seen, "dv_state"))
                .column(LOADED, writer.at("t", seen, Slot::LoadDate))
                .filter(self.has_subject_in(seen, among));
            let points = steps.add("seen", points);
            steps.add("known", points.first(&self.point(), descending([LOADED])))
        };

        let mut steps = Steps::default();
        let before = known(&mut steps, rows);
        let same = [
            matching("k", "b", &self.point()),
            vec![writer.dialect.same("k.dv_state", "b.dv_state")],
        ]
        .concat();
        let last =
            steps.add("last_known", before.first(&self.subject(), descending(self.shape.order())));
        let start = self.shape.start();
        let goes_on = flag(&format!(
            "b.{start} > l.{start} AND {}",
            writer.dialect.same("l.dv_state", "b.dv_state")
        ));
        let news = (self.points_of(rows).column(GOES_ON, goes_on))
            .left_join(&last.aliased("l"), &matching("l", "b", &self.subject()))
            .filter(not_exists(&before.aliased("k"), &same));
        let news = block.work(
            "Keep the states that were not known at their moment.",
            self.work_name("news"),
            steps.finish(news),
            &[self.subject(), vec![GOES_ON.into()]].concat(),
        );

        self.remember(block, "Remember them, repeats included.", seen, Steps::default(), &news);

        let mut steps = Steps::default();
        let unsettled = steps.add("unsettled", news.select("n").filter(format!("n.{GOES_ON} = 0")));
        let all = known(&mut steps, &unsettled);
        (self.store_timeline(block, steps, &all), news)
    }

    pub(super) fn store_timeline(&self, block: &mut Block<'a>, steps: Steps, points: &Rel) -> Rel {
        let timeline = points.window(
            &self.subject(),
            ascending(self.shape.order()),
            vec![(BEFORE, Over::Previous(STATE.into()))],
        );
        block.work(
            "Put each key's states in order.",
            self.work_name("timeline"),
            steps.finish(timeline),
            &self.subject(),
        )
    }

    /// The stored row that stands at each moment of each unit: the one loaded last.
    pub(super) fn standing_rows(&self, steps: &mut Steps, among: Option<&Rel>) -> Rel {
        let shape = self.shape;
        let mut stored = shape.stored_points().column(STATE, shape.stored_state());
        if self.is_driven() {
            stored = stored.column(DRIVER, shape.at(Slot::DrivingKey));
        }
        let stored = steps.add(
            "stored",
            stored.filters(among.map(|among| self.has_subject_in(shape.table, among))),
        );
        steps.add(
            "standing",
            stored.first(&[shape.unit(), shape.order()].concat(), descending([LOADED])),
        )
    }

    /// A point needs a row if it changes the state, or if the row that stands there is now wrong.
    fn changes(&self, timeline: &Rel, stored: &Rel) -> Vec<Select> {
        let differ = |left: &str, right: &str| self.writer.dialect.differ(left, right);
        let needs_row = any_of(&[
            format!("(s.{LOADED} IS NULL AND {})", differ("b.dv_state", "b.dv_before")),
            format!("(s.{LOADED} IS NOT NULL AND {})", differ("b.dv_state", "s.dv_state")),
        ]);
        let points = Select::from(timeline.aliased("b")).keep("b", &self.stated_point());
        vec![
            points
                .left_join(&stored.aliased("s"), &matching("s", "b", &self.point()))
                .filter(needs_row),
        ]
    }

    /// A change of partner starts one link row and ends another.
    fn partner_changes(&self, timeline: &Rel, stored: &Rel) -> Vec<Select> {
        let (point, active) = (self.point(), self.writer.digests.zero());
        let unstored = |partner: &str, state: String| {
            let here =
                [matching("s", "b", &point), vec![format!("s.{KEY} = b.{partner}")]].concat();
            Select::from(timeline.aliased("b"))
                .keep("b", &point)
                .column(KEY, format!("b.{partner}"))
                .column(STATE, state)
                .filter(format!("b.{partner} IS NOT NULL"))
                .filter(self.writer.dialect.differ("b.dv_state", "b.dv_before"))
                .filter(not_exists(&stored.aliased("s"), &here))
        };
        let right_state = format!("CASE WHEN b.{STATE} = s.{KEY} THEN {active} END");
        let wrong = Select::from(timeline.aliased("b"))
            .keep("b", &point)
            .column(KEY, format!("s.{KEY}"))
            .column(STATE, &right_state)
            .join(&stored.aliased("s"), &matching("s", "b", &point))
            .filter(self.writer.dialect.differ("s.dv_state", &right_state));
        vec![unstored(STATE, active.clone()), unstored(BEFORE, self.shape.no_state()), wrong]
    }

    /// The satellite's rows for the changes: the batch's own, or copies of stored ones.
    fn rows_for(&self, steps: &mut Steps, changes: &Rel, rows: &Rel) -> Vec<Select> {
        let point = self.point();
        let is_live = format!("b.{STATE} IS NOT NULL");
        let in_batch = exists(&rows.aliased("r"), &matching("r", "b", &point));
        if !self.satellite.kind.has_attributes() {
            let mut dated = changes.select("b");
            if !self.origins().is_empty() {
                let origin = |(name, _): (String, String)| {
                    let value = format!(
                        "CASE WHEN r.{} IS NULL THEN {} ELSE r.{name} END",
                        point[0],
                        self.origin_without_row(&name)
                    );
                    (name, value)
                };
                dated = dated
                    .left_join(&rows.aliased("r"), &matching("r", "b", &point))
                    .columns(self.origins().into_iter().map(origin));
            }
            let dated = steps.add("dated", dated);
            return vec![self.row(
                Select::from(dated.aliased("b")),
                &dated.columns,
                Some(&is_live),
            )];
        }
        let is_change = exists(&changes.aliased("c"), &matching("c", "b", &point));
        let delivered = Select::from(rows.aliased("b")).filter(is_change);
        let others =
            steps.add("not_in_batch", changes.select("b").filter(format!("NOT {in_batch}")));
        let copies = self.copies(steps, &others);
        let mut selects = vec![
            self.row(delivered, &rows.columns, self.has_deletes().then_some(is_live.as_str())),
            self.row(Select::from(copies.aliased("b")), &copies.columns, None),
        ];
        if self.satellite.can_end {
            let gone = self.gone(steps, &others, rows);
            selects.push(self.row(Select::from(gone.aliased("b")), &gone.columns, Some(NEVER)));
        }
        selects
    }

    /// The ends that the batch has no row for. A member's end keeps its child key.
    fn gone(&self, steps: &mut Steps, changes: &Rel, rows: &Rel) -> Rel {
        let mut gone = changes.select("b").filter(format!("b.{STATE} IS NULL"));
        if self.shape.has_members() {
            let unit = self.shape.unit();
            let members = steps.add("members", rows.first(&unit, ascending(self.shape.order())));
            let child_key = self
                .shape
                .contents()
                .filter(|(_, column, _)| matches!(column.role, Role::ChildKey(_)));
            let child_key: Vec<String> = child_key.map(|(.., name)| name).collect();
            gone =
                gone.join(&members.aliased("m"), &matching("m", "b", &unit)).keep("m", &child_key);
        }
        steps.add("gone", gone)
    }
}
