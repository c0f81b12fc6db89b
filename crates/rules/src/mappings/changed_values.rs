use super::stored_types::{Narrowed, narrowed, widened};
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "changed-values",
    title: "A value is stored as it was delivered",
    why: "The raw vault is the record of what the sources said, and a row's digest must match its \
          values. A type that converts or rounds breaks both. To convert, add a computed column: it \
          sets aside what does not fit.",
    wrong: &[
        "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]
satellites: [{name: order, hub: order, from: shop.orders, attributes: [{name: sku, type: integer}]}]",
        "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]
satellites: [{name: order, hub: order, from: shop.orders, attributes: [{name: total, type: integer}]}]",
    ],
    right: "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]
satellites: [{name: order, hub: order, from: shop.orders, attributes: [sku, total]}]",
    check: Some(check),
    ..Rule::ERROR
};

pub fn explain(
    review: &Review,
    problem: &Problem,
    name: &Name,
    stored: DataType,
    given: DataType,
) -> Finding {
    let narrowed =
        Narrowed { subject: problem.subject, at: problem.at.clone(), name, stored, given };
    finding(review, narrowed, "converted, which can fail or change them")
}

fn check(review: &Review, findings: &mut Vec<Finding>) {
    let rounded = narrowed(review).into_iter().filter(Narrowed::rounds);
    findings.extend(rounded.map(|it| finding(review, it, "rounded")));
}

fn finding(
    review: &Review,
    Narrowed { subject, at, name, stored, given }: Narrowed,
    fate: &str,
) -> Finding {
    let title = review.title(subject);
    let message = format!(
        "{title} stores `{name}` as {stored}, but its column is {given}. Values would be {fate}."
    );
    let fix = widened(review, subject, &at, given);
    RULE.on(subject, at, message).fixes(fix)
}
