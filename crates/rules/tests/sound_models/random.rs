//! Random models that use the whole vocabulary, with no care for whether they are sound.

use fastrand::Rng;
use serde_json::{Value, json};
use vaultwright_model::{Model, file};

const AWKWARD: [&str; 20] = [
    "order",
    "Order",
    "select",
    "Unit Price",
    "a\"b'c; --",
    "Größe",
    "$$x",
    "1st",
    "a\\b",
    "*/ x /*",
    ":name",
    "load_dts",
    "hashdiff",
    "xmin",
    "rowid",
    "dv_state",
    "source",
    "target",
    "{name}",
    "a_name_so_long_that_it_no_longer_fits_once_a_prefix_is_put_before_it",
];
const TYPES: [&str; 17] = [
    "text",
    "text",
    "text",
    "text",
    "text(30)",
    "integer",
    "integer",
    "decimal(12,2)",
    "float",
    "boolean",
    "date",
    "time",
    "timestamp",
    "timestamptz",
    "uuid",
    "binary",
    "json",
];

pub struct Dice(pub Rng);

impl Dice {
    fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from[self.0.usize(..from.len())].clone()
    }

    fn one_in(&mut self, odds: u8) -> bool {
        self.0.u8(..odds) == 0
    }

    fn several<T>(
        &mut self,
        least: usize,
        most: usize,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..self.0.usize(least..=most)).map(|_| make(self)).collect()
    }

    fn name(&mut self) -> String {
        if self.one_in(3) { self.pick(&AWKWARD).into() } else { format!("n{}", self.0.u8(..)) }
    }

    /// Adds each of the optional fields with those odds.
    fn with(&mut self, mut fields: Value, odds: u8, optional: Value) -> Value {
        for (name, value) in optional.as_object().into_iter().flatten() {
            if self.one_in(odds) {
                fields[name] = value.clone();
            }
        }
        fields
    }

    fn table(&mut self) -> Value {
        let mut columns = vec![
            json!({"name": "at", "type": self.pick(&["timestamp", "timestamptz", "date", "integer"])}),
            json!({"name": "op"}),
        ];
        for _ in 0..6 {
            let name = self.name();
            if columns.iter().all(|it| !text(&it["name"]).eq_ignore_ascii_case(&name)) {
                columns.push(json!({"name": name, "type": self.pick(&TYPES), "description": "it's a \\ 'note'\n--"}));
            }
        }
        let formula = self.pick(&[
            "to_date(op, 'DD.MM.YYYY')",
            "to_timestamp(op, 'YYYY-MM-DD HH:MI')",
            "to_number(op, '1.234,56')",
            "concat(trim(op), '''', substring(at, 1, 2))",
            "default(op, 'x')",
        ]);
        let table = json!({"name": self.name(), "columns": columns, "computed": [{"name": "made", "as": formula}]});
        let table = match self.one_in(3) {
            true => self.with(table, 1, json!({"feed": "full"})),
            false => {
                let order = self.pick(&[json!("at"), json!(["at", "op"]), json!("made")]);
                self.with(table, 2, json!({"ordered_by": order, "deleted_when": {"column": "op", "equals": ["D", "it's"]}}))
            }
        };
        let rare = json!({"staged_as": self.name(), "batch_column": "at", "record_source_column": "op", "extract_column": "at", "filter": [{"column": "op", "not_equals": "X", "is_null": false}]});
        let mut table = self.with(table, 6, rare);
        if self.one_in(8) {
            table["columns"] = json!([{"name": "at", "type": "date"}, {"name": "op"}]);
            table["query"] = json!("select date '2024-01-31' as \"at\", 'I' as op -- a rule\n");
        }
        table
    }

    fn column(&mut self, table: &Table) -> String {
        self.pick(&table.columns)
    }

    fn key(&mut self, parts: usize, table: &Table, tables: &[Table]) -> Value {
        let part = |_| match self.0.u8(..14) {
            0 => json!({"value": "E'U"}),
            1 => json!({"concat": [self.column(table), self.column(table)]}),
            2 => json!({"pivot": [self.column(table), self.column(table)]}),
            3 => {
                let other = self.pick(tables);
                json!({"lookup": other.name, "match": {self.column(table): self.column(&other)}, "take": self.column(&other)})
            }
            _ => json!(self.column(table)),
        };
        (0..parts).map(part).collect()
    }

    fn attributes(&mut self, table: &Table, least: usize, most: usize) -> Vec<Value> {
        self.several(least, most, |dice| {
            let attribute = json!({"name": dice.name(), "column": dice.column(table)});
            dice.with(attribute, 7, json!({"type": "text", "in_hashdiff": false, "personal": true}))
        })
    }

    fn settings(&mut self) -> Value {
        let naming = json!({"preset": self.pick(&["short", "long", "suffix", "pascal"]), "case": self.pick(&["lower", "upper", "pascal"]), "schema": self.name(), "business_schema": self.name(), "patterns": {"hub": "H {name}", "load_date": "from"}});
        let settings = json!({
            "recipe": self.pick(&["automate_dv", "datavault4dbt"]), "algorithm": self.pick(&["sha1", "md5"]),
            "digests": "hex", "keys": "sequence", "history": "end_dated", "empty_rows": true,
            "end_dating": self.with(json!({}), 2, json!({"tick_before": true, "far_end": true, "far_start": true})),
            "max_reject_percent": 100, "extra_columns": ["applied_date", "extract_date", "load_id"],
            "naming": self.with(json!({}), 2, naming),
        });
        self.with(json!({}), 3, settings)
    }

    /// Each reads every satellite and dimension. The rules' fixes take out those that do not fit.
    fn add_marts(&mut self, model: &mut Value) {
        let all = |section: &str| model[section].as_array().unwrap().clone();
        let (hubs, links) = (all("hubs"), all("links"));
        let satellites: Vec<Value> =
            all("satellites").iter().map(|it| it["name"].clone()).collect();
        let link = self.pick(&links);
        let end = &link["ends"][0];
        let hub = end.get("hub").unwrap_or(&hubs[0]["name"]);
        let (dimension, forms) = (self.name(), ["view", "table"]);
        let calendar = self.pick(&["daily", "logarithmic"]);
        let kind = self.pick(&["type_2", "type_2", "current"]);
        model["pits"] = json!([{"name": self.name(), "hub": hub, "satellites": satellites, "calendar": calendar}]);
        model["bridges"] = json!([{"name": self.name(), "hub": hub, "path": [link["name"], self.pick(&links)["name"]]}]);
        model["dimensions"] = json!([{"name": dimension, "hub": hub, "kind": kind, "satellites": satellites, "materialized": self.pick(&forms)}]);
        model["facts"] = json!([{"name": self.name(), "link": link["name"], "satellites": satellites, "dimensions": {text(&end["role"]): dimension}, "materialized": self.pick(&forms)}]);
    }

    pub fn model(&mut self) -> Model {
        let sources = self.several(1, 2, |dice| {
            let source = json!({"name": dice.name(), "tables": dice.several(1, 2, Self::table)});
            let optional =
                json!({"schema": dice.name(), "time_zone": "Europe/Oslo", "tenant": "o'neill"});
            dice.with(source, 3, optional)
        });
        let tables: Vec<Table> = sources.iter().flat_map(Table::all_of).collect();
        let mut model = json!({"format": 1, "name": self.name(), "settings": self.settings(), "sources": sources, "hubs": [], "links": [], "satellites": [], "references": []});
        let mut add =
            |section: &str, entity: Value| model[section].as_array_mut().unwrap().push(entity);
        // Each with its kind, name, number of key parts, and the table that feeds it.
        let mut parents: Vec<(&str, String, usize, Option<Table>)> = Vec::new();
        for kind in ["hub", "hub", "hub", "link", "link", "reference"] {
            let (name, table) = (self.name(), self.pick(&tables));
            let own = self.several(usize::from(kind != "link"), 2, Self::name);
            let mut parts = own.len();
            let (mut entity, feed) = if kind == "link" {
                let (mut ends, mut keys) = (Vec::new(), json!({}));
                for (kind, name, count, _) in self.several(2, 3, |dice| dice.pick(&parents)) {
                    let role = self.name();
                    keys[&role] = self.key(count, &table, &tables);
                    ends.push(json!({kind: name, "role": role, "driving": self.one_in(3)}));
                    parts += count;
                }
                let shape = self.pick(&[
                    "standard",
                    "standard",
                    "hierarchical",
                    "same_as",
                    "transactional",
                ]);
                let payload =
                    self.attributes(&table, 0, if shape == "transactional" { 2 } else { 0 });
                (
                    json!({"name": name, "kind": shape, "ends": ends, "child_key": own, "attributes": payload}),
                    json!({"table": table.name, "keys": keys, "child_key": self.key(own.len(), &table, &tables)}),
                )
            } else {
                let optional = match kind {
                    "hub" => json!({"case_sensitive": true, "tenant": true, "derived": true}),
                    _ => json!({"attributes": self.attributes(&table, 1, 2)}),
                };
                (
                    self.with(json!({"name": name, "key": own}), 3, optional),
                    json!({"table": table.name, "key": self.key(parts, &table, &tables)}),
                )
            };
            let fed = (!self.one_in(5)).then_some(table);
            if fed.is_some() {
                entity["from"] = json!([feed]);
            }
            add(&format!("{kind}s"), entity);
            parents.push((kind, name, parts, fed));
        }
        for (kind, parent, _, fed) in self.several(3, 7, |dice| dice.pick(&parents)) {
            let table = fed.clone().unwrap_or(tables[0].clone());
            let shape = self.pick(&[
                "plain",
                "plain",
                "plain",
                "effectivity",
                "status",
                "record_tracking",
                "non_historised",
            ]);
            let mut satellite = json!({"name": self.name(), kind: parent, "kind": shape, "from": fed.map(|it| it.name), "hashdiff": !self.one_in(4)});
            if matches!(shape, "plain" | "non_historised") {
                satellite["attributes"] = self.attributes(&table, 1, 4).into();
            }
            if shape == "plain" && self.one_in(3) {
                satellite["child_key"] = self.attributes(&table, 1, 2).into();
                satellite["delivers"] = self.pick(&["sets", "members"]).into();
            }
            add("satellites", satellite);
        }
        self.add_marts(&mut model);
        file::read(&model.to_string()).unwrap_or_else(|error| panic!("{error}\n{model}"))
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[derive(Clone)]
struct Table {
    name: String,
    columns: Vec<String>,
}

impl Table {
    fn all_of(source: &Value) -> impl Iterator<Item = Self> {
        source["tables"].as_array().unwrap().iter().map(|table| {
            let staged = table["columns"].as_array().unwrap().iter().map(|it| text(&it["name"]));
            let name = format!("{}.{}", text(&source["name"]), text(&table["name"]));
            Self { name, columns: staged.chain(["made"]).map(String::from).collect() }
        })
    }
}
