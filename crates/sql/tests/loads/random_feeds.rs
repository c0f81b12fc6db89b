//! Random feeds, cut into random batches, shuffled, repeated and backed out, against the truth.
//! `VAULTWRIGHT_SEEDS=100` tries more of them.

use fastrand::Rng;
use vaultwright_model::Target;
use vaultwright_testbed::{EMULATED, engines};

use crate::truth::{Feed, Pattern, Row, Truth, shown};
use crate::vault::Vault;

const LOADS: u8 = 5;
const KEYS: u8 = 30;

const MODES: [&str; 4] = [
    "{}",
    "{keys: sequence, history: end_dated}",
    "{history: end_dated, empty_rows: true, digests: hex, algorithm: md5, extra_columns: [applied_date, load_id],
      end_dating: {tick_before: true, far_end: true, far_start: true}}",
    "{keys: sequence, empty_rows: true}",
];

fn satellites(feed: Feed) -> Vec<(&'static str, Pattern, String)> {
    let multi = |delivers| match feed.full {
        true => "hub: item, child_key: [kind], attributes: [value]".into(),
        false => format!("hub: item, child_key: [kind], attributes: [value], delivers: {delivers}"),
    };
    let mut all = vec![
        ("plain", Pattern::Plain, "hub: item, attributes: [value]".into()),
        ("compared", Pattern::Plain, "hub: item, attributes: [value], hashdiff: false".into()),
        ("sets", Pattern::Sets, multi("sets")),
        ("status", Pattern::Status, "hub: item, kind: status".into()),
        ("pairs", Pattern::Effectivity, "link: pair, kind: effectivity".into()),
        ("driven", Pattern::Driven, "link: owner, kind: effectivity".into()),
    ];
    all.extend((!feed.full).then(|| ("members", Pattern::Members, multi("members"))));
    all
}

fn model(feed: Feed, mode: &str) -> String {
    let options = [
        (feed.full, "feed: full,"),
        (feed.ordered, "ordered_by: seq,"),
        (feed.batched, "batch_column: batch,"),
        (feed.deletes, "deleted_when: {column: op, equals: D},"),
    ];
    let options: String = options.iter().filter(|it| it.0).map(|it| it.1).collect();
    let satellites: String = satellites(feed)
        .iter()
        .map(|(name, _, rest)| format!("  - {{name: {name}, from: src.t, {rest}}}\n"))
        .collect();
    format!(
        "settings: {mode}
sources:
  - name: src
    tables:
      - {{name: t, {options} columns: [{{name: id}}, {{name: partner}}, {{name: kind}}, {{name: value, type: integer}},
          {{name: seq, type: date}}, {{name: batch, type: integer}}, {{name: op}}]}}
hubs:
  - {{name: item, key: [id], from: [{{table: src.t, key: [id]}}]}}
  - {{name: partner, key: [partner]}}
links:
  - {{name: pair, ends: [{{hub: item}}, {{hub: partner}}], from: &feed [{{table: src.t, keys: {{item: [id], partner: [partner]}}}}]}}
  - {{name: owner, ends: [{{hub: item, driving: true}}, {{hub: partner}}], from: *feed}}
satellites:
{satellites}"
    )
}

fn random_rows(feed: Feed, batch: u8, rng: &mut Rng) -> Vec<Row> {
    let mut cell = |values: u8| Some(rng.u8(1..=values)).filter(|_| rng.u8(..12) > 0);
    let mut rows = Vec::new();
    for id in (1..=KEYS).map(Some).chain([None]) {
        for _ in 0..[0, 0, 1, 1, 1, 1, 2, 3][usize::from(cell(7).unwrap_or(0))] {
            let seq = cell(6).filter(|_| feed.ordered);
            let is_delete = feed.deletes && cell(4) == Some(1);
            rows.push(Row {
                id,
                partner: cell(2),
                kind: cell(2),
                value: cell(2),
                seq,
                batch,
                is_delete,
            });
        }
    }
    rows.extend_from_within(..rows.len() / 8);
    rows
}

/// With a batch column, staging keeps earlier batches, and new ones come in any order.
fn random_loads(feed: Feed, rng: &mut Rng) -> Vec<Vec<Row>> {
    let mut batches: Vec<u8> = (1..=2 * LOADS).collect();
    // A correction is whatever has the later batch, so these stay in order where they can correct.
    if !feed.ordered {
        rng.shuffle(&mut batches);
    }
    let mut staged = Vec::new();
    let load = |batches: &[u8]| {
        if !feed.batched {
            staged.clear();
        }
        for batch in &batches[..if feed.batched { rng.usize(1..=2) } else { 1 }] {
            let mut rows = random_rows(feed, if feed.batched { *batch } else { 0 }, rng);
            if rng.u8(..10) == 0 {
                rows.iter_mut().for_each(|row| row.id = None);
            }
            staged.extend(rows);
        }
        rng.shuffle(&mut staged);
        staged.clone()
    };
    batches.chunks(2).map(load).collect()
}

/// What is staged if a load starts too soon: its new batches still lack some keys' only rows.
fn without_stragglers(rows: &[Row], earlier: &[Row]) -> Vec<Row> {
    let is_late = |row: &Row| {
        let has_sibling =
            rows.iter().any(|it| (it.id, it.batch) == (row.id, row.batch) && it != row);
        row.id.is_some_and(|id| id % 3 == 0) && !has_sibling && !earlier.contains(row)
    };
    rows.iter().filter(|row| !is_late(row)).cloned().collect()
}

