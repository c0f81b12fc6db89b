//! The model and rows that the first screen offers.

use vaultwright_model::{Model, file};

use crate::editor::{Delivery, Samples};

macro_rules! three_days {
    ($($table:literal),*) => {
        [$(($table, [
            include_str!(concat!("../../examples/shop/day-1/", $table, ".csv")),
            include_str!(concat!("../../examples/shop/day-2/", $table, ".csv")),
            include_str!(concat!("../../examples/shop/day-3/", $table, ".csv")),
        ])),*]
    };
}

pub fn shop() -> (Model, Samples) {
    let model = file::read(include_str!("../../examples/shop/shop.vault.yaml"))
        .expect("the example is checked by the tests");
    let tables = three_days!("crm.customers", "shop.products", "shop.orders", "shop.order_lines");
    let delivery = |(day, text): (u8, &str)| Delivery {
        name: format!("Day {day}"),
        content: gloo::file::Blob::new(text).into(),
        options: Default::default(),
    };
    let samples = tables.into_iter().filter_map(|(table, days)| {
        Some((model.table(table)?.1.id, (1..).zip(days).map(delivery).collect()))
    });
    let samples = samples.collect();
    (model, samples)
}
