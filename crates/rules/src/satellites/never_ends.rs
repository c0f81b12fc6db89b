use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "never-ends",
    title: "Something can end a status or an effectivity",
    why: "A key ends when a full feed leaves it out, when a row is marked by `deleted_when`, or, on \
          a link, when its driving key gets a new partner. With none of these, every row stays active.",
    wrong: &["hubs: [{name: customer, key: [customer_no], from: [{table: shop.customers, key: [customer_no]}]}]
satellites: [{name: customer, hub: customer, from: shop.customers, kind: status}]",
        "sources:
  - name: crm
    tables:
      - name: jobs
        ordered_by: day
        columns: [{name: person}, {name: firm}, {name: day, type: date}, {name: is_deleted, type: boolean}]
hubs: [{name: person, key: [id]}, {name: firm, key: [id]}]
links: [{name: job, ends: [{hub: person}, {hub: firm}], from: [{table: crm.jobs, keys: {person: [person], firm: [firm]}}]}]
satellites: [{name: job, link: job, from: crm.jobs, kind: effectivity}]"],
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
            let fixes = (by_mark(review, stage).into_iter())
                .chain(by_driving_key(review, satellite))
                .chain(by_absence(review, satellite.stage));
            findings.push(RULE.on(satellite.id, path!["kind"], message).fixes(fixes));
        }
    }
}

fn by_mark(review: &Review, stage: &plan::Stage) -> Option<(String, Edit)> {
    let (_, table) = review.table(stage.owner)?;
    let column = table.columns.iter().find(|it| {
        let name = it.name.to_lowercase();
        it.data_type == DataType::Boolean && (name.contains("deleted") || name.contains("removed"))
    })?;
    let mark = Condition {
        column: column.name.clone(),
        equals: vec!["true".into()],
        ..Condition::default()
    };
    let edit = review.changed_table(table.id, |it| it.deleted_when = Some(mark))?;
    Some((format!("End a key when `{}` is true", column.name), edit))
}

fn by_driving_key(review: &Review, satellite: &plan::Satellite) -> Vec<(String, Edit)> {
    let link = review.link(review.parent(satellite.parent).id());
    let Some(link) =
        link.filter(|it| satellite.kind == SatelliteKind::Effectivity && it.ends.len() == 2)
    else {
        return Vec::new();
    };
    let drive = |index: usize| {
        let [own, other] = [index, 1 - index].map(|it| link.ends[it].role_name());
        let label = format!("Each `{own}` has one `{other}` at a time: let it drive");
        (label, changed(link, |it| it.ends[index].driving = true))
    };
    vec![drive(0), drive(1)]
}

/// Not for a table that the model shows to be a stream of changes.
fn by_absence(review: &Review, index: plan::StageIx) -> Option<(String, Edit)> {
    let stage = &review.plan.stages[index];
    let has_members = |it: &plan::Satellite| it.stage == index && it.delivers.is_some();
    if !stage.ordered_by.is_empty() || review.plan.satellites.iter().any(has_members) {
        return None;
    }
    let label = format!("`{}` delivers every key each time: make it a full feed", stage.full_name);
    Some((label, review.changed_table(stage.owner, |it| it.feed = Feed::Full)?))
}
