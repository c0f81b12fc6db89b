//! What changed from one delivery to the next.

use std::cmp::{Ordering, Reverse};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use vaultwright_model::Name;
use vaultwright_plan::{ColumnIx, KeyIx, Satellite};

use super::rows::Rows;
use super::{Observation, Remedy, Sample};
use crate::{Digest, Subject};

const MOST_LISTED: usize = 200;
/// Attributes are worth a satellite of their own if they change so many times as often as the rest.
const FASTER: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The key by which rows were matched.
    pub key: Name,
    pub new: Change,
    pub changed: Change,
    /// Absent from a full feed, or marked as deleted.
    pub gone: Change,
    /// Absent from a delta feed, which says nothing about them.
    pub absent: Change,
    pub unchanged: Change,
    pub satellites: Vec<SatelliteChanges>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub keys: usize,
    /// The first keys' values, with the columns that changed.
    pub listed: Vec<String>,
    /// Their rows in the later delivery.
    pub rows: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SatelliteChanges {
    pub name: Name,
    /// Keys that are in both deliveries.
    pub compared: usize,
    /// Attributes that changed for just the same keys, and for how many. The most first.
    pub groups: Vec<(Vec<Name>, usize)>,
    pub advice: Option<Observation>,
}

/// Each key's latest rows, in the order in which the keys first appear.
struct Latest<'a> {
    rows: &'a Rows<'a>,
    places: FxHashMap<Digest, usize>,
    keys: Vec<(Digest, Vec<usize>)>,
}

impl<'a> Latest<'a> {
    fn of(rows: &'a Rows<'a>, key: KeyIx) -> Self {
        let (stage, digests) = (rows.stage(), rows.keys(key));
        let moment = |row| {
            stage.ordered_by.iter().map(move |&at| {
                let value = rows.row(row).get(at);
                let is_number = stage.columns[at].data_type.is_exact_number();
                (value.filter(|_| is_number).and_then(|it| it.parse::<f64>().ok()), value)
            })
        };
        let mut latest = Self { rows, places: FxHashMap::default(), keys: Vec::new() };
        for (row, digest) in rows.all().filter_map(|row| Some((row, digests(row)?))) {
            let place = *latest.places.entry(digest).or_insert(latest.keys.len());
            match latest.keys.get_mut(place) {
                None => latest.keys.push((digest, vec![row])),
                Some((_, kept)) => match moment(row).partial_cmp(moment(kept[0])) {
                    Some(Ordering::Greater) => *kept = vec![row],
                    Some(Ordering::Equal) => kept.push(row),
                    _ => {}
                },
            }
        }
        latest
    }

    fn is_live(&self, rows: &[usize]) -> bool {
        !rows.iter().all(|&row| self.rows.is_delete(row))
    }

    fn live(&self, key: &Digest) -> Option<&[usize]> {
        Some(&self.keys[*self.places.get(key)?].1[..]).filter(|rows| self.is_live(rows))
    }

