use crate::change::key_parts_mut;
use crate::mappings::mapping;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "hub-without-key",
    title: "A hub has a business key",
    why: "A hub is the list of the keys by which the business knows a thing, and its hash key is \
          computed from them. A reference table likewise needs its code.",
    wrong: &[
        "hubs: [{name: customer}]",
        "hubs: [{name: customer, from: [{table: shop.customers, key: [customer_no]}]}]",
    ],
    right: "hubs: [{name: customer, key: [customer_no]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let (title, entity) = (review.title(problem.subject), review.entity(problem.subject));
    let mut names: Vec<Name> = Vec::new();
    entity.into_iter().for_each(|entity| {
        mapping::each(entity, |feed| {
            if names.is_empty() {
                let name = |part: &KeySource| {
                    part.columns().first().map_or("code".into(), |it| Name::clone(it))
                };
                names = feed.key.iter().map(name).collect();
            }
        });
    });
    if names.is_empty() {
        names.push(format_smolstr!("{}_key", review.name(problem.subject)));
    }
    let add = |entity: &mut Entity| {
        key_parts_mut(entity).map(|key| key.extend(names.iter().cloned().map(KeyPart::named)))
    };
    RULE.about(problem, format!("{title} has no business key, so nothing tells its rows apart."))
        .fix(
            format!("Add the key {}", listed(&names)),
            entity.and_then(|it| changed_entity(it, add)),
        )
}
