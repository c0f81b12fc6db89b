//! The generated scripts, run on real engines.

mod keys;
mod operation;
mod periods;
mod random_feeds;
mod safety;
mod satellites;
mod sources;
mod truth;
mod vault;
