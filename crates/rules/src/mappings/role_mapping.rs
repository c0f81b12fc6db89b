use crate::change::item;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "role-mapping",
    title: "A link's feed maps each role, and no other",
    why: "Each row of a link needs a key for every end. `keys` lists them by role, which is the \
          hub's name unless the end states one.",
    wrong: &[
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links:
  - name: purchase
    ends: [{hub: order}, {hub: customer}]
    from: [{table: shop.orders, keys: {order: [order_no]}}]",
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links:
  - name: purchase
    ends: [{hub: order}, {hub: customer, role: buyer}]
    from: [{table: shop.orders, keys: {order: [order_no], customer: [customer_no]}}]",
    ],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links:
  - name: purchase
    ends: [{hub: order}, {hub: customer, role: buyer}]
    from: [{table: shop.orders, keys: {order: [order_no], buyer: [customer_no]}}]",
    ..Rule::ERROR
};

pub fn missing(review: &Review, problem: &Problem, table: &Name, role: &Name) -> Finding {
    let title = review.title(problem.subject);
    let fix = || {
        let (link, feed) = (review.link(problem.subject)?, item(&problem.at)?);
        let (kind, name) = link.ends.iter().find(|end| end.role_name() == *role)?.target()?;
        let target = review.planned(review.find(kind, name)?.id())?;
        let key = review.key_by_name(target, role, review.model.table(table)?.1)?;
        let mut others =
            link.ends.iter().filter_map(|end| link.from[feed].keys.get(&end.role_name()));
        if others.any(|other| *other == key) {
            return None;
        }
        let label = format!("Take it from {}", listed(key.iter().flat_map(KeySource::columns)));
        Some((label, changed(link, |it| drop(it.from[feed].keys.insert(role.clone(), key)))))
    };
    RULE.about(
        problem,
        format!(
            "{title} reads `{table}`, but does not say which columns hold the key of `{role}`."
        ),
    )
    .fixes(fix())
}

pub fn unknown(review: &Review, problem: &Problem, table: &Name, role: &Name) -> Finding {
    let title = review.title(problem.subject);
    let finding = RULE.about(
        problem,
        format!("{title} takes a key from `{table}` for `{role}`, but has no end in that role."),
    );
    let Some((link, feed)) = review.link(problem.subject).zip(item(&problem.at)) else {
        return finding;
    };
    let rekeyed = |to: Option<Name>| {
        changed(link, |it| {
            let key = it.from[feed].keys.shift_remove(role);
            it.from[feed].keys.extend(to.zip(key));
        })
    };
    let unmapped =
        link.ends.iter().map(End::role_name).filter(|it| !link.from[feed].keys.contains_key(it));
    finding
        .fixes(unmapped.map(|it| (format!("Use it for `{it}`"), rekeyed(Some(it)))))
        .fix("Remove it", rekeyed(None))
}
