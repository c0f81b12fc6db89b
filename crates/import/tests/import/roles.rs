//! What becomes of each kind of table.

use vaultwright_import::{Choices, suggest};

use crate::{all_tables, errors, import, model_of, proposal_for, sketch};

#[track_caller]
fn expect(sql: &str, vault: &[&str]) {
    assert_eq!(sketch(&proposal_for(&import(sql)).model), vault);
}

const BOATS: &str =
    "CREATE TABLE boats (id serial PRIMARY KEY); CREATE TABLE ports (id serial PRIMARY KEY);";

#[test]
fn a_code_list_stays_one_however_it_is_used() {
    expect(
        "CREATE TABLE countries (id int PRIMARY KEY, name text);
         CREATE TABLE cities (id int PRIMARY KEY, name text, country_id int REFERENCES countries);
         CREATE TABLE genres (id int PRIMARY KEY, name text);
         CREATE TABLE bands_on_tour (id int PRIMARY KEY, city_id int REFERENCES cities);
         CREATE TABLE styles (band int REFERENCES bands_on_tour, genre_id int REFERENCES genres, PRIMARY KEY (band, genre_id));",
        &["hub bands_on_tour[bands_on_tour_id]: bands_on_tour(city_id) style{genre_id}", "codes country", "codes city", "codes genre"],
    );
}

#[test]
fn a_code_and_a_name_that_a_link_table_pairs_are_a_hub() {
    expect(
        "CREATE TABLE crews (crew_no text PRIMARY KEY, name text); CREATE TABLE boats (id serial PRIMARY KEY);
         CREATE TABLE hires (crew_no text REFERENCES crews, boat_id int REFERENCES boats, PRIMARY KEY (crew_no, boat_id));",
        &["hub crew[crew_no]: crew(name)", "hub boat[boat_id]", "link hire<crew boat>: Effectivity"],
    );
}

#[test]
fn events_keep_their_values_where_no_correction_is_lost() {
    for (more, last) in [
        ("at timestamp NOT NULL", "events payment<boat port>{payment_id}(fee at)"),
        ("updated_at timestamp NOT NULL", "events payment<boat port>{payment_id}: payment(fee)"),
        ("cleared date", "events payment<boat port>{payment_id}: payment(fee cleared)"),
        ("status text", "link payment_boat_port<*payment boat port>: Effectivity"),
    ] {
        let sql = format!(
            "{BOATS} CREATE TABLE payments (id serial PRIMARY KEY, boat_id int NOT NULL, port_id int, fee int, {more});"
        );
        assert_eq!(sketch(&proposal_for(&import(&sql)).model).last().unwrap(), last);
    }
}

#[test]
fn an_archive_feeds_its_original() {
    let columns = "(id int PRIMARY KEY, boat_id int, fee int)";
    let sql = format!(
        "{BOATS} CREATE TABLE payments {columns}; CREATE TABLE payments_archive {columns};
         CREATE TABLE ports_history (id int, valid_from date, depth int);"
    );
    expect(
        &sql,
        &[
            "hub boat[boat_id]",
            "hub port[port_id]: port_history_detail{valid_from}(depth)",
            "events payment<boat>{payment_id}: payment(fee) payment_archive(fee)",
        ],
    );
}

#[test]
fn a_line_stays_with_its_parent_and_an_editor_is_no_end() {
    expect(
        &format!(
            "{BOATS} CREATE TABLE boat_lines (id serial PRIMARY KEY, boat_id int NOT NULL REFERENCES boats,
               port_id int REFERENCES ports, updated_by int REFERENCES ports);"
        ),
        &["hub boat[boat_id]", "hub port[port_id]", "link boat_line<*boat port>{boat_line_id}: boat_line(updated_by) Effectivity"],
    );
}

#[test]
fn prefixes_of_tables_and_columns_do_not_hide_relations() {
    expect(
        "CREATE TABLE xy_boats (b_boatkey int PRIMARY KEY, b_size int, b_portkey int);
         CREATE TABLE xy_ports (p_portkey int PRIMARY KEY, p_depth int, p_width int);
         CREATE TABLE xy_berths (portkey int, seq int, size int);",
        &[
            "hub boat[b_boatkey]: boat(b_size)",
            "hub port[p_portkey]: port(p_depth p_width) berth{seq}(size)",
            "link boat_port<*boat port>: Effectivity",
        ],
    );
}

#[test]
fn personal_data_and_credentials_each_stand_apart() {
    expect(
        "CREATE TABLE users (id int PRIMARY KEY, plan text, street text, password_hash text, password_set date);
         CREATE TABLE warehouses (id int PRIMARY KEY, street text);",
        &[
            "hub user[user_id]: user(plan password_set) user_personal(street) user_credentials(password_hash)",
            "hub warehouse[warehouse_id]: warehouse(street)",
        ],
    );
}

#[test]
fn tables_that_come_whole_show_their_deletes() {
    let model = model_of(&import(BOATS));
    let model = suggest(&model, &Choices { are_full: true, ..all_tables(&model) }).model;
    assert_eq!(sketch(&model), ["hub boat[boat_id]: Status", "hub port[port_id]: Status"]);
    assert!(model.tables().all(|(_, table)| table.feed == vaultwright_model::Feed::Full));
    assert_eq!(errors(&model), [""; 0]);
}
