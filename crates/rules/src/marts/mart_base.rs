use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "mart-base",
    title: "A mart stands on a hub or link",
    why: "A PIT stands on a hub or a link, a bridge and a dimension on a hub, and a fact on a link.",
    wrong: &["dimensions: [{name: customer}]"],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
satellites: [{name: contact, hub: customer, attributes: [city]}]
pits: [{name: customer, hub: customer, satellites: [contact]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let base = match review.entity(problem.subject).map(Entity::kind) {
        Some(Kind::Pit) => "one hub or one link",
        Some(Kind::Fact) => "a link",
        _ => "a hub",
    };
    let title = review.title(problem.subject);
    RULE.about(problem, format!("{title} needs {base} to stand on. Drag from it on to one."))
}
