use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "incomplete-mapping",
    title: "A key part's mapping is complete",
    why: "`concat`, `pivot` and `match` each list columns, and a constant is not blank. The pivots of \
          one feed are read side by side, so they list equally many.",
    wrong: &[
        "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [{concat: []}]}]}]",
        "hubs:
  - name: party
    key: [role, id]
    from: [{table: shop.orders, key: [{pivot: [sku]}, {pivot: [order_no, customer_no]}]}]",
    ],
    right: "hubs: [{name: party, key: [id], from: [{table: shop.orders, key: [{pivot: [order_no, customer_no]}]}]}]",
    ..Rule::ERROR
};

pub fn empty(review: &Review, problem: &Problem) -> Finding {
    let title = review.title(problem.subject);
    RULE.about(
        problem,
        format!("{title} has a key part with a blank constant or no columns, so it has no value."),
    )
}

pub fn uneven(review: &Review, problem: &Problem) -> Finding {
    let title = review.title(problem.subject);
    RULE.about(problem, format!("{title} has pivots of different lengths in one feed, so their columns cannot be paired."))
}
