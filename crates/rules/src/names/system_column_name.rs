use vaultwright_plan::Role;

use super::clash::{place, renamed};
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "system-column-name",
    title: "No attribute is named as a system column",
    why: "The vault adds columns of its own to each table and view, such as the load date and the \
          hashdiff, and PostgreSQL keeps a few names, such as `xmin`. An attribute can have another \
          name than its source column.",
    wrong: &[
        "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]
satellites: [{name: order, hub: order, from: shop.orders, attributes: [{name: load_dts, column: total}]}]",
        "hubs: [{name: map, key: [map_no]}]
satellites: [{name: bounds, hub: map, attributes: [xmin]}]",
    ],
    right: "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]
satellites: [{name: order, hub: order, from: shop.orders, attributes: [total]}]",
    check: Some(check),
    ..Rule::ERROR
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    for clash in review.clashes.iter().filter(|clash| clash.is_with_system()) {
        let is_audit = |it: &plan::Column| {
            matches!(it.role, Role::System(Slot::LoadDate | Slot::RecordSource))
        };
        let is_in_key =
            matches!(clash.column.role, Role::KeyPart(_)) && clash.other.is_some_and(is_audit);
        // `audit-column-in-key` has more to say about that.
        let Some(subject) = clash.subject.filter(|_| !is_in_key) else { continue };
        let owner =
            if clash.other.is_some() { "the vault" } else { review.model.settings.target.title() };
        let message = format!(
            "{} gives `{}` a column `{}`, but {owner} needs that name for a column of its own.",
            review.title(subject),
            clash.table.object.name,
            clash.column.name
        );
        let at = place(review, subject, clash.column);
        let fix = renamed(review, subject, &at, |name| format!("source_{name}"));
        findings.push(RULE.on(subject, at, message).fixes(fix));
    }
}
