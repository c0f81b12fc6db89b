//! What a box says, and so how large it is.

use vaultwright_model::{Attribute, DataType, Entity, KeyPart, Kind, Name, Note, Point};

use crate::{Detail, Rect, Symbol, Vec2, icon, text, vec2};

pub const HEADER: f64 = 48.0;
pub const ROW: f64 = 20.0;
/// Above the first row and below the last.
const ROW_PADDING: f64 = 6.0;
/// Where the title starts, beside the icon.
pub const TITLE_INSET: f64 = 44.0;
pub const ROW_INSET: f64 = 32.0;
pub const END_INSET: f64 = 14.0;
pub const TITLE_SIZE: f64 = 13.5;
pub const CAPTION_SIZE: f64 = 10.5;
pub const ROW_SIZE: f64 = 12.0;
const MIN_WIDTH: f64 = 176.0;
/// Rows widen a box only so far; its name widens it further.
const MAX_ROW_WIDTH: f64 = 256.0;
const MAX_WIDTH: f64 = 560.0;
const MAX_ROWS: usize = 8;
const MAX_COLUMNS: usize = 16;
const NOTE_WIDTH: f64 = 208.0;
/// The columns that a table has besides the rows of its logical box and a link's ends.
const SYSTEM_COLUMNS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    pub symbol: Symbol,
    pub derived: bool,
    pub title: Name,
    pub caption: Name,
    pub rows: Vec<Row>,
    pub size: Vec2,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub icon: Option<&'static str>,
    pub name: Name,
    pub data_type: Name,
    pub is_key: bool,
    /// Its position among the entity's attributes, if it is one.
    pub attribute: Option<usize>,
}

impl Row {
    fn key(icon: &'static str, name: &Name, data_type: Option<DataType>) -> Self {
        Self { icon: Some(icon), is_key: true, ..Self::typed(name, data_type) }
    }

    fn typed(name: &Name, data_type: Option<DataType>) -> Self {
        let data_type = data_type.map(|it| it.to_string().into()).unwrap_or_default();
        Self { name: name.clone(), data_type, ..Self::default() }
    }

    fn attribute((index, attribute): (usize, &Attribute)) -> Self {
        let icon = match attribute {
            Attribute { personal: true, .. } => icon::PERSONAL,
            Attribute { refers_to: Some(_), .. } => icon::REFERS,
            Attribute { in_hashdiff: false, .. } => icon::NOT_COMPARED,
            _ => icon::ATTRIBUTE,
        };
        let row = Self::typed(&attribute.name, attribute.data_type);
        Self { icon: Some(icon), attribute: Some(index), ..row }
    }

    pub(crate) fn column(name: &Name, data_type: Name, is_key: bool) -> Self {
        let icon = Some(if is_key { icon::KEY } else { icon::ATTRIBUTE });
        Self { icon, name: name.clone(), data_type, is_key, attribute: None }
    }

    /// The room that its type takes at the right.
    pub fn type_width(&self) -> f64 {
        match text::width(&self.data_type, CAPTION_SIZE) {
            0.0 => 0.0,
            width => width + 10.0,
        }
    }
}

fn logical_rows(entity: &Entity) -> Vec<Row> {
    let parts = |icon, parts: &[KeyPart]| -> Vec<Row> {
        let stated = |part: &KeyPart| Some(part.data_type).filter(|it| *it != DataType::TEXT);
        parts.iter().map(|part| Row::key(icon, &part.name, stated(part))).collect()
    };
    let mut rows = match entity {
        Entity::Hub(hub) => parts(icon::KEY, &hub.key),
        Entity::Reference(reference) => parts(icon::KEY, &reference.key),
        Entity::Link(link) => parts(icon::CHILD_KEY, &link.child_key),
        Entity::Satellite(satellite) => (satellite.child_key.iter())
            .map(|part| Row::key(icon::CHILD_KEY, &part.name, part.data_type))
            .collect(),
        Entity::Mart(mart) => {
            let row = |(kind, name)| {
                let icon = match kind {
                    Kind::Link => icon::LINK,
                    Kind::Dimension => icon::DIMENSION,
                    _ => icon::SATELLITE,
                };
                Row { icon: Some(icon), ..Row::typed(name, None) }
            };
            mart.parts().into_iter().map(row).collect()
        }
    };
    rows.extend(entity.attributes().iter().enumerate().map(Row::attribute));
    rows
}

