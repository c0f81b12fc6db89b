use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "link-circle",
    title: "Links form no circle",
    why: "A link's key is made from the keys at its ends. If a link is among its own ends, directly \
          or through others, its key can never be worked out.",
    wrong: &["hubs: [{name: order, key: [order_no]}]
links:
  - {name: sale, ends: [{hub: order}, {link: refund}]}
  - {name: refund, ends: [{hub: order}, {link: sale}]}"],
    right: "hubs: [{name: order, key: [order_no]}]
links: [{name: refund, ends: [{hub: order}, {hub: order, role: refunded}]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let title = review.title(problem.subject);
    RULE.about(problem, format!("{title} leads back to itself through its ends, so its key would have to contain itself."))
}
