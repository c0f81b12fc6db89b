use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "never-ends",
    title: "Something can end a status or an effectivity",
    why: "A key ends when a full feed leaves it out, when a row is marked by `deleted_when`, or, on \
          a link, when its driving key gets a new partner. With none of these, every row stays active.",
    wrong: &["hubs: [{name: customer, key: [customer_no], from: [{table: shop.customers, key: [customer_no]}]}]
satellites: [{name: customer, hub: customer, from: shop.customers, kind: status}]"],
    right: "sources: [{name: crm, tables: [{name: people, feed: full, columns: [{name: id}]}]}]
hubs: [{name: person, key: [id], from: [{table: crm.people, key: [id]}]}]
satellites: [{name: person, hub: person, from: crm.people, kind: status}]",
    check: Some(check),
    ..Rule::WARNING
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    for satellite in &review.plan.satellites {
        let more = match satellite.kind {
            SatelliteKind::Effectivity if satellite.driving_key.is_none() => {
                ", and no end of its link drives"
            }
            SatelliteKind::Status => "",
            _ => continue,
        };
        let stage = &review.plan.stages[satellite.stage];
        if !stage.is_implied
            && !stage.is_full
            && stage.deleted_when.is_none()
            && !review.is_troubled(stage.owner)
        {
            let message = format!(
                "Satellite `{}` will never end a row: `{}` is a delta feed with no delete mark{more}.",
                satellite.name, stage.full_name
            );
            findings.push(RULE.on(satellite.id, path!["kind"], message));
        }
    }
}
