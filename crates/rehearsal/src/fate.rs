//! Where a source row went, as the vault's own tables tell it.

use serde::{Deserialize, Serialize};
use vaultwright_model::{Delivers, KeyMode, SatelliteKind, Slot};
use vaultwright_plan::{KeyIx, Parent, Role, Satellite, Stage, Table};

use crate::engine::{at, is_delivered, literal, name_of, text};
use crate::steps::timestamp;
use crate::{Engine, Fault, Rehearsal};

/// The most notable first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Outcome {
    SetAside,
    Added,
    Unchanged,
}

/// What one table made of a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fate {
    pub table: String,
    pub outcome: Outcome,
    pub why: String,
}

/// A condition on the row `b`, and what it means. The first that holds is the row's fate.
type Case = (String, Outcome, &'static str);

const REASONS: [(&str, &str); 5] = [
    ("missing_key", "Its key is empty."),
    ("unresolved_key", "The look-up found no business key for its id, or two."),
    ("missing_order", "It has no value that puts it in order."),
    ("bad_value", "A computed column's text does not convert."),
    (
        "conflict",
        "It conflicts with another row for the same key, and nothing says which is later.",
    ),
];

impl<E: Engine> Rehearsal<E> {
    /// `row` is a position in [`Rehearsal::staged`].
    pub async fn fates(&self, step: usize, table: &str, row: usize) -> Result<Vec<Fate>, Fault> {
        let (plan, index) = (&self.plan, self.stage_named(table)?);
        let stage = &plan.stages[index];
        let alone = |why: &str| {
            Ok(vec![Fate { table: table.into(), outcome: Outcome::Unchanged, why: why.into() }])
        };
        let Some(date) = &self.visit(step).await?.load_date else {
            return alone("This step loaded nothing. Choose a load.");
        };
        if !stage.is_used {
            return alone("Nothing in the model loads from this table.");
        }
        let one = format!("(FROM {} ORDER BY rowid LIMIT 1 OFFSET {row})", name_of(&stage.staged));
        let keyed = vaultwright_sql::keyed_rows(plan, index, one);
        self.engine.run(&format!("CREATE OR REPLACE TEMP TABLE followed_row AS {keyed}")).await?;
        if self.first_row("SELECT '' FROM followed_row").await?.is_none() {
            return alone("The table's filter leaves this row out.");
        }
        let tracer = Tracer { rehearsal: self, stage, date: timestamp(Some(date)) };
        if let (Some(column), Some(loaded)) = (stage.batch, &stage.batches) {
            let same = format!("{} = b.dv_column_{column}", at("t", loaded, "dv_batch"));
            let read = |when| exists(loaded, &[same.clone(), tracer.loaded(loaded, when)]);
            let known = format!("{} AND NOT {}", read("<"), read("="));
            if self
                .first_row(&format!("SELECT '' FROM followed_row b WHERE {known}"))
                .await?
                .is_some()
            {
                return alone("Its batch was loaded before, so it was not read.");
            }
        }
        let mut targets = Vec::new();
        for parent in plan.parents() {
            for feed in plan.feeds(parent).iter().filter(|feed| feed.stage == index) {
                let several = plan.feeds(parent).iter().filter(|it| it.stage == index).count() > 1;
                let role = several.then(|| &stage.key_names[feed.key]);
                targets.push((plan.table(parent), role, tracer.of_parent(parent, feed.key)));
            }
        }
        for satellite in plan.satellites.iter().filter(|it| it.stage == index) {
            targets.push((&satellite.table, None, tracer.of_satellite(satellite)));
        }
        let mut fates = Vec::new();
        for (table, role, cases) in targets {
            let cases = [tracer.set_aside(table), cases].concat();
            let tests: String = cases
                .iter()
                .enumerate()
                .map(|(at, it)| format!(" WHEN {} THEN '{at}'", it.0))
                .collect();
            let found =
                self.engine.run(&format!("SELECT CASE{tests} END FROM followed_row b")).await?;
            let (_, outcome, why) = &cases[text(&found[0], 0).parse().unwrap_or(cases.len() - 1)];
            let role = role.map(|role| format!(" ({role})")).unwrap_or_default();
            let table = format!("{}{role}", table.object.name);
            fates.push(Fate { table, outcome: *outcome, why: (*why).into() });
        }
        fates.sort_by_key(|fate| fate.outcome);
        Ok(fates)
    }
}

struct Tracer<'a, E> {
    rehearsal: &'a Rehearsal<E>,
    stage: &'a Stage,
    date: String,
}

