use vaultwright_plan::Fault;

use super::{changed_mart, without_part};
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "mart-part",
    title: "What a mart names exists, and fits it",
    why: "A PIT or dimension reads the satellites of what it stands on; a fact also those of its \
          link's ends. A dimension or fact has one row for a key at a time, so it reads no \
          multi-active satellite, and a PIT reads one only if it holds whole sets. None reads a \
          record-tracking satellite.",
    wrong: &[
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
satellites: [{name: contact, hub: customer, attributes: [city]}]
dimensions: [{name: customer, hub: customer, satellites: [contakt]}]",
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
satellites: [{name: contact, hub: customer, attributes: [city]}]
dimensions: [{name: order, hub: order, satellites: [contact]}]",
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
satellites: [{name: phones, hub: customer, child_key: [kind], delivers: sets, attributes: [number]}]
dimensions: [{name: customer, hub: customer, satellites: [phones]}]",
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
satellites: [{name: contact, hub: customer, attributes: [city]}]
dimensions: [{name: customer, hub: customer, satellites: [{name: contact, attributes: [town]}]}]",
        "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}]
dimensions: [{name: customer, hub: customer}]
facts: [{name: purchase, link: purchase, dimensions: {order: customer}}]",
    ],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}]
satellites: [{name: contact, hub: customer, attributes: [city]}]
dimensions: [{name: customer, hub: customer, satellites: [{name: contact, attributes: [city]}]}]
facts: [{name: purchase, link: purchase, dimensions: {customer: customer}}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let words = match &problem.fault {
        Fault::MartLacks { kind, name } => {
            format!("names the {kind} `{name}`, but the model has none of that name")
        }
        Fault::ForeignSatellite(name) => {
            format!("reads `{name}`, which is a satellite of something else")
        }
        Fault::UnfitSatellite(name) => {
            format!("reads `{name}`, which has several rows for a key at one time")
        }
        Fault::MisplacedDimension { role, dimension } => {
            format!(
                "has `{dimension}` at `{role}`, but its link has no such end at that dimension's hub"
            )
        }
        Fault::UnknownAttribute(name) => format!("takes `{name}` from a satellite that lacks it"),
        _ => String::new(),
    };
    let finding = RULE.about(problem, format!("{} {words}.", review.title(problem.subject)));
    let removed = (problem.at.len() > 1).then(|| without_part(review, problem)).flatten();
    finding.fixes(respelled(review, problem)).fix("Leave it out", removed)
}

fn respelled(review: &Review, problem: &Problem) -> Option<(String, Edit)> {
    let Fault::MartLacks { kind, name } = &problem.fault else { return None };
    let meant =
        review.nearest(name, review.model.names().filter(|it| it.1 == *kind).map(|it| it.2))?;
    let edit = changed_mart(review, problem.subject, |mart| {
        mart.retain_names(|of, written| {
            if of == *kind && written == name {
                written.clone_from(meant);
            }
            true
        });
    })?;
    Some((format!("Use `{meant}`"), edit))
}
