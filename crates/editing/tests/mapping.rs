//! Mappings are guessed, and stay on their key parts.

use std::sync::Arc;

use vaultwright_editing::{change_entity, change_table, feed_from};
use vaultwright_model::{End, Entity, KeyPart, KeySource, Kind, Model, Table, file};

const SOURCES: &str = "format: 1
sources:
  - name: shop
    tables:
      - {name: products, primary_key: [id], columns: [{name: id}, {name: sku}]}
      - name: orders
        ordered_by: at
        columns: [{name: id}, {name: Order No}, {name: region}, {name: buyer_no},
                  {name: customer_no}, {name: product_id}, {name: total}, {name: at}]
        foreign_keys: [{columns: [product_id], references: shop.products}]
";

fn model(entities: &str) -> Model {
    file::read(&format!("{SOURCES}{entities}")).unwrap()
}

fn fed(entities: &str, kind: Kind, name: &str) -> Model {
    let mut model = model(entities);
    model.apply(feed_from(&model, &model.find(kind, name).unwrap(), &"shop.orders".into()));
    model
}

fn columns(key: &[KeySource]) -> Vec<&str> {
    key.iter().flat_map(KeySource::columns).map(|name| name.as_str()).collect()
}

#[test]
fn a_satellite_feeds_its_parent_and_takes_the_other_columns() {
    let entities = "hubs: [{name: order, key: [order_key]}]\nsatellites: [{name: s, hub: order, attributes: [description]}]";
    let model = fed(entities, Kind::Satellite, "s");
    assert_eq!(columns(&model.hubs[0].from[0].key), ["Order No"]);
    let names: Vec<&str> = model.satellites[0].attributes.iter().map(|it| &*it.name).collect();
    assert_eq!(names, ["id", "region", "buyer_no", "customer_no", "product_id", "total"]);
}

#[test]
fn a_link_follows_roles_and_foreign_keys_and_leaves_the_rest_blank() {
    let entities = "
hubs:
  - {name: customer, key: [customer_no]}
  - {name: product, key: [sku], from: [{table: shop.products, key: [sku]}]}
  - {name: store, key: [id]}
links:
  - name: sale
    ends: [{hub: customer, role: buyer}, {hub: customer}, {hub: customer, role: payer},
           {hub: product}, {hub: store}]";
    let model = fed(entities, Kind::Link, "sale");
    let keys = &model.links[0].from[0].keys;
    let guessed: Vec<&str> = keys.values().flat_map(|key| columns(key)).collect();
    assert_eq!(guessed, ["buyer_no", "customer_no", "", "product_id", ""]);
    assert!(matches!(&keys["product"][0], KeySource::Lookup(lookup) if lookup.take == "sku"));
}

const MAPPED: &str = "
hubs:
  - {name: order, key: [a, b], from: [{table: shop.orders, key: [id, at]}]}
  - {name: customer, key: [customer_no]}
links:
  - name: sale
    ends: [{hub: order}]
    child_key: [total]
    from: [{table: shop.orders, keys: {order: [id, at]}}]
satellites: [{name: s, link: sale, from: shop.orders, key: [id, at, total]}]";

#[test]
fn mappings_follow_key_parts() {
    let cases: [(&[&str], &[&str]); 4] = [
        (&["b", "a"], &["at", "id"]),
        (&["b"], &["at"]),
        (&["a", "renamed"], &["id", "at"]),
        (&["a", "b", "region"], &["id", "at", "region"]),
    ];
    for (key, expected) in cases {
        let mut model = model(MAPPED);
        let mut hub = model.hubs[0].clone();
        Arc::make_mut(&mut hub).key = key.iter().map(|name| KeyPart::named(*name)).collect();
        model.apply(change_entity(&model, Entity::Hub(hub)));
        assert_eq!(columns(&model.hubs[0].from[0].key), expected);
        assert_eq!(columns(&model.links[0].from[0].keys["order"]), expected);
        assert_eq!(columns(&model.satellites[0].key), [expected, &["total"]].concat());
    }
}

#[test]
fn mappings_follow_ends_and_child_keys() {
    let mut model = model(MAPPED);
    let mut link = model.links[0].clone();
    Arc::make_mut(&mut link).child_key[0].name = "line".into();
    model.apply(change_entity(&model, Entity::Link(link)));
    assert_eq!(columns(&model.links[0].from[0].child_key), ["total"]);

    let mut link = model.links[0].clone();
    Arc::make_mut(&mut link).ends[0] = End::to(Kind::Hub, "customer");
    model.apply(change_entity(&model, Entity::Link(link)));
    assert_eq!(model.links[0].from[0].keys.len(), 1);
    assert_eq!(columns(&model.links[0].from[0].keys["customer"]), ["customer_no"]);
    assert_eq!(columns(&model.satellites[0].key), ["customer_no", "total"]);
}

#[test]
fn mappings_follow_a_renamed_column_and_stay_with_a_moved_one() {
    let mut model = model(MAPPED);
    let mut orders = Table::clone(&model.sources[0].tables[1]);
    orders.columns.swap(0, 1);
    model.apply(change_table(&model, orders.clone()));
    assert_eq!(columns(&model.hubs[0].from[0].key), ["id", "at"]);
    orders.columns[1].name = "order_id".into();
    model.apply(change_table(&model, orders));
    assert_eq!(columns(&model.hubs[0].from[0].key), ["order_id", "at"]);
}
