use super::{changed_mart, picks};
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "personal-data-in-mart",
    title: "A mart shows personal data only on purpose",
    why: "Marts are read by more people than the vault is. A satellite that is named alone gives all \
          its attributes, those that are added later too.",
    wrong: &["hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
satellites: [{name: contact, hub: customer, attributes: [{name: email, personal: true}]}]
dimensions: [{name: customer, hub: customer, satellites: [contact]}]"],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
satellites: [{name: contact, hub: customer, attributes: [{name: email, personal: true}]}]
dimensions: [{name: customer, hub: customer, satellites: [{name: contact, attributes: [email]}]}]",
    check: Some(check),
    ..Rule::WARNING
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    for mart in &review.plan.marts {
        let written = match review.entity(mart.id) {
            Some(Entity::Mart(Mart::Dimension(it))) => &it.satellites,
            Some(Entity::Mart(Mart::Fact(it))) => &it.satellites,
            _ => continue,
        };
        let payload = review.plan.feeds(mart.base).iter().take(1).flat_map(|feed| &feed.payload);
        let mut personal = payload.filter(|it| it.personal).map(|it| &it.name).peekable();
        if personal.peek().is_some() {
            let message = format!(
                "{} shows the personal data in its link's {}.",
                review.title(mart.id),
                listed(personal)
            );
            findings.push(RULE.on(mart.id, path!["link"], message));
        }
        for (index, pick) in mart.picks.iter().enumerate() {
            let attributes = &review.plan.picked(*pick).attributes;
            let named = |personal: bool| {
                attributes
                    .iter()
                    .filter(move |it| it.personal == personal)
                    .map(|it| it.name.clone())
            };
            if written[index].attributes.is_some() || named(true).next().is_none() {
                continue;
            }
            let taking = |names: Vec<Name>| {
                changed_mart(review, mart.id, |it| {
                    picks(it).into_iter().for_each(|it| it[index].attributes = Some(names.clone()))
                })
            };
            let message = format!(
                "{} shows the personal data in {}.",
                review.title(mart.id),
                listed(named(true))
            );
            let all = attributes.iter().map(|it| it.name.clone()).collect();
            let finding = RULE.on(mart.id, path!["satellites", index], message);
            findings.push(
                finding
                    .fix("Leave it out", taking(named(false).collect()))
                    .fix("Show it on purpose", taking(all)),
            );
        }
    }
}
