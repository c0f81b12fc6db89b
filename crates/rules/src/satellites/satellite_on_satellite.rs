use super::satellite_parent::attach;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "satellite-on-satellite",
    title: "A satellite's parent is never a satellite",
    why: "A satellite has versions, not keys of its own, so nothing can point at it. Both belong \
          side by side on the same parent.",
    wrong: &["hubs: [{name: customer, key: [customer_no]}]
satellites:
  - {name: address, hub: customer, attributes: [street]}
  - {name: geocode, hub: address, attributes: [latitude]}"],
    right: "hubs: [{name: customer, key: [customer_no]}]
satellites:
  - {name: address, hub: customer, attributes: [street]}
  - {name: geocode, hub: customer, attributes: [latitude]}",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, name: &Name) -> Option<Finding> {
    let satellite = review.satellite(problem.subject)?;
    let below = review.satellite(review.find(Kind::Satellite, name)?.id())?;
    // Satellites are often named after their parent, so a namesake alone proves nothing.
    let (kind, parent) = below.parent().filter(|(_, parent)| *parent != name)?;
    let message = format!(
        "Satellite `{}` hangs on the satellite `{name}`, which has no key of its own to hang on.",
        satellite.name
    );
    Some(RULE.about(problem, message).fixes(attach(review, problem, kind, parent)))
}
