use super::stored_types::{Narrowed, narrowed, widened};
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "narrow-type",
    title: "A target is as wide as its source",
    why: "The source may one day deliver a value as long as its type allows. A narrower column in \
          the vault cannot take it.",
    wrong: &[
        "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]
satellites: [{name: order, hub: order, from: shop.orders, attributes: [{name: sku, type: text(8)}]}]",
        "hubs: [{name: order, key: [{name: order_no, type: text(8)}], from: [{table: shop.orders, key: [order_no]}]}]",
    ],
    right: "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]
satellites: [{name: order, hub: order, from: shop.orders, attributes: [{name: total, type: \"decimal(18,2)\"}]}]",
    check: Some(check),
    ..Rule::WARNING
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    for Narrowed { subject, at, name, stored, given } in
        narrowed(review).into_iter().filter(|it| !it.rounds())
    {
        let title = review.title(subject);
        let message = format!(
            "{title} stores `{name}` as {stored}, but is given {given}, so a value may not fit."
        );
        let fix = widened(review, subject, &at, given);
        findings.push(RULE.on(subject, at, message).fixes(fix));
    }
}
