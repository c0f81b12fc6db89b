use std::sync::Arc;

use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "parent-not-fed",
    title: "A satellite's table feeds its parent",
    why: "A satellite takes each row's key from the way its parent is mapped to the same table. \
          Without that mapping its rows have no key, and their keys would never reach the parent.",
    wrong: &[
        "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: customer, hub: customer, from: shop.customers, attributes: [name]}]",
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}]
satellites: [{name: purchase, link: purchase, from: shop.orders, attributes: [total]}]",
    ],
    right: "hubs: [{name: customer, key: [customer_no], from: [{table: shop.customers, key: [customer_no]}]}]
satellites: [{name: customer, hub: customer, from: shop.customers, attributes: [name]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, table: &Name) -> Finding {
    let parent = review.satellite(problem.subject).and_then(|it| it.parent());
    let parent = parent.and_then(|(kind, name)| review.find(kind, name));
    let message = format!(
        "{} reads `{table}`, but nothing says which columns there hold the key of {}.",
        review.title(problem.subject),
        parent.map_or("its parent".into(), |it| review.called(it.id()))
    );
    RULE.about(problem, message).fixes(parent.and_then(|parent| feed(review, parent, table)))
}

/// Feeds the parent from the columns that are named as its key's parts.
fn feed(review: &Review, parent: &Entity, name: &Name) -> Option<(String, Edit)> {
    let (_, table) = review.table(review.plan.stages[review.plan.stage_named(name)?].owner)?;
    let planned = review.planned(parent.id())?;
    let mut columns: Vec<Name> = Vec::new();
    let mut key = |target, role: &str| {
        let key = review.key_by_name(target, role, table)?;
        columns.extend(key.iter().flat_map(KeySource::columns).cloned());
        Some(key)
    };
    let (mut fed, table) = (parent.clone(), name.clone());
    match (&mut fed, planned) {
        (Entity::Link(link), Parent::Link(index)) => {
            let ends = review.plan.links[index].ends.iter();
            let keys = ends.map(|end| Some((end.role.clone(), key(end.target, &end.role)?)));
            let feed = LinkFeed { table, keys: keys.collect::<Option<_>>()?, child_key: vec![] };
            Arc::make_mut(link).from.push(feed);
        }
        (Entity::Hub(hub), _) => {
            Arc::make_mut(hub).from.push(HubFeed { table, key: key(planned, parent.name())? })
        }
        (Entity::Reference(it), _) => {
            Arc::make_mut(it).from.push(HubFeed { table, key: key(planned, parent.name())? })
        }
        _ => return None,
    }
    let is_clear = columns.iter().enumerate().all(|(index, it)| !columns[..index].contains(it));
    is_clear
        .then(|| (format!("Feed `{}` from {}", parent.name(), listed(&columns)), Edit::Put(fed)))
}
