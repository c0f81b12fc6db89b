//! What gets data out of the vault: PITs, bridges, dimensions and facts. They hold nothing that
//! cannot be worked out again, so none has a `was`.

use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::shorthand::{bare_name_form, is_default, or_bare_name};
use crate::{Id, Kind, Name, Waivers};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mart {
    Pit(Arc<Pit>),
    Bridge(Arc<Bridge>),
    Dimension(Arc<Dimension>),
    Fact(Arc<Fact>),
}

/// A point-in-time table: for each key and snapshot date, the row of each satellite that held.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pit {
    #[serde(skip)]
    pub id: Id,
    pub name: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hub: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub link: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub satellites: Vec<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub calendar: Calendar,
    /// How many snapshots of each level a logarithmic calendar keeps.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keep: Keep,
    /// No snapshot is older than this date. A daily calendar starts at the first load unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub since: Option<Name>,
    /// Warnings and hints that do not apply here: the rule's code, and why not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub waive: Waivers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Calendar {
    /// Recent days, then the ends of weeks, months and years, pruned as they age.
    #[default]
    Logarithmic,
    /// Every day, for ever.
    Daily,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Keep {
    pub days: u16,
    pub weeks: u16,
    pub months: u16,
    pub years: u16,
}

impl Default for Keep {
    fn default() -> Self {
        Self { days: 14, weeks: 13, months: 24, years: 10 }
    }
}

/// Every way from a hub along a path of links, with the period in which all of it held.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bridge {
    #[serde(skip)]
    pub id: Id,
    pub name: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
    /// Where the path starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hub: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: Vec<Hop>,
    /// Warnings and hints that do not apply here: the rule's code, and why not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub waive: Waivers,
}

/// One link of a bridge's path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Hop", transform = or_bare_name)]
pub struct Hop {
    /// The link.
    pub name: Name,
    /// The role by which the path enters it, where several would fit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from: Option<Name>,
    /// The role by which the path leaves it, where several would fit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<Name>,
}

impl Hop {
    pub fn named(name: impl Into<Name>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

bare_name_form!(Hop);

/// A hub's keys with the attributes of its satellites.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dimension {
    #[serde(skip)]
    pub id: Id,
    pub name: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hub: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: DimensionKind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub satellites: Vec<Pick>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub materialized: Materialized,
    /// Warnings and hints that do not apply here: the rule's code, and why not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub waive: Waivers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DimensionKind {
    /// A row for each period in which nothing changed.
    #[default]
    #[serde(rename = "type_2")]
    Type2,
    /// One row for each key, with its newest values.
    Current,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Materialized {
    #[default]
    View,
    /// A table that each load keeps up to date.
    Table,
}

/// A satellite whose attributes a dimension or fact shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Pick", transform = or_bare_name)]
pub struct Pick {
    pub name: Name,
    /// In a fact, the end whose satellite it is, where its hub is at several.
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Option<Name>,
    /// All of them unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub attributes: Option<Vec<Name>>,
}

impl Pick {
    pub fn named(name: impl Into<Name>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

bare_name_form!(Pick);

/// A link's rows that still hold, each tied to the dimension rows that were valid at its time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fact {
    #[serde(skip)]
    pub id: Id,
    pub name: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub link: Option<Name>,
    /// Links whose driving end is at one of its ends. Their other ends become its own too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub through: Vec<Name>,
    /// Of the link, or of a hub at one of its ends. Each gives its newest values.
    #[serde(default, skip_serializing_if = "is_default")]
    pub satellites: Vec<Pick>,
    /// The attribute that holds its time. Without one, that is when the link's row was first known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Name>,
    /// By role, the dimension at that end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dimensions: IndexMap<Name, Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub materialized: Materialized,
    /// Warnings and hints that do not apply here: the rule's code, and why not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub waive: Waivers,
}

impl Pit {
    /// Its hub or link, if it names exactly one.
    pub fn parent(&self) -> Option<(Kind, &Name)> {
        match (&self.hub, &self.link) {
            (Some(hub), None) => Some((Kind::Hub, hub)),
            (None, Some(link)) => Some((Kind::Link, link)),
            _ => None,
        }
    }
}

impl Mart {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Pit(_) => Kind::Pit,
            Self::Bridge(_) => Kind::Bridge,
            Self::Dimension(_) => Kind::Dimension,
            Self::Fact(_) => Kind::Fact,
        }
    }

    /// The hub or link that it stands on.
    pub fn base(&self) -> Option<(Kind, &Name)> {
        match self {
            Self::Pit(it) => it.parent(),
            Self::Bridge(it) => Some((Kind::Hub, it.hub.as_ref()?)),
            Self::Dimension(it) => Some((Kind::Hub, it.hub.as_ref()?)),
            Self::Fact(it) => Some((Kind::Link, it.link.as_ref()?)),
        }
    }

    /// The entities that it names besides its base, in order.
    pub fn parts(&self) -> Vec<(Kind, &Name)> {
        fn picked(picks: &[Pick]) -> impl Iterator<Item = (Kind, &Name)> {
            picks.iter().map(|it| (Kind::Satellite, &it.name))
        }
        match self {
            Self::Pit(it) => it.satellites.iter().map(|name| (Kind::Satellite, name)).collect(),
            Self::Bridge(it) => it.path.iter().map(|hop| (Kind::Link, &hop.name)).collect(),
            Self::Dimension(it) => picked(&it.satellites).collect(),
            Self::Fact(it) => {
                let dimensions = it.dimensions.values().map(|name| (Kind::Dimension, name));
                let through = it.through.iter().map(|name| (Kind::Link, name));
                through.chain(picked(&it.satellites)).chain(dimensions).collect()
            }
        }
    }

    /// Shows `follow` each entity that it names, to rename, and lets go of those that it refuses.
    /// A path ends where it loses a link.
    pub fn retain_names(&mut self, mut follow: impl FnMut(Kind, &mut Name) -> bool) {
        let mut base = |kind, name: &mut Option<Name>| drop(name.take_if(|it| !follow(kind, it)));
        match self {
            Self::Pit(it) => {
                let pit = Arc::make_mut(it);
                base(Kind::Hub, &mut pit.hub);
                base(Kind::Link, &mut pit.link);
                pit.satellites.retain_mut(|name| follow(Kind::Satellite, name));
            }
            Self::Bridge(it) => {
                let bridge = Arc::make_mut(it);
                base(Kind::Hub, &mut bridge.hub);
                let lost =
                    bridge.path.iter_mut().position(|hop| !follow(Kind::Link, &mut hop.name));
                bridge.path.truncate(lost.unwrap_or(usize::MAX));
            }
            Self::Dimension(it) => {
                let dimension = Arc::make_mut(it);
                base(Kind::Hub, &mut dimension.hub);
                dimension.satellites.retain_mut(|pick| follow(Kind::Satellite, &mut pick.name));
            }
            Self::Fact(it) => {
                let fact = Arc::make_mut(it);
                let had_link = fact.link.is_some();
                base(Kind::Link, &mut fact.link);
                fact.satellites.retain_mut(|pick| follow(Kind::Satellite, &mut pick.name));
                fact.through.retain_mut(|name| follow(Kind::Link, name));
                fact.dimensions.retain(|_, name| follow(Kind::Dimension, name));
                if had_link && fact.link.is_none() {
                    // Roles are the link's.
                    fact.through.clear();
                    fact.dimensions.clear();
                    fact.satellites.retain(|pick| pick.role.is_none());
                }
            }
        }
    }
}
