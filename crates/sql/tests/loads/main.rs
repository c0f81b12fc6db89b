//! The generated scripts, run on real engines.

mod as_of;
mod audit;
mod batches;
mod erasure;
mod keys;
mod mart_cases;
mod marts;
mod migration;
mod operation;
mod periods;
mod platforms;
mod random_changes;
mod random_feeds;
mod retry;
mod safety;
mod satellites;
mod scale;
mod sources;
mod truth;
mod vault;
