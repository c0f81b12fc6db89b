use crate::change::{item, remove_end};
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "unclear-end",
    title: "An end names one hub or one link",
    why: "Each end becomes one column, which holds the key of one hub or link.",
    wrong: &[
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer, link: sale}]}]",
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}, {role: payer}]}]",
    ],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer, role: payer}]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let index = item(&problem.at).unwrap_or_default();
    let start = format!("End {} of {}", index + 1, review.called(problem.subject));
    match review.link(problem.subject).and_then(|link| link.ends[index].hub.as_ref()) {
        Some(hub) => RULE
            .about(
                problem,
                format!("{start} names both a hub and a link, but can hold only one key."),
            )
            .fix(
                format!("Keep hub `{hub}`"),
                review.changed_link(problem, |it| it.ends[index].link = None),
            ),
        None => RULE
            .about(problem, format!("{start} names no hub or link, so it has no key to hold."))
            .fix("Remove the end", review.changed_link(problem, |it| remove_end(it, index))),
    }
}
