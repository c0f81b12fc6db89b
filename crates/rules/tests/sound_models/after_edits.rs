//! What is kept from edit to edit never shows in a plan, a finding or the file.

use std::sync::Arc;

use fastrand::Rng;
use vaultwright_model::{DataType, Edit, Feed, Finding, Model, Settings, Table, Target, file};
use vaultwright_plan::{Plan, Planner};
use vaultwright_rules::Checker;

use crate::{random, sound_model};

/// Mostly of things that other entities' tables depend on.
fn edit(model: &Model, dice: &mut Rng) -> Option<Edit> {
    let entity = dice.choice(model.entities().collect::<Vec<_>>())?;
    let (source, table) = dice.choice(model.tables().collect::<Vec<_>>())?;
    let (mut table, name) = (Table::clone(table), format!("n{}", dice.u8(..4)));
    let column = dice.choice(&mut table.columns)?;
    match dice.u8(..9) {
        0 => return Some(Edit::rename(&entity, name)),
        1 => return Some(Edit::Remove(vec![entity.id()])),
        2 => {
            let (from, to) = (column.name.clone(), name.into());
            return Some(Edit::RenameColumn { table: table.id, from, to });
        }
        3 => {
            let target = *dice.choice(&[Target::Postgres, Target::Duckdb])?;
            let settings = random::Dice(dice.fork()).model().settings;
            return Some(Edit::Settings(Arc::new(Settings {
                target,
                ..Settings::clone(&settings)
            })));
        }
        4 => table.feed = if table.feed == Feed::Full { Feed::Delta } else { Feed::Full },
        5 => table.ordered_by = vec![column.name.clone()],
        6 => table.name = name.into(),
        _ => column.data_type = dice.choice([DataType::TEXT, DataType::Integer, DataType::Date])?,
    }
    Some(Edit::PutTable { source: source.name.clone(), table: table.into() })
}

#[test]
fn they_give_what_a_fresh_start_gives() {
    // A fix that adds an entity has a new id each time.
    let said = |all: Vec<Finding>| Vec::from_iter(all.into_iter().map(|it| (it.at, it.message)));
    for seed in 0..30 {
        let (mut model, mut dice) = (sound_model(seed, Target::Postgres), Rng::with_seed(seed));
        let (mut planner, mut checker, mut writer) =
            (Planner::default(), Checker::default(), file::Writer::default());
        for _ in 0..15 {
            let (plan, fresh) = (planner.plan(&model), Plan::of(&model));
            assert!(plan.objects().eq(fresh.objects()), "seed {seed}");
            let findings = vaultwright_rules::check(&model, &fresh);
            assert_eq!(said(checker.check(&model, &plan)), said(findings), "seed {seed}");
            assert_eq!(writer.write(&model), file::write(&model), "seed {seed}");
            edit(&model, &mut dice).into_iter().for_each(|edit| model.apply(edit));
        }
    }
}
