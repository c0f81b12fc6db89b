//! Stored end dates and empty rows.

use crate::vault::on_each_engine;

fn model(settings: &str) -> String {
    format!(
        "
settings: {{history: end_dated, {settings}}}
sources:
  - name: s
    tables:
      - {{name: keys, columns: [{{name: id}}]}}
      - {{name: t, ordered_by: day, columns: [{{name: id}}, {{name: a}}, {{name: day, type: date}}]}}
hubs: [{{name: h, key: [id], from: [{{table: s.keys, key: [id]}}, {{table: s.t, key: [id]}}]}}]
satellites: [{{name: x, hub: h, from: s.t, attributes: [a]}}]"
    )
}

const PERIODS: &str = "select dv_start, dv_end, a, dv_is_current from vault.sat_x join vault.hub_h using (hk_h) where id = '1'";

#[test]
fn a_late_row_and_a_correction_move_the_ends_and_backing_out_moves_them_back() {
    on_each_engine(&model(""), |vault| {
        vault.load(&[("s.t", "('1', 'A', '2024-01-01'), ('1', 'C', '2024-01-20')")]);
        let first = vault.rows(PERIODS);
        assert_eq!(first, ["2024-01-01 2024-01-20 A false", "2024-01-20 - C true"]);
        vault.load(&[("s.t", "('1', 'B', '2024-01-10'), ('1', 'D', '2024-01-20')")]);
        assert_eq!(
            vault.rows(PERIODS),
            [
                "2024-01-01 2024-01-10 A false",
                "2024-01-10 2024-01-20 B false",
                "2024-01-20 - D true",
                "2024-01-20 2024-01-20 C false"
            ]
        );
        vault.run(vault.script("undo.sql"));
        assert_eq!(vault.rows(PERIODS), first);
    });
}

#[test]
fn periods_can_end_a_tick_early_and_reach_far() {
    on_each_engine(
        &model("end_dating: {tick_before: true, far_end: true, far_start: true}"),
        |vault| {
            vault.load(&[("s.t", "('1', 'B', '2024-01-10')")]);
            vault.load(&[("s.t", "('1', 'A', '2024-01-01')")]);
            assert_eq!(
                vault.rows(PERIODS),
                ["0001-01-01 2024-01-09 A false", "2024-01-10 9999-12-31 B true"]
            );
        },
    );
}

#[test]
fn an_empty_row_is_current_until_the_first_real_one() {
    on_each_engine(&model("empty_rows: true"), |vault| {
        vault.load(&[("s.keys", "('1')")]);
        assert_eq!(vault.rows(PERIODS), ["- - - true"]);
        assert_eq!(vault.rows("select a from vault.sat_x_history"), [""; 0]);
        vault.load(&[("s.t", "('1', 'A', '2024-01-01')")]);
        assert_eq!(vault.rows(PERIODS), ["- 2024-01-01 - false", "2024-01-01 - A true"]);
        vault.run(vault.script("undo.sql"));
        assert_eq!(vault.rows(PERIODS), ["- - - true"]);
    });
}

#[test]
fn verify_finds_periods_that_overlap() {
    on_each_engine(&model(""), |vault| {
        vault.load(&[("s.t", "('1', 'A', '2024-01-01'), ('1', 'B', '2024-01-10')")]);
        vault.run(
            "update vault.sat_x set dv_end = '2024-01-11', dv_is_current = true where a = 'A';",
        );
        assert_eq!(
            vault.faults(),
            ["sat_x periods overlap 1", "sat_x the current flag is wrong 1"]
        );
    });
}
