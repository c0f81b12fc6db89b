use vaultwright_model::recipe::{Case, Decimals, Encoding, Escaping, Rules};
use vaultwright_model::{DataType, Recipe, Target, windows_zone};

use crate::platform::Limits;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "beyond-platform",
    title: "The platform can do what the model asks",
    why: "A script never quietly does less than the model says. What SQL Server, Snowflake, \
          BigQuery or Databricks cannot do, or cannot name, is refused before export.",
    wrong: &[
        "settings: {target: snowflake, recipe: automate_dv}",
        "settings: {target: bigquery}\nhubs: [{name: order, key: [no.]}]",
        "settings: {target: databricks}\nhubs: [{name: sales order, key: [id]}]",
        "settings: {target: sqlserver}
sources: [{name: till, time_zone: Asia/Kathmandu, tables: [{name: sales, columns: [{name: id}]}]}]
hubs: [{name: sale, key: [id], from: [{table: till.sales, key: [id]}]}]",
    ],
    right: "settings: {target: bigquery}\nhubs: [{name: order, key: [number]}]",
    check: Some(check),
    ..Rule::ERROR
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    use Target::*;
    let (settings, plan) = (&review.model.settings, review.plan);
    let (target, title) = (settings.target, settings.target.title());
    if !matches!(target, SqlServer | Snowflake | BigQuery | Databricks) {
        return;
    }
    if let Some(message) = recipe_obstacle(&settings.recipe, target) {
        findings.push(RULE.on_model(path!["settings", "recipe"], message));
    }
    let mut report = |subject: Option<Id>, message: String| {
        if findings.iter().all(|it| it.rule != RULE.code || it.subject != subject) {
            findings.push(match subject {
                Some(id) => RULE.on(id, path![], message),
                None => RULE.on_model(path!["settings", "naming"], message),
            });
        }
    };
    let most = Limits::of(target).name_bytes;
    for (subject, table) in plan.objects() {
        let names = [(Place::Schema, &table.object.schema), (Place::Table, &table.object.name)];
        let columns = table.columns.iter().map(|it| (Place::Column, &it.name));
        for (place, name) in names.into_iter().chain(columns) {
            if name.len() > most && name.chars().count() > most {
                report(
                    subject,
                    format!("`{name}` has more than the {most} characters that {title} allows."),
                );
            } else if target == BigQuery && place == Place::Column && is_an_alias(name) {
                let why = "BigQuery would take it for the scripts' own name for a table";
                report(subject, format!("The column `{name}` needs a longer name: {why}."));
            } else if let Some(mark) = forbidden_in(name, place, target) {
                report(
                    subject,
                    format!("On {title} such a name cannot hold `{mark}`, as `{name}` does."),
                );
            }
        }
    }
    for stage in plan.stages.iter().filter(|stage| stage.is_used) {
        let (owner, name) = (Some(stage.owner), &stage.full_name);
        let zone = stage.time_zone.as_ref().filter(|zone| windows_zone(zone).is_none());
        let has_steps = |query: &Name| {
            query.trim_start().get(..4).is_some_and(|it| it.eq_ignore_ascii_case("with"))
        };
        let order = || stage.ordered_by.iter().chain(&stage.batch).map(|it| &stage.columns[*it]);
        match (target, zone) {
            (SqlServer, Some(zone)) => report(
                owner,
                format!(
                    "SQL Server's name for the time zone `{zone}` is not known. Stage the times of `{name}` as timestamptz."
                ),
            ),
            (SqlServer, _) if stage.query.as_ref().is_some_and(has_steps) => report(
                owner,
                format!(
                    "SQL Server cannot store a query that starts with WITH. Put that of `{name}` in a view, and select from it."
                ),
            ),
            (BigQuery, _) if order().any(|it| it.data_type == DataType::Float) => {
                report(
                    owner,
                    format!("BigQuery cannot group rows by a float, so none can order `{name}`."),
                );
            }
            _ => {}
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Schema,
    Table,
    Column,
}

fn is_an_alias(name: &str) -> bool {
    name.len() == 1 && "bcdeghklmnoprstuv".contains(&name.to_ascii_lowercase())
}

fn forbidden_in(name: &str, place: Place, target: Target) -> Option<&str> {
    let first = |is_forbidden: &dyn Fn(char) -> bool| name.matches(is_forbidden).next();
    match (target, place) {
        // Their clients would put a variable's value there.
        (Target::SqlServer, _) => name.matches("$(").next(),
        (Target::Databricks, Place::Column) => name.matches("${").next(),
        (Target::Databricks, _) => name.matches("${").next().or(first(&|it| " ./".contains(it))),
        (Target::BigQuery, Place::Schema) => first(&|it| !it.is_ascii_alphanumeric() && it != '_'),
        (Target::BigQuery, Place::Table) => {
            first(&|it| !it.is_alphanumeric() && !"_- ".contains(it))
        }
        (Target::BigQuery, Place::Column) => {
            first(&|it| !it.is_alphanumeric() && !"_- &%=+:'<>#|".contains(it))
        }
        _ => None,
    }
}

fn recipe_obstacle(recipe: &Recipe, target: Target) -> Option<String> {
    let (title, portable) = (target.title(), Rules::PORTABLE);
    let rules = match recipe {
        Recipe::Portable => return None,
        Recipe::Custom(rules) => rules,
        package => {
            let package = package.title();
            return Some(format!(
                "{package}'s digests differ by platform, and are known only for PostgreSQL and DuckDB, not for {title}."
            ));
        }
    };
    let has_portable_marks = rules.escaping == Escaping::Tilde
        && (&rules.delimiter, &rules.null_marker, &rules.binary_prefix)
            == (&portable.delimiter, &portable.null_marker, &portable.binary_prefix);
    let folds_all_letters = [rules.key_case, rules.hashdiff_case]
        .iter()
        .any(|it| matches!(it, Case::Upper | Case::Lower));
    let is_sql_server = target == Target::SqlServer;
    let obstacles = [
        (rules.escaping == Escaping::Datavault4dbt, "escapes as datavault4dbt does"),
        (
            rules.drop_trailing_nulls && !has_portable_marks,
            "drops last NULLs with marks or escapes of its own",
        ),
        (rules.encoding == Encoding::Utf16 && !is_sql_server, "hashes UTF-16"),
        (folds_all_letters && !is_sql_server, "changes the case of letters beyond a-z"),
        (
            rules.decimals == Decimals::Scaled && target == Target::BigQuery,
            "keeps a decimal's last zeros",
        ),
    ];
    let (_, what) = obstacles.into_iter().find(|(holds, _)| *holds)?;
    Some(format!("There is no {title} SQL for a recipe that {what}."))
}
