//! Tests a model against rows.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use vaultwright_model::{Delivers, Name, Recipe, counted};
use vaultwright_plan::{ColumnIx, Hub, Key, KeyIx, Link, Origin, Satellite};

use super::rows::{Cells, Rows, clashes};
use super::{Observation, Remedy, Sample};
use crate::{Digest, Output, Subject};

const MOST_EXAMPLES: usize = 200;
/// With fewer keys, one member each may be chance.
const TELLING_KEYS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub keys: Vec<KeyProfile>,
    /// Warnings first.
    pub observations: Vec<Observation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyProfile {
    pub name: Name,
    /// Rows that have this key.
    pub present: usize,
    pub distinct: usize,
    /// Rows that have the zero key.
    pub missing: usize,
}

struct Profiler<'s> {
    rows: Rows<'s>,
    profile: Profile,
}

#[derive(Clone, Copy, PartialEq)]
enum Difference {
    Blanks,
    Case,
    Other,
}

impl Sample {
    /// `others` are deliveries of other sources' tables.
    pub fn profile(&self, others: &[Sample]) -> Profile {
        let mut profiler = Profiler { rows: Rows::of(self), profile: Profile::default() };
        let (plan, stage, outputs) = (&self.hasher.plan, self.hasher.stage, &self.hasher.outputs);
        for (at, output) in outputs.iter().enumerate() {
            match output.subject {
                _ if outputs[..at].iter().any(|it| it.subject == output.subject) => {}
                Subject::Key(key) => profiler.key(output, key),
                Subject::Hashdiff(satellite) => {
                    profiler.hashdiff(output);
                    profiler.satellite(&plan.satellites[satellite], output.subject);
                }
            }
        }
        for link in &plan.links {
            for feed in link.feeds.iter().filter(|feed| feed.stage == stage) {
                profiler.driving_key(link, feed.key);
            }
        }
        for other in others {
            let theirs = Rows::of(other);
            plan.hubs.iter().for_each(|hub| profiler.overlap(hub, &theirs));
        }
        let mut profile = profiler.profile;
        profile.observations.sort_by_key(|observation| !observation.is_warning);
        if self.hasher.is_trial {
            profile.observations.iter_mut().for_each(|it| it.remedies.clear());
        }
        profile
    }
}

