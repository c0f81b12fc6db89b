use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "delivers",
    title: "A multi-active satellite says what its delta feed sends",
    why: "With `delivers: sets`, a member that a batch leaves out is gone. With `delivers: members`, \
          it is unchanged. A wrong guess would delete live members or keep dead ones, so there is \
          no default. A full feed always sends whole sets.",
    wrong: &[
        "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: phones, hub: customer, child_key: [use], attributes: [number]}]",
        "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: phone, hub: customer, delivers: sets, attributes: [number]}]",
    ],
    right:
        "hubs: [{name: customer, key: [customer_no]}]
satellites: [{name: phones, hub: customer, child_key: [use], delivers: sets, attributes: [number]}]",
    ..Rule::ERROR
};

pub fn missing(review: &Review, problem: &Problem) -> Finding {
    let message = format!(
        "{} is multi-active on a delta feed. Say whether a batch holds all of a key's members, or \
         only those that changed: either guess would corrupt the other.",
        review.title(problem.subject)
    );
    let set = |delivers| review.changed_satellite(problem, |it| it.delivers = Some(delivers));
    RULE.about(problem, message)
        .fix("It delivers whole sets", set(Delivers::Sets))
        .fix("It delivers only changed members", set(Delivers::Members))
}

pub fn misplaced(review: &Review, problem: &Problem) -> Finding {
    let cause = match review.satellite(problem.subject).is_some_and(|it| it.child_key.is_empty()) {
        true => "it has no child key, so it has no members",
        false => "its table is a full feed, which always holds whole sets",
    };
    RULE.about(
        problem,
        format!("{} states `delivers`, but {cause}.", review.title(problem.subject)),
    )
    .fix("Remove `delivers`", review.changed_satellite(problem, |it| it.delivers = None))
}
