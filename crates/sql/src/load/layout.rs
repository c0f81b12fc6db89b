//! The columns of each stage's work table.

use vaultwright_model::{
    DataType, Delivers, ExtraColumn, KeyMode, Model, Name, SatelliteKind, Slot,
};
use vaultwright_plan::{
    Column, ColumnIx, ColumnType, Key, KeyIx, Parent, Part, Plan, Role, Satellite, Stage,
    StageColumn, Stored, Table,
};

use crate::dialect::Dialect;
use crate::writer::{Slugs, Writer};

pub struct StageLayout {
    /// From 1.
    pub number: usize,
    pub slug: String,
    /// For each of the stage's columns, its name in the work table.
    pub columns: Vec<String>,
    /// For each of the stage's keys, its name there, if a load needs it.
    pub keys: Vec<Option<String>>,
    /// The keys and orders by which satellites tell rows apart, each with the name of the column
    /// that counts the rows which share them.
    pub counts: Vec<(Point, String)>,
    /// With sequence keys: what satellites need looked up, and the name of the result.
    pub numbers: Vec<((KeyIx, Parent), String)>,
    /// The column that says when a row held in the source, if a load stores that.
    pub applied: Option<ColumnIx>,
    pub narrowed: Vec<Narrowed>,
    /// The hubs and links that it feeds, each with a position in its feeds.
    pub feeds: Vec<(Parent, usize)>,
    /// Positions in the plan.
    pub satellites: Vec<usize>,
    /// Whether a satellite takes a key's rows as its whole set.
    pub has_sets: bool,
}

/// A value that goes to a column which may be too small for it.
pub struct Narrowed {
    pub name: Name,
    pub data_type: DataType,
    pub source: Narrowing,
}

pub enum Narrowing {
    Part(Part),
    Attribute(Stored),
}

/// A key, and the columns that order its rows.
pub type Point = (KeyIx, Vec<ColumnIx>);

pub fn point(satellite: &Satellite) -> Point {
    (satellite.driving_key.unwrap_or(satellite.key), satellite.order.clone())
}

/// The columns of a hub or link that hold key parts, each with its type and what goes in it.
pub fn stored_parts<'a>(
    stage: &'a Stage,
    key: KeyIx,
    table: &'a Table,
) -> Vec<(&'a Column, DataType, &'a Part)> {
    let parts = match &stage.keys[key] {
        Key::Business { .. } => stage.parts(key),
        Key::Composite { child, .. } => child.map(|child| stage.parts(child)).unwrap_or_default(),
    };
    key_part_columns(table)
        .zip(parts)
        .map(|((column, data_type), part)| (column, data_type, part))
        .collect()
}

pub fn key_part_columns(table: &Table) -> impl Iterator<Item = (&Column, DataType)> {
    table.columns.iter().filter_map(|column| match (column.role, column.column_type) {
        (
            Role::System(Slot::Tenant) | Role::KeyPart(_) | Role::ChildKey(_),
            ColumnType::Data(data_type),
        ) => Some((column, data_type)),
        _ => None,
    })
}

impl StageLayout {
    pub fn all(plan: &Plan, dialect: &dyn Dialect) -> Vec<Self> {
        let mut slugs = Slugs::default();
        let mut layouts: Vec<Self> =
            plan.stages.iter().map(|it| Self::new(plan, it, dialect, &mut slugs)).collect();
        for parent in plan.parents() {
            for (index, feed) in plan.feeds(parent).iter().enumerate() {
                let (layout, stage) = (&mut layouts[feed.stage], &plan.stages[feed.stage]);
                layout.feeds.push((parent, index));
                layout.need_key(stage, feed.key);
                layout.note_attributes(stage, &feed.payload);
                for (column, data_type, part) in stored_parts(stage, feed.key, plan.table(parent)) {
                    let given = match part {
                        Part::Column(column) => stage.columns[*column].data_type,
                        Part::Constant(_) => DataType::TEXT,
                    };
                    layout.note_size(&column.name, data_type, given, Narrowing::Part(part.clone()));
                }
            }
        }
        for (index, satellite) in plan.satellites.iter().enumerate() {
            let layout = &mut layouts[satellite.stage];
            layout.satellites.push(index);
            let point = point(satellite);
            layout.has_sets |= satellite.delivers == Some(Delivers::Sets);
            layout.note_attributes(&plan.stages[satellite.stage], satellite.stored());
            layout.need_key(&plan.stages[satellite.stage], point.0);
            if satellite.kind != SatelliteKind::RecordTracking
                && !layout.counts.iter().any(|it| it.0 == point)
            {
                layout.counts.push((point, format!("dv_count_{}", layout.counts.len() + 1)));
            }
            let number = (satellite.key, satellite.parent);
            if plan.settings.keys == KeyMode::Sequence
                && !layout.numbers.iter().any(|it| it.0 == number)
            {
                layout.numbers.push((number, format!("dv_number_{}", layout.numbers.len() + 1)));
            }
        }
        layouts
    }

    fn new(plan: &Plan, stage: &Stage, dialect: &dyn Dialect, slugs: &mut Slugs) -> Self {
        let staged = stage.staged.columns.len();
        let mut made = Slugs::default();
        let name = |(index, column): (usize, &StageColumn)| match index < staged {
            _ if !column.is_used => String::new(),
            true => Writer::work_column(dialect, &column.name, index + 1),
            false => format!("dv_as_{}", made.claim(&column.name)),
        };
        let times =
            stage.ordered_by.first().into_iter().chain(&stage.batch).chain(&stage.extracted);
        let is_stored = plan.settings.extra_columns.contains(&ExtraColumn::AppliedDate);
        Self {
            slug: slugs.claim(&stage.full_name),
            number: slugs.count(),
            columns: stage.columns.iter().enumerate().map(name).collect(),
            keys: vec![None; stage.keys.len()],
            counts: Vec::new(),
            numbers: Vec::new(),
            narrowed: Vec::new(),
            feeds: Vec::new(),
            satellites: Vec::new(),
            has_sets: false,
            applied: times
                .copied()
                .find(|it| is_stored && stage.columns[*it].data_type.is_point_in_time()),
        }
    }

    fn note_size(&mut self, name: &Name, data_type: DataType, given: DataType, source: Narrowing) {
        if data_type.is_narrower_than(given) {
            self.narrowed.push(Narrowed { name: name.clone(), data_type, source });
        }
    }

    fn note_attributes<'s>(
        &mut self,
        stage: &Stage,
        attributes: impl IntoIterator<Item = &'s Stored>,
    ) {
        for stored in attributes {
            let given = stage.columns[stored.column].data_type;
            self.note_size(
                &stored.name,
                stored.data_type,
                given,
                Narrowing::Attribute(stored.clone()),
            );
        }
    }

    fn need_key(&mut self, stage: &Stage, key: KeyIx) {
        if self.keys[key].is_none() {
            let wanted = format!("dv_key_{}", Slugs::default().claim(&stage.key_names[key]));
            let name = Model::unused_among(&wanted, |name| {
                self.keys.iter().flatten().any(|it| it == name)
            });
            self.keys[key] = Some(name.into());
        }
    }

    pub fn key(&self, key: KeyIx) -> &str {
        self.keys[key].as_deref().expect("every key that is loaded has a column")
    }

    /// In a full feed, 1 where that look-up knows the id, but no longer its one value.
    pub fn lost(column: ColumnIx) -> String {
        format!("dv_lost_{}", column + 1)
    }

    /// 1 where that conversion or look-up failed.
    pub fn failure(column: ColumnIx) -> String {
        format!("dv_failed_{}", column + 1)
    }
}
