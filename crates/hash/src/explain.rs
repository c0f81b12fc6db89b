//! Finds the recipe behind a digest that another system made.

use std::hash::BuildHasher;

use memchr::memmem;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};
use vaultwright_model::recipe::Rules;
use vaultwright_model::{Algorithm, Name, Recipe};
use vaultwright_rows::Row;

use crate::input::Writer;
use crate::{Digest, Hasher, KNOBS, Member, Method, Scheme, Subject, digest};

/// These end a search that finds nothing: in the model's order, and in all other orders together.
const MOST_TRIES: usize = 5_000_000;
const MOST_REORDERED_TRIES: usize = 500_000;
/// The last knobs only say when a digest is all zeros.
const ZERO_KNOBS: usize = 2;
/// Every order of so many values is tried.
const MOST_PERMUTED: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Explanation {
    /// What was given is no digest, for this reason.
    Unreadable(String),
    Same,
    Found(Match),
    NotFound {
        tried: usize,
        is_complete: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub recipe: Recipe,
    pub algorithm: Algorithm,
    /// Each rule that differs: its title, the model's setting, and theirs.
    pub differences: Vec<[String; 3]>,
    /// The order of their columns, where no recipe gives it.
    pub order: Option<Vec<Name>>,
    /// The text that they hashed; `None` for all zeros.
    pub input: Option<String>,
}

struct Search<'a> {
    hasher: &'a Hasher,
    subject: Subject,
    row: Row<'a>,
    wanted: Digest,
    algorithm: Algorithm,
    /// Positions of the values or ends, if they are out of order.
    order: Option<Vec<usize>>,
    /// For each knob, the inputs that were already followed up from there.
    seen: Vec<FxHashSet<u64>>,
    tries_left: usize,
    digests: usize,
}

/// `theirs` is hex, as databases print it.
pub fn explain(hasher: &Hasher, subject: Subject, row: Row, theirs: &str) -> Explanation {
    let (wanted, algorithm) = match read_digest(theirs) {
        Ok(read) => read,
        Err(cause) => return Explanation::Unreadable(cause),
    };
    let ours = hasher.method(subject, &hasher.scheme);
    if ours.digest(row) == wanted {
        return Explanation::Same;
    }
    let mut search = Search {
        hasher,
        subject,
        row,
        wanted,
        algorithm,
        order: None,
        seen: Vec::new(),
        tries_left: MOST_TRIES,
        digests: 0,
    };
    let target = hasher.plan.settings.target;
    let named = Recipe::NAMED.map(|(_, recipe)| recipe.rules(target));
    let whole = [&hasher.scheme.rules].into_iter().chain(&named);
    if let Some(rules) = whole.into_iter().find(|rules| search.reproduces(rules)) {
        return Explanation::Found(search.report(rules.clone()));
    }
    for order in [None].into_iter().chain(other_orders(movable(&ours)).into_iter().map(Some)) {
        if order.is_some() {
            search.tries_left = search.tries_left.min(MOST_REORDERED_TRIES);
        }
        search.order = order;
        search.seen = vec![FxHashSet::default(); KNOBS.len()];
        if let Some(rules) = search.vary(&neutral(), 0) {
            return Explanation::Found(search.report(search.nearest(rules, &named)));
        }
    }
    Explanation::NotFound { tried: search.digests, is_complete: search.tries_left > 0 }
}

/// Rules that lose nothing of a row, so that rows which they spell alike stay alike whatever the
/// later knobs do. That lets the search follow up only one of them.
fn neutral() -> Rules {
    let mut rules = Rules::PORTABLE;
    KNOBS.iter().for_each(|knob| (knob.choices[0].set)(&mut rules));
    Rules { delimiter: "\u{1}".into(), null_marker: "\u{2}".into(), ..rules }
}

