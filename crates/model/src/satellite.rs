use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::shorthand::{is_default, is_true, yes};
use crate::{Attribute, Id, KeySource, Kind, Name, Waivers};

/// What one source table says about a hub, link or reference table, over time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Satellite {
    #[serde(skip)]
    pub id: Id,
    pub name: Name,
    /// Its name before a rename.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
    /// Part of the business vault: fed by a table that has a `query`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub derived: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hub: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub link: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reference: Option<Name>,
    /// `SOURCE.TABLE`. Without it, the satellite loads from its parent's implied staged table.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from: Option<Name>,
    /// The parent's key parts in that table, where it feeds the parent in more than one way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Vec<KeySource>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: SatelliteKind,
    /// Makes it multi-active: these columns tell a key's members apart.
    #[serde(default, skip_serializing_if = "is_default")]
    pub child_key: Vec<Attribute>,
    /// What a delta feed sends of a multi-active key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delivers: Option<Delivers>,
    /// When false, no hashdiff is stored and the columns are compared.
    #[serde(default = "yes", skip_serializing_if = "is_true")]
    pub hashdiff: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub attributes: Vec<Attribute>,
    /// Warnings and hints that do not apply here: the rule's code, and why not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub waive: Waivers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SatelliteKind {
    #[default]
    Plain,
    /// When each row of a link held.
    Effectivity,
    /// When each key was present in the source, and when deleted.
    Status,
    /// Each load in which a key was delivered.
    RecordTracking,
    /// Attributes that never change once delivered.
    NonHistorised,
}

impl SatelliteKind {
    pub fn has_attributes(self) -> bool {
        matches!(self, Self::Plain | Self::NonHistorised)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivers {
    /// All the members of each key that it mentions.
    Sets,
    /// Only the members that changed.
    Members,
}

impl Satellite {
    /// Every parent that it names. A sound satellite has one.
    pub fn parents(&self) -> impl Iterator<Item = (Kind, &Name)> {
        [(Kind::Hub, &self.hub), (Kind::Link, &self.link), (Kind::Reference, &self.reference)]
            .into_iter()
            .filter_map(|(kind, name)| Some((kind, name.as_ref()?)))
    }

    /// Its parent, if it names exactly one.
    pub fn parent(&self) -> Option<(Kind, &Name)> {
        let mut parents = self.parents();
        parents.next().filter(|_| parents.next().is_none())
    }

    /// Whether a key has one row, or one set of rows, at a time, for a PIT to point at.
    pub fn fits_a_pit(&self) -> bool {
        self.kind != SatelliteKind::RecordTracking && self.delivers != Some(Delivers::Members)
    }

    /// Whether a key has one row at a time, for a dimension or fact to show.
    pub fn fits_a_star(&self) -> bool {
        self.fits_a_pit() && self.child_key.is_empty()
    }

    pub fn set_parent(&mut self, parent: Option<(Kind, Name)>) {
        let of = |kind| parent.clone().filter(|parent| parent.0 == kind).map(|parent| parent.1);
        (self.hub, self.link, self.reference) =
            (of(Kind::Hub), of(Kind::Link), of(Kind::Reference));
    }
}

impl Default for Satellite {
    fn default() -> Self {
        Self {
            id: Id::fresh(),
            name: Name::default(),
            was: None,
            description: Name::default(),
            derived: false,
            hub: None,
            link: None,
            reference: None,
            from: None,
            key: Vec::new(),
            kind: SatelliteKind::Plain,
            child_key: Vec::new(),
            delivers: None,
            hashdiff: true,
            attributes: Vec::new(),
            waive: Waivers::default(),
        }
    }
}
