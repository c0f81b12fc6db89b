use vaultwright_plan::{Effectivity, MartShape};

use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "unseen-deletes",
    title: "A bridge or fact can see its link's deletes",
    why: "A link keeps every row that was ever delivered. Only a satellite says that one is gone, so \
          without one a bridge or fact goes on showing it.",
    wrong: &["hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
sources: [{name: web, tables: [{name: carts, feed: full, columns: [{name: o}, {name: c}]}]}]
links: [{name: cart, ends: [{hub: order}, {hub: customer}], from: [{table: web.carts, keys: {order: [o], customer: [c]}}]}]
bridges: [{name: customer, hub: customer, path: [cart]}]"],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
sources: [{name: web, tables: [{name: carts, feed: full, columns: [{name: o}, {name: c}]}]}]
links: [{name: cart, ends: [{hub: order}, {hub: customer}], from: [{table: web.carts, keys: {order: [o], customer: [c]}}]}]
satellites: [{name: cart, link: cart, from: web.carts, kind: effectivity}]
bridges: [{name: customer, hub: customer, path: [cart]}]",
    check: Some(check),
    ..Rule::WARNING
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    let plan = review.plan;
    for mart in &plan.marts {
        let reads_deletes =
            mart.picks.iter().any(|it| it.end.is_none() && plan.picked(*it).records_deletes);
        let links: Vec<(Parent, &Effectivity)> = match &mart.shape {
            MartShape::Bridge(path) => {
                path.iter().map(|hop| (Parent::Link(hop.link), &hop.effectivity)).collect()
            }
            MartShape::Fact(fact) if !reads_deletes => vec![(mart.base, &fact.effectivity)],
            _ => continue,
        };
        for (link, _) in links.into_iter().filter(|(_, it)| it.satellites.is_empty()) {
            let mut stages = plan.feeds(link).iter().map(|feed| &plan.stages[feed.stage]);
            let Some(stage) = stages.find(|it| it.is_full || it.deleted_when.is_some()) else {
                continue;
            };
            let Some(link) =
                review.link(review.parent(link).id()).filter(|it| it.attributes.is_empty())
            else {
                continue;
            };
            let message = format!(
                "{} goes on showing the rows of `{}` that `{}` deletes.",
                review.title(mart.id),
                link.name,
                stage.full_name
            );
            findings.push(
                RULE.on(mart.id, path![], message)
                    .fix("Add an effectivity satellite", review.effectivity_for(link)),
            );
        }
    }
}
