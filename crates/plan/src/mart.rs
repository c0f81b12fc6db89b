//! PITs, bridges, dimensions and facts with what they read resolved.

use vaultwright_model::{Id, Kind, Name};

use crate::{Column, Parent, Plan, Role, Satellite, Table};

#[derive(Debug)]
pub struct Mart {
    pub id: Id,
    pub name: Name,
    pub kind: Kind,
    /// The hub or link whose keys its rows start with.
    pub base: Parent,
    /// What users query. For a PIT with several levels, a view of them all.
    pub table: Table,
    /// In step with the table's columns.
    pub shown: Vec<Shown>,
    /// Whether loads keep its rows in tables.
    pub is_stored: bool,
    pub picks: Vec<Pick>,
    pub shape: MartShape,
}

#[derive(Debug)]
pub enum MartShape {
    Pit { levels: Vec<Level>, since: Option<Name> },
    Bridge(Vec<Hop>),
    Dimension { has_history: bool },
    Fact(Fact),
}

/// Where a mart's column comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shown {
    /// A column of its base.
    Base(Role),
    /// A column of one of its satellites.
    Picked(usize, Role),
    /// A column of the hub at an end of its link.
    AtEnd(usize, Role),
    /// A column of a link on a bridge's path, or of one that gives a fact a partner.
    OnPath(usize, Role),
    /// The key of the dimension's row at an end of its link.
    DimensionRow(usize),
    /// It is worked out, as its role says.
    Own,
}

/// A satellite that a mart reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// A position in `Plan::satellites`.
    pub satellite: usize,
    /// The end of a fact's link whose satellite it is, unless it is the base's own.
    pub end: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Period {
    Day,
    Week,
    Month,
    Year,
}

impl Period {
    pub const ALL: [Self; 4] = [Self::Day, Self::Week, Self::Month, Self::Year];
    /// How far back a calendar can reach, in days.
    pub const REACH: u32 = 36_600;
    /// A Sunday, and the first day that a calendar can have.
    pub const FIRST_DAY: &str = "1950-01-01";

    pub fn word(self) -> &'static str {
        ["daily", "weekly", "monthly", "yearly"][self as usize]
    }

    pub fn most_days(self) -> u32 {
        [1, 7, 31, 366][self as usize]
    }
}

/// A PIT's snapshots at the end of each day, week, month or year.
#[derive(Debug)]
pub struct Level {
    pub period: Period,
    /// How many of the newest. `None` keeps all.
    pub keep: Option<u16>,
    pub table: Table,
}

#[derive(Debug)]
pub struct Hop {
    pub link: usize,
    /// The ends by which the path enters and leaves.
    pub from: usize,
    pub to: usize,
    pub effectivity: Effectivity,
}

/// What says when a link's row holds: it does while any of these satellites says so.
#[derive(Debug)]
pub struct Effectivity {
    pub satellites: Vec<usize>,
    /// Whether they cover every table that feeds the link. If not, a row that none knows holds.
    pub is_complete: bool,
}

/// The one key that another link pairs with the key at an earlier end of a fact.
#[derive(Debug)]
pub struct Partner {
    pub at: usize,
    pub hop: Hop,
}

#[derive(Debug)]
pub struct Fact {
    /// Its ends after those of its link.
    pub partners: Vec<Partner>,
    /// The position of the column that holds its time.
    pub at: Option<usize>,
    /// The attributes that could.
    pub times: Vec<Name>,
    /// The ends that have a dimension, each with its position in `Plan::marts`.
    pub dimensions: Vec<(usize, usize)>,
    pub effectivity: Effectivity,
}

impl Mart {
    pub fn columns(&self) -> impl Iterator<Item = (&Column, Shown)> {
        self.table.columns.iter().zip(self.shown.iter().copied())
    }

    /// The links that it follows.
    pub fn hops(&self) -> Vec<&Hop> {
        match &self.shape {
            MartShape::Bridge(path) => path.iter().collect(),
            MartShape::Fact(fact) => fact.partners.iter().map(|it| &it.hop).collect(),
            _ => Vec::new(),
        }
    }

    pub fn levels(&self) -> &[Level] {
        if let MartShape::Pit { levels, .. } = &self.shape { levels } else { &[] }
    }

    /// The view that it is, if it is one.
    pub fn view(&self) -> Option<&Table> {
        (!self.is_stored || self.levels().len() > 1).then_some(&self.table)
    }

