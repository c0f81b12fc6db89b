//! The two readers of recipes, bytes and SQL, must agree on real engines.

use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;
use vaultwright_hash::lab::{Sample, hasher_for};
use vaultwright_hash::{Gap, KNOBS, Output};
use vaultwright_model::recipe::Rules;
use vaultwright_model::{Algorithm, DigestForm, Model, Recipe, Settings, Target, file};
use vaultwright_rows::{Options, Sheet, Spelling, write};
use vaultwright_sql::{digest_query, generate};
use vaultwright_testbed::{Database, EMULATED, engines, generated};

const MODEL: &str = r#"
format: 1
name: Recipes
sources:
  - name: s
    tables:
      - name: t
        filter: [{column: b, not_equals: skip}]
        columns:
          - {name: n, type: integer}
          - {name: a, type: text(30)}
          - {name: b, type: text}
          - {name: amount, type: "decimal(12,2)"}
          - {name: flag, type: boolean}
          - {name: day, type: date}
          - {name: clock, type: time}
          - {name: moment, type: timestamp}
          - {name: instant, type: timestamptz}
          - {name: uid, type: uuid}
          - {name: raw, type: text}
        computed:
          - {name: cut, as: "default(trim(substring(concat(a, '-', b), 2, 3)), b)"}
          - {name: parsed_day, as: "to_date(raw, 'DD.MM.YYYY')"}
          - {name: parsed_number, as: "to_number(raw, '1.234,56')", type: "decimal(8,2)"}
hubs:
  - {name: item, key: [n], from: [{table: s.t, key: [n]}]}
  - {name: one, key: [a]}
  - {name: two, key: [region, a, b], case_sensitive: true}
  - {name: typed, key: [amount, flag, moment], from: [{table: s.t, key: [amount, flag, moment]}]}
  - {name: joined, key: [ab], from: [{table: s.t, key: [{concat: [a, b]}]}]}
links:
  - name: pair
    ends: [{hub: one}, {hub: two}]
    child_key: [day]
    from: [{table: s.t, keys: {one: [b], two: [{value: eu}, a, b]}}]
satellites:
  - {name: texts, hub: item, from: s.t, attributes: [b, a, cut]}
  - {name: single, hub: one, from: s.t, attributes: [a]}
  - {name: types, hub: item, from: s.t, attributes: [moment, amount, flag, day, clock, instant, uid]}
  - {name: days, hub: item, from: s.t, attributes: [parsed_day]}
  - {name: numbers, hub: item, from: s.t, attributes: [parsed_number]}
"#;

/// Letters whose case depends on the locale, such as `ß`, are left out.
const PIECES: [&str; 24] = [
    "a", "A", "é", "Ж", "😀", " ", " ", "|", "||", "^", "^^", "~", "\\", "\"", "'", "\n", "\t",
    "\r", ";", "-", "NULL", "\u{a0}", "skip", "0",
];
const TYPED: [&[&str]; 8] = [
    &["0", "10.5", "-0.05", "100", "9999999999.99"],
    &["true", "false"],
    &["2024-02-29", "0987-01-02"],
    &["00:00:00", "13:05:10.25"],
    &["2024-01-30 13:00:00", "1969-12-31 23:59:59.999999"],
    &["2024-07-01 01:00:00.5+05:30", "2024-01-31 13:05:00+00"],
    &["0E984725-C51C-4BF4-9960-E1C80E27ABA0"],
    &[
        "29.02.2024",
        "30.02.2024",
        " 01.12.2023 ",
        "1.234,5",
        "12,345",
        "-7",
        "1234567",
        "12.34",
        " ",
    ],
];

type Row = Vec<Option<String>>;

fn random_rows(random: &mut Rng) -> Vec<Row> {
    let row = |number: usize| {
        let mut row = vec![number.to_string()];
        for _ in 0..2 {
            row.push(
                (0..random.usize(..4)).map(|_| PIECES[random.usize(..PIECES.len())]).collect(),
            );
        }
        row.extend(TYPED.map(|values| values[random.usize(..values.len())].to_owned()));
        let kept = |(at, value)| (at == 0 || random.u8(..4) > 0).then_some(value);
        row.into_iter().enumerate().map(kept).collect()
    };
    let only_number = [Some("0".into())].into_iter().chain(vec![None; 10]).collect();
    (1..80).map(row).chain([only_number]).collect()
}

fn model(target: Target, recipe: Recipe, random: &mut Rng) -> Model {
    let algorithm = Algorithm::ALL[random.usize(..3)];
    let digests = if random.bool() { DigestForm::Bytes } else { DigestForm::Hex };
    let settings = Settings { target, recipe, algorithm, digests, ..Settings::default() };
    Model { settings: Arc::new(settings), ..file::read(MODEL).unwrap() }
}

fn random_rules(random: &mut Rng) -> Rules {
    let mut rules = Rules::PORTABLE;
    for knob in &KNOBS {
        if random.u8(..3) > 0 {
            (knob.choices[random.usize(..knob.choices.len())].set)(&mut rules);
        }
    }
    rules
}

fn recipes(target: Target, random: &mut Rng, count: usize) -> Vec<Recipe> {
    let named = Recipe::NAMED.map(|(_, recipe)| recipe);
    let possible =
        std::iter::repeat_with(|| random_rules(random)).filter(|it| it.beyond(target).is_none());
    named.into_iter().chain(possible.take(count).map(Recipe::Custom)).collect()
}

