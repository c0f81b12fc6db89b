use crate::names::bad_name::flaw;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "bad-environment",
    title: "An environment overrides what exists",
    why: "An override for a misspelt source or table would be ignored, and the scripts for that \
          environment would read from the default place instead. Environments also need names that \
          differ, and usable names for their places. One that moves the vault must say where the business \
          vault and the marts go, or its loads would overwrite another environment's.",
    wrong: &[
        "environments: [{name: prod, sources: {shops: {schema: live}}}]",
        "environments: [{name: prod, sources: {shop: {staged_as: {order: live_orders}}}}]",
        "environments: [{name: prod}, {name: prod, schema: ''}]",
        "settings: {naming: {mart_schema: bi}}
environments: [{name: test, schema: test_vault}]",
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
            .chain(&environment.mart_schema)
            .chain(places);
        findings.extend(
            names
                .find_map(|it| flaw(it))
                .map(|flaw| finding(path![], &format!("has a name that {flaw}"))),
        );

        let naming = &review.model.settings.naming;
        let moves_the_vault =
            environment.schema.as_ref().is_some_and(|it| *it != naming.schema_name(false));
        let own = |stated: &Option<Name>, usual: &Option<Name>| {
            stated.clone().or(usual.as_ref().map(|usual| format_smolstr!("{name}_{usual}")))
        };
        let (business_schema, mart_schema) = (
            own(&environment.business_schema, &naming.business_schema),
            own(&environment.mart_schema, &naming.mart_schema),
        );
        if moves_the_vault
            && (&business_schema, &mart_schema)
                != (&environment.business_schema, &environment.mart_schema)
        {
            let apart = changed(&|it| {
                (it.business_schema, it.mart_schema) =
                    (business_schema.clone(), mart_schema.clone())
            });
            let fault = "moves the vault, but not the `business_schema` or `mart_schema` that the model states";
            findings.push(finding(path!["schema"], fault).fix("Give it schemas of its own", apart));
        }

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
