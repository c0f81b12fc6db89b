use crate::change::changed_source;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "other-database",
    title: "PostgreSQL reads only its own database",
    why: "A PostgreSQL session cannot read another database. Stage the tables in a schema of the \
          vault's database, or import them there as foreign tables.",
    wrong: &["sources: [{name: crm, database: sales}]"],
    right: "sources: [{name: crm, schema: sales}]",
    check: Some(check),
    ..Rule::ERROR
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    let sources =
        review.model.sources.iter().filter(|_| review.model.settings.target == Target::Postgres);
    for (source, database) in sources.filter_map(|it| Some((it, it.database.as_ref()?))) {
        let message = format!(
            "Source `{}` is staged in the database `{database}`, but PostgreSQL can read only the vault's own.",
            source.name
        );
        let here = changed_source(source, |it| it.database = None);
        findings.push(
            RULE.on(source.id, path!["database"], message)
                .fix("Stage it in the vault's database", here),
        );
    }
}
