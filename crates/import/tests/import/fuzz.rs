//! Seeded damage to scripts, and seeded schemas.

use vaultwright_import::{Import, suggest};
use vaultwright_model::file;

use crate::ddl::{MYSQL, POSTGRES, SQL_SERVER};
use crate::suggestions::SHOP;
use crate::{all_tables, errors, import, model_of, proposal_for, try_import};

#[test]
fn no_damaged_script_panics_and_what_is_read_can_be_saved() {
    const SPLINTERS: [&str; 20] = [
        "(",
        ")",
        ",",
        ";",
        "'",
        "\"",
        "`",
        "[",
        "]",
        "$$",
        "/*",
        "\nGO\n",
        "\r",
        " ADD ",
        "é",
        "<",
        ".",
        " CREATE TABLE ",
        "(-2147483648,2147483647)",
        "\nDELIMITER \n",
    ];
    for seed in 0..1500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let script = [SQL_SERVER, POSTGRES, MYSQL, SHOP][random.usize(..4)];
        let mut pieces: Vec<&str> = script.split_inclusive([' ', '(', '\n']).collect();
        for _ in 0..random.usize(1..6) {
            let (at, other) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
            match random.u8(..4) {
                0 => pieces.insert(at, SPLINTERS[random.usize(..SPLINTERS.len())]),
                1 => pieces.swap(at, other),
                2 => pieces[at] = "",
                _ => pieces.insert(at, pieces[other]),
            }
        }
        if let Ok(read) = try_import(&[("a.sql", &pieces.concat())]) {
            let model = model_of(&read);
            let proposal = suggest(&model, &all_tables(&model));
            if seed % 10 == 0 {
                file::read(&file::write(&proposal.model))
                    .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            }
        }
    }
}

#[test]
fn deep_nesting_is_no_trouble() {
    let (open, close) = ("(".repeat(50_000), ")".repeat(50_000));
    assert_eq!(
        import(&format!("CREATE TABLE a (id int CHECK {open}1{close}, b int)")).tables().count(),
        1
    );
    assert!(try_import(&[("a.sql", &format!("CREATE TABLE a {open}"))]).is_err());
}

#[test]
fn any_schema_gets_a_vault_with_no_error_and_no_column_lost() {
    const NAMES: [&str; 9] = [
        "customer",
        "orders",
        "order_line",
        "order_type",
        "product",
        "product_history",
        "event",
        "customer_phone",
        "link",
    ];
    const COLUMNS: [&str; 6] = [
        "name text NOT NULL UNIQUE",
        "email text",
        "updated_at timestamp NOT NULL",
        "load_dts date",
        "amount real",
        "code text UNIQUE",
    ];
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sql = String::new();
        let mut keys: Vec<Vec<String>> = Vec::new();
        for (at, name) in NAMES.iter().enumerate() {
            let mut key: Vec<String> =
                random.bool().then(|| format!("{name}_id")).into_iter().collect();
            let mut items: Vec<String> = key.iter().map(|column| format!("{column} int")).collect();
            for role in 0..random.usize(..4).min(at) {
                let target = random.usize(..at);
                let columns: Vec<String> =
                    (0..keys[target].len()).map(|part| format!("r{role}_{part}_id")).collect();
                if !columns.is_empty() {
                    items.extend(columns.iter().map(|column| format!("{column} int NOT NULL")));
                    items.push(format!(
                        "FOREIGN KEY ({}) REFERENCES {}",
                        columns.join(","),
                        NAMES[target]
                    ));
                    key.extend(
                        columns
                            .into_iter()
                            .filter(|_| (seed + (at + role) as u64).is_multiple_of(2)),
                    );
                }
            }
            items.extend(
                COLUMNS.iter().filter(|_| random.u8(..3) == 0).map(|column| column.to_string()),
            );
            items.extend((!key.is_empty()).then(|| format!("PRIMARY KEY ({})", key.join(","))));
            sql += &format!("CREATE TABLE {name} ({});\n", items.join(", "));
            keys.push(key);
        }
        println!("seed {seed}\n{sql}");
        check_proposals(&import(&sql), &mut random);
    }
}

/// The first proposal loses no column, and neither it nor one after some choices has an error.
pub fn check_proposals(import: &Import, random: &mut fastrand::Rng) {
    let model = model_of(import);
    let mut choices = all_tables(&model);
    for advice in proposal_for(import).tables {
        assert!(advice.left_out.is_none() || advice.items.is_empty(), "{:?}", advice.left_out);
        match random.u8(..6) {
            0 => choices.roles.extend(random.choice(advice.roles).map(|role| (advice.table, role))),
            1 => choices.keys.extend(random.choice(advice.keys).map(|key| (advice.table, key))),
            _ => {}
        }
    }
    choices.are_full = random.bool();
    let changed = suggest(&model, &choices).model;
    assert_eq!(errors(&changed), [""; 0], "{choices:?}\n{}", file::write(&changed));
}