    pub fn stored_tables(&self) -> impl Iterator<Item = &Table> {
        let own = (self.is_stored && self.levels().is_empty()).then_some(&self.table);
        self.levels().iter().map(|level| &level.table).chain(own)
    }

    pub fn has_history(&self) -> bool {
        matches!(self.shape, MartShape::Dimension { has_history: true })
    }
}

impl Plan {
    pub fn picked(&self, pick: Pick) -> &Satellite {
        &self.satellites[pick.satellite]
    }

    /// The hub or link at an end of a fact.
    pub fn at_end(&self, mart: &Mart, end: usize) -> Parent {
        let Parent::Link(link) = mart.base else { return mart.base };
        let partners = mart.hops().into_iter().map(|hop| &self.links[hop.link].ends[hop.to]);
        self.links[link].ends.iter().chain(partners).nth(end).expect("the fact has that end").target
    }

    /// The vault's table, or the dimension, whose column this is a copy of.
    pub fn copied_from(&self, mart: &Mart, shown: Shown) -> Option<(&Table, Role)> {
        match (shown, &mart.shape) {
            (Shown::Base(role), _) => Some((self.table(mart.base), role)),
            (Shown::Picked(pick, role), _) => Some((&self.picked(mart.picks[pick]).table, role)),
            (Shown::AtEnd(end, role), _) => Some((self.table(self.at_end(mart, end)), role)),
            (Shown::OnPath(hop, role), _) => Some((&self.links[mart.hops()[hop].link].table, role)),
            (Shown::DimensionRow(end), MartShape::Fact(fact)) => {
                let (_, dimension) = fact.dimensions.iter().find(|it| it.0 == end)?;
                let table = &self.marts[*dimension].table;
                Some((table, table.columns[0].role))
            }
            _ => None,
        }
    }

    /// Every table and dimension that its rows depend on, some more than once.
    pub fn read_by<'p>(&'p self, mart: &'p Mart) -> Vec<&'p Table> {
        let mut tables = vec![self.table(mart.base)];
        tables.extend(mart.picks.iter().map(|pick| &self.picked(*pick).table));
        tables.extend(mart.shown.iter().filter_map(|it| Some(self.copied_from(mart, *it)?.0)));
        let own =
            if let MartShape::Fact(fact) = &mart.shape { Some(&fact.effectivity) } else { None };
        let effectivities = mart.hops().into_iter().map(|hop| &hop.effectivity).chain(own);
        let satellites = effectivities.flat_map(|it| &it.satellites);
        tables.extend(satellites.map(|it| &self.satellites[*it].table));
        for (_, dimension) in self.dated_dimensions(mart) {
            tables.extend(self.read_by(dimension));
        }
        tables.dedup_by(|one, other| one.object == other.object);
        tables
    }

    /// A fact's type-2 dimensions, each with its end.
    pub fn dated_dimensions<'p>(&'p self, mart: &'p Mart) -> Vec<(usize, &'p Mart)> {
        let MartShape::Fact(fact) = &mart.shape else { return Vec::new() };
        let all = fact.dimensions.iter().map(|(end, it)| (*end, &self.marts[*it]));
        all.filter(|(_, dimension)| dimension.has_history()).collect()
    }

    /// Whether its rows show, or are told apart by, an attribute that can be erased.
    pub fn shows_personal_data(&self, mart: &Mart) -> bool {
        let is_personal = |shown: &Shown| match (*shown, mart.base) {
            (Shown::Picked(pick, Role::Attribute(index)), _) => {
                self.picked(mart.picks[pick]).attributes[index].personal
            }
            (Shown::Base(Role::Attribute(index)), base) => {
                self.feeds(base).first().is_some_and(|feed| feed.payload[index].personal)
            }
            _ => false,
        };
        mart.shown.iter().any(is_personal)
            || self.dated_dimensions(mart).iter().any(|(_, it)| self.shows_personal_data(it))
    }

    /// The calendar belongs to the first PIT.
    pub fn owned_calendar(&self) -> Option<(Id, &Table)> {
        Some((self.marts.first()?.id, self.calendar.as_ref()?))
    }

    /// Each mart's tables and then its view, each after those that it reads.
    pub fn mart_objects(&self) -> impl Iterator<Item = (Id, &Table)> {
        self.marts
            .iter()
            .flat_map(|it| it.stored_tables().chain(it.view()).map(|table| (it.id, table)))
    }
}