    fn set_of<T: Ord>(&self, rows: &[usize], value: impl Fn(&'a Rows, usize) -> T) -> Vec<T> {
        let mut values: Vec<T> = rows.iter().map(|&row| value(self.rows, row)).collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    fn values(&self, rows: &[usize], column: ColumnIx) -> Vec<Option<&'a str>> {
        self.set_of(rows, |rows, row| rows.row(row).get(column))
    }
}

impl Change {
    fn add(&mut self, rows: &[usize], describe: impl FnOnce() -> String) {
        self.keys += 1;
        if self.listed.len() < MOST_LISTED {
            self.listed.push(describe());
            self.rows.extend(rows);
        }
    }
}

impl Sample {
    /// `None` if the table gives no key.
    pub fn compare(&self, earlier: &Sample) -> Option<Comparison> {
        let (hasher, stage) = (&self.hasher, self.hasher.stage());
        let (now, before) = (Rows::of(self), Rows::of(earlier));
        let satellites = hasher.plan.satellites.iter().filter(|it| it.stage == hasher.stage);
        let satellites: Vec<_> = satellites.filter(|it| it.hashed().next().is_some()).collect();
        let keys = hasher.outputs.iter().filter_map(|output| match output.subject {
            Subject::Key(key) => Some((key, output)),
            Subject::Hashdiff(_) => None,
        });
        // What a row is about: a key that a satellite describes, and of those the finest.
        let (key, output) = keys.min_by_key(|&(key, _)| {
            let is_described = satellites.iter().any(|it| it.key == key);
            Reverse((is_described, Latest::of(&now, key).keys.len()))
        })?;
        let (new, old) = (Latest::of(&now, key), Latest::of(&before, key));
        let key_columns = output.method.columns();
        let mut columns: Vec<_> =
            hasher.outputs.iter().flat_map(|it| it.method.columns()).collect();
        columns.retain(|column| !key_columns.contains(column));
        columns.sort_unstable();
        columns.dedup();
        let mut changes: [Change; 5] = Default::default();
        let [added, changed, gone, absent, unchanged] = &mut changes;
        for (digest, rows) in &new.keys {
            let shown = || now.cells(rows[0], &key_columns).show();
            let digests_differ = |former: &[usize]| {
                hasher.outputs.iter().any(|it| {
                    let digest = |rows: &Rows, row| rows.digests(it.subject)(row);
                    new.set_of(rows, digest) != old.set_of(former, digest)
                })
            };
            match old.live(digest) {
                _ if !new.is_live(rows) => gone.add(rows, shown),
                None => added.add(rows, shown),
                Some(former) if digests_differ(former) => changed.add(rows, || {
                    let differ = columns
                        .iter()
                        .filter(|&&at| new.values(rows, at) != old.values(former, at));
                    let names: Vec<&str> = differ.map(|&at| &*stage.columns[at].name).collect();
                    format!("{}: {}", shown(), names.join(", "))
                }),
                Some(_) => unchanged.add(rows, shown),
            }
        }
        let missing = if stage.is_full { gone } else { absent };
        for (digest, rows) in &old.keys {
            if old.is_live(rows) && !new.places.contains_key(digest) {
                missing.add(&[], || before.cells(rows[0], &key_columns).show());
            }
        }
        let [new, changed, gone, absent, unchanged] = changes;
        let satellites = satellites.iter().map(|it| rates(it, &now, &before)).collect();
        Some(Comparison {
            key: output.name.clone(),
            new,
            changed,
            gone,
            absent,
            unchanged,
            satellites,
        })
    }
}

fn rates(satellite: &Satellite, now: &Rows, before: &Rows) -> SatelliteChanges {
    let (new, old) = (Latest::of(now, satellite.key), Latest::of(before, satellite.key));
    let in_both = |(key, _): &(Digest, _)| Some((new.live(key)?, old.live(key)?));
    let pairs: Vec<_> = new.keys.iter().filter_map(in_both).collect();
    let mut groups: Vec<(Vec<Name>, Vec<usize>)> = Vec::new();
    for attribute in satellite.attributes.iter().filter(|it| it.in_hashdiff) {
        let column = attribute.column;
        let differs =
            |&at: &usize| new.values(pairs[at].0, column) != old.values(pairs[at].1, column);
        let changed: Vec<usize> = (0..pairs.len()).filter(differs).collect();
        match groups.iter_mut().find(|group| group.1 == changed) {
            Some(group) => group.0.push(attribute.name.clone()),
            None => groups.push((vec![attribute.name.clone()], changed)),
        }
    }
    let mut groups: Vec<_> = groups.into_iter().map(|(names, keys)| (names, keys.len())).collect();
    groups.sort_by_key(|group| Reverse(group.1));
    let gap = groups.windows(2).position(|two| two[0].1 >= FASTER * two[1].1.max(1));
    let advice = gap.map(|last| {
        let attributes: Vec<Name> = groups[..=last].iter().flat_map(|it| it.0.clone()).collect();
        let message = format!(
            "{} changed for {} of {} keys, and no other attribute for more than {}. Apart, the \
             others would not be stored again with each such change.",
            attributes.join(", "),
            groups[last].1,
            pairs.len(),
            groups[last + 1].1,
        );
        let split = Remedy::Split { satellite: satellite.name.clone(), attributes };
        let remedies = Vec::from_iter((!now.sample.hasher.is_trial).then_some(split));
        Observation {
            is_warning: false,
            subject: satellite.name.clone(),
            message,
            rows: Vec::new(),
            remedies,
        }
    });
    SatelliteChanges { name: satellite.name.clone(), compared: pairs.len(), groups, advice }
}
