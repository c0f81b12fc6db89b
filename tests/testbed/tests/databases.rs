use vaultwright_model::Target;
use vaultwright_testbed::Database;

#[test]
fn both_engines_spell_values_alike() {
    for target in vaultwright_testbed::ENGINES {
        let bytes = match target {
            Target::Postgres => "decode('00415c78ff2c22', 'hex')",
            _ => "unhex('00415c78ff2c22')",
        };
        let values = [
            ("null", None),
            ("''", Some("")),
            ("' é,\"b\"' || chr(13) || chr(10) || chr(9)", Some(" é,\"b\"\r\n\t")),
            ("'t'", Some("t")),
            ("true", Some("true")),
            (bytes, Some("00415C78FF2C22")),
            ("timestamp '2024-01-31 13:05:00.50'", Some("2024-01-31 13:05:00.5")),
            ("timestamptz '2024-01-31 13:05:00+02'", Some("2024-01-31 11:05:00+00")),
        ];
        let database = Database::new(target);
        for (sql, wanted) in values {
            let rows = database.query(&format!("select {sql};\n"));
            assert_eq!(rows, [[wanted.map(String::from)]], "{sql} on {target:?}");
        }
        assert!(database.query("select 1 where false").is_empty());
    }
}

#[test]
fn a_script_stops_at_its_first_error_in_a_database_of_its_own() {
    for target in vaultwright_testbed::ENGINES {
        let database = Database::new(target);
        let error = database
            .run("create table t (n int);\nselect * from missing;\ninsert into t values (1);\n")
            .unwrap_err();
        assert!(error.contains("missing"), "{error}");
        assert_eq!(database.query("select count(*) from t"), [[Some("0".into())]]);
        assert!(Database::new(target).run("select * from t;").is_err());
    }
}

#[test]
fn sessions_are_not_in_utc() {
    for target in vaultwright_testbed::ENGINES {
        let printed = Database::new(target).run("select timestamptz '2024-01-31 13:00:00+00';");
        assert!(printed.unwrap().contains("08:00:00-05"));
    }
}
