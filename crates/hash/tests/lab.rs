use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

use vaultwright_editing::change_entity;
use vaultwright_hash::lab::{Observation, Sample, hasher_for};
use vaultwright_hash::{Explanation, KNOBS, digest};
use vaultwright_model::recipe::Rules;
use vaultwright_model::{Algorithm, Model, Recipe, Settings, Target, file};
use vaultwright_rows::{Options, Sheet, Spelling};

const SOURCES: &str = r#"
format: 1
name: Lab
sources:
  - name: s
    tables:
      - name: t
        columns: [{name: k}, {name: b}, {name: a}, {name: n, type: "decimal(9,2)"}, {name: at, type: timestamp}]
  - {name: other, tables: [{name: t, columns: [{name: k}]}]}
hubs:
  - {name: h, key: [k], from: [{table: s.t, key: [k]}, {table: other.t, key: [k]}]}
"#;
const SATELLITE: &str = "satellites: [{name: d, hub: h, from: s.t, attributes: [b, a, n]}]";
const LINK: &str = "  - {name: g, key: [b]}
links: [{name: l, ends: [{hub: h, driving: true}, {hub: g}], from: [{table: s.t, keys: {h: [k], g: [b]}}]}]
";

fn model(rest: &str) -> Model {
    file::read(&format!("{SOURCES}{rest}")).unwrap()
}

fn under(model: &Model, recipe: Recipe, algorithm: Algorithm) -> Model {
    Model {
        settings: Arc::new(Settings { recipe, algorithm, ..Settings::default() }),
        ..model.clone()
    }
}

fn delivered(model: &Model, table: &str, text: &str) -> Sample {
    let sheet = Rc::new(Sheet::read(text.as_bytes(), &Options::default(), &[]).unwrap());
    let hasher = hasher_for(model, table, &[]).unwrap();
    assert_eq!(hasher.plan.problems.len(), 0, "{:?}", hasher.plan.problems);
    let mut sample = Sample::start(hasher, sheet, Spelling::default()).unwrap();
    while sample.advance().unwrap().is_some() {}
    sample
}

fn sample(model: &Model, rows: &str) -> Sample {
    delivered(model, "s.t", &format!("k,b,a,n,at\n{rows}"))
}

fn digests(model: &Model, row: &str) -> Vec<String> {
    sample(model, row).lines([0]).remove(0).digests.into_iter().map(Result::unwrap).collect()
}

/// The one observation that the rows give, each of whose fixes must settle it.
fn observed(model: &Model, rows: &str) -> (String, Vec<String>) {
    let [Observation { message, remedies, .. }] =
        &sample(model, rows).profile(&[]).observations[..]
    else {
        panic!("{:?}", sample(model, rows).profile(&[]));
    };
    let labels = remedies.iter().map(|remedy| {
        let (fix, mut fixed) = (remedy.fix(model).unwrap(), model.clone());
        fixed.apply(fix.edit);
        assert_eq!(sample(&fixed, rows).profile(&[]).observations, [], "{}", fix.label);
        fix.label
    });
    (message.clone(), labels.collect())
}

#[test]
fn each_recipe_hashes_its_own_text() {
    let row = " ab ,x|y,\"\",10.50,";
    let cases = [
        (Recipe::Portable, row, ["AB", "x~1y||~||10.5"]),
        (Recipe::Portable, "k,x,,,", ["K", "x"]),
        (Recipe::AutomateDv, row, ["AB", "^^||X|Y||10.50"]),
        (Recipe::Datavault4dbt, row, ["\"AB\"", "\"X|Y\"||\"\"||\"10.50\""]),
    ];
    for (recipe, row, inputs) in cases {
        for algorithm in Algorithm::ALL {
            let wanted = inputs.map(|input| digest(algorithm, input.as_bytes()).to_string());
            assert_eq!(digests(&under(&model(SATELLITE), recipe.clone(), algorithm), row), wanted);
        }
    }
    let automate_dv = under(&model(SATELLITE), Recipe::AutomateDv, Algorithm::Md5);
    assert_eq!(
        digests(&automate_dv, " ,,,,"),
        [&"0".repeat(32), "3C92E664B39D90428DBC94975B5DDA58"]
    );
}

