use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "too-few-ends",
    title: "A link has two ends or more",
    why: "A link records that business keys occur together. One end is enough only with a dependent \
          child key, such as a line number within an order.",
    wrong: &["hubs: [{name: order, key: [order_no]}]
links: [{name: purchase, ends: [{hub: order}]}]"],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let (has, needs) = match review.link(problem.subject).is_some_and(|link| link.ends.is_empty()) {
        true => ("no ends", "two hubs"),
        false => ("only one end", "another hub, or give it a dependent child key"),
    };
    let title = review.title(problem.subject);
    RULE.about(problem, format!("{title} has {has}, so it relates nothing. Connect it to {needs}."))
}
