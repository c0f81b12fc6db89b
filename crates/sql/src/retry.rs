//! `retry.sql`: puts rows that were set aside back in their staged tables.

use vaultwright_model::Slot;
use vaultwright_plan::{Role, Satellite, Table};

use crate::dialect::Update;
use crate::load::Batch;
use crate::query::{Select, Steps, ascending, exists};
use crate::script::{Block, Statement, Text};
use crate::writer::Writer;

impl<'a> Writer<'a> {
    pub fn retry_script(&self) -> String {
        let mut text = Text::script(
            self,
            "puts rows that were set aside back in the staged tables, for the next load.",
        );
        text.begin(true);
        for (title, block) in self.retry_blocks() {
            text.heading(title);
            text.block(&block);
        }
        text.commit();
        text.finish()
    }

    /// For each table whose rows can be put back, its name and how.
    pub fn retry_blocks(&self) -> Vec<(&'a str, Block<'a>)> {
        let mut blocks = Vec::new();
        for (index, stage) in self.plan.stages.iter().enumerate() {
            // A full feed or a query delivers its rows again by itself, and a few alone would look
            // like a whole snapshot. So would a few members look like their whole set.
            let mut satellites = self.plan.satellites.iter();
            let has_sets = satellites.any(|it| it.stage == index && self.shape(it).has_sets());
            let takes_single_rows = !stage.is_full && stage.query.is_none() && !has_sets;
            let rejects = stage.rejects.as_ref().filter(|_| takes_single_rows);
            if let Some(rejects) =
                rejects.filter(|it| it.columns.iter().any(|it| matches!(it.role, Role::Source(_))))
            {
                blocks.push((stage.full_name.as_str(), self.batch(index).put_back(index, rejects)));
            }
        }
        blocks
    }
}

impl<'a> Batch<'_, 'a> {
    /// A condition: no load after the one that set the row `b` aside gave its key a state. With an
    /// order, only a state at the row's own moment counts, since the row would correct it.
    fn is_not_overtaken(&self, satellite: &'a Satellite) -> String {
        let (writer, parent) = (self.writer, self.writer.plan.table(satellite.parent));
        let table = satellite.seen.as_ref().unwrap_or(&satellite.table);
        let at = |role: Role| writer.at("t", table, role);
        let moment = satellite.order.iter().enumerate().map(|(index, column)| {
            format!("{} = {}", at(Role::Order(index)), self.value(*column).sql)
        });
        let mut later = Select::from(writer.aliased(table, "t"))
            .filter(format!("{} > b.dv_set_aside", at(Slot::LoadDate.into())))
            .filters(moment);
        if satellite.seen.is_none() {
            later = later.filters(writer.shape(satellite).is_real());
        }
        later = match satellite.driving_key {
            Some(key) => {
                later.filter(format!("{} = {}", at(Slot::DrivingKey.into()), self.key(key)))
            }
            None => {
                let on = format!("{} = {}", writer.at("p", parent, Role::Key), at(Role::Key));
                let identity = writer.at("p", parent, writer.identity_role());
                later
                    .join(&writer.aliased(parent, "p"), &[on])
                    .filter(format!("{identity} = {}", self.key(satellite.key)))
            }
        };
        format!("NOT {}", later.exists())
    }

    fn put_back(&self, stage: usize, rejects: &'a Table) -> Block<'a> {
        let (writer, dialect) = (self.writer, self.writer.dialect);
        let at = |alias, slot: Slot| writer.at(alias, rejects, slot);
        let is_waiting =
            |alias| format!("{} = {}", at(alias, Slot::RejectRetried), dialect.boolean(false));
        let mut steps = Steps::default();
        let waiting = (self.read(writer.name(rejects), rejects))
            .column("dv_digest", at("s", Slot::RejectDigest))
            .column("dv_set_aside", at("s", Slot::LoadDate))
            .filter(is_waiting("s"));
        let rows = self.computed(&mut steps, waiting);
        let rows = self.keyed(&mut steps, rows);
        let satellites = writer.plan.satellites.iter().filter(|it| it.stage == stage);
        let still_newest = satellites
            .filter(|it| !writer.shape(it).tracks_records())
            .map(|satellite| self.is_not_overtaken(satellite));
        let fresh = steps.add("fresh", rows.select("b").filters(still_newest));
        let once = fresh.first(&["dv_digest".into()], ascending(["dv_set_aside"]));
        let mut block = Block::default();
        let comment = "Take each waiting row once, unless a later load has changed what it says: it would undo that change.";
        let rows = block.work(
            comment,
            writer.work_name(&format!("dv_retry_{}", self.layout.slug)),
            steps.finish(once),
            &[],
        );

        let kept = self
            .stage
            .staged
            .columns
            .iter()
            .enumerate()
            .filter(|(index, _)| self.stage.columns[*index].is_used);
        let values =
            kept.map(|(index, column)| (dialect.quote(&column.name), self.value(index).sql));
        block.add(
            "",
            Statement::Insert {
                table: &self.stage.staged,
                query: Select::from(rows.aliased("b")).columns(values).into(),
            },
        );
        if let (Some(column), Some(table)) = (self.stage.batch, &self.stage.batches) {
            let same =
                format!("{} = {}", self.value(column).sql, writer.at("t", table, "dv_batch"));
            let conditions = vec![exists(&rows.aliased("b"), &[same])];
            block.add(
                "Let the next load read their batches again.",
                Statement::Delete { table, conditions },
            );
        }
        block.add(
            "Mark them. A row that fails again is set aside anew.",
            Statement::Update(Update {
                table: writer.name(rejects),
                set: vec![(
                    writer.column(rejects, Slot::RejectRetried),
                    dialect.boolean(true).into(),
                )],
                source: Some(rows.name),
                on: vec![format!("{} = n.dv_digest", at("t", Slot::RejectDigest))],
            }),
        );
        block
    }
}
