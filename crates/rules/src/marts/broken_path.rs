use super::without_part;
use crate::change::item;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "broken-path",
    title: "A bridge's links join up",
    why: "Each link must have an end where the path has got to, and another to leave by. A path has \
          at most 16 links.",
    wrong: &["hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}, {name: store, key: [store_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}]
bridges: [{name: store, hub: store, path: [purchase]}]",
"hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}, {name: store, key: [store_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}, {name: visit, ends: [{hub: store}, {hub: customer}]}]
bridges: [{name: customer, hub: customer, path: [purchase, visit]}]"],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}]
bridges: [{name: customer, hub: customer, path: [purchase]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let title = review.title(problem.subject);
    let link = match review.entity(problem.subject) {
        Some(Entity::Mart(Mart::Bridge(it))) => item(&problem.at).map(|at| &it.path[at].name),
        _ => None,
    };
    let message = match link.filter(|_| problem.fault == plan::Fault::BrokenPath) {
        Some(link) => {
            format!("{title} cannot go on through `{link}` from where its path has got to.")
        }
        None => format!("{title} follows more than 16 links."),
    };
    let shorter = without_part(review, problem).filter(|_| item(&problem.at) > Some(0));
    RULE.about(problem, message).fix("End the path before it", shorter)
}
