use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "misplaced-key",
    title: "A satellite's own key picks one key from its table",
    why: "`key` names columns of the satellite's `from` table, and gives each row one parent. A \
          pivot would give it several.",
    wrong: &[
        "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: customer, hub: customer, key: [customer_no], attributes: [name]}]",
        "hubs: [{name: customer, key: [customer_no]}]
satellites:
  - {name: customer, hub: customer, from: shop.customers, key: [{pivot: [customer_no, referred_by]}], attributes: [name]}",
    ],
    right: "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: customer, hub: customer, from: shop.customers, key: [customer_no], attributes: [name]}]",
    ..Rule::ERROR
};

pub fn without_table(review: &Review, problem: &Problem) -> Finding {
    let title = review.title(problem.subject);
    RULE.about(problem, format!("{title} states a key, but no table to read it from."))
        .fix("Remove the key", review.changed_satellite(problem, |it| it.key.clear()))
}

pub fn pivot(review: &Review, problem: &Problem) -> Finding {
    let title = review.title(problem.subject);
    RULE.about(problem, format!("{title} has a pivot in its key, but a row can describe only one key. Name one of the columns."))
}
