use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "lookup-in-query",
    title: "Keys are looked up in staged tables",
    why: "A table with a `query` reads the vault after the raw load, which is too late for the keys \
          of that load. Join in the query itself instead.",
    wrong: &["sources:
  - name: rules
    tables: [{name: best, query: \"select 'a' as id, 'b' as code\", columns: [{name: id}, {name: code}]}]
hubs:
  - name: product
    key: [code]
    from: [{table: rules.best, key: [{lookup: rules.best, match: {id: id}, take: code}]}]"],
    right: "hubs:
  - name: customer
    key: [email]
    from:
      - {table: shop.orders, key: [{lookup: shop.customers, match: {customer_no: customer_no}, take: email}]}",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, table: &Name) -> Finding {
    let title = review.title(problem.subject);
    RULE.about(
        problem,
        format!(
            "{title} looks a key up in `{table}`, a query that runs only after the keys are needed."
        ),
    )
}
