use crate::change::starts_at;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "attributes-of-kind",
    title: "A satellite holds what its kind allows",
    why: "Effectivity, status and record-tracking satellites record only when a key was there, so \
          they take no attributes. Only a plain satellite can be multi-active.",
    wrong: &[
        "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: customer, hub: customer, kind: status, attributes: [name]}]",
        "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: phones, hub: customer, kind: non_historised, child_key: [use], delivers: sets}]",
    ],
    right: "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: customer, hub: customer, kind: status}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let what = if starts_at(&problem.at, "child_key") { "a child key" } else { "attributes" };
    let title = review.title(problem.subject);
    RULE.about(
        problem,
        format!("{title} has {what}, which a satellite of its kind would not store."),
    )
    .fix(
        "Make it a plain satellite",
        review.changed_satellite(problem, |it| it.kind = SatelliteKind::Plain),
    )
}
