use super::mapping;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "key-parts-differ",
    title: "Every source gives all of a key's parts",
    why: "A hash key covers the parts in order. A source that gave more or fewer would hash the same \
          thing to another key. Use `concat` to make one part of several columns, or a constant for \
          a part that a source lacks.",
    wrong: &[
        "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no, sku]}]}]",
        "hubs: [{name: order, key: [order_no, sku], from: [{table: shop.orders, key: [order_no]}]}]",
    ],
    right: "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [{concat: [order_no, sku]}]}]}]",
    ..Rule::ERROR
};

pub fn explain(
    review: &Review,
    problem: &Problem,
    table: &Name,
    of: &Name,
    wanted: usize,
    given: usize,
) -> Finding {
    let message = format!(
        "{} takes {} from `{table}` for `{of}`, whose key has {wanted}. The same thing would get \
         different hash keys from different sources.",
        review.title(problem.subject),
        counted(given, "key part")
    );
    RULE.about(problem, message).fixes(by_name(review, problem, table, of))
}

fn by_name(
    review: &Review,
    problem: &Problem,
    table: &Name,
    role: &Name,
) -> Option<(String, Edit)> {
    let (_, parent) = review.mapping_of(problem)?;
    let key = review.key_by_name(parent, role, review.model.table(table)?.1)?;
    let label = format!("Take the key from {}", listed(key.iter().flat_map(KeySource::columns)));
    let set = |entity: &mut Entity| mapping::at_mut(entity, &problem.at).map(|it| *it = key);
    Some((label, changed_entity(review.entity(problem.subject)?, set)?))
}
