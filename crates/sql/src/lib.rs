//! Load patterns and dialects: a plan as the scripts that create and load its vault.
//!
//! Each pattern is written once, in the query form of `query`, from the primitives of a `Dialect`.
//! The same plan always gives the same bytes.

mod aliases;
mod audit;
mod create;
pub mod dbt;
mod define;
mod dialect;
mod digest;
mod erase;
mod exceptions;
mod export;
mod guide;
mod load;
mod marts;
mod migrate;
mod platform;
mod query;
mod restate;
mod retry;
mod sas;
mod satellite;
mod script;
mod scripts;
mod sources;
mod undo;
mod unfinished;
mod upkeep;
mod verify;
mod version;
mod views;
mod writer;
mod zero;

use vaultwright_model::{Id, Target};
use vaultwright_plan::Plan;

pub use digest::digest_query;
pub use export::{Refusal, export};
pub use load::keyed_rows;
pub use migrate::migrate;
pub use platform::{checked, comparison};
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
    if target == Target::Sas {
        return sas::programs_or_reasons(plan);
    }
    let (main, parts) = (|| main_scripts(plan, target), || part_scripts(plan, target));
    // A browser has no threads to give.
    let (mut scripts, parts) = match std::thread::available_parallelism() {
        Ok(_) => std::thread::scope(|scope| {
            let parts = scope.spawn(parts);
            (main(), parts.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        }),
        Err(_) => (main(), parts()),
    };
    scripts.extend(parts);
    scripts
}

fn main_scripts(plan: &Plan, target: Target) -> Vec<Script> {
    let writer = Writer::new(plan, target);
    let load =
        writer.load_script("loads what is staged, all or nothing.", &writer.whole_load(|_| true));
    let main = [
        ("README.md", writer.guide(target)),
        ("selftest.sql", writer.self_test_script()),
        ("sources.sql", writer.sources_script()),
        ("create.sql", writer.create_script()),
        ("load.sql", load),
        ("verify.sql", writer.verify_script()),
        ("exceptions.sql", writer.exceptions_script()),
        ("undo.sql", writer.undo_script()),
        ("retry.sql", writer.retry_script()),
        ("audit.sql", writer.audit_script()),
        ("reconcile.sql", writer.reconcile_script()),
    ];
    let mut scripts: Vec<Script> =
        main.into_iter().map(|(name, text)| Script { name: name.into(), text }).collect();
    scripts.extend(writer.erase_script().map(|text| Script { name: "erase.sql".into(), text }));
    scripts.extend(writer.refill_script().map(|text| Script { name: "refill.sql".into(), text }));
    as_files(scripts, writer.dialect)
}

/// The load again, in parts and in other forms.
fn part_scripts(plan: &Plan, target: Target) -> Vec<Script> {
    let writer = Writer::new(plan, target);
    let mut scripts = writer.source_scripts();
    let dialect = writer.dialect;
    if dialect.tables_per_transaction().is_some() {
        scripts.push(Script { name: "abandon.sql".into(), text: writer.abandon_script(&[]) });
    }
    if target == Target::SqlServer {
        scripts.extend(dialect::procedure_scripts(plan));
    }
    if dialect.has_steps() {
        scripts.extend(writer.step_scripts());
    }
    as_files(scripts, dialect)
}

fn as_files(mut scripts: Vec<Script>, dialect: &dyn dialect::Dialect) -> Vec<Script> {
    if dialect.needs_byte_order_mark() {
        let marked =
            scripts.iter_mut().filter(|it| it.name.ends_with(".sql") && !it.text.is_ascii());
        marked.for_each(|script| script.text.insert(0, '\u{FEFF}'));
    }
    scripts
}

/// The definition and load of one entity or source table, as the scripts have them. `None` if the
/// plan has nothing for it.
pub fn preview(plan: &Plan, target: Target, id: Id) -> Option<String> {
    if target == Target::Sas {
        return sas::preview(plan, id);
    }
    let writer = Writer::new(plan, target);
    let mut text = Text::bare(&writer);
    writer.definitions(&mut text, |owner| owner == id);
    for (title, block) in writer.load_of(id) {
        text.heading(&title);
        text.block(&block);
    }
    Some(text.finish().trim_start().to_owned()).filter(|text| !text.is_empty())
}
