//! What a satellite's history must be, worked out in the plainest way from all the rows delivered.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub id: Option<u8>,
    pub partner: Option<u8>,
    pub kind: Option<u8>,
    pub value: Option<u8>,
    pub seq: Option<u8>,
    pub batch: u8,
    pub is_delete: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Feed {
    pub full: bool,
    pub ordered: bool,
    pub batched: bool,
    pub deletes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    Plain,
    Sets,
    Members,
    Status,
    Effectivity,
    Driven,
}

/// What has one state at a time: an id, and a member or partner where that is part of it.
type Subject = (Option<u8>, Option<u8>);
/// A member's kind and value, or a partner. An empty state is a subject that is gone.
type State = BTreeSet<(Option<u8>, Option<u8>)>;

pub struct Truth {
    pattern: Pattern,
    /// By the source's order, batch and load. `None` is a conflict.
    points: BTreeMap<Subject, BTreeMap<[u8; 3], Option<State>>>,
    /// The moments at which a full feed was delivered.
    snapshots: BTreeSet<[u8; 3]>,
    pub set_aside: BTreeSet<(Row, &'static str)>,
}

pub fn shown(cell: Option<u8>) -> String {
    cell.map_or("-".into(), |number| number.to_string())
}

impl Truth {
    pub fn of(feed: Feed, pattern: Pattern, loads: &[Vec<Row>]) -> Self {
        let mut truth = Self {
            pattern,
            points: BTreeMap::new(),
            snapshots: BTreeSet::new(),
            set_aside: BTreeSet::new(),
        };
        let mut loaded = BTreeSet::new();
        for (number, rows) in loads.iter().enumerate() {
            let new: Vec<&Row> =
                rows.iter().filter(|row| !feed.batched || !loaded.contains(&row.batch)).collect();
            loaded.extend(rows.iter().map(|row| row.batch));
            truth.load(feed, number as u8, &new);
        }
        truth
    }

    fn load(&mut self, feed: Feed, number: u8, rows: &[&Row]) {
        let mut groups: BTreeMap<(Subject, [u8; 3]), Vec<&Row>> = BTreeMap::new();
        for row in rows {
            let subject = match self.pattern {
                Pattern::Members => (row.id, row.kind),
                Pattern::Effectivity => (row.id, row.partner),
                _ => (row.id, None),
            };
            let has_key =
                row.id.is_some() || (self.pattern == Pattern::Effectivity && row.partner.is_some());
            let moment = match (feed.ordered, feed.batched) {
                (true, _) => row.seq.map(|seq| [seq, row.batch, number]),
                (false, true) => Some([row.batch, 0, 0]),
                (false, false) => Some([number, 0, 0]),
            };
            match (has_key, moment) {
                (false, _) => drop(self.set_aside.insert(((*row).clone(), "missing_key"))),
                (_, None) => drop(self.set_aside.insert(((*row).clone(), "missing_order"))),
                (_, Some(moment)) => groups.entry((subject, moment)).or_default().push(row),
            }
        }
        for ((subject, moment), rows) in groups {
            let state = self.state(&rows);
            if state.is_none() {
                self.set_aside.extend(rows.into_iter().map(|row| (row.clone(), "conflict")));
            }
            self.snapshots.extend(feed.full.then_some(moment));
            self.points.entry(subject).or_default().insert(moment, state);
        }
    }

    fn state(&self, rows: &[&Row]) -> Option<State> {
        let contents = |row: &&Row| match self.pattern {
            Pattern::Plain | Pattern::Members => (None, row.value),
            Pattern::Sets => (row.kind, row.value),
            Pattern::Status | Pattern::Effectivity => (None, None),
            Pattern::Driven => (None, row.partner),
        };
        let state: State = rows.iter().filter(|row| !row.is_delete).map(contents).collect();
        let members: BTreeSet<_> = state.iter().map(|(member, _)| member).collect();
        let is_mixed = !state.is_empty() && rows.iter().any(|row| row.is_delete);
        (members.len() == state.len() && !is_mixed).then_some(state)
    }

    /// The history view's rows: id, partner, kind, version, whether active, value, start.
    pub fn history(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (subject, points) in &self.points {
            let mut points = points.clone();
            for moment in &self.snapshots {
                points.entry(*moment).or_insert(Some(State::new()));
            }
            // Of the states at one place in the order, the last one delivered stands.
            let standing: BTreeMap<u8, State> =
                points.into_iter().filter_map(|(at, state)| Some((at[0], state?))).collect();
            if self.pattern != Pattern::Driven {
                self.versions(*subject, standing, &mut lines);
                continue;
            }
            let partners: State = standing.values().flatten().copied().collect();
            for partner in partners {
                let held = |state: &State| {
                    state.iter().filter(|it| **it == partner).map(|_| (None, None)).collect()
                };
                self.versions(
                    (subject.0, partner.1),
                    standing.iter().map(|(at, state)| (*at, held(state))).collect(),
                    &mut lines,
                );
            }
        }
        lines.sort();
        lines
    }

    fn versions(&self, (id, other): Subject, states: BTreeMap<u8, State>, lines: &mut Vec<String>) {
        let (partner, member) =
            if self.pattern == Pattern::Members { (None, other) } else { (other, None) };
        let (mut before, mut version) = (State::new(), 0);
        for (start, state) in states {
            if state == before {
                continue;
            }
            version += 1;
            let gone = state.is_empty().then_some((None, None));
            for (kind, value) in state.iter().copied().chain(gone) {
                let [id, partner, kind, value] = [id, partner, kind.or(member), value].map(shown);
                lines.push(format!(
                    "{id} {partner} {kind} {version} {} {value} {start}",
                    gone.is_none()
                ));
            }
            before = state;
        }
    }
}
