use crate::prelude::*;
use crate::sources::grain::is_unique;

pub const RULE: Rule = Rule {
    code: "split-unit-of-work",
    title: "Keys that arrive together stay in one link",
    why: "A source row says that its keys occurred together. Split over two links, the row cannot \
          be rebuilt: joining them on the shared hub gives combinations that never existed. The \
          split is safe, and not reported, when the shared key is unique in the source table or \
          drives one of the links.",
    wrong: &["hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}, {name: product, key: [sku]}]
links:
  - name: ordered
    ends: [{hub: order}, {hub: product}]
    from: [{table: shop.orders, keys: {order: [order_no], product: [sku]}}]
  - name: bought
    ends: [{hub: customer}, {hub: product}]
    from: [{table: shop.orders, keys: {customer: [customer_no], product: [sku]}}]"],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}, {name: product, key: [sku]}]
links:
  - name: sale
    ends: [{hub: order}, {hub: customer}, {hub: product}]
    from: [{table: shop.orders, keys: {order: [order_no], customer: [customer_no], product: [sku]}}]",
    check: Some(check),
    ..Rule::HINT
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    for (index, stage, table) in review.stages() {
        let links = review.fed_by(index).iter().filter_map(|(parent, feed)| match parent {
            Parent::Link(link) => Some((&review.plan.links[*link], feed.key)),
            Parent::Hub(_) => None,
        });
        if links.clone().nth(1).is_none() {
            continue;
        }
        let links: Vec<_> =
            links.map(|(link, key)| (link, key, stage.business_keys(key))).collect();
        let drives = |link: &plan::Link, key: usize, shared: usize| match &stage.keys[key] {
            plan::Key::Composite { ends, .. } => {
                link.ends.iter().zip(ends).all(|(end, key)| end.driving == (*key == shared))
            }
            plan::Key::Business { .. } => false,
        };
        for (position, (link, key, keys)) in links.iter().enumerate() {
            let split = links[..position].iter().find(|(other, other_key, theirs)| {
                let shared: Vec<usize> =
                    keys.iter().copied().filter(|it| theirs.contains(it)).collect();
                let is_whole = |(_, _, all): &(_, _, Vec<usize>)| {
                    keys.iter().chain(theirs).all(|it| all.contains(it))
                };
                let columns: Vec<usize> =
                    shared.iter().flat_map(|it| stage.key_columns(*it)).collect();
                other.id != link.id
                    && !shared.is_empty()
                    && !links.iter().any(is_whole)
                    && !is_unique(table, stage, &columns)
                    && !shared
                        .iter()
                        .any(|it| drives(link, *key, *it) || drives(other, *other_key, *it))
            });
            if let Some((other, ..)) = split {
                let message = format!(
                    "Links `{}` and `{}` each take part of a row of `{}`. Joined again, they may \
                     show combinations that the source never had.",
                    link.name, other.name, stage.full_name
                );
                findings.push(RULE.on(link.id, path!["from"], message));
            }
        }
    }
}
