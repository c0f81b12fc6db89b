use crate::change::starts_at;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "unfit-column",
    title: "A column that steers a load is fit for that",
    why: "`ordered_by` and `batch_column` need values with an exact order, and `extract_column` a \
          date or timestamp. Filters and the batch, record source and extract columns are read before \
          any row can be set aside, so they cannot be conversions, which may fail.",
    wrong: &[
        "sources: [{name: crm, tables: [{name: people, ordered_by: at, columns: [{name: at, type: float}]}]}]",
        "sources:
  - name: crm
    tables:
      - name: people
        batch_column: day
        columns: [{name: stamp}]
        computed: [{name: day, as: \"to_date(stamp, 'YYYYMMDD')\"}]",
    ],
    right: "sources: [{name: crm, tables: [{name: people, ordered_by: at, columns: [{name: at, type: timestamp}]}]}]",
    ..Rule::ERROR
};

fn job(problem: &Problem) -> (&'static str, &'static str) {
    let jobs = [
        ("ordered_by", "to order its changes", "has no exact order"),
        ("batch_column", "to tell its batches apart", "has no exact order"),
        ("extract_column", "as its extract date", "is no point in time"),
        ("record_source_column", "as its record source", "has no single spelling"),
    ];
    let job = jobs.into_iter().find(|(field, ..)| starts_at(&problem.at, field));
    job.map_or(("in a filter", "cannot be compared"), |(_, job, lack)| (job, lack))
}

pub fn wrong_type(
    review: &Review,
    problem: &Problem,
    column: &Name,
    data_type: DataType,
) -> Finding {
    let (title, (job, lack)) = (review.title(problem.subject), job(problem));
    RULE.about(
        problem,
        format!("{title} uses `{column}` {job}, but a value of type {data_type} {lack}."),
    )
}

pub fn converted(review: &Review, problem: &Problem, column: &Name) -> Finding {
    let (title, (job, _)) = (review.title(problem.subject), job(problem));
    RULE.about(problem, format!("{title} uses `{column}` {job}, but that is a conversion, which can fail. Use the staged column."))
}
