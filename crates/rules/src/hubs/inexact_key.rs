use crate::change::{item, key_parts_mut, starts_at};
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "inexact-key",
    title: "No float or JSON in a key",
    why: "Platforms spell one float or JSON value in different ways, and a float is not exact. One \
          thing would get several hash keys. Use a column that is text, an integer or a decimal.",
    wrong: &[
        "hubs: [{name: parcel, key: [weight], from: [{table: shop.orders, key: [weight]}]}]",
        "hubs: [{name: parcel, key: [{name: weight, type: float}]}]",
    ],
    right: "hubs: [{name: parcel, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, name: &Name, data_type: DataType) -> Finding {
    let message = format!(
        "{} has the {data_type} `{name}` in a key. Such a value has no single spelling, so one \
         thing could get several hash keys.",
        review.title(problem.subject)
    );
    let as_text = |entity: &mut Entity| {
        let index = item(&problem.at).filter(|_| !starts_at(&problem.at, "from"))?;
        key_parts_mut(entity)?.get_mut(index).map(|part| part.data_type = DataType::TEXT)
    };
    let edit = review.entity(problem.subject).and_then(|it| changed_entity(it, as_text));
    RULE.about(problem, message).fix(format!("Make `{name}` text"), edit)
}
