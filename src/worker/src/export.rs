//! A model's scripts, to read or as a zip.

use std::io::{Cursor, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vaultwright_model::{Id, Severity, Target, file};
use vaultwright_plan::Plan;
use vaultwright_sql::Script;
use vaultwright_sql::dbt::Flavour;
use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use crate::change::subjects;
use crate::{Context, Failure, Job};

/// Unless it is refused, it gives one blob: the zip, or else the scripts' texts end to end.
#[derive(Serialize, Deserialize)]
pub struct Export {
    pub model: String,
    pub target: Target,
    /// The code of a dbt flavour; empty for plain scripts.
    pub form: String,
    /// Empty for the places that the model itself states.
    pub environment: String,
    pub as_zip: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Listed {
    pub name: String,
    /// Where its text is among all the texts.
    pub bytes: std::ops::Range<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Refusal {
    /// Among the model's [`subjects`].
    pub position: Option<usize>,
    pub message: String,
}

pub fn flavour(form: &str) -> Option<Flavour> {
    Flavour::ALL.into_iter().find(|flavour| flavour.code() == form)
}

impl Job for Export {
    /// The scripts with those at the top first, or else what stands in their way.
    type Answer = Result<Vec<Listed>, Vec<Refusal>>;

    async fn run(self, context: &Context) -> Result<Self::Answer, Failure> {
        let model = file::read(&self.model).map_err(Failure::other)?;
        let mut model = model.in_environment(&self.environment).unwrap_or(model);
        Arc::make_mut(&mut model.settings).target = self.target;
        let (plan, dbt) = (Plan::of(&model), flavour(&self.form));
        let refused = |reasons: Vec<(Option<Id>, String)>| {
            let positions: std::collections::HashMap<Id, usize> =
                subjects(&model).zip(0..).collect();
            let refusal = |(subject, message): (Option<Id>, String)| Refusal {
                position: subject.and_then(|id| positions.get(&id).copied()),
                message,
            };
            Ok(Err(reasons.into_iter().map(refusal).collect()))
        };
        let mut errors = vaultwright_rules::check(&Flavour::as_checked(dbt, &model), &plan);
        errors.retain(|finding| finding.severity == Severity::Error);
        if !errors.is_empty() {
            return refused(errors.into_iter().map(|it| (it.subject, it.message)).collect());
        }
        context.progress(0.2).await?;
        let mut scripts = match vaultwright_sql::export(&model, &plan, dbt) {
            Ok(scripts) => scripts,
            Err(all) => {
                return refused(all.into_iter().map(|it| (it.subject, it.message)).collect());
            }
        };
        scripts.sort_by_key(|script| script.name.contains('/'));
        context.progress(0.8).await?;
        match self.as_zip {
            true => context.give([zipped(&scripts).map_err(Failure::other)?])?,
            false => context.give(scripts.iter().map(|script| &script.text))?,
        }
        let listed = scripts.into_iter().scan(0, |end, Script { name, text }| {
            let start = std::mem::replace(end, *end + text.len());
            Some(Listed { name, bytes: start..*end })
        });
        Ok(Ok(listed.collect()))
    }
}

pub(crate) fn zipped(scripts: &[Script]) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for script in scripts {
        zip.start_file(&script.name, SimpleFileOptions::default().compression_level(Some(2)))?;
        zip.write_all(script.text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}
