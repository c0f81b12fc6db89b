//! Random edits to a loaded vault. Once migrated, it must have lost no row, find no change in the
//! rows that it has, and take late rows as a vault does that had the new model all along.
//! `VAULTWRIGHT_SEEDS=20` tries more of them.

use std::sync::Arc;

use fastrand::Rng;
use vaultwright_change::{Difference, Impact};
use vaultwright_model::{
    Attribute, Column, DataType, Edit, Entity, ExtraColumn, History, HistoryMode, Id, Model, Name,
    Preset, Satellite, Settings, Slot, Table, Target, file,
};
use vaultwright_plan::{self as plan, Role};
use vaultwright_testbed::{EMULATED, engines};

use crate::migration::{migrate, model};
use crate::vault::Vault;

const MODES: [&str; 4] = [
    "{}",
    "{keys: sequence, history: end_dated}",
    "{recipe: automate_dv, history: end_dated}",
    "{keys: sequence, digests: hex}",
];
const FEEDS: [&str; 4] = [
    "ordered_by: seq, deleted_when: {column: op, equals: D},",
    "ordered_by: seq,",
    "deleted_when: {column: op, equals: D},",
    "feed: full,",
];
const COLUMNS: usize = 12;

fn first_model(mode: &str, feed: &str) -> String {
    let (sets, members) =
        if feed.contains("full") { ("", "") } else { (", delivers: sets", ", delivers: members") };
    format!(
        "settings: {mode}
sources:
  - name: s
    tables:
      - {{name: t, {feed} columns: [{{name: id}}, {{name: partner}}, {{name: seq, type: integer}}, {{name: op}},
          {{name: a, type: text(3)}}, {{name: b, type: integer}}, {{name: c, type: 'decimal(5,1)'}}, {{name: d, type: date}},
          {{name: k1}}, {{name: k2}}, {{name: m, type: integer}}, {{name: n}}]}}
hubs: [{{name: item, key: [id], from: [{{table: s.t, key: [id]}}]}}, {{name: partner, key: [partner]}}]
links: [{{name: owner, ends: [{{hub: item, driving: true}}, {{hub: partner}}], from: [{{table: s.t, keys: {{item: [id], partner: [partner]}}}}]}}]
satellites:
  - {{name: plain, hub: item, from: s.t, attributes: [a, b, c, d]}}
  - {{name: compared, link: owner, from: s.t, attributes: [d, a, b], hashdiff: false}}
  - {{name: sets, hub: item, from: s.t, child_key: [k1, k2], attributes: [m, n, a]{sets}}}
  - {{name: members, hub: item, from: s.t, child_key: [k1, k2], attributes: [n, m]{members}}}
  - {{name: owned, link: owner, from: s.t, kind: effectivity}}"
    )
}