fn values(rows: &[Row]) -> String {
    let cell = |cell: Option<u8>, before: &str| {
        cell.map_or("null".into(), |number| format!("'{before}{number}'"))
    };
    let row = |row: &Row| {
        let [id, partner, kind, value] =
            [row.id, row.partner, row.kind, row.value].map(|it| cell(it, ""));
        let op = if row.is_delete { "'D'" } else { "null" };
        format!(
            "({id}, {partner}, {kind}, {value}, {}, {}, {op})",
            cell(row.seq, "2024-01-0"),
            row.batch
        )
    };
    rows.iter().map(row).collect::<Vec<_>>().join(", ")
}

fn history_query(feed: Feed, name: &str, pattern: Pattern, key: &str) -> String {
    let link = if pattern == Pattern::Driven { "owner" } else { "pair" };
    let (partner, joins) = match pattern {
        Pattern::Effectivity | Pattern::Driven => (
            "p.partner",
            format!(
                "join vault.link_{link} using ({key}_{link}) join vault.hub_partner p using ({key}_partner)"
            ),
        ),
        _ => ("null", String::new()),
    };
    let kind = if matches!(pattern, Pattern::Sets | Pattern::Members) { "s.kind" } else { "null" };
    let value = if matches!(pattern, Pattern::Plain | Pattern::Sets | Pattern::Members) {
        "s.value"
    } else {
        "cast(null as bigint)"
    };
    let start = match feed {
        Feed { ordered: true, .. } => "cast(extract(day from s.dv_valid_from) as bigint)",
        Feed { batched: true, .. } => "s.dv_valid_from",
        _ => {
            "(select max(cast(load_id as bigint)) from vault.load_log where load_dts = s.dv_valid_from)"
        }
    };
    format!(
        "select '{name}', h.id, {partner}, {kind}, s.dv_version, s.dv_is_active, {value}, {start}
         from vault.sat_{name}_history s {joins} join vault.hub_item h using ({key}_item)"
    )
}

fn check(feed: Feed, target: Target, mode: &str, seed: u64) {
    println!("{feed:?} on {target:?}, seed {seed}, settings {mode}");
    let mut rng = Rng::with_seed(seed);
    let vault = Vault::new(target, &model(feed, mode));
    let loads = random_loads(feed, &mut rng);
    let load = |rows: &[Row], number: usize| {
        let id = vault.passing("load_id", &number.to_string());
        id + &vault.staging(&[("src.t", &values(rows))]) + vault.script("load.sql")
    };
    let delivery = |(number, rows): (usize, &Vec<Row>)| {
        let earlier = loads[..number].last().map_or(&[][..], Vec::as_slice);
        let is_cut = feed.batched && number % 2 == 1;
        let first = is_cut.then(|| load(&without_stragglers(rows, earlier), number));
        first.unwrap_or_default() + &load(rows, number)
    };
    let mut script: Vec<String> = loads.iter().enumerate().map(delivery).collect();
    let mistake = load(&random_rows(feed, 99, &mut rng), 99) + vault.script("undo.sql");
    script.insert(rng.usize(..=script.len()), mistake);
    vault.run(&script.concat());
    let sizes = vault.sizes();
    vault.run(&load(&loads[loads.len() - 1], 100));
    assert_eq!(vault.sizes(), sizes, "a rerun adds nothing");
    assert_eq!(vault.faults(), [""; 0]);

    let key = if mode.contains("sequence") { "sqn" } else { "hk" };
    let (mut queries, mut history, mut set_aside) = (Vec::new(), Vec::new(), Vec::new());
    for (name, pattern, _) in satellites(feed) {
        let truth = Truth::of(feed, pattern, &loads);
        queries.push(history_query(feed, name, pattern, key));
        history.extend(truth.history().iter().map(|line| format!("{name} {line}")));
        set_aside.extend(truth.set_aside.iter().map(|(row, reason)| {
            format!(
                "sat_{name} {reason} {}",
                [row.id, row.partner, row.kind, row.value].map(shown).join(" ")
            )
        }));
    }
    assert_same(vault.rows(&queries.join(" union all ")), history);
    let rejects = "select dv_target, dv_reason, id, partner, kind, value from vault.reject_src_t";
    assert_same(vault.rows(rejects), set_aside);
}

#[track_caller]
fn assert_same(got: Vec<String>, mut wanted: Vec<String>) {
    wanted.sort();
    assert!(wanted.len() > 20, "the feed is too tame to show anything");
    let only_in = |these: &[String], those: &[String]| {
        these.iter().filter(|it| !those.contains(it)).take(12).cloned().collect::<Vec<_>>()
    };
    assert!(
        got == wanted,
        "surplus: {:#?}\nmissing: {:#?}",
        only_in(&got, &wanted),
        only_in(&wanted, &got)
    );
}

/// Each seed covers all four modes: two on each engine.
fn check_feed(feed: Feed) {
    for seed in 0..crate::vault::seeds(1) {
        for (index, mode) in MODES.iter().enumerate() {
            let turn = seed + index + usize::from(feed.deletes || feed.full);
            // An emulator is slow, so it takes one mode for each feed.
            let own = usize::from(feed.ordered || feed.full)
                + 2 * usize::from(feed.batched != feed.deletes);
            if EMULATED.is_some() && index != (own + seed) % MODES.len() {
                continue;
            }
            check(feed, engines()[turn % engines().len()], mode, (4 * seed + index) as u64);
        }
    }
}

macro_rules! feeds {
    ($($name:ident: $($trait:ident)*;)*) => {$(
        #[test]
        fn $name() {
            check_feed(Feed { $($trait: true,)* ..Feed::default() });
        }
    )*};
}

feeds! {
    plain_delta: ;
    delta_with_deletes: deletes;
    ordered_delta: ordered;
    ordered_delta_with_deletes: ordered deletes;
    kept_batches_with_deletes: batched deletes;
    kept_ordered_batches: batched ordered;
    full_snapshots: full;
    kept_snapshots: full batched;
}