fn previewed(model: &Model, rows: &[Row]) -> Sample {
    let hasher = hasher_for(model, "s.t", &[]).unwrap();
    assert_eq!(hasher.plan.problems.len(), 0, "{:?}", hasher.plan.problems);
    let mut text = String::new();
    for row in rows {
        for value in row {
            write::cell(&mut text, value.as_deref(), ',');
            text.push(',');
        }
        text.replace_range(text.len() - 1.., "\n");
    }
    let options = Options { header_line: Some(0), separator: Some(','), ..Options::default() };
    let sheet = Rc::new(Sheet::read(text.as_bytes(), &options, &[]).unwrap());
    let mut sample = Sample::start(hasher, sheet, Spelling::default()).unwrap();
    while sample.advance().unwrap().is_some() {}
    sample
}

fn script(sample: &Sample, name: &str) -> String {
    let scripts = generate(&sample.hasher.plan, sample.hasher.plan.settings.target);
    generated(&scripts.into_iter().find(|script| script.name == name).unwrap().text)
}

fn staged(target: Target, sample: &Sample, rows: &[Row]) -> Database {
    let literal = |value: &Option<String>| match value {
        None => "NULL".into(),
        Some(text) if text.contains('\r') => {
            format!("'{}'", text.replace('\'', "''").replace('\r', "' || chr(13) || '"))
        }
        Some(text) => format!("'{}'", text.replace('\'', "''")),
    };
    let tuple = |row: &Row| format!("({})", row.iter().map(literal).collect::<Vec<_>>().join(", "));
    let tuples = rows.iter().map(tuple).collect::<Vec<_>>().join(",\n");
    let database = Database::new(target);
    database.run(&script(sample, "sources.sql")).unwrap();
    database.run(&format!("INSERT INTO s.t VALUES {tuples};")).unwrap();
    database
}

/// The first column of each query's rows, after the query's number.
fn digests(database: &Database, queries: impl Iterator<Item = String>) -> Vec<Row> {
    if EMULATED.is_some() {
        let rows = |(at, query): (usize, String)| {
            let rows = database.query(&generated(&(query + ";")));
            rows.into_iter().map(move |row| vec![Some(at.to_string()), row[0].clone()])
        };
        return queries.enumerate().flat_map(rows).collect();
    }
    // At once, since a client takes long to start.
    let numbered = |(at, query)| format!("SELECT {at} AS output, q.digest FROM ({query}) q");
    database.query(&queries.enumerate().map(numbered).collect::<Vec<_>>().join("\nUNION ALL "))
}

#[test]
fn bytes_and_sql_agree_under_random_recipes() {
    for target in engines() {
        let mut random = Rng::with_seed(7);
        let rows = random_rows(&mut random);
        let first = previewed(&model(target, Recipe::Portable, &mut random), &rows);
        let database = staged(target, &first, &rows);
        if target == Target::Postgres {
            database.run("CREATE EXTENSION pgcrypto;").unwrap();
        }
        for recipe in recipes(target, &mut random, if EMULATED.is_some() { 6 } else { 30 }) {
            let sample = previewed(&model(target, recipe.clone(), &mut random), &rows);
            let (hasher, lines) = (&sample.hasher, sample.lines(0..rows.len()));
            let query = |it: &Output| {
                digest_query(&hasher.plan, hasher.stage, "digest", &it.method).unwrap()
            };
            let mut found = digests(&database, hasher.outputs.iter().map(query));
            let mut unconverted = 0;
            for (at, output) in hasher.outputs.iter().enumerate() {
                for line in &lines {
                    let wanted = match &line.digests[at] {
                        Ok(digest) => [Some(at.to_string()), Some(digest.clone())],
                        Err(gap) => {
                            unconverted += usize::from(*gap == Gap::BadValue);
                            continue;
                        }
                    };
                    let place = found.iter().position(|row| *row == wanted).unwrap_or_else(|| {
                        panic!(
                            "{target:?} lacks {} of {:?} under {recipe:?}",
                            output.name, line.values
                        )
                    });
                    found.swap_remove(place);
                }
            }
            assert_eq!(found.len(), unconverted, "{target:?} filters other rows");
        }
    }
}

#[test]
fn loads_are_sound_and_repeatable_under_any_recipe() {
    for target in engines() {
        let mut random = Rng::with_seed(11);
        let mut rows = random_rows(&mut random);
        // datavault4dbt drops the first of these from a whole input, so a link's key would not
        // follow from its hubs' keys, and verify.sql says so.
        for value in rows.iter_mut().flatten().flatten() {
            value.retain(|letter| !letter.is_control());
        }
        for recipe in recipes(target, &mut random, 3) {
            let sample = previewed(&model(target, recipe.clone(), &mut random), &rows);
            let database = staged(target, &sample, &rows);
            database.run(&script(&sample, "create.sql")).unwrap();
            let sizes = || {
                database
                    .run(&script(&sample, "load.sql"))
                    .unwrap_or_else(|it| panic!("{recipe:?}: {it}"));
                let count = |(_, table): (_, &vaultwright_plan::Table)| {
                    format!("(SELECT count(*) FROM vault.{}) AS {0}", table.object.name)
                };
                let counts: Vec<String> = sample.hasher.plan.loaded_tables().map(count).collect();
                database.query(&format!("SELECT {}", counts.join(", ")))
            };
            assert_eq!(sizes(), sizes(), "{target:?} {recipe:?}");
            let faults =
                database.query(script(&sample, "verify.sql").trim_end().trim_end_matches(';'));
            assert_eq!(faults, Vec::<Row>::new(), "{target:?} {recipe:?}");
        }
    }
}
