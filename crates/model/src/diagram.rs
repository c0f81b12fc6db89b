use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Id, Name};

/// A place on the canvas, in whole pixels at 100%.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "[i32; 2]", into = "[i32; 2]")]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl From<[i32; 2]> for Point {
    fn from([x, y]: [i32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Point> for [i32; 2] {
    fn from(point: Point) -> Self {
        [point.x, point.y]
    }
}

/// One picture of the model. The first shows every entity, laying out those that have no place
/// yet; the others are subject areas, and show only what they place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagram {
    pub name: Name,
    pub places: BTreeMap<Id, Point>,
    /// The parents whose satellites are folded away.
    pub folded: BTreeSet<Id>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Note {
    #[serde(skip)]
    pub id: Id,
    pub text: Name,
    pub at: Point,
}
