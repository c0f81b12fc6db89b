use crate::change::item;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "bad-condition",
    title: "A condition tests something that can be true",
    why: "A filter or delete mark states `equals`, `not_equals` or `is_null`. Values are compared \
          with text, whole numbers, decimals, booleans, dates (`2024-01-31`) and UUIDs; a column of \
          another type can only be tested with `is_null`.",
    wrong: &[
        "sources: [{name: crm, tables: [{name: people, deleted_when: {column: op}, columns: [{name: op}]}]}]",
        "sources:
  - name: crm
    tables: [{name: people, filter: [{column: kind, equals: A}], columns: [{name: kind, type: integer}]}]",
    ],
    right: "sources:
  - {name: crm, tables: [{name: people, deleted_when: {column: op, equals: D}, columns: [{name: op}]}]}",
    ..Rule::ERROR
};

pub fn empty(review: &Review, problem: &Problem) -> Finding {
    let title = review.title(problem.subject);
    let remove = |table: &mut Table| match item(&problem.at) {
        Some(index) => drop(table.filter.remove(index)),
        None => table.deleted_when = None,
    };
    RULE.about(
        problem,
        format!("{title} has a condition that tests nothing, so every row would meet it."),
    )
    .fix("Remove the condition", review.changed_table(problem.subject, remove))
}

pub fn value(
    review: &Review,
    problem: &Problem,
    column: &Name,
    data_type: DataType,
    value: &Name,
) -> Finding {
    let title = review.title(problem.subject);
    RULE.about(
        problem,
        format!("{title} cannot compare `{column}`, which is {data_type}, with `{value}`."),
    )
}