impl Profiler<'_> {
    fn observe(
        &mut self,
        is_warning: bool,
        subject: &Name,
        message: String,
        rows: impl IntoIterator<Item = usize>,
        remedies: Vec<Remedy>,
    ) {
        let mut seen = FxHashSet::default();
        let rows = rows.into_iter().filter(|row| seen.insert(*row)).take(MOST_EXAMPLES).collect();
        let subject = subject.clone();
        self.profile.observations.push(Observation {
            is_warning,
            subject,
            message,
            rows,
            remedies,
        });
    }

    fn lines(&self, (first, second): (usize, usize)) -> String {
        format!("lines {} and {}", self.rows.row(first).line(), self.rows.row(second).line())
    }

    fn key(&mut self, output: &Output, key: KeyIx) {
        let hasher = &self.rows.sample.hasher;
        let digests: Vec<_> = self.rows.all().map(self.rows.digests(output.subject)).collect();
        let present = |row: usize| digests[row].as_ref().filter(|it| !it.is_zero());
        let is_missing = |row: &usize| digests[*row].is_some_and(|it| it.is_zero());
        let missing: Vec<usize> = self.rows.all().filter(is_missing).collect();
        self.profile.keys.push(KeyProfile {
            name: output.name.clone(),
            present: self.rows.all().filter_map(present).count(),
            distinct: self.rows.all().filter_map(present).collect::<FxHashSet<_>>().len(),
            missing: missing.len(),
        });
        if !missing.is_empty() {
            let keyed = |it: &&Satellite| it.stage == hasher.stage && it.key == key;
            let losers: Vec<&str> =
                hasher.plan.satellites.iter().filter(keyed).map(|it| &*it.name).collect();
            let outcome = match losers[..] {
                [] => "Links point at the zero key there.".into(),
                _ => format!("A load sets such rows aside for {}.", losers.join(", ")),
            };
            let message =
                format!("The key is missing in {}. {outcome}", counted(missing.len(), "row"));
            self.observe(!losers.is_empty(), &output.name, message, missing, Vec::new());
        }
        let columns = output.method.columns();
        let merged = clashes(self.rows.all(), present, |row| self.rows.cells(row, &columns));
        let feeds =
            |hub: &&Hub| hub.feeds.iter().any(|it| it.stage == hasher.stage && it.key == key);
        let hub = hasher.plan.hubs.iter().find(feeds);
        for kind in [Difference::Other, Difference::Case, Difference::Blanks] {
            let cells = |row| self.rows.cells(row, &columns);
            let of_kind =
                |&(first, row): &(usize, usize)| difference(cells(first), cells(row)) == kind;
            let pairs: Vec<_> = merged.iter().copied().filter(of_kind).collect();
            let Some(&(first, second)) = pairs.first() else { continue };
            let example = format!("{} and {}", cells(first).show(), cells(second).show());
            let keys = counted(group_count(&pairs), "key");
            let (message, remedies) = match (kind, hub) {
                (Difference::Other, _) => (
                    format!("Different keys share an input under this recipe, such as {example}."),
                    self.recipe_remedy(),
                ),
                (Difference::Case, Some(hub)) => (
                    format!("Case folding merges the spellings of {keys}, such as {example}."),
                    vec![Remedy::CaseSensitive { hub: hub.name.clone() }],
                ),
                (Difference::Blanks, Some(_)) => {
                    (format!("Trimming merges the spellings of {keys}, such as {example}."), vec![])
                }
                (_, None) => continue,
            };
            self.observe(kind != Difference::Blanks, &output.name, message, flat(&pairs), remedies);
        }
    }

    fn recipe_remedy(&self) -> Vec<Remedy> {
        let is_portable = self.rows.sample.hasher.plan.settings.recipe == Recipe::Portable;
        Vec::from_iter((!is_portable).then_some(Remedy::PortableRecipe))
    }

    fn hashdiff(&mut self, output: &Output) {
        if self.recipe_remedy().is_empty() {
            return;
        }
        let columns = output.method.columns();
        let state = |row| self.rows.cells(row, &columns);
        let pairs = clashes(self.rows.all(), self.rows.digests(output.subject), state);
        if let Some(&pair) = pairs.first() {
            let message = format!(
                "Different rows share an input under this recipe, such as {}. A change from one to \
                 the other would be missed.",
                self.lines(pair)
            );
            self.observe(true, &output.name, message, flat(&pairs), self.recipe_remedy());
        }
    }

    /// Pairs of rows that give one key different contents at once, if `also` tells rows apart too.
    fn conflicts(
        &self,
        satellite: &Satellite,
        hashdiff: Subject,
        among: impl IntoIterator<Item = usize>,
        also: &[ColumnIx],
    ) -> Vec<(usize, usize)> {
        let (keys, hashdiffs) = (self.rows.keys(satellite.key), self.rows.digests(hashdiff));
        let point = [&satellite.order[..], also].concat();
        let group = |row| Some((keys(row)?, self.rows.cells(row, &point)));
        clashes(among, group, |row| hashdiffs(row).filter(|_| !self.rows.is_delete(row)))
    }

    fn satellite(&mut self, satellite: &Satellite, hashdiff: Subject) {
        let (stage, name) = (self.rows.stage(), &satellite.name);
        let child: Vec<ColumnIx> = satellite.child_key.iter().map(|it| it.column).collect();
        let pairs = self.conflicts(satellite, hashdiff, self.rows.all(), &child);
        let Some(&pair) = pairs.first() else {
            if !child.is_empty()
                && self.conflicts(satellite, hashdiff, self.rows.all(), &[]).is_empty()
            {
                let keys = self.rows.all().filter_map(self.rows.keys(satellite.key));
                let keys = keys.collect::<FxHashSet<_>>().len();
                if keys >= TELLING_KEYS {
                    let message = format!(
                        "It is multi-active, but each of these {keys} keys has one member."
                    );
                    let remedy = Remedy::SingleActive { satellite: name.clone() };
                    self.observe(false, name, message, [], vec![remedy]);
                }
            }
            return;
        };
        let involved: Vec<usize> = flat(&pairs).collect();
        let settles = |column: &ColumnIx| {
            let also = [&child[..], &[*column]].concat();
            !matches!(stage.columns[*column].origin, Origin::Lookup { .. } | Origin::Joined { .. })
                && involved.iter().all(|&row| self.rows.row(row).get(*column).is_some())
                && self.conflicts(satellite, hashdiff, involved.iter().copied(), &also).is_empty()
        };
        let variety = |&column: &ColumnIx| {
            self.rows
                .all()
                .map(|row| self.rows.row(row).get(column))
                .collect::<FxHashSet<_>>()
                .len()
        };
        let (moments, members): (Vec<_>, Vec<_>) = (0..stage.columns.len())
            .filter(settles)
            .partition(|&at| !stage.is_full && stage.columns[at].data_type.is_point_in_time());
        let column = |at: ColumnIx| stage.columns[at].name.clone();
        let order = moments.iter().take(2).filter(|_| !stage.is_implied);
        let order =
            order.map(|&at| Remedy::OrderBy { table: stage.full_name.clone(), column: column(at) });
        let deliveries = match stage.is_full || !child.is_empty() {
            true => vec![None],
            false => vec![Some(Delivers::Sets), Some(Delivers::Members)],
        };
        // A column with few values, such as a phone's kind, makes the likeliest child key.
        let multi_active = members.into_iter().min_by_key(variety).into_iter().flat_map(|at| {
            deliveries.iter().map(move |&delivers| Remedy::MultiActive {
                satellite: name.clone(),
                column: column(at),
                delivers,
            })
        });
        let remedies = order.chain(multi_active).collect();
        let message = format!(
            "The rows give {} different contents at once, as on {}. A load sets them aside as conflicts.",
            counted(group_count(&pairs), "key"),
            self.lines(pair)
        );
        self.observe(true, name, message, involved, remedies);
    }

    fn driving_key(&mut self, link: &Link, key: KeyIx) {
        let stage = self.rows.stage();
        let Key::Composite { ends, child } = &stage.keys[key] else { return };
        let driving = link.ends.iter().zip(ends).filter(|(end, _)| end.driving);
        let driving: Vec<KeyIx> = driving.map(|(_, key)| *key).collect();
        if driving.is_empty() {
            return;
        }
        let mut point: Vec<ColumnIx> =
            stage.ordered_by.iter().chain(&stage.batch).copied().collect();
        point.extend(child.iter().flat_map(|child| stage.key_columns(*child)));
        let group = |row| {
            let keys: Option<Vec<Digest>> =
                driving.iter().map(|&it| self.rows.keys(it)(row)).collect();
            Some((keys?, self.rows.cells(row, &point))).filter(|_| !self.rows.is_delete(row))
        };
        let pairs = clashes(self.rows.all(), group, self.rows.keys(key));
        if let Some(&pair) = pairs.first() {
            let message = format!(
                "The driving key does not hold: the rows give {} two partners at once, as on {}.",
                counted(group_count(&pairs), "key"),
                self.lines(pair)
            );
            let remedy = Remedy::NoDrivingKey { link: link.name.clone() };
            self.observe(true, &link.name, message, flat(&pairs), vec![remedy]);
        }
    }

    fn overlap(&mut self, hub: &Hub, theirs: &Rows) {
        let keys_in = |rows: &Rows| -> Vec<(usize, Digest)> {
            let feeds = hub.feeds.iter().filter(|feed| feed.stage == rows.sample.hasher.stage);
            let of_feed = |key| rows.all().filter_map(move |row| Some((row, rows.keys(key)(row)?)));
            feeds.map(|feed| feed.key).flat_map(of_feed).collect()
        };
        let set = |keys: &[(usize, Digest)]| keys.iter().map(|it| it.1).collect::<FxHashSet<_>>();
        let own = keys_in(&self.rows);
        let (ours, others) = (set(&own), set(&keys_in(theirs)));
        if ours.is_empty() || others.is_empty() || hub.has_tenant {
            return;
        }
        let (shared, table) = (ours.intersection(&others).count(), &theirs.stage().full_name);
        let (message, remedies) = match shared {
            0 => (
                format!(
                    "No key here is also in {table}. If both hold the same things, their keys are spelled differently."
                ),
                vec![],
            ),
            _ => (
                format!(
                    "{table} has {shared} of the {} here too. They become one row each, which is \
                     right only if they mean the same thing.",
                    counted(ours.len(), "key")
                ),
                vec![Remedy::TenantPerSource { hub: hub.name.clone() }],
            ),
        };
        let rows = own.iter().filter(|(_, key)| others.contains(key)).map(|(row, _)| *row);
        self.observe(false, &hub.name, message, rows, remedies);
    }
}

fn flat(pairs: &[(usize, usize)]) -> impl Iterator<Item = usize> {
    pairs.iter().flat_map(|&(first, row)| [first, row])
}

fn group_count(pairs: &[(usize, usize)]) -> usize {
    pairs.iter().map(|pair| pair.0).collect::<FxHashSet<_>>().len()
}

fn difference(one: Cells, other: Cells) -> Difference {
    let agree = |fold: fn(&str) -> String| {
        let folded = |value: Option<&str>| fold(value.unwrap_or_default().trim_matches(' '));
        one.iter().map(folded).eq(other.iter().map(folded))
    };
    match (agree(str::to_owned), agree(str::to_uppercase)) {
        (true, _) => Difference::Blanks,
        (false, true) => Difference::Case,
        (false, false) => Difference::Other,
    }
}
