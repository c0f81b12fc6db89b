use crate::change::written_key;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "ambiguous-key",
    title: "A satellite knows whose attributes it holds",
    why: "When one table gives a parent two keys in each row, the row's attributes could describe \
          either. The satellite then states its own `key`.",
    wrong: &["hubs:
  - name: customer
    key: [customer_no]
    from: [{table: shop.customers, key: [{pivot: [customer_no, referred_by]}]}]
satellites: [{name: customer, hub: customer, from: shop.customers, attributes: [name]}]"],
    right: "hubs:
  - name: customer
    key: [customer_no]
    from: [{table: shop.customers, key: [{pivot: [customer_no, referred_by]}]}]
satellites: [{name: customer, hub: customer, from: shop.customers, key: [customer_no], attributes: [name]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, table: &Name) -> Finding {
    let message = format!(
        "{} could describe more than one of the keys in each row of `{table}`. Say which it is.",
        review.title(problem.subject)
    );
    RULE.about(problem, message).fixes(choices(review, problem, table).unwrap_or_default())
}

fn choices(review: &Review, problem: &Problem, table: &Name) -> Option<Vec<(String, Edit)>> {
    let satellite = review.satellite(problem.subject)?;
    let (kind, name) = satellite.parent()?;
    let (parent, stage) =
        (review.planned(review.find(kind, name)?.id())?, review.plan.stage_named(table)?);
    let source = &review.plan.stages[stage];
    let has_tenant = |key: &usize| {
        let is_its = |(parent, feed): &(Parent, &plan::Feed)| {
            feed.key == *key
                && matches!(parent, Parent::Hub(hub) if review.plan.hubs[*hub].has_tenant)
        };
        review.fed_by(stage).iter().any(is_its)
    };
    let choice = |feed: &plan::Feed| {
        let mut key = Vec::new();
        for business in source.business_keys(feed.key) {
            // The tenant id comes first, and is never written in a mapping.
            key.extend(
                written_key(source, business)?.into_iter().skip(has_tenant(&business).into()),
            );
        }
        let label = format!("Key it by {}", listed(key.iter().flat_map(KeySource::columns)));
        Some((label, changed(satellite, |it| it.key = key)))
    };
    Some(
        review
            .plan
            .feeds(parent)
            .iter()
            .filter(|feed| feed.stage == stage)
            .filter_map(choice)
            .collect(),
    )
}
