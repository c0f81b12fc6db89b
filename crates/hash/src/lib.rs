//! Recipes and digests.
//!
//! A [`Scheme`] turns a recipe into a [`Method`] for each digest: its values and their [`Step`]s.
//! This crate runs methods on rows; `crates/sql` writes the same methods as SQL.

mod code_page;
mod derive;
mod digest;
mod explain;
mod hasher;
mod input;
mod knobs;
pub mod lab;
mod lanes;
mod method;
mod reordering;
mod shape;
mod spelling;
mod step;
pub mod visible;

pub use derive::{Gap, Values};
pub use digest::{Digest, digest};
pub use explain::{Explanation, Match, Search};
pub use hasher::{Digests, Hasher, Output, Subject};
pub use knobs::{KNOBS, Knob};
pub use method::{Member, Method, SET_DELIMITER, Scheme, Value};
pub use reordering::Reordering;
pub use shape::{Field, Shape};
pub use step::{Piece, Step, apply_all};
