//! The short page that goes with the scripts.

use vaultwright_model::Target;

use crate::dialect::Parameter;
use crate::writer::Writer;

impl Writer<'_> {
    pub fn guide(&self, target: Target) -> String {
        let dialect = self.dialect;
        let set = |parameter, value| dialect.set_parameter(parameter, value);
        let staged = self.plan.stages.iter().filter(|stage| stage.is_used && stage.query.is_none());
        // An indented block, in which no name can be read as markup.
        let staged: String =
            staged.map(|stage| format!("    {}\n", self.name(&stage.staged))).collect();
        format!(
            include_str!("guide.md"),
            platform = target.title(),
            command = dialect.client_command("load.sql"),
            staged = staged,
            load_date = set(Parameter::LoadDate, "2030-01-31 02:00:00"),
            load_id = set(Parameter::LoadId, "nightly-0042"),
            allow = set(Parameter::AllowMassDelete, "yes"),
        )
    }
}
