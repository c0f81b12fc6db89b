use std::sync::Arc;

use fastrand::Rng;
use vaultwright_model::formula::Formula;
use vaultwright_model::*;

fn fixture() -> Model {
    file::read(include_str!("format-1.vault.yaml")).unwrap()
}

fn after(edit: impl FnOnce(&Model) -> Edit) -> String {
    let mut model = fixture();
    model.apply(edit(&model));
    file::write(&model)
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

#[test]
fn a_renamed_hub_is_followed_by_ends_feeds_satellites_and_diagrams() {
    let text = after(|model| Edit::rename(&model.find(Kind::Hub, "order").unwrap(), "deal"));
    assert_holds(
        &text,
        &[
            "{hub: deal, driving: true}",
            "keys: {deal: ",
            "name: order\n    hub: deal",
            "deal: [0, 0]",
        ],
    );
}

#[test]
fn a_renamed_table_is_followed_by_feeds_lookups_keys_and_environments() {
    let text = after(|model| {
        let mut source = Source::clone(&model.sources[0]);
        source.name = "web".into();
        Arc::make_mut(&mut source.tables[0]).name = "deals".into();
        Edit::PutSource(source.into())
    });
    assert!(!text.contains("shop."), "{text}");
    assert_holds(
        &text,
        &[
            "lookup: web.products",
            "references: web.products",
            "from: web.deals",
            "staged_as: {deals: all_orders}",
        ],
    );
}

#[test]
fn a_renamed_column_is_followed_but_the_vault_keeps_its_names() {
    let rename = |from: &str| {
        after(|model| Edit::RenameColumn {
            table: model.sources[0].tables[0].id,
            from: from.into(),
            to: "new one".into(),
        })
    };
    assert_holds(&rename("total"), &["{name: total, column: new one}"]);
    assert_holds(&rename("day"), &[r#"trim(\"new one\")"#]);
    assert_holds(&rename("product_id"), &["match: {new one: id}", "columns: [new one]"]);
    assert_holds(&rename("line_no"), &["child_key: [new one]", "concat: [order_no, new one]"]);
    assert_holds(&rename("run"), &["batch_column: run", "batch_column: new one"]);
}

#[test]
fn what_pointed_at_a_removed_hub_lets_go() {
    let text = after(|model| Edit::Remove(vec![model.hubs[1].id]));
    assert!(!text.contains("hub: customer") && !text.contains("buyer"), "{text}");
    assert_holds(&text, &["name: seen\n    from: shop.orders"]);
}

#[test]
fn removing_many_at_once_is_as_removing_each() {
    let model = fixture();
    let ids: Vec<Id> = (model.names().map(|(id, ..)| id))
        .chain(model.sources.iter().map(|source| source.id))
        .chain(model.tables().map(|(_, table)| table.id))
        .collect();
    let mut dice = Rng::with_seed(1);
    for _ in 0..50 {
        let mut chosen: Vec<Id> = ids.iter().copied().filter(|_| dice.u8(..3) == 0).collect();
        dice.shuffle(&mut chosen);
        let (mut at_once, mut each) = (model.clone(), model.clone());
        chosen.iter().for_each(|id| each.apply(Edit::Remove(vec![*id])));
        at_once.apply(Edit::Remove(chosen));
        assert_eq!(file::write(&at_once), file::write(&each));
    }
}

#[test]
fn formulas_read_back_as_written_or_say_what_is_wrong() {
    for written in [
        "concat(a, 'it''s', \"b \"\"c\")",
        "to_number(substring(a, 2, 5), '1.234,56')",
        "default(trim(a), '-')",
    ] {
        assert_eq!(written.parse::<Formula>().unwrap().to_string(), written);
    }
    let deep = format!("{}a{}", "trim(".repeat(40), ")".repeat(40));
    let cases = [
        ("upper(a)", "no function"),
        ("trim(a", "never closed"),
        ("substring(a, 0)", "from 1"),
        ("a b", "after the end"),
        ("trim(to_date(a, 'YYYYMMDD'))", "outermost"),
        ("to_date(a, 'MM.YYYY')", "needs YYYY, MM and DD"),
        ("to_timestamp(a, 'YYYY-MM-DD HH:MM')", "minutes are MI"),
        ("to_number(a, '9,99')", "no number format"),
        (&deep, "nested"),
    ];
    for (written, cause) in cases {
        let error = written.parse::<Formula>().unwrap_err();
        assert!(error.contains(cause), "{written}: {error}");
    }
}

fn random_edit(model: &Model, dice: &mut Rng) -> Option<Edit> {
    const TEXTS: [&str; 18] = [
        "order",
        "product",
        "",
        " x ",
        "null",
        "007",
        "1.0",
        "true",
        "a: b",
        "# no",
        "- x",
        "\"'\\",
        "two\nlines\n",
        "\n a\n\n",
        "Größe 😀",
        "\u{0}\u{85}\u{2028}",
        "~",
        "<<",
    ];
    let text = Name::from(dice.choice(TEXTS)?);
    let mut entity = dice.choice(model.entities().collect::<Vec<_>>())?;
    let (source, table) = dice.choice(model.tables().collect::<Vec<_>>())?;
    let at = Point { x: dice.i32(-999..999), y: dice.i32(-999..999) };
    Some(match dice.u8(..14) {
        0 => {
            Edit::put(Hub { name: text.clone(), key: vec![KeyPart::named(text)], ..Hub::default() })
        }
        1 => Edit::put(Link {
            name: text,
            ends: vec![End::to(entity.kind(), entity.name().clone())],
            ..Link::default()
        }),
        2 | 3 => Edit::rename(&entity, text),
        4 => Edit::Remove(vec![if dice.u8(..9) == 0 { table.id } else { entity.id() }]),
        5 => Edit::Place { diagram: 0, places: vec![(entity.id(), at)] },
        6 => Edit::RenameColumn {
            table: table.id,
            from: dice.choice(&table.columns)?.name.clone(),
            to: text,
        },
        7 => Edit::PutTable {
            source: source.name.clone(),
            table: Table { name: text, ..Table::clone(table) }.into(),
        },
        8 => Edit::PutSource(Source { name: text, ..Source::clone(source) }.into()),
        9 => Edit::Describe { name: text.clone(), description: text },
        10 => Edit::PutDiagram(
            dice.usize(..3),
            Diagram { notes: vec![Note { text, at, ..Note::default() }], ..Diagram::default() }
                .into(),
        ),
        11 => Edit::All(vec![random_edit(model, dice)?, Edit::RemoveDiagram(1)]),
        12 => {
            entity.attributes_mut()?.push(Attribute::named(text));
            Edit::Put(entity)
        }
        _ => {
            entity.set_description(text.clone());
            entity.waivers_mut().insert(text.clone(), text);
            Edit::Put(entity)
        }
    })
}

#[test]
fn any_run_of_edits_undoes_to_the_start_and_survives_save_and_open() {
    let clean = file::write(&fixture());
    for seed in 0..40 {
        let mut dice = Rng::with_seed(seed);
        let comment = |(at, line): (usize, &str)| match dice.u8(..12) {
            0 if at > 6 => format!("# above {at}\n{line}\n"),
            1 if at > 6 => format!("{line} # beside {at}\n"),
            _ => format!("{line}\n"),
        };
        let text: String = clean.lines().enumerate().map(comment).collect();
        let mut history = History::new(file::read(&text).unwrap());
        let mut saves = vec![file::write(history.model())];
        for _ in 0..25 {
            if random_edit(history.model(), &mut dice).is_some_and(|edit| history.apply(edit)) {
                let saved = file::write(history.model());
                let opened = file::read(&saved)
                    .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{saved}"));
                assert_eq!(file::write(&opened), saved, "seed {seed}");
                saves.push(saved);
            }
        }
        for saved in saves.iter().rev().skip(1) {
            assert!(history.undo());
            assert_eq!(file::write(history.model()), *saved, "seed {seed}");
        }
        assert!(!history.can_undo() && saves.len() > 1);
        while history.redo() {}
        assert_eq!(Some(&file::write(history.model())), saves.last());
    }
}

#[test]
fn marts_follow_renamed_entities_roles_and_attributes() {
    let renamed =
        |kind, from, to| after(|model| Edit::rename(&model.find(kind, from).unwrap(), to));
    assert_holds(
        &renamed(Kind::Satellite, "score", "rank"),
        &["{name: rank, attributes: [score]}", "{name: rank, role: buyer}"],
    );
    assert_holds(&renamed(Kind::Dimension, "customer", "who"), &["dimensions: {buyer: who}"]);
    assert_holds(
        &renamed(Kind::Hub, "product", "item"),
        &["{name: part_of, from: whole, to: item}"],
    );
    let role = after(|model| {
        let mut link = Link::clone(&model.links[0]);
        link.ends[1].role = Some("payer".into());
        Edit::put(link)
    });
    assert_holds(&role, &["{name: score, role: payer}", "dimensions: {payer: customer}"]);
    let attribute = |satellite| {
        after(|model| {
            let mut satellite = model.find(Kind::Satellite, satellite).unwrap();
            satellite.attributes_mut().unwrap()[0].name = "other".into();
            Edit::Put(satellite)
        })
    };
    assert_holds(&attribute("score"), &["{name: score, attributes: [other]}"]);
    assert_holds(&attribute("terms"), &["at: other"]);
}

#[test]
fn marts_let_go_of_what_is_removed() {
    let mut model = fixture();
    let gone = [(Kind::Satellite, "score"), (Kind::Link, "part_of"), (Kind::Dimension, "customer")];
    model.apply(Edit::Remove(gone.map(|(kind, name)| model.find(kind, name).unwrap().id()).into()));
    assert_eq!(model.bridges[0].path, []);
    assert_eq!(model.facts[0].satellites, [Pick::named("terms")]);
    assert!(model.facts[0].dimensions.is_empty());
}
