//! A table's sample rows with their digests, and what can be learned from them.

mod compare;
mod observation;
mod profile;
mod rows;
mod sample;
mod trace;
mod trial;

pub use compare::{Change, Comparison, SatelliteChanges};
pub use observation::{Observation, Remedy};
pub use profile::{KeyProfile, Profile};
pub use sample::{Line, Sample, Summary};
pub use trace::{SetTrace, Trace, ValueTrace};
pub use trial::hasher_for;
