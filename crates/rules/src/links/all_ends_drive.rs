use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "all-ends-drive",
    title: "Some ends drive, but not all",
    why: "The driving ends have one partner at a time, so a new partner ends the old one. If every \
          end drives there is no partner, and nothing would ever be ended.",
    wrong: &["hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order, driving: true}, {hub: customer, driving: true}]}]"],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order, driving: true}, {hub: customer}]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let message = format!(
        "Every end of {} drives, so no end is left that a change could replace.",
        review.called(problem.subject)
    );
    let fixes = review.link(problem.subject).into_iter().flat_map(|link| {
        link.ends.iter().enumerate().map(move |(index, end)| {
            let label = format!("Stop `{}` from driving", end.role_name());
            (label, changed(link, |it| it.ends[index].driving = false))
        })
    });
    RULE.about(problem, message).fixes(fixes)
}
