//! Lines a moved box up with those around it, or else with the grid.

use crate::{Rect, Vec2, vec2};

pub const GRID: f64 = 8.0;

/// The start, middle and end of a box along one axis.
fn marks(rect: Rect, axis: fn(Vec2) -> f64) -> [f64; 3] {
    [rect.min, rect.centre(), rect.max].map(axis)
}

/// The shortest shift, within `reach`, that lines `moved` up with another, and that other.
fn align(
    moved: Rect,
    others: &[Rect],
    reach: f64,
    axis: fn(Vec2) -> f64,
) -> Option<(f64, f64, Rect)> {
    let matches = others.iter().flat_map(|other| {
        let pairs = marks(moved, axis).into_iter().zip(marks(*other, axis));
        pairs.map(|(own, theirs)| (theirs - own, theirs, *other))
    });
    let rank = |(shift, _, other): &(f64, f64, Rect)| {
        (shift.abs() as u64, other.centre().distance(moved.centre()) as u64)
    };
    matches.filter(|(shift, ..)| shift.abs() <= reach).min_by_key(rank)
}

/// How far to shift `moved`, and the guides that show why.
pub fn snap(moved: Rect, others: &[Rect], reach: f64) -> (Vec2, Vec<[Vec2; 2]>) {
    let to_grid = moved.min.rounded_to(GRID) - moved.min;
    let (across, down) =
        (align(moved, others, reach, |at| at.x), align(moved, others, reach, |at| at.y));
    let shift = vec2(across.map_or(to_grid.x, |it| it.0), down.map_or(to_grid.y, |it| it.0));
    let span = |other: Rect| moved.moved(shift).union(other).grown(12.0);
    let upright =
        across.map(|(_, x, other)| [vec2(x, span(other).min.y), vec2(x, span(other).max.y)]);
    let level = down.map(|(_, y, other)| [vec2(span(other).min.x, y), vec2(span(other).max.x, y)]);
    (shift, upright.into_iter().chain(level).collect())
}
