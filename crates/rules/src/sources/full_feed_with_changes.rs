use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "full-feed-with-changes",
    title: "A full feed has no order of changes and no delete mark",
    why: "A full feed is one picture of every key, in which absence means deletion. `ordered_by` and \
          `deleted_when` describe a stream of changes. Read as a full feed, such a stream would end \
          every key that did not change.",
    wrong: &["sources:
  - {name: crm, tables: [{name: people, feed: full, ordered_by: day, columns: [{name: day, type: date}]}]}"],
    right: "sources:
  - {name: crm, tables: [{name: people, ordered_by: day, columns: [{name: day, type: date}]}]}",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let message = format!(
        "{} is a full feed, but has an order of changes or a delete mark, as only a delta feed does.",
        review.title(problem.subject)
    );
    let as_full = |it: &mut Table| (it.ordered_by, it.deleted_when) = (Vec::new(), None);
    RULE.about(problem, message)
        .fix(
            "It delivers changes: make it a delta feed",
            review.changed_table(problem.subject, |it| it.feed = Feed::Delta),
        )
        .fix("It delivers every key: remove them", review.changed_table(problem.subject, as_full))
}
