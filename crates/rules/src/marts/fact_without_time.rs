use super::fact_time::offers;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "fact-without-time",
    title: "A fact with a type-2 dimension says when it happened",
    why: "Without `at`, a fact's time is when its link's row was first known. For rows that were \
          loaded long after they happened, that picks dimension rows which are too new.",
    wrong: &["hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}]
satellites: [{name: sale, link: purchase, attributes: [total, {name: sold_at, type: timestamp}]}]
dimensions: [{name: customer, hub: customer}]
facts: [{name: sale, link: purchase, satellites: [sale], dimensions: {customer: customer}}]"],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}]
satellites: [{name: sale, link: purchase, attributes: [total, {name: sold_at, type: timestamp}]}]
dimensions: [{name: customer, hub: customer}]
facts: [{name: sale, link: purchase, satellites: [sale], at: sold_at, dimensions: {customer: customer}}]",
    check: Some(check),
    ..Rule::WARNING
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    for mart in &review.plan.marts {
        let plan::MartShape::Fact(fact) = &mart.shape else { continue };
        if fact.at.is_none() && !review.plan.dated_dimensions(mart).is_empty() {
            let message = format!(
                "{} names no time of its own, so it is tied to its dimensions as they were when its row was first known.",
                review.title(mart.id)
            );
            findings.push(RULE.on(mart.id, path![], message).fixes(offers(
                review,
                mart.id,
                &fact.times,
            )));
        }
    }
}
