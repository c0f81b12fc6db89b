use std::sync::Arc;

use super::changed_mart;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "bad-calendar",
    title: "A PIT's calendar has dates",
    why: "`since` is a date such as 2024-01-31, in 1950 or later. `keep` belongs to a logarithmic \
          calendar, keeps at least one snapshot, and reaches back at most 100 years.",
    wrong: &[
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
satellites: [{name: contact, hub: customer, attributes: [city]}]
pits: [{name: customer, hub: customer, satellites: [contact], since: 2023-02-29}]",
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
satellites: [{name: contact, hub: customer, attributes: [city]}]
pits: [{name: customer, hub: customer, satellites: [contact], calendar: daily, keep: {days: 90}}]",
    ],
    right:
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
satellites: [{name: contact, hub: customer, attributes: [city]}]
pits: [{name: customer, hub: customer, satellites: [contact], keep: {days: 90}, since: 2024-02-29}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let is_since = problem.fault == plan::Fault::BadSince;
    let (field, words) = match is_since {
        true => ("since", "must be a date such as 2024-01-31, in 1950 or later"),
        false => {
            ("keep", "is for a logarithmic calendar, and keeps from one snapshot up to 100 years")
        }
    };
    let reset = changed_mart(review, problem.subject, |mart| match mart {
        Mart::Pit(pit) if is_since => Arc::make_mut(pit).since = None,
        Mart::Pit(pit) => Arc::make_mut(pit).keep = Keep::default(),
        _ => {}
    });
    let message = format!("In {}, `{field}` {words}.", review.called(problem.subject));
    RULE.about(problem, message).fix(format!("Remove `{field}`"), reset)
}
