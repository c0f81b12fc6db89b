use crate::change::starts_at;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "unknown-column",
    title: "A mapping names a column that exists",
    why: "Keys, attributes, conditions and formulas name columns of their table, letter for letter. \
          A formula can use only the computed columns before it.",
    wrong: &[
        "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]
satellites: [{name: order, hub: order, from: shop.orders, attributes: [totl]}]",
        "sources: [{name: crm, tables: [{name: people, ordered_by: Changed, columns: [{name: changed, type: date}]}]}]",
    ],
    right: "hubs: [{name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}]
satellites: [{name: order, hub: order, from: shop.orders, attributes: [{name: amount, column: total}]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, table: &Name, column: &Name) -> Finding {
    let title = review.title(problem.subject);
    let owner = review.table(problem.subject);
    let owner =
        owner.or_else(|| review.table(review.plan.stages[review.plan.stage_named(table)?].owner));
    let message = format!("{title} reads the column `{column}`, which `{table}` does not have.");
    let Some((_, written)) = owner else { return RULE.about(problem, message) };
    if written.column_names().any(|name| name == column) {
        return RULE.about(
            problem,
            format!("{title} uses `{column}` in a formula before it is computed."),
        );
    }
    // A payload's columns have the same names in every feed, so only the first can correct them.
    let is_later_feed =
        |link: &std::sync::Arc<Link>| link.from.first().is_some_and(|it| it.table != *table);
    let is_fixed = starts_at(&problem.at, "attributes")
        && review.link(problem.subject).is_some_and(is_later_feed);
    let staged = written.columns.iter().map(|it| &it.name);
    let meant = match starts_at(&problem.at, "computed") {
        true => review.nearest(column, staged),
        false => review.nearest(column, written.column_names()),
    };
    // With no column of the old name, a rename changes only what refers to it.
    let corrected = meant.filter(|_| !is_fixed).map(|meant| {
        (
            format!("Read `{meant}`"),
            Edit::RenameColumn { table: written.id, from: column.clone(), to: meant.clone() },
        )
    });
    let is_twin = meant.is_some_and(|it| it.eq_ignore_ascii_case(column));
    let added = review.changed_table(written.id, |it| {
        it.columns.push(Column::new(column.clone(), DataType::TEXT))
    });
    RULE.about(problem, message)
        .fixes(corrected)
        .fix(format!("Add `{column}` to `{table}`, as text"), added.filter(|_| !is_twin))
}
