use crate::names::bad_name::flaw;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "bad-environment",
    title: "An environment overrides what exists",
    why: "An override for a misspelt source or table would be ignored, and the scripts for that \
          environment would read from the default place instead. Environments also need names that \
          differ, and usable names for their places.",
    wrong: &[
        "environments: [{name: prod, sources: {shops: {schema: live}}}]",
        "environments: [{name: prod, sources: {shop: {staged_as: {order: live_orders}}}}]",
        "environments: [{name: prod}, {name: prod, schema: ''}]",
    ],
    right: "environments: [{name: prod, sources: {shop: {schema: live, staged_as: {orders: live_orders}}}}]",
    check: Some(check),
    ..Rule::ERROR
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    let all = &review.model.environments;
    for (index, environment) in all.iter().enumerate() {
        let name = &environment.name;
        let finding = |below: Vec<Step>, fault: &str| {
            RULE.on_model(
                [path!["environments", index], below].concat(),
                format!("Environment `{name}` {fault}."),
            )
        };
        let changed = |change: &dyn Fn(&mut Environment)| {
            let mut all = all.clone();
            change(&mut all[index]);
            Edit::Environments(all)
        };
        if all[..index].iter().any(|other| other.name == *name) {
            findings
                .push(finding(path!["name"], "is listed twice, and only the first would be used"));
        }
        let places = environment
            .sources
            .values()
            .flat_map(|it| it.database.iter().chain(&it.schema).chain(it.staged_as.values()));
        let mut names = [name]
            .into_iter()
            .chain(&environment.schema)
            .chain(&environment.business_schema)
            .chain(places);
        findings.extend(
            names
                .find_map(|it| flaw(it))
                .map(|flaw| finding(path![], &format!("has a name that {flaw}"))),
        );

        for (written, location) in &environment.sources {
            let at = path!["sources", written.as_str()];
            let sources = &review.model.sources;
            let Some(source) = sources.iter().find(|it| it.name == *written) else {
                let others = sources
                    .iter()
                    .map(|it| &it.name)
                    .filter(|it| !environment.sources.contains_key(*it));
                let meant = review.nearest(written, others).map(|meant| {
                    let edit = changed(&|it| {
                        it.sources.shift_remove(written);
                        it.sources.insert(meant.clone(), location.clone());
                    });
                    (format!("Apply it to `{meant}`"), edit)
                });
                let finding = finding(
                    at,
                    &format!("moves the source `{written}`, which the model does not have"),
                );
                findings.push(
                    finding
                        .fixes(meant)
                        .fix("Remove it", changed(&|it| drop(it.sources.shift_remove(written)))),
                );
                continue;
            };
            for table in location
                .staged_as
                .keys()
                .filter(|name| source.tables.iter().all(|it| it.name != **name))
            {
                let at = [at.clone(), path!["staged_as", table.as_str()]].concat();
                let finding = finding(
                    at,
                    &format!("moves the table `{written}.{table}`, which the model does not have"),
                );
                findings.push(finding.fix(
                    "Remove it",
                    changed(&|it| drop(it.sources[written].staged_as.shift_remove(table))),
                ));
            }
        }
    }
}
