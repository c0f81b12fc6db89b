use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "attributes-on-link",
    title: "Only a transactional link has attributes",
    why: "A link's row is written once and never changed, so values that can change belong in a \
          satellite. A transactional link may carry them, because its events never change.",
    wrong: &["hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}], attributes: [total]}]"],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}]
satellites: [{name: purchase, link: purchase, attributes: [total]}]",
    ..Rule::ERROR
};

/// Moves a link's attributes to a new satellite for each of its tables.
pub fn to_satellites(review: &Review, link: &std::sync::Arc<Link>, kind: SatelliteKind) -> Edit {
    let mut tables: Vec<Option<Name>> = link.from.iter().map(|it| Some(it.table.clone())).collect();
    tables.dedup();
    if tables.is_empty() {
        tables.push(None);
    }
    let is_alone = tables.len() == 1;
    let satellite = |from: Option<Name>| {
        let suffix =
            from.as_ref().filter(|_| !is_alone).map_or("details".into(), |it| it.replace('.', "_"));
        let blank = review.new_satellite(&Entity::Link(link.clone()), &suffix, from);
        Edit::put(Satellite { kind, attributes: link.attributes.clone(), ..blank })
    };
    let emptied = changed(link, |it| it.attributes.clear());
    Edit::All(tables.into_iter().map(satellite).chain([emptied]).collect())
}

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let message = format!(
        "{} has attributes, but a link's row never changes, so their later values would be lost.",
        review.title(problem.subject)
    );
    let link = review.link(problem.subject);
    RULE.about(problem, message)
        .fix(
            "Move them to a satellite",
            link.map(|it| to_satellites(review, it, SatelliteKind::Plain)),
        )
        .fix(
            "Make the link transactional",
            review.changed_link(problem, |it| it.kind = LinkKind::Transactional),
        )
}
