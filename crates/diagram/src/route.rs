//! The way of an edge: from border to border, straight where it can be, else round the boxes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use crate::index::Index;
use crate::{Rect, Vec2, vec2};

/// An edge stays this far from the boxes that it passes.
pub const CLEARANCE: f64 = 6.0;
/// An edge meets a box this far from its corners, which are round or cut.
const CORNER: f64 = 16.0;
/// When boxes are heaped so that this many tries find no way, the edge goes straight.
const MAX_TRIES: usize = 1500;
/// Above 1, the search hurries towards the goal and may miss the very shortest way.
const HASTE: f64 = 1.4;

/// Which of the edges between the same two boxes this one is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub index: usize,
    pub of: usize,
}

impl Lane {
    pub const ONLY: Self = Self { index: 0, of: 1 };

    /// How far from the middle it runs, when all lanes share `room`.
    fn offset(self, widest: f64, room: f64) -> f64 {
        (self.index as f64 - (self.of - 1) as f64 / 2.0) * widest.min(room / self.of as f64)
    }
}

/// Where a line towards `target` leaves the box.
pub fn port(rect: Rect, target: Vec2, lane: Lane) -> Vec2 {
    let (half, toward) = (rect.size() * 0.5, target - rect.centre());
    let along = |at: f64, half: f64, widest: f64| {
        let reach = (half - CORNER).max(0.0);
        let outermost = Lane { index: 0, ..lane }.offset(widest, 2.0 * half).abs().min(reach);
        at.clamp(outermost - reach, reach - outermost) + lane.offset(widest, 2.0 * half)
    };
    let (beside, beyond) = (toward.x.abs() - half.x, toward.y.abs() - half.y);
    let from_centre =
        if beside > 0.0 && toward.x.abs() * half.y >= toward.y.abs() * half.x || beyond <= 0.0 {
            let y = toward.y * half.x / toward.x.abs().max(1.0);
            vec2(half.x.copysign(toward.x), along(y, half.y, 22.0))
        } else {
            vec2(along(toward.x * half.y / toward.y.abs(), half.x, 72.0), half.y.copysign(toward.y))
        };
    rect.centre() + from_centre
}

/// The straight way. Boxes that face each other get a level or upright line.
pub fn direct(from: Rect, to: Rect, lane: Lane) -> [Vec2; 2] {
    let common = from.common(to);
    let (shared, middle) = (common.size(), common.centre());
    if shared.x < 0.0 && shared.y >= 2.0 * CORNER {
        let y = middle.y + lane.offset(22.0, shared.y);
        let (start, end) =
            if from.min.x < to.min.x { (from.max, to.min) } else { (from.min, to.max) };
        [vec2(start.x, y), vec2(end.x, y)]
    } else if shared.y < 0.0 && shared.x >= 2.0 * CORNER {
        let x = middle.x + lane.offset(72.0, shared.x);
        let (start, end) =
            if from.min.y < to.min.y { (from.max, to.min) } else { (from.min, to.max) };
        [vec2(x, start.y), vec2(x, end.y)]
    } else {
        [port(from, to.centre(), lane), port(to, from.centre(), lane)]
    }
}

/// A box at the end of an edge: its number in the index, and where it is.
pub type Terminal = (usize, Rect);

/// A way that is yet to be tried: from a reached bend (or the start) to a corner (or the goal).
struct Leg {
    after: Option<usize>,
    to: Option<Corner>,
}

/// A box's number, and which of its corners.
type Corner = (usize, usize, Vec2);

struct Bend {
    at: Vec2,
    after: Option<usize>,
    travelled: f64,
}

/// A best-first search over the corners of only those boxes that turn out to be in the way.
pub fn route(from: Terminal, to: Terminal, lane: Lane, boxes: &Index) -> Vec<Vec2> {
    let straight = direct(from.1, to.1, lane);
    let obstacle = |start: Vec2, end: Vec2| {
        let others = boxes.along(start, end, CLEARANCE).filter(|it| it.0 != from.0 && it.0 != to.0);
        let own = [from, to].into_iter().filter(|it| it.1.grown(-1.0).is_crossed_by(start, end));
        others
            .chain(own)
            .min_by_key(|(number, rect)| (rect.centre().distance(start) as u64, *number))
    };
    if from.1.touches(to.1) || obstacle(straight[0], straight[1]).is_none() {
        return straight.to_vec();
    }
    // Edges that round the same corner would otherwise merge there.
    let berth = 14.0
        + 4.0 * ((from.1.min.x + to.1.min.y) as i64 / 8 + lane.index as i64).rem_euclid(3) as f64;
    let goal = to.1.centre();
    let mut legs = vec![Leg { after: None, to: None }];
    let mut queue = BinaryHeap::from([(Reverse(0), 0)]);
    let mut bends: Vec<Bend> = Vec::new();
    let (mut reached, mut met) = (FxHashSet::default(), FxHashSet::default());
    for _ in 0..MAX_TRIES {
        let Some((_, next)) = queue.pop() else { break };
        let Leg { after, to: corner } = legs[next];
        if corner.is_some_and(|(number, which, _)| reached.contains(&(number, which))) {
            continue;
        }
        let [start, end] = match (after.map(|bend| bends[bend].at), corner) {
            (None, None) => straight,
            (None, Some((.., at))) => [port(from.1, at, lane), at],
            (Some(start), None) => [start, port(to.1, start, lane)],
            (Some(start), Some((.., at))) => [start, at],
        };
        let travelled = after.map_or(from.1.centre().distance(start), |bend| bends[bend].travelled);
        let mut enqueue = |leg: Leg, travelled: f64, at: Vec2| {
            queue.push((Reverse((travelled + HASTE * at.distance(goal)) as u64), legs.len()));
            legs.push(leg);
        };
        match (obstacle(start, end), corner) {
            (Some((number, rect)), _) if met.insert((after, number)) => {
                for (which, at) in rect.grown(berth).corners().into_iter().enumerate() {
                    let leg = Leg { after, to: Some((number, which, at)) };
                    enqueue(leg, travelled + start.distance(at), at);
                }
            }
            (Some(_), _) => {}
            (None, Some((number, which, at))) => {
                reached.insert((number, which));
                let travelled = travelled + start.distance(at);
                enqueue(Leg { after: Some(bends.len()), to: None }, travelled, at);
                bends.push(Bend { at, after, travelled });
            }
            (None, None) => {
                let trail = std::iter::successors(after, |bend| bends[*bend].after);
                let mut way: Vec<Vec2> =
                    [end].into_iter().chain(trail.map(|it| bends[it].at)).collect();
                way.push(port(from.1, way[way.len() - 1], lane));
                way.reverse();
                return way;
            }
        }
    }
    straight.to_vec()
}
