//! Filters, computed columns, and where and when rows are from.

use crate::vault::on_each_engine;

fn computing(formula: &str, data_type: &str) -> String {
    format!(
        "
sources:
  - {{name: s, tables: [{{name: t, columns: [{{name: id}}, {{name: a}}], computed: [{{name: c, as: \"{formula}\", type: '{data_type}'}}]}}]}}
hubs: [{{name: h, key: [id], from: [{{table: s.t, key: [id]}}]}}]
satellites: [{{name: x, hub: h, from: s.t, attributes: [a, c]}}]"
    )
}

/// Each case is the text and its result: `-` for NULL, `bad` for a row that is set aside.
fn check(formula: &str, data_type: &str, cases: &[(&str, &str)]) {
    on_each_engine(&computing(formula, data_type), |vault| {
        let rows: Vec<String> =
            cases.iter().enumerate().map(|(id, (text, _))| format!("('{id}', '{text}')")).collect();
        vault.load(&[("s.t", &rows.join(", "))]);
        // BigQuery's views give a decimal no scale.
        let is_decimal = data_type.starts_with("decimal");
        let value = if is_decimal { format!("cast(c as {data_type})") } else { "c".into() };
        let mut got = vault.rows(&format!("select a, {value} from vault.sat_x_current"));
        got.extend(
            vault.rows("select a, 'bad' from vault.reject_s_t where dv_reason = 'bad_value'"),
        );
        let mut wanted: Vec<String> =
            cases.iter().map(|(text, result)| format!("{text} {result}")).collect();
        got.sort();
        wanted.sort();
        assert_eq!(got, wanted);
    });
}

#[test]
fn text_becomes_a_date_only_if_it_is_one() {
    let cases = [
        ("29.02.2024", "2024-02-29"),
        (" 31.12.0987 ", "0987-12-31"),
        ("  ", "-"),
        ("29.02.2023", "bad"),
        ("31.04.2024", "bad"),
        ("01.13.2024", "bad"),
        ("00.01.2024", "bad"),
        ("01.01.0000", "bad"),
        ("1.2.2024", "bad"),
        ("01x02x2024", "bad"),
        ("01.02.2024\n", "bad"),
    ];
    check("to_date(a, 'DD.MM.YYYY')", "date", &cases);
    let cases = [("20240131T2359.250", "2024-01-31 23:59:00.25"), ("20240131T2400.000", "bad")];
    check("to_timestamp(a, 'YYYYMMDDTHHMI.FFF')", "timestamp", &cases);
}

#[test]
fn text_becomes_a_number_only_if_it_fits() {
    let cases = [
        ("1.234,5", "1234.50"),
        ("-0001234,500", "-1234.50"),
        ("+7", "7.00"),
        ("1,234", "bad"),
        ("12.34", "bad"),
        ("12345", "bad"),
        (",5", "bad"),
        ("1e3", "bad"),
    ];
    check("to_number(a, '1.234,56')", "decimal(6,2)", &cases);
    let cases = [
        ("9223372036854775807", "9223372036854775807"),
        ("9223372036854775808", "bad"),
        ("3.0", "3"),
        ("3.5", "bad"),
    ];
    check("to_number(a, '1234.56')", "integer", &cases);
}

#[test]
fn text_functions_count_characters() {
    let cases = [(" größe ", "<röß>"), ("x", "<none>")];
    check("concat('<', default(substring(trim(a), 2, 3), 'none'), '>')", "text", &cases);
}

#[test]
fn a_filter_keeps_the_rows_that_meet_every_condition() {
    let model = "
sources:
  - name: s
    tables:
      - name: t
        columns: [{name: id}, {name: state}, {name: live, type: boolean}, {name: rate, type: 'decimal(4,2)'}]
        filter: [{column: state, not_equals: [test, draft]}, {column: live, equals: true}, {column: rate, equals: ['1.50', 2]}]
hubs: [{name: h, key: [id], from: [{table: s.t, key: [id]}]}]";
    on_each_engine(model, |vault| {
        let rows = "('1', null, true, 1.5), ('2', 'Test', true, 2), ('3', 'test', true, 2), ('4', 'x', null, 2), ('5', 'x', true, 3)";
        vault.load(&[("s.t", rows)]);
        assert_eq!(vault.rows("select id from vault.hub_h"), ["-", "1", "2"]);
    });
}

#[test]
fn rows_carry_their_record_source_and_dates() {
    let model = "
settings: {extra_columns: [applied_date, extract_date, load_id]}
sources:
  - name: s
    time_zone: Europe/Oslo
    record_source_column: origin
    tables:
      - name: t
        ordered_by: changed
        extract_column: pulled
        columns: [{name: id}, {name: a}, {name: origin}, {name: changed, type: timestamp}, {name: pulled, type: timestamptz}]
hubs: [{name: h, key: [id], from: [{table: s.t, key: [id]}]}]
satellites: [{name: x, hub: h, from: s.t, attributes: [a]}]";
    on_each_engine(model, |vault| {
        vault.load(&[("s.t", "('1', 'A', 'till', '2024-07-01 12:00', '2024-07-02 00:00+00'), ('1', 'B', null, '2024-12-01 12:00', null)")]);
        let audit = "record_source, applied_dts, extract_dts, load_id";
        assert_eq!(
            vault.rows(&format!("select a, {audit} from vault.sat_x where a is not null")),
            ["A till 2024-07-01 10:00:00 2024-07-02 00:00:00 1", "B s.t 2024-12-01 11:00:00 - 1"]
        );
        assert_eq!(
            vault.rows(&format!("select {audit} from vault.hub_h where id = '1'")),
            ["till 2024-07-01 10:00:00 2024-07-02 00:00:00 1"]
        );
        vault.load(&[("s.t", "('1', 'B', 'web', '2024-12-03 12:00', '2024-12-04 00:00+00')")]);
        vault.load(&[("s.t", "('1', 'late', null, '2024-12-02 12:00', null)")]);
        assert_eq!(
            vault.rows(&format!("select {audit} from vault.sat_x where a = 'B' and load_id = '3'")),
            ["web 2024-12-03 11:00:00 2024-12-04 00:00:00 3"],
            "a revived repeat has its own origin"
        );
    });
}