/// No two rows conflict, since leaving a column out could rightly settle that.
fn batch(seq: usize, rng: &mut Rng) -> Vec<String> {
    let mut rows = Vec::new();
    for id in ["null", "'1'", "'2'", "'3'", "'4'", "'5'", "'6'", "'7'", "'8'"] {
        let mut pick = |values: [&'static str; 2]| values[usize::from(rng.u8(..4) == 0)];
        let values = [["'x'", "null"], ["1", "2"], ["1.5", "2"], ["'2024-01-31'", "null"]]
            .map(&mut pick)
            .join(", ");
        let start =
            format!("{id}, {}, {seq}, {}, {values}", pick(["'p'", "'q'"]), pick(["null", "'D'"]));
        for member in ["'u', 'v'", "'v', 'u'"] {
            let row = format!("{start}, {member}, {}, {}", pick(["1", "2"]), pick(["'y'", "'z'"]));
            rows.push(row + pick(["", "-"]));
        }
    }
    rows.retain(|row| !row.ends_with('-'));
    rows
}

fn loading(vault: &Vault, batches: &[Vec<String>]) -> String {
    let stage = &vault.plan.stages[0];
    let blanks = ", null".repeat(stage.staged.columns.len() - COLUMNS);
    let load = |rows: &Vec<String>| {
        let values: Vec<String> = rows.iter().map(|row| format!("({row}{blanks})")).collect();
        vault.staging(&[(&stage.full_name, &values.join(", "))]) + vault.script("load.sql")
    };
    batches.iter().map(load).collect()
}

fn edit_of_settings(model: &Model, rng: &mut Rng) -> Edit {
    let mut settings = Settings::clone(&model.settings);
    match rng.u8(..4) {
        0 => settings.naming.preset = Preset::ALL[rng.usize(..Preset::ALL.len())],
        1 => settings.history = [HistoryMode::InsertOnly, HistoryMode::EndDated][rng.usize(..2)],
        2 => settings.end_dating.far_end ^= true,
        _ => drop(settings.extra_columns.insert(ExtraColumn::LoadId)),
    }
    Edit::Settings(settings.into())
}

fn edit_of_table(model: &Model, name: Name, rng: &mut Rng) -> Edit {
    let mut table = Table::clone(&model.sources[0].tables[0]);
    match rng.u8(..6) {
        0 => table.name = name,
        1 => table.columns[4].data_type = DataType::Text(Some(20)),
        2 => table.columns[6].data_type = DataType::Decimal { precision: 12, scale: 3 },
        3 => table.columns[rng.choice([5, 10]).unwrap()].data_type = DataType::TEXT,
        _ => {
            let from = table.columns[rng.usize(..COLUMNS)].name.clone();
            return Edit::RenameColumn { table: table.id, from, to: name };
        }
    }
    Edit::PutTable { source: "s".into(), table: table.into() }
}

fn edit_of_satellite(model: &Model, name: Name, rng: &mut Rng) -> Edit {
    let described: Vec<_> =
        model.satellites.iter().filter(|it| !it.attributes.is_empty()).collect();
    let mut satellite = Satellite::clone(described[rng.usize(..described.len())]);
    let (attributes, mut edits) = (&mut satellite.attributes, Vec::new());
    let place = rng.usize(..attributes.len());
    match rng.u8(..14) {
        0..=2 if attributes.len() > 1 => drop(attributes.remove(place)),
        3..=4 => {
            let mut table = Table::clone(&model.sources[0].tables[0]);
            table.columns.push(Column::new(name.clone(), DataType::TEXT));
            edits.push(Edit::PutTable { source: "s".into(), table: table.into() });
            attributes.insert(rng.usize(..=attributes.len()), Attribute::named(name));
        }
        5..=6 => {
            let column = attributes[place].source_column().clone();
            attributes[place].name = name;
            attributes[place].set_source_column(column);
        }
        7 => rng.shuffle(attributes),
        8 => attributes[place].in_hashdiff = false,
        9 => satellite.hashdiff ^= true,
        10..=11 => satellite.child_key.reverse(),
        12 if described.len() > 3 => return Edit::Remove(vec![satellite.id]),
        _ => (satellite.id, satellite.name) = (Id::fresh(), name),
    }
    Edit::All([edits, vec![Edit::put(satellite)]].concat())
}

/// As the editor makes them, so that it records each `was`.
fn edit(history: &mut History, rng: &mut Rng) {
    let (model, name) = (history.model().clone(), Name::from(format!("n{}", rng.u32(..))));
    let entities: Vec<Entity> = model.entities().collect();
    let edit = match rng.u8(..12) {
        0..=1 => Edit::rename(&entities[rng.usize(..entities.len())], name),
        2 => {
            let [one, other] =
                [0, 1].map(|index| Entity::Satellite(model.satellites[index].clone()));
            Edit::All(vec![
                Edit::rename(&one, other.name().clone()),
                Edit::rename(&other, one.name().clone()),
            ])
        }
        3..=4 => edit_of_settings(&model, rng),
        5..=6 => edit_of_table(&model, name, rng),
        _ => edit_of_satellite(&model, name, rng),
    };
    history.apply(edit);
}

fn quoted(table: &plan::Table) -> String {
    format!("vault.\"{}\"", table.object.name)
}

fn sizes<'a>(vault: &Vault, tables: impl Iterator<Item = &'a plan::Table>) -> Vec<String> {
    let counts = tables
        .enumerate()
        .map(|(index, it)| format!("select {index}, count(*) from {}", quoted(it)));
    vault.rows(&counts.collect::<Vec<_>>().join(" union all "))
}

