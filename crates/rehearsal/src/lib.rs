//! Runs a model's DuckDB scripts on sample rows, and tells what each load did.
//!
//! Nothing is simulated: a [`Rehearsal`] hands the exported scripts to an [`Engine`], keeps a copy
//! of the database after each step, and answers every question with a query on one of the copies.

mod delivery;
mod engine;
mod fate;
mod grid;
mod made_up;
mod script;
mod steps;
mod timeline;

pub use delivery::{Cells, Delivery, csv};
pub use engine::{Engine, Fault, Row};
pub use fate::{Fate, Outcome};
pub use grid::Grid;
pub use made_up::made_up;
pub use steps::{Gain, Rehearsal, Step, plan_for, scripts_for};
pub use timeline::{Lane, Span, Timeline};
