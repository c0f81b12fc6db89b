use std::collections::BTreeSet;

use rust_xlsxwriter::Workbook;
use vaultwright_import::{File, read};
use vaultwright_model::{KeySource, Model, Slot, Target};
use vaultwright_plan::Plan;

use crate::{errors, import, model_of, outline, try_import};

#[test]
fn an_export_of_columns_in_any_order() {
    let export = "TABLE_NAME\tCOLUMN_NAME\tDATA_TYPE\tORDINAL_POSITION\tCHARACTER_MAXIMUM_LENGTH\tCOLUMN_KEY\n\
        bill\tmemo\tvarchar\t10\t-1\t\nbill\tno\tchar\t9\t8\tPRI\n";
    assert_eq!(
        outline(&try_import(&[("pasted", export)]).unwrap()),
        ["bill(no text(8), memo text) pk no"]
    );
}

#[test]
fn sizes_are_read_as_a_spreadsheet_shows_them() {
    let export = |size: &str| {
        format!("table_name;column_name;data_type;character_maximum_length\nt;c;varchar;{size}\n")
    };
    for size in ["4000", "4,000", "4.000", "4 000", "4000.0"] {
        assert_eq!(outline(&try_import(&[("a.csv", &export(size))]).unwrap()), ["t(c text(4000))"]);
    }
    assert_eq!(try_import(&[("a.csv", &export("4E+03"))]).unwrap_err().line, 2);
}

#[test]
fn a_definition_beats_rows_but_makes_room_for_them() {
    let files =
        [("a.sql", "CREATE TABLE Boat (id int, name char(3))"), ("boats.csv", "id,name\n1,Tern\n")];
    assert_eq!(outline(&try_import(&files).unwrap()), ["Boat(id integer, name text)"]);
}

