//! The audit: views that give each source table's rows back, and a query for what was not loaded.

mod rebuilt;
mod reconcile;

use vaultwright_plan::{Object, Table};

use crate::query::Query;
use crate::script::Text;
use crate::writer::Writer;

pub struct AuditView<'a> {
    pub view: Table,
    pub query: Query,
    /// The tables and views that it selects from.
    pub reads: Vec<&'a Object>,
}

impl<'a> Writer<'a> {
    pub fn audit_views(&self) -> Vec<AuditView<'a>> {
        let targets = self.targets_by_stage();
        let stages =
            self.plan.stages.iter().zip(&targets).filter(|(stage, _)| stage.query.is_none());
        stages.filter_map(|(stage, targets)| rebuilt::view(self, stage, targets)).collect()
    }

    pub fn define_audit(&self, text: &mut Text<'_, 'a>, audit: &AuditView<'a>) {
        text.heading(&audit.view.object.name);
        text.plain(self.create_view(&audit.view, &audit.query));
    }

    pub fn audit_script(&self) -> String {
        let mut text = Text::script(
            self,
            "creates a view of each source table's rows, rebuilt from the vault.",
        );
        self.for_this_version(&mut text, |text| {
            self.audit_views().iter().for_each(|view| self.define_audit(text, view));
        });
        text.finish()
    }

    /// In step with the plan's stages.
    fn targets_by_stage(&self) -> Vec<Targets<'a>> {
        let plan = self.plan;
        let mut targets: Vec<Targets<'a>> =
            plan.stages.iter().map(|_| Targets::default()).collect();
        for parent in plan.parents() {
            plan.feeds(parent)
                .iter()
                .for_each(|feed| targets[feed.stage].feeds.push((parent, feed)));
        }
        plan.satellites.iter().for_each(|it| targets[it.stage].satellites.push(it));
        targets
    }
}

/// What one source table feeds.
#[derive(Default)]
struct Targets<'a> {
    feeds: Vec<(vaultwright_plan::Parent, &'a vaultwright_plan::Feed)>,
    satellites: Vec<&'a vaultwright_plan::Satellite>,
}