/// What makes a version. Without an order, an edit leaves repeats behind, so only the present counts.
fn versions(vault: &Vault, satellite: &plan::Satellite) -> Vec<String> {
    let view = if satellite.order.is_empty() { &satellite.current } else { &satellite.history };
    let shown = view.columns.iter().filter(|column| match column.role {
        Role::Attribute(index) => satellite.attributes[index].in_hashdiff,
        Role::System(slot) => slot == Slot::IsActive || !satellite.order.is_empty(),
        _ => true,
    });
    let names: Vec<String> = shown.map(|column| format!("\"{}\"", column.name)).collect();
    vault.rows(&format!("select {} from {}", names.join(", "), quoted(view)))
}

fn check(target: Target, mode: &str, feed: &str, seed: u64) {
    println!("{feed} on {target:?}, seed {seed}, settings {mode}");
    let mut rng = Rng::with_seed(seed);
    let first = first_model(mode, feed);
    let (mut vault, mut history) = (Vault::new(target, &first), History::new(model(&first)));
    let founders: Vec<Id> = history.model().satellites.iter().map(|it| it.id).collect();
    let loaded = [2, 4, 6, 8].map(|seq| batch(seq, &mut rng));
    vault.run(&(loading(&vault, &loaded) + vault.script("audit.sql")));
    for _ in 0..2 {
        let old = Arc::clone(history.model());
        for _ in 0..10 {
            edit(&mut history, &mut rng);
            if vaultwright_sql::migrate(&Difference::between(&old, history.model()), target)
                .is_err()
            {
                history.undo();
            }
        }
        history.issue();
        let new = Arc::clone(history.model());
        let difference = Difference::between(&old, &new);
        difference.changes.iter().for_each(|change| println!("  {change}"));
        let is_same_version = difference.old.fingerprint() == difference.new.fingerprint();
        assert_eq!(difference.impact() <= Some(Impact::Safe), is_same_version);

        // The log grows in any case, and a new satellite sets rows aside for itself.
        let is_grown = difference.changes.iter().any(|it| it.is_new);
        let grows = |it: &plan::Table| {
            it.column("load_no").is_some() || (is_grown && it.column(Slot::RejectDigest).is_some())
        };
        let kept = || difference.tables.iter().filter(|it| !grows(&it.new));
        let before = sizes(&vault, kept().map(|it| &it.old));
        let drops = migrate(&mut vault, &old, &new);
        assert_eq!(sizes(&vault, kept().map(|it| &it.new)), before, "no row is lost");
        let again = if feed.contains("ordered") { &loaded[..] } else { &loaded[3..] };
        vault.run(&(drops + &loading(&vault, again)));
        assert_eq!(sizes(&vault, kept().map(|it| &it.new)), before, "no false version");
    }

    let late = [5, 3, 7].map(|seq| batch(seq, &mut rng));
    vault.run(&loading(&vault, &late));
    assert_eq!(vault.faults(), [""; 0]);
    let fresh = Vault::new(target, file::write(history.model()).trim_start_matches("format: 1"));
    fresh.run(&loading(&fresh, &[&loaded[..], &late].concat()));
    let pairs = vault.plan.satellites.iter().zip(&fresh.plan.satellites);
    for (migrated, born) in pairs.filter(|(it, _)| founders.contains(&it.id)) {
        let wanted = versions(&fresh, born);
        assert!(!wanted.is_empty());
        assert_eq!(versions(&vault, migrated), wanted, "{}", born.name);
    }
}

/// Each seed covers the four feeds, each in another mode.
fn check_engine(engine: usize) {
    let Some(&target) = engines().get(engine) else { return };
    // An emulator is slow.
    let count = if EMULATED.is_some() { 1 } else { FEEDS.len() };
    for seed in 0..crate::vault::seeds(1) {
        for (index, feed) in FEEDS.iter().enumerate().take(count) {
            let mode = MODES[(seed + index + engine) % MODES.len()];
            check(target, mode, feed, (8 * seed + 4 * engine + index) as u64);
        }
    }
}

#[test]
fn on_the_first_engine() {
    check_engine(0);
}

#[test]
fn on_the_second_engine() {
    check_engine(1);
}
