//! Finds the recipe behind a digest that another system made.

use std::hash::BuildHasher;
use std::ops::ControlFlow;

use memchr::memmem;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};
use vaultwright_model::recipe::Rules;
use vaultwright_model::{Algorithm, Name, Recipe};
use vaultwright_rows::Row;

use crate::input::Writer;
use crate::{Digest, Hasher, KNOBS, Member, Method, Reordering, Scheme, Subject, Values, digest};

/// These end a search that finds nothing: in the model's order, and in all other orders together.
const MOST_TRIES: usize = 5_000_000;
const MOST_REORDERED_TRIES: usize = 500_000;
const TRIES_A_TURN: usize = 2000;
/// The last knobs only say when a digest is all zeros.
const ZERO_KNOBS: usize = 2;
/// Every order of so many values is tried.
const MOST_PERMUTED: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Explanation {
    /// What was given is no digest, for this reason.
    Unreadable(String),
    Same,
    Found(Box<Match>),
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
    /// How the model can take that order, if it can.
    pub reordering: Option<Reordering>,
    /// The text that they hashed; `None` for all zeros.
    pub input: Option<String>,
}

/// A search that is under way. Call [`Search::advance`] until it ends.
pub struct Search<'a> {
    hasher: &'a Hasher,
    subject: Subject,
    values: Values,
    index: usize,
    wanted: Digest,
    algorithm: Algorithm,
    named: [Rules; 3],
    /// Positions of the values or ends, if they are out of order.
    order: Option<Vec<usize>>,
    later_orders: std::vec::IntoIter<Vec<usize>>,
    /// The rules that are still to be tried, last first, each with the knob that was just set.
    untried: Vec<(Rules, usize)>,
    /// For each knob, the inputs that were already followed up from there.
    seen: Vec<FxHashSet<u64>>,
    tries_left: usize,
    digests: usize,
}

/// Rules that lose nothing of a row, so that rows which they spell alike stay alike whatever the
/// later knobs do. That lets the search follow up only one of them.
fn neutral() -> Rules {
    let mut rules = Rules::PORTABLE;
    KNOBS.iter().for_each(|knob| (knob.choices[0].set)(&mut rules));
    Rules { delimiter: "\u{1}".into(), null_marker: "\u{2}".into(), ..rules }
}

impl<'a> Search<'a> {
    /// For the row at `index` of `values`. `theirs` is hex, as databases print it. It breaks with
    /// what takes no search to tell.
    pub(crate) fn start(
        hasher: &'a Hasher,
        subject: Subject,
        (values, index): (Values, usize),
        theirs: &str,
    ) -> ControlFlow<Explanation, Self> {
        let (wanted, algorithm) = match read_digest(theirs) {
            Ok(read) => read,
            Err(cause) => return ControlFlow::Break(Explanation::Unreadable(cause)),
        };
        let ours = hasher.method(subject, &hasher.scheme);
        let mut search = Search {
            hasher,
            subject,
            values,
            index,
            wanted,
            algorithm,
            named: Recipe::NAMED.map(|(_, recipe)| recipe.rules(hasher.plan.settings.target)),
            order: None,
            later_orders: other_orders(movable(&ours)).into_iter(),
            untried: Vec::new(),
            seen: Vec::new(),
            tries_left: MOST_TRIES,
            digests: 0,
        };
        if ours.digest(search.row()) == wanted {
            return ControlFlow::Break(Explanation::Same);
        }
        if let Some(rules) = search.known().find(|rules| search.reproduces(rules)) {
            return ControlFlow::Break(Explanation::Found(search.report(rules.clone()).into()));
        }
        search.restart();
        ControlFlow::Continue(search)
    }

