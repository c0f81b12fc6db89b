use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "empty-table",
    title: "A source table has columns",
    why: "A staged table cannot be created without columns. A table with a `query` lists the columns \
          that the query returns, and the query is not blank.",
    wrong: &[
        "sources: [{name: crm, tables: [{name: people}]}]",
        "sources: [{name: crm, tables: [{name: people, query: '', columns: [{name: id}]}]}]",
    ],
    right: "sources: [{name: crm, tables: [{name: people, columns: [{name: id}]}]}]",
    check: Some(check),
    ..Rule::ERROR
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    for (_, table) in review.model.tables() {
        if table.columns.is_empty() {
            let message = format!(
                "{} has no columns, so it cannot be created or read.",
                review.title(table.id)
            );
            findings.push(RULE.on(table.id, path![], message));
        } else if table.query.as_ref().is_some_and(|query| query.trim().is_empty()) {
            let message =
                format!("{} has a blank query, so it has no rows to give.", review.title(table.id));
            let staged = review.changed_table(table.id, |it| it.query = None);
            findings.push(
                RULE.on(table.id, path!["query"], message)
                    .fix("Read a staged table instead", staged),
            );
        }
    }
}