#[test]
fn a_package_hashes_what_its_platform_makes_of_a_value() {
    use {Recipe::*, Target::*};
    let (plain, awkward) =
        ("k,\tßł😀\\\\,\"\",10.50,2024-01-31 13:05:00.5", "k,a\\\\\t\t\u{2028}b,\"\",,");
    let cases: [(_, _, _, &[u8]); 9] = [
        (Postgres, AutomateDv, plain, "^^||2024-01-31 13:05:00.5||\tßŁ😀\\\\||10.50".as_bytes()),
        (SqlServer, AutomateDv, plain, b"^^||2024-01-31 13:05:00.5000000||\t\xDFL??\\\\||10.50"),
        (
            Snowflake,
            AutomateDv,
            plain,
            "^^||2024-01-31 13:05:00.500||\tSSŁ😀\\\\||10.50".as_bytes(),
        ),
        (BigQuery, AutomateDv, plain, "^^||2024-01-31 13:05:00.500||SSŁ😀\\\\||10.5".as_bytes()),
        (Databricks, AutomateDv, plain, "^^||2024-01-31 13:05:00.5||\tSSŁ😀\\\\||10.50".as_bytes()),
        (Postgres, Datavault4dbt, awkward, "\"A\\\\\\\t\u{2028}B\"||\"\"||^^||^^".as_bytes()),
        (SqlServer, Datavault4dbt, awkward, br#""A\\\\?B"||^^||^^||^^"#),
        (Snowflake, Datavault4dbt, awkward, "\"A\\\\\\\\\u{2028}B\"||\"\"||^^||^^".as_bytes()),
        (Databricks, Datavault4dbt, awkward, br#""A\\\\B"||""||^^||^^"#),
    ];
    for (target, recipe, row, input) in cases {
        let mut model = under(&model(&SATELLITE.replace("n]", "n, at]")), recipe, Algorithm::Md5);
        Arc::make_mut(&mut model.settings).target = target;
        assert_eq!(
            digests(&model, row)[1],
            digest(Algorithm::Md5, input).to_string(),
            "{target:?}"
        );
    }
}

#[test]
fn a_custom_recipe_is_saved_as_what_differs() {
    let text = "format: 1\nname: x\nsettings: {recipe: {delimiter: '', null_marker: '-1', encoding: utf16}}";
    let model = file::read(text).unwrap();
    assert_eq!(file::read(&file::write(&model)).unwrap().settings, model.settings);
    assert!(!file::write(&model).contains("escaping"));
}

fn explained(sample: &Sample, output: usize, theirs: &str) -> Explanation {
    match sample.explain(0, output, theirs).unwrap() {
        ControlFlow::Break(explanation) => explanation,
        ControlFlow::Continue(mut search) => {
            std::iter::repeat_with(|| search.advance()).find_map(ControlFlow::break_value).unwrap()
        }
    }
}

#[test]
fn another_order_is_adopted_for_keys_ends_and_attributes() {
    let pair = "  - {name: pair, key: [x, y], from: [{table: s.t, key: [b, a]}]}\n";
    let unhashed = SATELLITE.replace("a, n]", "{name: at, in_hashdiff: false}, a, n]");
    for (rest, output, input) in
        [(pair, 1, "Y||X"), (LINK, 2, "X||K"), (SATELLITE, 1, "1||x||y"), (&unhashed, 1, "Y;1;X")]
    {
        let (ours, row) = (model(rest), "k,x,y,1,");
        let wanted = digest(Algorithm::Md5, input.as_bytes()).to_string();
        let Explanation::Found(found) = explained(&sample(&ours, row), output, &wanted) else {
            panic!("{input} was not found")
        };
        let mut adopted = under(&ours, found.recipe, found.algorithm);
        adopted.apply(change_entity(&adopted, found.reordering.unwrap().applied(&ours).unwrap()));
        assert!(digests(&adopted, row).contains(&wanted), "{input}");
    }
}

#[test]
fn the_search_finds_a_recipe_for_digests_of_random_ones() {
    let ours = model(&format!("{LINK}{}", SATELLITE.replace("n]", "n, at]")));
    let rows = [" aé ,B|b , ,10.50,", "k,,a;~,7,", "K1,1,2,3.25,2024-01-31 13:05:00.5"];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..30 {
        let mut rules = Rules::PORTABLE;
        KNOBS.iter().for_each(|it| (it.choices[random.usize(..it.choices.len())].set)(&mut rules));
        let theirs = under(&ours, Recipe::Custom(rules), Algorithm::ALL[random.usize(..3)]);
        let (row, output) = (rows[random.usize(..3)], random.usize(..4));
        let wanted = &digests(&theirs, row)[output];
        let adopted = match explained(&sample(&ours, row), output, wanted) {
            Explanation::Same => ours.clone(),
            Explanation::Found(found) => under(&ours, found.recipe, found.algorithm),
            other => panic!("{other:?} for {row} under {:?}", theirs.settings.recipe),
        };
        assert_eq!(&digests(&adopted, row)[output], wanted);
    }
}

#[test]
fn the_search_names_another_order_or_says_that_it_failed() {
    let sample = sample(&model(SATELLITE), "k,x,y,1,");
    let explain = |input: &[u8]| {
        explained(&sample, 1, &format!("\\x{}", digest(Algorithm::Sha256, input).hex(true)))
    };
    let Explanation::Found(found) = explain(b"1||x||y") else { panic!() };
    assert_eq!((found.order.unwrap().join(" "), found.recipe), ("n b a".into(), Recipe::Portable));
    assert!(matches!(explain(b"salted"), Explanation::NotFound { is_complete: true, .. }));
    assert!(matches!(explained(&sample, 1, "ABC"), Explanation::Unreadable(_)));
}

#[test]
fn rows_test_the_model() {
    let plain = model(SATELLITE);
    let (message, fixes) = observed(&plain, "a0B,x,,,\nA0b,x,,,");
    assert!(message.contains("Case folding merges the spellings of 1 key"), "{message}");
    assert_eq!(fixes, ["Make the hub case-sensitive"]);
    assert!(observed(&plain, "a ,x,,,\na,x,,,").0.starts_with("Trimming merges"));
    assert!(
        observed(&plain, ",x,,,").0.contains("missing in 1 row. A load sets such rows aside for d")
    );
    let (message, fixes) = observed(&plain, "k,x,,,2024-01-01\nk,y,,,2024-01-02");
    assert!(message.contains("lines 2 and 3"), "{message}");
    assert_eq!((fixes[0].as_str(), fixes.len()), ("Order the table by at", 3));
    assert_eq!(observed(&model(LINK), "k,x,,,\nk,y,,,").1, ["Remove the driving key"]);
    let lossy = under(&plain, Recipe::AutomateDv, Algorithm::Md5);
    assert!(observed(&lossy, "k,C,A||B,,\nj,B||C,A,,").0.contains("share an input"));
    let multi_active = model(
        &SATELLITE.replace("attributes: [b, ", "delivers: sets, child_key: [b], attributes: ["),
    );
    let rows: String = (0..20).map(|key| format!("{key},x,,,\n")).collect();
    assert_eq!(observed(&multi_active, &rows).1, ["Make it a plain satellite"]);
}

#[test]
fn shared_keys_of_two_sources_can_be_kept_apart() {
    let overlap = |model: &Model| {
        sample(model, "a,,,,\nb,,,,")
            .profile(&[delivered(model, "other.t", "k\nB\nc")])
            .observations
    };
    let mut model = model("");
    let found = overlap(&model).remove(0);
    assert!(found.message.starts_with("other.t has 1 of the 2 keys"), "{}", found.message);
    model.apply(found.remedies[0].fix(&model).unwrap().edit);
    assert_ne!(
        digests(&model, "b,,,,")[0],
        delivered(&model, "other.t", "k\nb").lines([0])[0].digests[0].clone().unwrap()
    );
}

#[test]
fn two_deliveries_show_what_changes_together() {
    let mut model = model(SATELLITE);
    let day = |keys: std::ops::Range<u8>, value| {
        sample(&model, &keys.map(|key| format!("{key},x,{value},{value},\n")).collect::<String>())
    };
    let comparison = day(1..8, 2).compare(&day(0..6, 1)).unwrap();
    let counts = [
        comparison.new.keys,
        comparison.changed.keys,
        comparison.absent.keys,
        comparison.gone.keys,
    ];
    assert_eq!(counts, [2, 5, 1, 0]);
    let changes = &comparison.satellites[0];
    assert_eq!(changes.groups, [(vec!["a".into(), "n".into()], 5), (vec!["b".into()], 0)]);
    model.apply(changes.advice.as_ref().unwrap().remedies[0].fix(&model).unwrap().edit);
    let sizes: Vec<usize> = model.satellites.iter().map(|it| it.attributes.len()).collect();
    assert_eq!(sizes, [1, 2]);
}
