use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "composite-key",
    title: "A composite key may be a link in disguise",
    why: "Some things do have a key of several parts, such as an account number within a bank. But \
          where the parts identify things of their own, the hub is really a link between them, and \
          a mere sequence number is a link's dependent child key. Collision codes do not count.",
    wrong: &["hubs: [{name: order_line, key: [order_no, line_no]}]"],
    right: "hubs: [{name: order, key: [order_no]}]
links: [{name: order_line, ends: [{hub: order}], child_key: [line_no]}]",
    check: Some(check),
    ..Rule::HINT
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    for (hub, planned) in review.model.hubs.iter().zip(&review.plan.hubs) {
        let is_composite =
            |feed: &plan::Feed| review.plan.stages[feed.stage].key_columns(feed.key).len() > 1;
        if hub.key.len() > 1 && planned.feeds.iter().any(is_composite) {
            let message = format!(
                "Hub `{}` has a key of several parts, {}. If they name things of their own, a link \
                 between those would model it better.",
                hub.name,
                listed(hub.key.iter().map(|part| &part.name))
            );
            findings.push(RULE.on(hub.id, path!["key"], message));
        }
    }
}
