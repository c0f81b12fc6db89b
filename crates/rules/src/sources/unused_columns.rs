use rustc_hash::FxHashSet;

use super::grain::is_unique;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "unused-columns",
    title: "Every source column reaches the vault",
    why: "History that was not loaded cannot be had later, so a raw vault usually keeps all that a \
          source delivers. Identity columns are not counted.",
    wrong: &[
        "sources: [{name: crm, tables: [{name: people, columns: [{name: id}, {name: name}, {name: city}]}]}]
hubs: [{name: person, key: [id], from: [{table: crm.people, key: [id]}]}]",
        "sources: [{name: crm, tables: [{name: people, columns: [{name: id}]}, {name: firms, columns: [{name: id}]}]}]",
    ],
    right: "sources: [{name: crm, tables: [{name: people, columns: [{name: id}, {name: name}, {name: city}]}]}]
hubs: [{name: person, key: [id], from: [{table: crm.people, key: [id]}]}]
satellites: [{name: person, hub: person, from: crm.people, attributes: [name, city]}]",
    check: Some(check),
    ..Rule::HINT
};

pub fn unused<'a>(
    review: &Review<'a>,
    stage: plan::StageIx,
) -> impl Iterator<Item = &'a Name> + use<'a> {
    let stage = &review.plan.stages[stage];
    let staged = review.table(stage.owner).map_or(&[][..], |(_, table)| &table.columns);
    let pairs = staged.iter().zip(&stage.columns);
    pairs
        .filter(|(column, planned)| !planned.is_used && !column.identity)
        .map(|(column, _)| &column.name)
}

/// The parent that each row of the table is about, where that is clear.
pub fn described_by(review: &Review, index: plan::StageIx) -> Option<Parent> {
    let stage = &review.plan.stages[index];
    let (_, table) = review.table(stage.owner)?;
    let own = || review.fed_by(index).iter().filter(|(_, feed)| feed.is_own);
    let unique = own().find(|(_, feed)| is_unique(table, stage, &stage.key_columns(feed.key)));
    let (parent, feed) = unique
        .or_else(|| own().next().filter(|_| own().count() == 1 && table.primary_key.is_empty()))?;
    (feed.payload.is_empty() && own().filter(|(other, _)| other == parent).count() == 1)
        .then_some(*parent)
}

pub fn satellite_for(review: &Review, index: plan::StageIx) -> Option<(String, Edit)> {
    let stage = &review.plan.stages[index];
    let parent = review.parent(described_by(review, index)?);
    let attributes: Vec<_> = unused(review, index).cloned().map(Attribute::named).collect();
    let blank = review.new_satellite(parent, &stage.source, Some(stage.full_name.clone()));
    let label =
        format!("Add a satellite of `{}` with {}", parent.name(), listed(unused(review, index)));
    let derived = stage.query.is_some();
    (!attributes.is_empty()).then(|| (label, Edit::put(Satellite { attributes, derived, ..blank })))
}

fn check(review: &Review, findings: &mut Vec<Finding>) {
    // What an error keeps out of the plan may well use the rest.
    if !review.plan.problems.is_empty() {
        return;
    }
    let is_waived = |table: &Table| table.waive.contains_key(RULE.code);
    let begun = review.stages().filter(|(_, stage, table)| stage.is_used || is_waived(table));
    let begun: FxHashSet<&Name> = begun.map(|(_, stage, _)| &stage.source).collect();
    let mut stages = review.stages();
    for source in &review.model.sources {
        let is_untouched = source.tables.len() > 1 && !begun.contains(&source.name);
        if is_untouched {
            let message = format!(
                "Nothing loads from the {} tables of source `{}` yet.",
                source.tables.len(),
                source.name
            );
            findings.push(RULE.on(source.id, path![], message));
        }
        for (index, stage, table) in
            stages.by_ref().take(source.tables.len()).filter(|_| !is_untouched)
        {
            let name = &stage.full_name;
            if !stage.is_used {
                findings.push(RULE.on(
                    table.id,
                    path![],
                    format!("Nothing loads from table `{name}` yet."),
                ));
            } else if let Some(first) = unused(review, index).next() {
                let message = format!(
                    "The vault keeps no history of {} in `{name}`.",
                    listed(unused(review, index))
                );
                let at = path![
                    "columns",
                    table.columns.iter().position(|it| it.name == *first).unwrap_or(0)
                ];
                findings.push(RULE.on(table.id, at, message).fixes(satellite_for(review, index)));
            }
        }
    }
}