impl<E> Tracer<'_, E> {
    fn loaded(&self, table: &Table, comparison: &str) -> String {
        format!("{} {comparison} {}", at("t", table, Slot::LoadDate), self.date)
    }

    /// Whether the hub's or link's row `alias` has that key of the row.
    fn has_key(&self, alias: &str, table: &Table, key: KeyIx) -> String {
        let is_numbered = self.rehearsal.plan.settings.keys == KeyMode::Sequence;
        let identity = if is_numbered { Slot::LookupKey.into() } else { Role::Key };
        format!("{} = b.dv_key_{key}", at(alias, table, identity))
    }

    fn set_aside(&self, target: &Table) -> Vec<Case> {
        let Some(rejects) = &self.stage.rejects else { return Vec::new() };
        let is = |slot: Slot, value: &str| format!("{} = {value}", at("t", rejects, slot));
        let case = |(reason, why)| {
            let conditions = [
                is(Slot::RejectDigest, "b.dv_row"),
                is(Slot::RejectTarget, &literal(&target.object.name)),
                is(Slot::RejectReason, &literal(reason)),
            ];
            let now = exists(rejects, &[&conditions[..], &[self.loaded(rejects, "=")]].concat());
            (now, Outcome::SetAside, why)
        };
        REASONS.map(case).into()
    }

    /// A row is set aside only once, so a later load that cannot take it either adds no trace.
    fn set_aside_before(&self, target: &Table) -> Option<Case> {
        let rejects = self.stage.rejects.as_ref()?;
        let conditions = [
            format!("{} = b.dv_row", at("t", rejects, Slot::RejectDigest)),
            format!("{} = {}", at("t", rejects, Slot::RejectTarget), literal(&target.object.name)),
        ];
        let why = "It added nothing, and an earlier load has set the same row aside.";
        Some((exists(rejects, &conditions), Outcome::SetAside, why))
    }

    fn of_parent(&self, parent: Parent, key: KeyIx) -> Vec<Case> {
        use Outcome::{Added, Unchanged};
        let table = self.rehearsal.plan.table(parent);
        let found = |also: String| exists(table, &[self.has_key("t", table, key), also]);
        let (new, known) = match parent {
            Parent::Hub(_) => ("Its key is new in this load.", "Its key was there already."),
            Parent::Link(_) => {
                ("These keys are together for the first time.", "These keys were linked already.")
            }
        };
        let is_zero = format!("NOT {}", is_delivered("t", table));
        let mut cases = vec![(found(self.loaded(table, "=")), Added, new)];
        cases.extend(self.set_aside_before(table));
        cases.extend([
            (found(is_zero), Unchanged, "Its key is empty, so it stands for the zero key."),
            (found("true".into()), Unchanged, known),
            ("true".into(), Unchanged, "It added no key."),
        ]);
        cases
    }

    fn of_satellite(&self, satellite: &Satellite) -> Vec<Case> {
        use Outcome::{Added, Unchanged};
        let (table, parent) = (&satellite.table, self.rehearsal.plan.table(satellite.parent));
        let of_key = format!(
            "{} IN (SELECT {} FROM {} p WHERE {})",
            at("t", table, Role::Key),
            at("p", parent, Role::Key),
            name_of(parent),
            self.has_key("p", parent, satellite.key)
        );
        let order = satellite.order.iter().enumerate();
        let order = order.filter(|(at, _)| table.column(Role::Order(*at)).is_some());
        let (stored, own): (Vec<_>, Vec<_>) = order
            .map(|(index, it)| (at("t", table, Role::Order(index)), format!("b.dv_column_{it}")))
            .unzip();
        let mut here = vec![of_key.clone(), self.loaded(table, "="), is_delivered("t", table)];
        here.extend(stored.iter().zip(&own).map(|(stored, own)| format!("{stored} = {own}")));
        for (index, part) in satellite.child_key.iter().enumerate() {
            if part.data_type == self.stage.columns[part.column].data_type {
                let stored = at("t", table, Role::ChildKey(index));
                let is_ended =
                    format!("{} IS FALSE AND b.dv_deleted = 1", at("t", table, Slot::IsActive));
                here.push(format!(
                    "({stored} IS NOT DISTINCT FROM b.dv_column_{} OR {is_ended})",
                    part.column
                ));
            }
        }
        let added = exists(table, &here);
        let earlier = [of_key, self.loaded(table, "<"), is_delivered("t", table)];
        let mut cases = vec![(
            format!("b.dv_deleted = 1 AND {added} AND {}", satellite.can_end),
            Added,
            "It marks a delete, which is kept as an inactive version.",
        )];
        if !stored.is_empty() {
            let later = format!("row({}) > row({})", stored.join(", "), own.join(", "));
            let is_late = exists(table, &[&earlier[..], &[later]].concat());
            let why = "It came late, and took its place before a version that was there.";
            cases.push((format!("{added} AND {is_late}"), Added, why));
        }
        let [first, changed, same] = match satellite.kind {
            SatelliteKind::Plain if satellite.delivers == Some(Delivers::Sets) => [
                "A member of its key's first set.",
                "Its key's set differs from the one before, so all members are stored again.",
                "It is in the set that held already.",
            ],
            SatelliteKind::Plain => [
                "The first version for its key.",
                "A new version: it differs from the one before.",
                "All that is compared is as in the version that held already.",
            ],
            SatelliteKind::Effectivity => [
                "The relationship starts.",
                "The relationship holds again.",
                "The relationship held already.",
            ],
            SatelliteKind::Status => {
                ["The key is present.", "The key is back.", "The key was present already."]
            }
            SatelliteKind::RecordTracking => {
                ["The key was seen.", "The key was seen again.", "It added nothing."]
            }
            SatelliteKind::NonHistorised => [
                "The first values, which stay.",
                "The first values, which stay.",
                "The first values stay.",
            ],
        };
        cases.push((format!("{added} AND {}", exists(table, &earlier)), Added, changed));
        cases.push((added, Added, first));
        cases.extend(self.set_aside_before(table));
        let deleted = "It marks a delete, which ended nothing here.";
        cases.extend([
            ("b.dv_deleted = 1".into(), Unchanged, deleted),
            ("true".into(), Unchanged, same),
        ]);
        cases
    }
}

fn exists(table: &Table, conditions: &[String]) -> String {
    format!("EXISTS (FROM {} t WHERE {})", name_of(table), conditions.join(" AND "))
}
