use crate::change::attribute_at;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "implied-types-differ",
    title: "An implied column has one type",
    why: "A parent and its satellites with no source share one implied staged table. Attributes of \
          the same name read the same column there, so they must agree on its type.",
    wrong: &["hubs: [{name: order, key: [order_no]}]
satellites:
  - {name: planned, hub: order, attributes: [{name: day, type: date}]}
  - {name: actual, hub: order, attributes: [{name: day, type: timestamp}]}"],
    right: "hubs: [{name: order, key: [order_no]}]
satellites:
  - {name: planned, hub: order, attributes: [{name: day, type: date}]}
  - {name: actual, hub: order, attributes: [{name: day, column: actual_day, type: timestamp}]}",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, column: &Name) -> Finding {
    let message = format!(
        "{} shares the column `{column}` of an implied staged table, but states another type for it.",
        review.title(problem.subject)
    );
    let own = format_smolstr!("{}_{column}", review.name(problem.subject));
    let label = format!("Read it from a column of its own, `{own}`");
    let set =
        |entity: &mut Entity| attribute_at(entity, &problem.at).map(|it| it.set_source_column(own));
    RULE.about(problem, message)
        .fix(label, review.entity(problem.subject).and_then(|it| changed_entity(it, set)))
}