#[test]
fn dbt_tests_give_keys() {
    let sources = "version: 2
sources:
  - name: shop
    schema: landing
    tables:
      - name: customers
        identifier: raw_customers
        columns: [{name: id, data_type: bigint, tests: [unique, not_null]}]
      - name: orders
        columns:
          - name: buyer
            data_type: numeric(9, 0)
            data_tests:
              - relationships: {arguments: {to: \"source('shop', 'customers')\", field: id}}
";
    let read = try_import(&[("sources.yml", sources)]).unwrap();
    assert_eq!(
        outline(&read),
        ["customers(id integer) pk id", "orders(buyer decimal(9,0)) buyer>shop.customers"]
    );
    let source = &read.sources[0];
    assert_eq!(
        (source.schema.as_deref(), source.tables[0].staged_as.as_deref()),
        (Some("landing"), Some("raw_customers"))
    );
}

#[test]
fn yaml_that_expands_without_end_is_refused() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = format!(
        "a0: &a0 [x]\n{}sources: [{{name: s, tests: *a12}}]\n",
        (1..=12).map(level).collect::<String>()
    );
    assert!(try_import(&[("sources.yml", &bomb)]).is_err());
}

#[test]
fn rows_show_keys_and_relations() {
    let files = [
        ("boats.csv", "boatID,name\n01,Tern\n02,Gull\n"),
        ("trips.csv", "tripID;boatID;day;crew\n1;01;2024-05-01;01\n2;01;2024-05-02;02\n"),
    ];
    assert_eq!(
        outline(&try_import(&files).unwrap()),
        [
            "boats(boatID text, name text) pk boatID",
            "trips(tripID text, boatID text, day date, crew text) pk tripID boatID>files.boats",
        ]
    );
}

#[test]
fn an_existing_vault_is_recognised_with_its_naming() {
    let system = "ldts timestamp, rsrc text";
    let read = import(&format!(
        "CREATE TABLE boat_h (boat_hk bytea PRIMARY KEY, boat_no text, {system});
         CREATE TABLE port_h (port_hk bytea PRIMARY KEY, port_no int, {system});
         CREATE TABLE trip_l (trip_hk bytea PRIMARY KEY, boat_hk bytea, home_port_hk bytea, {system});
         CREATE TABLE crew_s (trip_hk bytea, seat int, sailor varchar(9), hashdiff bytea, {system}, PRIMARY KEY (trip_hk, seat, ldts));
         CREATE TABLE trip_pit (trip_hk bytea, snapshot_dts timestamp, crew_s_hk bytea, crew_s_ldts timestamp);
         CREATE TABLE pit_trip_weekly (trip_hk bytea, snapshot_dts timestamp, crew_s_ldts timestamp);
         CREATE TABLE bridge_nowhere (boat_hk bytea);
         CREATE TABLE bridge_ports (boat_hk bytea, port_hk bytea, snapshot_dts timestamp);
         CREATE TABLE stage_boats (boat_no text);"
    ));
    let model = model_of(&read);
    assert_eq!(outline(&read), ["stage_boats(boat_no text)"]);
    assert_eq!(
        model.links[0].ends.iter().map(|end| end.role_name()).collect::<Vec<_>>(),
        ["boat", "home_port"]
    );
    let crew = &model.satellites[0];
    assert_eq!(
        (crew.link.as_deref(), &*crew.child_key[0].name, crew.attributes.len()),
        (Some("trip"), "seat", 1)
    );
    assert_eq!(
        crate::notes(&read),
        ["0: bridge bridge_nowhere: its keys form no single path of links"]
    );
    assert_eq!(model.pits.len(), 1);
    let (pit, bridge) = (&model.pits[0], &model.bridges[0]);
    assert_eq!((pit.link.as_deref(), &pit.satellites[..]), (Some("trip"), &["crew".into()][..]));
    assert_eq!((bridge.hub.as_deref(), &*bridge.path[0].name), (Some("boat"), "trip"));
    let naming = &model.settings.naming;
    assert_eq!(
        [Slot::Hub, Slot::HashKey, Slot::LoadDate].map(|slot| naming.name(slot, "boat")),
        ["boat_h", "boat_hk", "ldts"]
    );
    assert_eq!(errors(&model), [""; 0]);
}

#[test]
fn a_turbovault_workbook_gives_a_whole_vault() {
    let sheets = [
        ("standard_hub", "Hub_Identifier,Target_Hub_table_physical_name,Source_Table_Identifier,Source_Column_Physical_Name
H1,BOAT_H,S1,BOAT_NO
H2,PORT_H,S2,PORT_NO"),
        ("source_data", "Our sources
Source_table_identifier,Source_System,Source_Object,Source_Schema_Physical_Name
S1,fleet,boats,stage
S2,fleet,ports,stage"),
        ("standard_link", "Link_Identifier,Target_link_table_physical_name,Source_Table_Identifier,Source_column_physical_name,Hub_identifier,Prejoin_Table_Identifier,Prejoin_Table_Column_Name,Prejoin_Extraction_Column_Name
L1,BERTH_L,S1,boat_no,H1
L1,BERTH_L,S1,PORT_NAME,H2,S2,NAME,PORT_NO"),
        ("standard_satellite", "Target_Satellite_Table_Physical_Name,Source_Table_Identifier,Source_Column_Physical_Name,Parent_Identifier
BOAT_S,S1,LENGTH,H1
LOST_S,S1,WIDTH,H9"),
        ("pit", "Pit_Physical_Table_Name,Tracked_Entity,Satellite_Identifiers
BOAT_PIT,H1,BOAT_S"),
    ];
    let mut workbook = Workbook::new();
    for (name, text) in sheets {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        for (row, line) in (0..).zip(text.lines()) {
            for (column, cell) in (0..).zip(line.split(',')) {
                sheet.write(row, column, cell).unwrap();
            }
        }
    }
    let import = read(
        &[File { name: "vault.xlsx".into(), bytes: workbook.save_to_buffer().unwrap() }],
        None,
    )
    .unwrap();
    assert_eq!(
        import.counts(),
        ["2 tables", "5 columns", "2 hubs", "1 link", "1 satellite", "1 PIT"]
    );
    assert!(import.notes[0].text.ends_with("no hub or link has the identifier H9"));
    let model = model_of(&import);
    assert_eq!(model.pits[0].satellites, ["boat"]);
    assert!(
        matches!(&model.links[0].from[0].keys["port"][0], KeySource::Lookup(lookup) if lookup.take == "PORT_NO")
    );
    assert_eq!(errors(&model), [""; 0]);
}

#[test]
fn sample_rows_are_listed_under_the_tables_that_they_belong_to() {
    let import = try_import(&[
        ("Boats.csv", "boat_id,name\n1,Tern\n"),
        ("ports.csv", "port_id,name\n1,Oban\n"),
        ("fleet.sql", "CREATE TABLE sea.boat (boat_id int PRIMARY KEY, name text);"),
    ]);
    let rows = vaultwright_import::merge(&Default::default(), &import.unwrap()).rows;
    let homes: Vec<_> = rows.iter().map(|it| (it.file.as_str(), it.table.as_str())).collect();
    assert_eq!(homes, [("Boats.csv", "sea.boat"), ("ports.csv", "files.ports")]);
}

#[test]
fn our_own_vault_comes_back_from_its_script() {
    let model = crate::proposal_for(&import(crate::suggestions::SHOP)).model;
    let scripts = vaultwright_sql::generate(&Plan::of(&model), Target::Postgres);
    let back = model_of(&import(&scripts.iter().find(|it| it.name == "create.sql").unwrap().text));
    let names = |model: &Model| {
        model.entities().map(|it| format!("{} {}", it.kind(), it.name())).collect::<BTreeSet<_>>()
    };
    assert_eq!(names(&back), names(&model));
    assert_eq!((back.tables().count(), errors(&back)), (0, Vec::new()));
}
