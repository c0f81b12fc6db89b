use crate::change::{item, remove_end};
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "end-on-reference",
    title: "No link ends on reference data",
    why: "Codes such as countries and currencies describe things; they are not things that the \
          business deals with. Keep the code as an attribute that `refers_to` the reference table.",
    wrong: &["hubs: [{name: customer, key: [customer_no]}, {name: order, key: [order_no]}]
references: [{name: country, key: [code]}]
links: [{name: purchase, ends: [{hub: customer}, {hub: order}, {hub: country}]}]"],
    right: "hubs: [{name: customer, key: [customer_no]}]
references: [{name: country, key: [code]}]
satellites: [{name: customer, hub: customer, attributes: [{name: country, refers_to: country}]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem, name: &Name) -> Option<Finding> {
    let (link, index) = (review.link(problem.subject)?, item(&problem.at)?);
    review.find(Kind::Reference, name)?;
    let message = format!(
        "Link `{}` ends on the reference table `{name}`. A code belongs in a satellite, as an \
         attribute that refers to it.",
        link.name
    );
    let without = (link.ends.len() > 2).then(|| changed(link, |it| remove_end(it, index)));
    Some(RULE.about(problem, message).fix(format!("Remove the end {CHANGES_KEYS}"), without))
}
