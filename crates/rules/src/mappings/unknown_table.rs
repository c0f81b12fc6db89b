use std::sync::Arc;

use super::mapping;
use crate::change::item;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "unknown-table",
    title: "A feed names a table that exists",
    why: "`from`, `table` and `lookup` name a source table as `SOURCE.TABLE`, letter for letter.",
    wrong: &[
        "hubs: [{name: order, key: [order_no], from: [{table: orders, key: [order_no]}]}]",
        "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]
satellites: [{name: order, hub: order, from: shop.order, attributes: [total]}]",
        "hubs:
  - name: customer
    key: [email]
    from:
      - {table: shop.orders, key: [{lookup: shop.customer, match: {customer_no: customer_no}, take: email}]}",
    ],
    right: "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, table: &Name) -> Finding {
    let message = format!(
        "{} reads `{table}`, but no source has such a table.",
        review.title(problem.subject)
    );
    let stages = || review.stages().map(|(_, stage, _)| stage);
    let meant = stages().find(|stage| stage.name == *table).map(|stage| &stage.full_name);
    let meant = meant.or_else(|| review.nearest(table, stages().map(|stage| &stage.full_name)));
    let fix = meant.zip(review.entity(problem.subject)).and_then(|(meant, entity)| {
        let edit = changed_entity(entity, |it| {
            table_at(it, &problem.at, table).map(|it| it.clone_from(meant))
        })?;
        Some((format!("Read `{meant}`"), edit))
    });
    RULE.about(problem, message).fixes(fix)
}

fn table_at<'e>(entity: &'e mut Entity, at: &[Step], table: &Name) -> Option<&'e mut Name> {
    if !matches!(at.last(), Some(Step::Field(field)) if at.len() < 4 && (field == "table" || field == "from"))
    {
        return mapping::at_mut(entity, at)?.iter_mut().find_map(|part| match part {
            KeySource::Lookup(lookup) if lookup.table == *table => Some(&mut lookup.table),
            _ => None,
        });
    }
    match entity {
        Entity::Hub(it) => Some(&mut Arc::make_mut(it).from[item(at)?].table),
        Entity::Reference(it) => Some(&mut Arc::make_mut(it).from[item(at)?].table),
        Entity::Link(it) => Some(&mut Arc::make_mut(it).from[item(at)?].table),
        Entity::Satellite(it) => Arc::make_mut(it).from.as_mut(),
        Entity::Mart(_) => None,
    }
}