    /// Searches for a moment, and goes on with the share of its tries that it has used.
    pub fn advance(&mut self) -> ControlFlow<Explanation, f64> {
        for _ in 0..TRIES_A_TURN {
            let Some((rules, knob)) = self.untried.pop().filter(|_| self.tries_left > 0) else {
                self.order = self.later_orders.next();
                let is_complete = self.tries_left > 0;
                if self.order.is_none() || !is_complete {
                    let tried = self.digests;
                    return ControlFlow::Break(Explanation::NotFound { tried, is_complete });
                }
                self.tries_left = self.tries_left.min(MOST_REORDERED_TRIES);
                self.restart();
                continue;
            };
            self.tries_left -= 1;
            if self.follow_up(&rules, knob) {
                return ControlFlow::Break(Explanation::Found(
                    self.report(self.nearest(rules)).into(),
                ));
            }
        }
        ControlFlow::Continue(1.0 - self.tries_left as f64 / MOST_TRIES as f64)
    }

    fn row(&self) -> Row<'_> {
        Row { batch: &self.values.batch, index: self.index }
    }

    fn known(&self) -> impl Iterator<Item = &Rules> {
        [&self.hasher.scheme.rules].into_iter().chain(&self.named)
    }

    fn restart(&mut self) {
        self.seen = vec![FxHashSet::default(); KNOBS.len()];
        self.vary(&neutral(), 0);
    }

    fn method(&self, rules: &Rules) -> Method {
        let scheme =
            Scheme { rules: rules.clone(), algorithm: self.algorithm, ..self.hasher.scheme };
        let mut method = self.hasher.method(self.subject, &scheme);
        match (&self.order, &mut method.members[..]) {
            (None, _) => {}
            (Some(order), [Member::Values(values)]) => reorder(values, order),
            (Some(order), members) => reorder(members, order),
        }
        method
    }

    fn reproduces(&self, rules: &Rules) -> bool {
        self.method(rules).digest(self.row()) == self.wanted
    }

    /// Queues each setting of the knob, so that the model's own is tried first.
    fn vary(&mut self, rules: &Rules, at: usize) {
        let knob = &KNOBS[at];
        let mut ours = rules.clone();
        knob.copy(&self.hasher.scheme.rules, &mut ours);
        let others = knob.choices.iter().rev().map(|choice| choice.applied(rules));
        self.untried.extend(others.filter(|other| *other != ours).map(|other| (other, at)));
        self.untried.push((ours, at));
    }

    /// Whether the rules give the wanted digest. Before the last knob, it varies the next one.
    fn follow_up(&mut self, rules: &Rules, knob: usize) -> bool {
        let mut input = Vec::new();
        let is_hashed = Writer::new(&self.method(rules)).write(self.row(), &mut input);
        // A mark that a value holds matters to later escapes, even if it changed nothing here.
        let mark = KNOBS[knob].text.map(|text| text(&mut rules.clone()).clone());
        let held =
            mark.filter(|it| !it.is_empty() && memmem::find(&input, it.as_bytes()).is_some());
        if !self.seen[knob].insert(FxBuildHasher.hash_one((is_hashed, &input, held))) {
            return false;
        }
        if knob + 1 < KNOBS.len() - if self.wanted.is_zero() { 0 } else { ZERO_KNOBS } {
            self.vary(rules, knob + 1);
            return false;
        }
        self.digests += 1;
        let found =
            if is_hashed { digest(self.algorithm, &input) } else { Digest::zero(self.algorithm) };
        found == self.wanted
    }

    /// One row leaves many rules open. They are taken from the known recipe that is nearest.
    fn nearest(&self, found: Rules) -> Rules {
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
        let candidates = self.known().map(towards);
        candidates.min_by_key(|(distance, _)| *distance).map_or(found.clone(), |(_, rules)| rules)
    }

    fn report(&self, mut rules: Rules) -> Match {
        let (ours, method) = (&self.hasher.scheme, self.method(&rules));
        if self.order.is_some() && matches!(self.subject, Subject::Hashdiff(_)) {
            // Sorting by name would undo the order that is adopted.
            rules.column_order = Rules::PORTABLE.column_order;
        }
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
            reordering: (self.order.as_deref())
                .and_then(|order| Reordering::of(self.hasher, self.subject, &method, order)),
            input: method.input(self.row()),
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
