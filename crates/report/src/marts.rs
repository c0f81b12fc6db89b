//! The dictionary's entries for PITs, bridges, dimensions and facts. A copied column has the
//! sources of its original, so lineage runs from a source column to the mart.

use rustc_hash::FxHashMap;
use vaultwright_model::{Kind, Slot};
use vaultwright_plan::{Column, Level, Mart, MartShape, Object, Plan, Role, Shown};

use crate::dictionary::{Entry, Field};

fn purpose(mart: &Mart, column: &Column, shown: Shown) -> Option<&'static str> {
    Some(match (shown, column.role) {
        (Shown::Picked(..), _) if mart.kind == Kind::Pit => "Points at the row that held",
        (Shown::DimensionRow(_), _) => "The dimension's row that held at its time",
        (_, Role::System(Slot::DimensionKey)) => "Key of this row",
        (_, Role::System(Slot::SnapshotDate)) => "The day at whose end it held, UTC",
        (_, Role::System(Slot::ValidFrom)) => "Start of its period, UTC",
        (_, Role::System(Slot::ValidTo)) => "End of its period, or NULL",
        (_, Role::System(Slot::CurrentFlag)) => "Whether it has no end",
        (_, Role::System(Slot::FactTime)) => "When it happened, UTC",
        _ => return None,
    })
}

fn kept(level: &Level) -> String {
    let count = level.keep.map_or("all".into(), |keep| format!("the newest {keep}"));
    format!("{} keeps {count} {} snapshots.", level.table.object.name, level.period.word())
}

pub fn add<'a>(plan: &'a Plan, entries: &mut Vec<Entry<'a>>) {
    let mut positions: FxHashMap<&Object, usize> =
        entries.iter().enumerate().map(|(index, it)| (&it.table.object, index)).collect();
    for mart in &plan.marts {
        let field = |(column, shown): (&'a Column, Shown)| {
            let original = plan.copied_from(mart, shown).and_then(|(table, role)| {
                let fields = &entries[*positions.get(&table.object)?].fields;
                Some((table, fields.iter().find(|it| it.column.role == role)?))
            });
            Field {
                column,
                purpose: purpose(mart, column, shown)
                    .or(original.map(|it| it.1.purpose))
                    .unwrap_or_default(),
                is_key: original.is_some_and(|it| it.1.is_key),
                is_personal: original.is_some_and(|it| it.1.is_personal),
                sources: original.map(|it| it.1.sources.clone()).unwrap_or_default(),
                copy_of: original
                    .map(|(table, it)| format!("{}.{}", table.object.name, it.column.name)),
            }
        };
        let mut read: Vec<&Object> = plan.read_by(mart).into_iter().map(|it| &it.object).collect();
        if let MartShape::Fact(fact) = &mart.shape {
            read.extend(fact.dimensions.iter().map(|(_, it)| &plan.marts[*it].table.object));
        }
        let mut read: Vec<usize> =
            read.into_iter().filter_map(|it| positions.get(it).copied()).collect();
        read.sort_unstable();
        read.dedup();
        let (family, kind) = match mart.kind {
            Kind::Pit => ("assistance", "PIT"),
            Kind::Bridge => ("assistance", "Bridge"),
            Kind::Dimension if mart.has_history() => ("star", "Type-2 dimension"),
            Kind::Dimension => ("star", "Current dimension"),
            _ => ("star", "Fact"),
        };
        let upkeep =
            if mart.is_stored { "Each load keeps it up to date." } else { "It is a view." };
        let entry = Entry {
            id: mart.id,
            family,
            kind,
            name: &mart.name,
            table: &mart.table,
            points_at: read.into_iter().map(|it| (String::new(), entries[it].id)).collect(),
            notes: [upkeep.to_owned()].into_iter().chain(mart.levels().iter().map(kept)).collect(),
            fields: mart.columns().map(field).collect(),
        };
        positions.insert(&mart.table.object, entries.len());
        entries.push(entry);
    }
}
