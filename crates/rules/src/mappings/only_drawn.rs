use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "only-drawn",
    title: "What has no source loads from an implied table",
    why: "A model that is only drawn still gives working scripts: `sources.sql` creates a staged \
          table, `stage.NAME`, for you to fill. Map a source table to load from your own instead.",
    wrong: &[
        "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: customer, hub: customer, attributes: [name]}]",
        "hubs: [{name: customer, key: [customer_no], from: [{table: shop.customers, key: [customer_no]}]}]
satellites: [{name: rating, hub: customer, attributes: [stars]}]",
    ],
    right: "hubs: [{name: customer, key: [customer_no], from: [{table: shop.customers, key: [customer_no]}]}]",
    check: Some(check),
    ..Rule::HINT
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    let stages = &review.plan.stages;
    for parent in review.plan.parents() {
        let (entity, feeds) = (review.parent(parent), review.plan.feeds(parent));
        let Some(implied) =
            feeds.iter().map(|it| &stages[it.stage]).find(|it| it.owner == entity.id())
        else {
            continue;
        };
        let mut report = |id| {
            let message = format!(
                "{} has no source yet, so it loads from `{}`.",
                review.title(id),
                implied.full_name
            );
            findings.push(RULE.on(id, path![], message));
        };
        // One hint speaks for a parent and its satellites while none of them is mapped.
        if feeds.iter().all(|feed| stages[feed.stage].is_implied) {
            report(entity.id());
        } else {
            let satellites = review.satellites_of(entity.kind(), &implied.name);
            satellites.iter().filter(|it| it.from.is_none()).for_each(|it| report(it.id));
        }
    }
}
