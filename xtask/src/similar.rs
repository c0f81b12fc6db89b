//! Orders pieces of code so that those which are alike stand within gzip's window of each other.

use std::collections::{BTreeMap, BTreeSet, HashMap};

/// So many bytes in a row count as a likeness.
const RUN: usize = 6;
/// How many of the pieces placed last the next one is compared with.
const RECENT: usize = 6;
/// A run that more pieces share tells nothing, as it is always within the window.
const COMMON: usize = 60;
/// Keeps a tiny piece from winning with a single run.
const HANDICAP: usize = 20;

/// Each next piece is the one with the largest share of its runs among the recent pieces.
pub fn order(pieces: &[&[u8]]) -> Vec<usize> {
    let (mut holders, mut numbers) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (piece, bytes) in pieces.iter().enumerate() {
        for run in bytes.windows(RUN) {
            let number = *numbers.entry(run).or_insert_with(|| {
                holders.push(Vec::new());
                holders.len() - 1
            });
            if holders[number].last() != Some(&piece) {
                holders[number].push(piece);
            }
        }
    }
    holders.retain(|holders| (2..=COMMON).contains(&holders.len()));
    let mut runs = vec![Vec::new(); pieces.len()];
    for (run, holders) in holders.iter().enumerate() {
        holders.iter().for_each(|piece| runs[*piece].push(run));
    }

    let (mut order, mut left) = (Vec::<usize>::new(), (0..pieces.len()).collect::<BTreeSet<_>>());
    while let Some(&first_left) = left.first() {
        let recent = order.iter().rev().take(RECENT).flat_map(|piece| &runs[*piece]);
        let mut shared = BTreeMap::<usize, usize>::new();
        for run in recent.collect::<BTreeSet<_>>() {
            holders[*run].iter().for_each(|piece| *shared.entry(*piece).or_default() += 1);
        }
        let share =
            |&(piece, count): &(usize, usize)| 1000 * count / (pieces[piece].len() + HANDICAP);
        let next = shared.into_iter().max_by_key(share).map_or(first_left, |(piece, _)| piece);
        runs[next].iter().for_each(|run| holders[*run].retain(|piece| *piece != next));
        left.remove(&next);
        order.push(next);
    }
    order
}
