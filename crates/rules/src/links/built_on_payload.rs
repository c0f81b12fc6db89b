use super::attributes_on_link::to_satellites;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "built-on-payload",
    title: "Nothing hangs on a link that has a payload",
    why: "A row of a transactional link with attributes is set aside when a batch gives it two \
          different payloads. A satellite or link that stood on that row would be an orphan. Keep \
          the payload in a non-historised satellite instead.",
    wrong: &["hubs: [{name: account, key: [iban]}]
links: [{name: payment, kind: transactional, ends: [{hub: account}], child_key: [id], attributes: [amount]}]
satellites: [{name: payment_check, link: payment, attributes: [verdict]}]"],
    right: "hubs: [{name: account, key: [iban]}]
links: [{name: payment, kind: transactional, ends: [{hub: account}], child_key: [id]}]
satellites:
  - {name: payment, link: payment, kind: non_historised, attributes: [amount]}
  - {name: payment_check, link: payment, attributes: [verdict]}",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, link: &Name) -> Finding {
    let message = format!(
        "{} stands on `{link}`, a link with a payload. A row of that link can be set aside, which \
         would leave an orphan here.",
        review.title(problem.subject)
    );
    let below = review.find(Kind::Link, link).and_then(|it| review.link(it.id()));
    let moved = below.map(|it| to_satellites(review, it, SatelliteKind::NonHistorised));
    RULE.about(problem, message).fix("Move the payload to a non-historised satellite", moved)
}
