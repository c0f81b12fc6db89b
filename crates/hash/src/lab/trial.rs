//! Digests for rows that no model uses yet.

use std::sync::Arc;

use vaultwright_model::{
    Attribute, Edit, Hub, HubFeed, KeyPart, KeySource, Model, Name, Satellite,
};
use vaultwright_plan::Plan;

use crate::Hasher;

/// The hasher of the table `SOURCE.TABLE`. If the table feeds nothing, it is a trial: one key of
/// the `key` columns, else of the primary key or first column, and one hashdiff of the others.
pub fn hasher_for(model: &Model, table: &str, key: &[Name]) -> Option<Hasher> {
    let of = |model: &Model| {
        let plan = Plan::of(model);
        plan.stage_named(table).map(|stage| Hasher::new(Arc::new(plan), stage))
    };
    let hasher = of(model)?;
    if !hasher.outputs.is_empty() {
        return Some(hasher);
    }
    let trial = trial_model(model, table, key).as_ref().and_then(of);
    Some(Hasher { is_trial: true, ..trial.unwrap_or(hasher) })
}

fn trial_model(model: &Model, full_name: &str, key: &[Name]) -> Option<Model> {
    let (source, table) = model.table(full_name)?;
    let columns: Vec<Name> = table.columns.iter().map(|column| column.name.clone()).collect();
    let known = |names: &[Name]| names.iter().filter(|it| columns.contains(it)).cloned().collect();
    let choices: [Vec<Name>; 3] = [known(key), known(&table.primary_key), columns.get(..1)?.into()];
    let key = choices.into_iter().find(|key| !key.is_empty())?;
    let mut trial = Model { settings: model.settings.clone(), ..Model::default() };
    trial.apply(Edit::PutTable { source: source.name.clone(), table: table.clone() });
    trial.apply(Edit::put(Hub {
        name: "key".into(),
        key: key.iter().cloned().map(KeyPart::named).collect(),
        from: vec![HubFeed {
            table: full_name.into(),
            key: key.iter().cloned().map(KeySource::Column).collect(),
        }],
        ..Hub::default()
    }));
    trial.apply(Edit::put(Satellite {
        name: "row".into(),
        hub: Some("key".into()),
        from: Some(full_name.into()),
        attributes: columns
            .into_iter()
            .filter(|it| !key.contains(it))
            .map(Attribute::named)
            .collect(),
        ..Satellite::default()
    }));
    Some(trial)
}
