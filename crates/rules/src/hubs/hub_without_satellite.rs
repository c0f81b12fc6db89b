use crate::prelude::*;
use crate::sources::unused_columns;

pub const RULE: Rule = Rule {
    code: "hub-without-satellite",
    title: "A hub has a satellite",
    why: "A hub holds only keys. With no satellite, the vault knows nothing else about them: either \
          a source is missing, or the key is really an attribute of something else. A first sketch, \
          with no sources and no satellites yet, is left in peace.",
    wrong: &["hubs: [{name: customer, key: [customer_no], from: [{table: shop.customers, key: [customer_no]}]}]"],
    right: "hubs: [{name: customer, key: [customer_no], from: [{table: shop.customers, key: [customer_no]}]}]
satellites: [{name: customer, hub: customer, from: shop.customers, attributes: [name]}]",
    check: Some(check),
    ..Rule::WARNING
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    for (index, (hub, planned)) in review.model.hubs.iter().zip(&review.plan.hubs).enumerate() {
        let is_mapped = planned.feeds.iter().any(|feed| !review.plan.stages[feed.stage].is_implied);
        let is_sketch = !is_mapped && review.model.satellites.is_empty();
        if is_sketch
            || review.is_troubled(hub.id)
            || !review.satellites_of(Kind::Hub, &hub.name).is_empty()
        {
            continue;
        }
        let message = format!(
            "Hub `{}` has no satellite, so the vault keeps nothing but its keys.",
            hub.name
        );
        let described = planned.feeds.iter().filter(|feed| {
            unused_columns::described_by(review, feed.stage) == Some(Parent::Hub(index))
        });
        let fixes = described.filter_map(|feed| unused_columns::satellite_for(review, feed.stage));
        findings.push(RULE.on(hub.id, path![], message).fixes(fixes));
    }
}
