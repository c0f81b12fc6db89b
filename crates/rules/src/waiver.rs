use std::sync::Arc;

use vaultwright_model::{Edit, Finding, Id, Model, Severity, Table, Waivers};

use crate::review::Review;
use crate::settings::stale_waiver;

pub(crate) fn is_waivable(code: &str) -> bool {
    code != stale_waiver::RULE.code
        && crate::rule(code).is_some_and(|it| it.severity != Severity::Error)
}

pub(crate) fn is_waived(review: &Review, finding: &Finding) -> bool {
    let reason = finding.subject.and_then(|id| review.waivers(id)?.get(finding.rule));
    reason.is_some_and(|reason| !reason.trim().is_empty() && is_waivable(finding.rule))
}

/// A warning or hint about an entity or a source table can be waived.
pub fn can_waive(model: &Model, finding: &Finding) -> bool {
    let holds_waivers = |id| model.entity(id).is_some() || model.table_by_id(id).is_some();
    is_waivable(finding.rule) && finding.subject.is_some_and(holds_waivers)
}

/// The edit that waives the finding's rule for its subject. A blank reason waives nothing.
pub fn waive(model: &Model, finding: &Finding, reason: &str) -> Option<Edit> {
    let id = finding.subject.filter(|_| is_waivable(finding.rule) && !reason.trim().is_empty())?;
    change_waivers(model, id, |waivers| {
        drop(waivers.insert(finding.rule.into(), reason.trim().into()))
    })
}

pub(crate) fn change_waivers(
    model: &Model,
    id: Id,
    change: impl FnOnce(&mut Waivers),
) -> Option<Edit> {
    if let Some(mut entity) = model.entity(id) {
        change(entity.waivers_mut());
        return Some(Edit::Put(entity));
    }
    let (source, table) = model.table_by_id(id)?;
    let mut table = Table::clone(table);
    change(&mut table.waive);
    Some(Edit::PutTable { source: source.name.clone(), table: Arc::new(table) })
}