impl Search<'_> {
    fn method(&self, rules: &Rules) -> Method {
        let scheme = Scheme { rules: rules.clone(), algorithm: self.algorithm };
        let mut method = self.hasher.method(self.subject, &scheme);
        match (&self.order, &mut method.members[..]) {
            (None, _) => {}
            (Some(order), [Member::Values(values)]) => reorder(values, order),
            (Some(order), members) => reorder(members, order),
        }
        method
    }

    fn reproduces(&self, rules: &Rules) -> bool {
        self.method(rules).digest(self.row) == self.wanted
    }

    /// Tries each setting of the knobs from `first` on.
    fn vary(&mut self, rules: &Rules, first: usize) -> Option<Rules> {
        let knob = KNOBS.get(first)?;
        let mut ours = rules.clone();
        knob.copy(&self.hasher.scheme.rules, &mut ours);
        let others = knob.choices.iter().map(|choice| choice.applied(rules));
        for rules in [ours.clone()].into_iter().chain(others.filter(|other| *other != ours)) {
            self.tries_left = self.tries_left.checked_sub(1)?;
            let mut input = Vec::new();
            let is_hashed = Writer::new(&self.method(&rules)).write(self.row, &mut input);
            // A mark that a value holds matters to later escapes, even if it changed nothing here.
            let mark = knob.text.map(|text| text(&mut rules.clone()).clone());
            let held =
                mark.filter(|it| !it.is_empty() && memmem::find(&input, it.as_bytes()).is_some());
            if !self.seen[first].insert(FxBuildHasher.hash_one((is_hashed, &input, held))) {
                continue;
            }
            if first + 1 == KNOBS.len() - if self.wanted.is_zero() { 0 } else { ZERO_KNOBS } {
                self.digests += 1;
                let found = if is_hashed {
                    digest(self.algorithm, &input)
                } else {
                    Digest::zero(self.algorithm)
                };
                if found == self.wanted {
                    return Some(rules);
                }
            } else if let Some(found) = self.vary(&rules, first + 1) {
                return Some(found);
            }
        }
        None
    }

    /// One row leaves many rules open. They are taken from the known recipe that is nearest.
    fn nearest(&self, found: Rules, named: &[Rules]) -> Rules {
        let towards = |known: &Rules| {
            let mut rules = found.clone();
            for knob in KNOBS.iter().chain(KNOBS.iter().rev()) {
                let mut closer = rules.clone();
                knob.copy(known, &mut closer);
                if self.reproduces(&closer) {
                    rules = closer;
                }
            }
            (differences(known, &rules).len(), rules)
        };
        let candidates = [&self.hasher.scheme.rules].into_iter().chain(named).map(towards);
        candidates.min_by_key(|(distance, _)| *distance).map_or(found.clone(), |(_, rules)| rules)
    }

    fn report(&self, rules: Rules) -> Match {
        let (ours, method) = (&self.hasher.scheme, self.method(&rules));
        let mut differences = differences(&ours.rules, &rules);
        if ours.algorithm != self.algorithm {
            let titles = ["Algorithm", ours.algorithm.title(), self.algorithm.title()];
            differences.insert(0, titles.map(String::from));
        }
        let names = || method.values().iter().map(|value| value.name.clone()).collect();
        Match {
            recipe: Recipe::with_rules(rules, self.hasher.plan.settings.target),
            algorithm: self.algorithm,
            differences,
            order: self.order.is_some().then(names),
            input: method.input(self.row),
        }
    }
}

fn differences(ours: &Rules, theirs: &Rules) -> Vec<[String; 3]> {
    let all = KNOBS.iter().map(|it| [it.title.into(), it.describe(ours), it.describe(theirs)]);
    all.filter(|[_, ours, theirs]| ours != theirs).collect()
}

/// How many values, or ends of a link, could stand in another order.
fn movable(method: &Method) -> usize {
    match &method.members[..] {
        [Member::Values(values)] => values.len(),
        members => members.len(),
    }
}

fn reorder<T: Clone>(items: &mut [T], order: &[usize]) {
    if items.len() == order.len() {
        let moved: Vec<T> = order.iter().map(|&at| items[at].clone()).collect();
        items.clone_from_slice(&moved);
    }
}

/// All other orders of a few things; of many, the reverse.
fn other_orders(count: usize) -> Vec<Vec<usize>> {
    if count > MOST_PERMUTED {
        return vec![(0..count).rev().collect()];
    }
    let extend = |start: Vec<usize>| {
        let unused: Vec<usize> = (0..count).filter(|next| !start.contains(next)).collect();
        unused.into_iter().map(move |next| [&start[..], &[next]].concat())
    };
    let mut orders = vec![Vec::new()];
    for _ in 0..count {
        orders = orders.into_iter().flat_map(extend).collect();
    }
    orders.split_off(1)
}

fn read_digest(written: &str) -> Result<(Digest, Algorithm), String> {
    let bare = written.trim().trim_start_matches(['x', 'X']).trim_matches(['\'', '"', '{', '}']);
    let digits =
        bare.replace("\\x", "").replace("0x", "").replace("0X", "").replace([' ', '-'], "");
    let nibbles: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
    let nibbles = nibbles.ok_or("A digest is written in hex: the digits 0 to 9 and A to F.")?;
    let length = nibbles.len();
    let algorithm =
        Algorithm::ALL.into_iter().find(|it| it.bytes() * 2 == length).ok_or_else(|| {
            format!("This has {length} hex digits. MD5 has 32, SHA-1 has 40 and SHA-256 has 64.")
        })?;
    let bytes: Vec<u8> = nibbles.chunks(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect();
    Ok((Digest::new(&bytes), algorithm))
}
