//! Load patterns and dialects: a plan as the scripts that create and load its vault.
//!
//! Each pattern is written once, in the query form of `query`, from the primitives of a `Dialect`.
//! The same plan always gives the same bytes.

mod create;
mod dialect;
mod digest;
mod exceptions;
mod guide;
mod load;
mod query;
mod retry;
mod satellite;
mod script;
mod scripts;
mod undo;
mod upkeep;
mod verify;
mod views;
mod writer;

use vaultwright_model::{Id, Target};
use vaultwright_plan::Plan;

pub use digest::digest_query;
use script::Text;
use writer::Writer;

/// A file of an export.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    /// A relative path with `/` between folders, safe on every system.
    pub name: String,
    pub text: String,
}

/// Every script for the plan of a model that has no errors.
pub fn generate(plan: &Plan, target: Target) -> Vec<Script> {
    let mut writer = Writer::new(plan, target);
    let load =
        writer.load_script("loads what is staged, all or nothing.", &writer.load_steps(|_| true));
    let main = [
        ("README.md", writer.guide(target)),
        ("sources.sql", writer.sources_script()),
        ("create.sql", writer.create_script()),
        ("load.sql", load),
        ("verify.sql", writer.verify_script()),
        ("exceptions.sql", writer.exceptions_script()),
        ("undo.sql", writer.undo_script()),
        ("retry.sql", writer.retry_script()),
    ];
    let mut scripts: Vec<Script> =
        main.into_iter().map(|(name, text)| Script { name: name.into(), text }).collect();
    scripts.extend(writer.source_scripts());
    writer.shares_work = true;
    scripts.extend(writer.step_scripts());
    scripts
}

/// The definition and load of one entity or source table, as the scripts have them. `None` if the
/// plan has nothing for it.
pub fn preview(plan: &Plan, target: Target, id: Id) -> Option<String> {
    let writer = Writer::new(plan, target);
    let mut text = Text::bare(&writer);
    writer.definitions(&mut text, |owner| owner == id);
    for (title, block) in writer.load_of(id) {
        text.heading(&title);
        text.block(&block);
    }
    Some(text.finish().trim_start().to_owned()).filter(|text| !text.is_empty())
}
