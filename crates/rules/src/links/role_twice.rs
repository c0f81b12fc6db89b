use crate::change::item;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "role-twice",
    title: "One hub twice needs roles",
    why: "An end's column and its mapping are named after its role, which is the hub's name unless \
          stated. Two ends on one hub need roles that say what each is, such as `employee` and `manager`.",
    wrong: &["hubs: [{name: employee, key: [staff_no]}]
links: [{name: reports_to, ends: [{hub: employee}, {hub: employee}]}]"],
    right: "hubs: [{name: employee, key: [staff_no]}]
links: [{name: reports_to, ends: [{hub: employee}, {hub: employee, role: manager}]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, role: &Name) -> Finding {
    let message = format!(
        "{} has two ends in the role `{role}`, so nothing says which key goes where.",
        review.title(problem.subject)
    );
    let fix = review.link(problem.subject).zip(item(&problem.at)).map(|(link, index)| {
        let is_taken = |name: &str| link.ends.iter().any(|end| end.role_name() == name);
        let other = Model::unused_among(&format!("other_{role}"), is_taken);
        (
            format!("Give this end the role `{other}`"),
            changed(link, |it| it.ends[index].role = Some(other)),
        )
    });
    RULE.about(problem, message).fixes(fix)
}
