use crate::change::key_parts_mut;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "key-type",
    title: "A typed key part gets columns of its type",
    why: "A key part that is text can take any column. One of another type needs columns of that \
          type, as a conversion could fail or change the value that was hashed.",
    wrong: &["hubs:
  - {name: order, key: [{name: order_no, type: integer}], from: [{table: shop.orders, key: [order_no]}]}"],
    right: "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]",
    ..Rule::ERROR
};

pub fn explain(
    review: &Review,
    problem: &Problem,
    part: &Name,
    wanted: DataType,
    given: DataType,
) -> Finding {
    let message = format!(
        "{} gives {given} to the key part `{part}`, which is {wanted}, so the value could not be stored as it is.",
        review.title(problem.subject)
    );
    let is_it = |it: &KeyPart| it.name == *part && it.data_type == wanted;
    let owner = match review.mapping_of(problem) {
        Some((_, parent)) => review
            .flat_key(parent)
            .into_iter()
            .find(|(_, it)| is_it(it))
            .map(|(it, _)| review.parent(it)),
        None => review.entity(problem.subject),
    };
    let as_text = |entity: &mut Entity| {
        key_parts_mut(entity)?
            .iter_mut()
            .find(|it| is_it(it))
            .map(|it| it.data_type = DataType::TEXT)
    };
    RULE.about(problem, message)
        .fix(format!("Make `{part}` text"), owner.and_then(|it| changed_entity(it, as_text)))
}
