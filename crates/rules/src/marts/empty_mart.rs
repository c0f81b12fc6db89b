use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "empty-mart",
    title: "A PIT has satellites, and a bridge a path",
    why: "Without them it only repeats the keys of its hub.",
    wrong: &[
        "hubs: [{name: customer, key: [customer_no]}]
pits: [{name: customer, hub: customer}]",
        "hubs: [{name: customer, key: [customer_no]}]
bridges: [{name: customer, hub: customer}]",
    ],
    right: "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: contact, hub: customer, attributes: [city]}]
pits: [{name: customer, hub: customer, satellites: [contact]}]",
    check: Some(check),
    ..Rule::WARNING
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    for mart in &review.plan.marts {
        let lack = match &mart.shape {
            plan::MartShape::Pit { .. } if mart.picks.is_empty() => "satellite to point at",
            plan::MartShape::Bridge(path) if path.is_empty() => "link to follow",
            _ => continue,
        };
        let message = format!("{} has no {lack}. Drag from it on to one.", review.title(mart.id));
        findings
            .push(RULE.on(mart.id, path![], message).fix("Remove it", Edit::Remove(vec![mart.id])));
    }
}
