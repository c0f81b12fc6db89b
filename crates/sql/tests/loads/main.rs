//! The generated scripts, run on real engines.

mod audit;
mod erasure;
mod keys;
mod migration;
mod operation;
mod periods;
mod platforms;
mod random_changes;
mod random_feeds;
mod safety;
mod satellites;
mod sources;
mod truth;
mod vault;
