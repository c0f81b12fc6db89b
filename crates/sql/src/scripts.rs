//! The load as files: whole, for one source, and step by step.

use serde_json::json;

use crate::Script;
use crate::load::Step;
use crate::script::{Statement, Text};
use crate::writer::{Slugs, Writer};

impl<'a> Writer<'a> {
    pub fn load_script(&self, purpose: &str, steps: &[Step<'a>]) -> String {
        let mut text = Text::script(self, purpose);
        text.begin(true);
        for step in steps.iter().filter(|step| !step.block.0.is_empty()) {
            text.heading(&step.title);
            text.block(&step.block);
        }
        text.commit();
        text.plain(vec![self.load_summary()]);
        text.finish()
    }

    /// One script for each source that anything loads from.
    pub fn source_scripts(&self) -> Vec<Script> {
        let stages = &self.plan.stages;
        let mut sources: Vec<&str> =
            stages.iter().filter(|it| it.is_used).map(|it| it.source.as_str()).collect();
        sources.dedup();
        let mut slugs = Slugs::default();
        let script = |source: &str| {
            let steps = self.load_steps(|stage| stages[stage].source == source);
            let text = self
                .load_script(&format!("loads the source {source} alone, all or nothing."), &steps);
            Script { name: format!("by_source/load_{}.sql", slugs.claim(source)), text }
        };
        sources.into_iter().map(script).collect()
    }

    /// A file for each step, and the list of what each one needs.
    pub fn step_scripts(&self) -> Vec<Script> {
        let steps = self.load_steps(|_| true);
        let shared =
            steps.iter().flat_map(|step| &step.block.0).filter_map(
                |(_, statement)| match statement {
                    Statement::Work { name, is_shared: true, .. } => {
                        Some(format!("DROP TABLE IF EXISTS {name}"))
                    }
                    _ => None,
                },
            );
        let clear: Vec<String> = shared.collect();
        let file = |step: &Step<'_>| format!("{}.sql", step.name);
        let mut scripts = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let (is_first, is_last) = (index == 0, index + 1 == steps.len());
            let mut text =
                Text::new(self, &format!("{}. One step of a load; see steps.json.", step.title));
            text.plain(self.dialect.preamble(&[]));
            text.begin(is_first);
            text.plain(if is_first { clear.clone() } else { Vec::new() });
            text.block(&step.block);
            text.plain(if is_last { clear.clone() } else { Vec::new() });
            text.commit();
            text.plain(is_last.then(|| self.load_summary()).into_iter().collect());
            scripts.push(Script { name: format!("steps/{}", file(step)), text: text.finish() });
        }
        let listed = |step: &Step<'_>| {
            let needs: Vec<&str> =
                step.needs.iter().map(|need| steps[*need].name.as_str()).collect();
            json!({ "name": step.name, "file": file(step), "needs": needs })
        };
        let list = json!({ "format": 1, "steps": steps.iter().map(listed).collect::<Vec<_>>() });
        scripts.push(Script { name: "steps/steps.json".into(), text: format!("{list:#}\n") });
        scripts
    }
}
