use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "effectivity-without-link",
    title: "An effectivity satellite belongs on a link",
    why: "It records when a relation held. Whether a hub's key is present in its source is recorded \
          by a status satellite.",
    wrong: &["hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: customer, hub: customer, kind: effectivity}]"],
    right: "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: customer, hub: customer, kind: status}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let title = review.title(problem.subject);
    RULE.about(
        problem,
        format!("{title} records when a relation held, but its parent is not a link."),
    )
    .fix(
        "Make it a status satellite",
        review.changed_satellite(problem, |it| it.kind = SatelliteKind::Status),
    )
}
