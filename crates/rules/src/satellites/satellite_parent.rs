use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "satellite-parent",
    title: "A satellite has exactly one parent",
    why: "A satellite's rows are keyed by the hash key of the one hub, link or reference table that \
          they describe. What describes two hubs together belongs on the link between them.",
    wrong: &[
        "hubs: [{name: customer, key: [customer_no], from: [{table: shop.customers, key: [customer_no]}]}]
satellites: [{name: customer, from: shop.customers, attributes: [name]}]",
        "hubs: [{name: order, key: [order_no]}]
links: [{name: line, ends: [{hub: order}], child_key: [line_no]}]
satellites: [{name: amounts, hub: order, link: line, attributes: [total]}]",
    ],
    right: "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: customer, hub: customer, attributes: [name]}]",
    ..Rule::ERROR
};

pub fn attach(
    review: &Review,
    problem: &Problem,
    kind: Kind,
    name: &Name,
) -> Option<(String, Edit)> {
    let edit = review.changed_satellite(problem, |it| it.set_parent(Some((kind, name.clone()))))?;
    Some((format!("Put it on {kind} `{name}`"), edit))
}

pub fn none(review: &Review, problem: &Problem) -> Finding {
    let message = format!(
        "{} has no parent, so its rows have no key. Connect it to the hub or link that it describes.",
        review.title(problem.subject)
    );
    let table = review.satellite(problem.subject).and_then(|it| it.from.as_ref());
    let fed =
        table.and_then(|it| review.plan.stage_named(it)).map_or(&[][..], |it| review.fed_by(it));
    let parents =
        fed.iter().filter(|(_, feed)| feed.is_own).map(|(parent, _)| review.parent(*parent));
    RULE.about(problem, message)
        .fixes(parents.filter_map(|it| attach(review, problem, it.kind(), it.name())))
}

pub fn several(review: &Review, problem: &Problem) -> Finding {
    let message = format!(
        "{} has more than one parent, but each row has only one key.",
        review.title(problem.subject)
    );
    let parents = review.satellite(problem.subject).into_iter().flat_map(|it| it.parents());
    RULE.about(problem, message)
        .fixes(parents.filter_map(|(kind, name)| attach(review, problem, kind, name)))
}
