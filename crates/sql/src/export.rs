//! What a user takes away: a platform's own scripts, or a dbt project for it.

use vaultwright_model::{Id, Model, Target};
use vaultwright_plan::Plan;

use crate::{Script, dbt, generate, sas};

/// Why a model that is sound cannot be exported in some form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The entity or source table at fault, if it is not the settings.
    pub subject: Option<Id>,
    pub message: String,
}

/// The files for the platform in the model's settings. `plan` is the model's, and has no errors.
pub fn export(
    model: &Model,
    plan: &Plan,
    dbt: Option<dbt::Flavour>,
) -> Result<Vec<Script>, Vec<Refusal>> {
    match (dbt, model.settings.target) {
        (Some(flavour), platform) => dbt::project(model, platform, flavour),
        (None, Target::Sas) => sas::programs(plan),
        (None, platform) => Ok(generate(plan, platform)),
    }
}
