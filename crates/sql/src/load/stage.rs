//! The staging step: reads a staged table once, and works out all that its targets need.

use vaultwright_model::formula::Formula;
use vaultwright_model::{DataType, Slot};
use vaultwright_plan::{ColumnIx, Lookup, Origin, Role, Table};

use super::StageLayout;
use super::batch::Batch;
use super::formula::convert;
use super::latest::Latest;
use crate::query::{Over, Rel, Select, Steps, ascending, descending, flag, not_exists};
use crate::script::{Block, Statement};

impl<'a> Batch<'_, 'a> {
    /// The staged table, or the work table that holds the result of the user's query.
    pub fn delivered_table(&self) -> String {
        match self.stage.query {
            Some(_) => self.writer.work_name(&format!("dv_query_{}", self.layout.slug)),
            None => self.writer.name(&self.stage.staged),
        }
    }

    fn used(&self) -> impl Iterator<Item = (ColumnIx, &'a Origin)> + use<'a> {
        let columns = self.stage.columns.iter().enumerate();
        columns.filter(|(_, column)| column.is_used).map(|(index, column)| (index, &column.origin))
    }

    /// The used columns of `table`, aliased `s`, in their declared types.
    pub fn read(&self, from: String, table: &Table) -> Select {
        let dialect = self.writer.dialect;
        let columns =
            self.used().filter(|(_, origin)| **origin == Origin::Staged).map(|(index, _)| {
                let staged = self.writer.at("s", table, Role::Source(index));
                let value = dialect.read_as(&staged, self.stage.columns[index].data_type);
                (self.layout.columns[index].clone(), value)
            });
        let select = Select::from(format!("{from} s")).columns(columns);
        // A table may feed only constants.
        if select.columns.is_empty() { select.column("dv_row", "1") } else { select }
    }

    pub fn read_staged(&self) -> Select {
        self.read(self.delivered_table(), &self.stage.staged)
    }

    /// Adds the computed columns, and keeps the rows that pass the filter.
    pub fn computed(&self, steps: &mut Steps, delivered: Select) -> Rel {
        let rows = self.unfiltered(steps, delivered);
        if self.stage.filter.is_empty() {
            return rows;
        }
        let tests = self.stage.filter.iter().map(|test| self.test(test));
        steps.add("filtered", rows.select("b").filters(tests))
    }

    pub fn unfiltered(&self, steps: &mut Steps, delivered: Select) -> Rel {
        let dialect = self.writer.dialect;
        let mut rows = steps.add("delivered", delivered);
        for (index, origin) in self.used() {
            let name = &self.layout.columns[index];
            let data_type = self.stage.columns[index].data_type;
            let text = match origin {
                Origin::Staged | Origin::Lookup { .. } => continue,
                Origin::Unknown => dialect.cast("NULL", data_type),
                Origin::Joined { columns, separator } => self.joined(columns, separator),
                Origin::Computed(Formula { text, conversion: None }) => {
                    dialect.bytewise(&dialect.cast(&self.formula(text), DataType::TEXT))
                }
                Origin::Computed(Formula { text, conversion: Some(conversion) }) => {
                    let text = format!("NULLIF({}, '')", dialect.trim(&self.formula(text)));
                    let before = rows.columns.clone();
                    let read = steps.add("as_text", rows.select("b").column("dv_text", text));
                    let value = convert(dialect, "b.dv_text", conversion, data_type);
                    let converted = steps.add("converted", read.select("b").column(name, value));
                    let failed = flag(&format!("b.dv_text IS NOT NULL AND b.{name} IS NULL"));
                    let checked = Select::from(converted.aliased("b"))
                        .keep("b", &before)
                        .keep("b", std::slice::from_ref(name));
                    rows =
                        steps.add("checked", checked.column(StageLayout::failure(index), failed));
                    continue;
                }
            };
            rows = steps.add("computed", rows.select("b").column(name, text));
        }
        rows
    }

    /// The rows of the batches that were not loaded yet.
    fn new_rows(&self, steps: &mut Steps) -> Rel {
        let rows = self.computed(steps, self.read_staged());
        let (Some(column), Some(loaded)) = (self.stage.batch, &self.stage.batches) else {
            return rows;
        };
        let same =
            format!("{} = {}", self.writer.at("m", loaded, "dv_batch"), self.value(column).sql);
        steps.add(
            "new_batches",
            rows.select("b").filter(not_exists(&self.writer.aliased(loaded, "m"), &[same])),
        )
    }

    /// Adds the looked-up columns, the keys and the delete mark.
    pub fn keyed(&self, steps: &mut Steps, mut rows: Rel) -> Rel {
        let writer = self.writer;
        for (index, origin) in self.used() {
            let Origin::Lookup { lookup, id } = origin else { continue };
            let id = writer.digests.id_text(id.iter().map(|column| self.value(*column)).collect());
            let with_id = steps.add("with_id", rows.select("b").column("dv_id", id));
            let found = Select::from(with_id.aliased("b")).keep("b", &rows.columns);
            let found = self.remembered(&writer.plan.lookups[*lookup]).join(steps, found, &with_id);
            let failed = flag("b.dv_id IS NOT NULL AND s.dv_value IS NULL");
            let lost = flag("s.dv_loaded IS NOT NULL AND s.dv_value IS NULL");
            let lost = self.stage.is_full.then(|| (StageLayout::lost(index), lost));
            let found = found.column(&self.layout.columns[index], "s.dv_value").columns(lost);
            rows = steps.add("looked_up", found.column(StageLayout::failure(index), failed));
        }
        let keys = self.layout.keys.iter().enumerate().filter_map(|(key, name)| {
            Some((name.clone()?, writer.digests.identity(&self.key_values(key))))
        });
        let deleted = self
            .stage
            .deleted_when
            .iter()
            .map(|test| ("dv_deleted".into(), flag(&self.test(test))));
        let keyed = steps.add("keyed", rows.select("b").columns(keys).columns(deleted));
        self.with_erasures(steps, keyed)
    }

    fn remembered(&self, lookup: &'a Lookup) -> Latest<'_, 'a> {
        let (writer, table) = (self.writer, &lookup.table);
        let value =
            writer.exact_value("t", table.column("dv_value").expect("a look-up remembers a value"));
        Latest {
            writer,
            table,
            by: vec![("dv_id".into(), "dv_id".into())],
            columns: vec![("dv_value".into(), value.sql)],
        }
    }

    pub fn stage_step(&self) -> Block<'a> {
        let mut block = Block::default();
        if let Some(text) = &self.stage.query {
            block.add(
                "The model's own query.",
                Statement::UsersQuery { name: self.delivered_table(), text },
            );
        }
        self.guard_declared_types(&mut block);
        let mut steps = Steps::default();
        let rows = self.new_rows(&mut steps);
        let mut rows = self.keyed(&mut steps, rows);
        for ((key, order), name) in &self.layout.counts {
            let order = order.iter().map(|column| self.layout.columns[*column].clone());
            let point: Vec<String> =
                [self.layout.key(*key).to_owned()].into_iter().chain(order).collect();
            rows = steps.add("counted", rows.window(&point, Vec::new(), vec![(name, Over::Count)]));
        }
        let counts = self.layout.counts.iter().map(|(_, name)| name);
        let keys = self.layout.keys.iter().flatten().chain(counts).cloned().collect();
        let comment = match self.layout.counts.is_empty() {
            true => "Work out each row's keys, once.",
            false => "Work out each row's keys, once, and count the rows that share a key.",
        };
        block.add(
            comment,
            Statement::Work {
                name: self.work_table(),
                query: steps.finish_with_last(),
                keys,
                is_shared: true,
            },
        );
        self.guard_stored_sizes(&mut block);
        block
    }

    /// Stores the ids whose value is news. Two values for one id are stored as none.
    pub fn remember(&self, lookup: &'a Lookup) -> Block<'a> {
        let (writer, dialect) = (self.writer, self.writer.dialect);
        let mut steps = Steps::default();
        let rows = self.new_rows(&mut steps);
        let id =
            writer.digests.id_text(lookup.id.iter().map(|column| self.value(*column)).collect());
        let data_type = self.stage.columns[lookup.take].data_type;
        let value = self.stored_part(&vaultwright_plan::Part::Column(lookup.take), data_type).sql;
        let order: Vec<ColumnIx> =
            self.stage.ordered_by.iter().chain(&self.stage.batch).copied().collect();
        let moment: Vec<String> = (1..=order.len()).map(|n| format!("dv_order_{n}")).collect();
        let pairs = Select::from(rows.aliased("b"))
            .distinct()
            .column("dv_id", &id)
            .column("dv_value", value)
            .columns(moment.iter().cloned().zip(order.iter().map(|it| self.value(*it).sql)))
            .filter(format!("{id} IS NOT NULL"))
            .filters(order.iter().map(|it| format!("{} IS NOT NULL", self.value(*it).sql)))
            .filters(
                self.stage
                    .deleted_when
                    .iter()
                    .map(|test| format!("{} = 0", flag(&self.test(test)))),
            );
        let pairs = steps.add("pairs", pairs);
        let id = ["dv_id".to_owned()];
        let counted = steps.add(
            "counted",
            pairs.window(&[&id[..], &moment].concat(), Vec::new(), vec![("dv_count", Over::Count)]),
        );
        let last = steps.add(
            "last_pairs",
            counted.first(&id, [descending(&moment), ascending(["dv_count"])].concat()),
        );
        let value = "CASE WHEN b.dv_count = 1 THEN b.dv_value END";
        let news = self.remembered(lookup).join(&mut steps, Select::from(last.aliased("b")), &last);
        let news =
            writer.row(news.filter(dialect.differ("s.dv_value", value)), &lookup.table, |column| {
                match column.role {
                    Role::Own("dv_id") => Some("b.dv_id".into()),
                    Role::Own("dv_value") => Some(value.into()),
                    _ => None,
                }
            });
        let mut block = Block::default();
        let statement = Statement::Load {
            table: &lookup.table,
            query: steps.finish(news),
            rejects: Vec::new(),
        };
        block.add("Remember the business key that each id was last delivered with.", statement);
        block
    }

    /// With sequence keys: the work table again, with the keys that its satellites store.
    pub fn number_step(&self) -> Block<'a> {
        let writer = self.writer;
        let mut select = Select::from(self.from()).column("*", "b.*");
        for (index, ((key, parent), name)) in self.layout.numbers.iter().enumerate() {
            let (table, alias) = (writer.plan.table(*parent), format!("p{}", index + 1));
            let on = format!("{} = {}", writer.at(&alias, table, Slot::LookupKey), self.key(*key));
            select = select
                .left_join(&writer.aliased(table, &alias), &[on])
                .column(name, writer.at(&alias, table, Role::Key));
        }
        let names = self
            .layout
            .numbers
            .iter()
            .map(|it| &it.1)
            .chain(self.layout.counts.iter().map(|it| &it.1));
        let work = Statement::Work {
            name: self.numbered_table(),
            query: select.into(),
            keys: names.cloned().collect(),
            is_shared: true,
        };
        let mut block = Block::default();
        block.add("Look up each row's sequence keys.", work);
        block
    }

    pub fn note_batches(&self, block: &mut Block<'a>) {
        let (Some(column), Some(table)) = (self.stage.batch, &self.stage.batches) else { return };
        let batch = self.value(column).sql;
        let select = Select::from(self.from()).distinct().filter(format!("{batch} IS NOT NULL"));
        let rows = self
            .writer
            .row(select, table, |column| (column.role == "dv_batch".into()).then(|| batch.clone()));
        let comment = format!("Remember which batches of {} are loaded.", self.stage.full_name);
        block.add(comment, Statement::Load { table, query: rows.into(), rejects: Vec::new() });
    }
}
