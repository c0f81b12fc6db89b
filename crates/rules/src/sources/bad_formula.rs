use crate::change::item;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "bad-formula",
    title: "A computed column's formula can be read",
    why: "Formulas use a few functions that the preview and every platform evaluate alike. Anything \
          more belongs in the business vault, as a table with a `query`.",
    wrong: &["sources:
  - {name: crm, tables: [{name: people, columns: [{name: id}], computed: [{name: code, as: upper(id)}]}]}"],
    right: "sources:
  - {name: crm, tables: [{name: people, columns: [{name: id}], computed: [{name: code, as: trim(id)}]}]}",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, cause: &str) -> Finding {
    let column = review.table(problem.subject).zip(item(&problem.at));
    let name = column.map_or("", |((_, table), index)| &table.computed[index].name);
    RULE.about(
        problem,
        format!("{} cannot compute `{name}`: {cause}.", review.title(problem.subject)),
    )
}
