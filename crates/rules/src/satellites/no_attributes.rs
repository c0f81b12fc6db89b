use crate::prelude::*;
use crate::sources::unused_columns::unused;

pub const RULE: Rule = Rule {
    code: "no-attributes",
    title: "A satellite has at least one attribute",
    why: "A new version is stored when the attributes in the hashdiff change, so there must be one. \
          A child key counts. Effectivity, status and record-tracking satellites need none.",
    wrong: &[
        "hubs: [{name: customer, key: [customer_no], from: [{table: shop.customers, key: [customer_no]}]}]
satellites: [{name: customer, hub: customer, from: shop.customers}]",
        "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: customer, hub: customer, attributes: [{name: name, in_hashdiff: false}]}]",
        "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: customer, hub: customer}]",
    ],
    right: "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: customer, hub: customer, attributes: [name]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let title = review.title(problem.subject);
    if let Some(entity) = review.entity(problem.subject).filter(|it| !it.attributes().is_empty()) {
        let message = format!(
            "{title} leaves every attribute out of its hashdiff, so no change would ever be stored."
        );
        return RULE.about(problem, message).fix("Put them in the hashdiff", all_hashed(entity));
    }
    let finding =
        RULE.about(problem, format!("{title} has no attribute, so it has nothing to store."));
    let table = review.satellite(problem.subject).and_then(|it| it.from.as_ref());
    let names: Vec<Name> = match table {
        Some(table) => review
            .plan
            .stage_named(table)
            .map_or(vec![], |it| unused(review, it).cloned().collect()),
        None => vec!["description".into()],
    };
    let add =
        |it: &mut Satellite| it.attributes.extend(names.iter().cloned().map(Attribute::named));
    let added = review.changed_satellite(problem, add).filter(|_| !names.is_empty());
    finding.fix(format!("Add {}", listed(&names)), added)
}

pub fn all_hashed(entity: &Entity) -> Option<Edit> {
    changed_entity(entity, |entity| {
        entity.attributes_mut().map(|all| all.iter_mut().for_each(|it| it.in_hashdiff = true))
    })
}
