use std::sync::Arc;

use super::{changed_mart, picks};
use crate::change::item;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "mart-role",
    title: "Where several ends would fit, a mart names one",
    why: "A bridge may enter or leave a link by more than one end, and a fact's link may have one \
          hub at two ends. Each choice gives other rows, so none is guessed.",
    wrong: &[
        "hubs: [{name: employee, key: [employee_no]}]
links: [{name: reports_to, ends: [{hub: employee, role: manager}, {hub: employee, role: member}]}]
bridges: [{name: team, hub: employee, path: [reports_to]}]",
        "hubs: [{name: employee, key: [employee_no]}]
links: [{name: reports_to, ends: [{hub: employee, role: manager}, {hub: employee, role: member}]}]
satellites: [{name: pay, hub: employee, attributes: [salary]}]
facts: [{name: team, link: reports_to, satellites: [pay]}]",
    ],
    right: "hubs: [{name: employee, key: [employee_no]}]
links: [{name: reports_to, ends: [{hub: employee, role: manager}, {hub: employee, role: member}]}]
bridges: [{name: team, hub: employee, path: [{name: reports_to, from: manager}]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, field: &str, roles: &[Name]) -> Finding {
    let with_role = |role: Option<&Name>| {
        let at = item(&problem.at)?;
        changed_mart(review, problem.subject, |mart| match mart {
            Mart::Bridge(it) if field == "from" => Arc::make_mut(it).path[at].from = role.cloned(),
            Mart::Bridge(it) => Arc::make_mut(it).path[at].to = role.cloned(),
            star => picks(star).into_iter().for_each(|picks| picks[at].role = role.cloned()),
        })
    };
    let title = review.title(problem.subject);
    if roles.is_empty() {
        let message = format!("{title} states a `role` for a satellite that is at no end.");
        return RULE.about(problem, message).fix("Remove the role", with_role(None));
    }
    let verb = match field {
        "from" => "Enter by",
        "to" => "Leave by",
        _ => "Read it at",
    };
    let fixes =
        roles.iter().filter_map(|role| Some((format!("{verb} `{role}`"), with_role(Some(role))?)));
    RULE.about(
        problem,
        format!("{title} must say in `{field}` which end it means, among {}.", listed(roles)),
    )
    .fixes(fixes)
}
