use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "idle-driving-key",
    title: "A driving key needs an effectivity satellite",
    why: "Marking an end as driving changes nothing in the link itself. It is the effectivity \
          satellite that ends the old row when a new partner arrives.",
    wrong: &["hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order, driving: true}, {hub: customer}]}]"],
    right: "hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order, driving: true}, {hub: customer}]}]
satellites: [{name: purchase, link: purchase, kind: effectivity}]",
    check: Some(check),
    ..Rule::WARNING
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    for (planned, link) in review.links().filter(|(link, _)| !review.is_troubled(link.id)) {
        let Some(index) = link.ends.iter().position(|end| end.driving) else { continue };
        let satellites = review.satellites_of(Kind::Link, &planned.name);
        if satellites.iter().all(|it| it.kind != SatelliteKind::Effectivity) {
            let message = format!(
                "Link `{}` has a driving key but no effectivity satellite, so a new partner will \
                 not end the old one.",
                link.name
            );
            let added = link.attributes.is_empty().then(|| review.effectivity_for(link));
            let undriven =
                changed(link, |it| it.ends.iter_mut().for_each(|end| end.driving = false));
            let finding = RULE.on(link.id, path!["ends", index], message);
            findings.push(
                finding
                    .fix("Add an effectivity satellite", added)
                    .fix("Let no end drive", undriven),
            );
        }
    }
}