fn height(rows: usize) -> f64 {
    if rows == 0 { HEADER } else { HEADER + 2.0 * ROW_PADDING + rows as f64 * ROW }
}

impl Card {
    /// With its keys and attributes, unless only names are wanted.
    pub fn logical(entity: &Entity, detail: Detail) -> Self {
        let rows = if detail == Detail::Names { Vec::new() } else { logical_rows(entity) };
        Self::new(entity, entity.name(), rows, MAX_ROWS, MAX_ROW_WIDTH)
    }

    pub(crate) fn physical(entity: &Entity, table: &Name, columns: Vec<Row>) -> Self {
        let room = Self::logical(entity, Detail::Keys).size.x * Detail::Tables.spread().x;
        Self::new(entity, table, columns, MAX_COLUMNS, room)
    }

    fn new(entity: &Entity, title: &Name, mut rows: Vec<Row>, most: usize, room: f64) -> Self {
        if rows.len() > most {
            let name = format!("and {} more", rows.len() + 1 - most).into();
            rows.truncate(most - 1);
            rows.push(Row { name, ..Row::default() });
        }
        let (symbol, derived) = (Symbol::of(entity), entity.is_derived());
        let caption = Name::new_static(symbol.look().title);
        let margins = TITLE_INSET + END_INSET + if derived { 18.0 } else { 0.0 };
        let header = text::width(title, TITLE_SIZE).max(text::width(&caption, CAPTION_SIZE));
        let row_width = |row: &Row| text::width(&row.name, ROW_SIZE) + row.type_width();
        let body = rows.iter().map(row_width).fold(0.0, f64::max) + ROW_INSET + END_INSET;
        let width = (header + margins).max(body.min(room)).clamp(MIN_WIDTH, MAX_WIDTH);
        let width = (width / 16.0).ceil() * 16.0;
        for row in &mut rows {
            let room = width - ROW_INSET - END_INSET - row.type_width();
            row.name = text::elide(&row.name, ROW_SIZE, room);
        }
        let title = text::elide(title, TITLE_SIZE, width - margins);
        Self { symbol, derived, title, caption, size: vec2(width, height(rows.len())), rows }
    }

    pub fn note(note: &Note) -> Self {
        let lines = text::wrap(&note.text, ROW_SIZE, NOTE_WIDTH - 2.0 * END_INSET);
        let size = vec2(NOTE_WIDTH, lines.len().max(2) as f64 * ROW + 24.0);
        let rows = lines.into_iter().map(|name| Row { name, ..Row::default() }).collect();
        let (title, caption) = Default::default();
        Self { symbol: Symbol::Note, derived: false, title, caption, rows, size }
    }

    /// The room to leave for an entity, so that it meets no other at any level of detail.
    pub fn room_for(entity: &Entity) -> Vec2 {
        let card = Self::logical(entity, Detail::Keys);
        let ends = if let Entity::Link(link) = entity { link.ends.len() } else { 0 };
        let columns = (logical_rows(entity).len() + ends + SYSTEM_COLUMNS).min(MAX_COLUMNS);
        vec2(card.size.x, card.size.y.max(height(columns) / Detail::Tables.spread().y))
    }

    pub fn row_rect(rect: Rect, index: usize) -> Rect {
        let top = HEADER + ROW_PADDING + index as f64 * ROW;
        Rect::at(rect.min + vec2(0.0, top), vec2(rect.size().x, ROW))
    }
}

impl Detail {
    /// Tables are larger than logical boxes, so their places are drawn apart by this much.
    fn spread(self) -> Vec2 {
        if self == Self::Tables { vec2(1.5, 1.75) } else { vec2(1.0, 1.0) }
    }

    /// Where a stored place is drawn.
    pub fn show(self, place: Point) -> Vec2 {
        let spread = self.spread();
        vec2(f64::from(place.x) * spread.x, f64::from(place.y) * spread.y).rounded_to(1.0)
    }

    /// The place to store for what is drawn there.
    pub fn store(self, at: Vec2) -> Point {
        let spread = self.spread();
        Point { x: (at.x / spread.x).round() as i32, y: (at.y / spread.y).round() as i32 }
    }
}
