use std::sync::Arc;

use super::changed_mart;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "fact-time",
    title: "A fact's time is a date or timestamp that it shows",
    why: "`at` names a dependent child key or attribute of the link, or an attribute that the fact \
          takes from a satellite. Where two have one name, it says `SATELLITE.NAME`. A link's timestamp \
          must be in one time zone.",
    wrong: &["hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}]
satellites: [{name: sale, link: purchase, attributes: [total, {name: sold_at, type: timestamp}]}]
facts: [{name: sale, link: purchase, satellites: [sale], at: total}]",
"hubs: [{name: order, key: [order_no]}]
sources:
  - {name: east, time_zone: Asia/Tokyo, tables: [{name: calls, columns: [{name: o}, {name: at, type: timestamp}]}]}
  - {name: west, tables: [{name: calls, columns: [{name: o}, {name: at, type: timestamp}]}]}
links:
  - name: call
    ends: [{hub: order}]
    child_key: [{name: at, type: timestamp}]
    from: [{table: east.calls, keys: {order: [o]}}, {table: west.calls, keys: {order: [o]}}]
facts: [{name: call, link: call, at: at}]"],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}]
satellites: [{name: sale, link: purchase, attributes: [total, {name: sold_at, type: timestamp}]}]
facts: [{name: sale, link: purchase, satellites: [sale], at: sold_at}]",
    ..Rule::ERROR
};

fn timed(review: &Review, fact: Id, at: Option<&Name>) -> Option<Edit> {
    changed_mart(review, fact, |mart| {
        if let Mart::Fact(fact) = mart {
            Arc::make_mut(fact).at = at.cloned();
        }
    })
}

pub fn offers(review: &Review, fact: Id, times: &[Name]) -> Vec<(String, Edit)> {
    let offer = |at| Some((format!("Take its time from `{at}`"), timed(review, fact, Some(at))?));
    times.iter().filter_map(offer).collect()
}

pub fn explain(review: &Review, problem: &Problem, times: &[Name]) -> Finding {
    let fact = problem.subject;
    let message =
        format!("In {}, `at` names no one date or timestamp that it shows.", review.called(fact));
    RULE.about(problem, message)
        .fixes(offers(review, fact, times))
        .fix("Remove `at`", timed(review, fact, None))
}

pub fn mixed_zones(review: &Review, problem: &Problem) -> Finding {
    let message = format!(
        "{} takes its time from a timestamp that sources in different time zones deliver. Stage it as `timestamptz`.",
        review.title(problem.subject)
    );
    RULE.about(problem, message).fix("Remove `at`", timed(review, problem.subject, None))
}
