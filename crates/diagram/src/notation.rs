//! The notation: how each kind of thing looks. A new kind is a row in [`Symbol::look`].

use vaultwright_model::{Entity, Kind, LinkKind, SatelliteKind};

use crate::draw::Tone;
use crate::icon;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Hub,
    Link(LinkKind),
    Satellite(SatelliteKind),
    MultiActive,
    Reference,
    /// A PIT, bridge, dimension or fact.
    Mart(Kind),
    Note,
}

/// Tells the kinds apart where colour cannot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Corners {
    Round(f64),
    Cut(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub title: &'static str,
    pub meaning: &'static str,
    pub icon: &'static str,
    pub tone: Tone,
    pub corners: Corners,
}

impl Symbol {
    pub const LINK: Self = Self::Link(LinkKind::Standard);
    pub const SATELLITE: Self = Self::Satellite(SatelliteKind::Plain);

    pub const ALL: [Self; 17] = [
        Self::Hub,
        Self::LINK,
        Self::Link(LinkKind::Hierarchical),
        Self::Link(LinkKind::SameAs),
        Self::Link(LinkKind::Transactional),
        Self::SATELLITE,
        Self::MultiActive,
        Self::Satellite(SatelliteKind::Effectivity),
        Self::Satellite(SatelliteKind::Status),
        Self::Satellite(SatelliteKind::RecordTracking),
        Self::Satellite(SatelliteKind::NonHistorised),
        Self::Reference,
        Self::Mart(Kind::Pit),
        Self::Mart(Kind::Bridge),
        Self::Mart(Kind::Dimension),
        Self::Mart(Kind::Fact),
        Self::Note,
    ];

    pub fn of(entity: &Entity) -> Self {
        match entity {
            Entity::Hub(_) => Self::Hub,
            Entity::Link(link) => Self::Link(link.kind),
            Entity::Satellite(it) if it.child_key.is_empty() => Self::Satellite(it.kind),
            Entity::Satellite(_) => Self::MultiActive,
            Entity::Reference(_) => Self::Reference,
            Entity::Mart(mart) => Self::Mart(mart.kind()),
        }
    }

    /// `None` for a note.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Hub => Some(Kind::Hub),
            Self::Link(_) => Some(Kind::Link),
            Self::Satellite(_) | Self::MultiActive => Some(Kind::Satellite),
            Self::Reference => Some(Kind::Reference),
            Self::Mart(kind) => Some(kind),
            Self::Note => None,
        }
    }

    pub fn look(self) -> Look {
        use {LinkKind::*, SatelliteKind::*};
        let (title, icon, meaning) = match self {
            Self::Hub => ("Hub", icon::HUB, "The keys of one business concept"),
            Self::Link(Standard) => ("Link", icon::LINK, "A relation between hubs"),
            Self::Link(Hierarchical) => {
                ("Hierarchical link", icon::HIERARCHY, "Parent and child within one hub")
            }
            Self::Link(SameAs) => ("Same-as link", icon::SAME_AS, "Two keys for the same thing"),
            Self::Link(Transactional) => {
                ("Transactional link", icon::TRANSACTIONAL_LINK, "Events that never change")
            }
            Self::Satellite(Plain) => {
                ("Satellite", icon::SATELLITE, "What a source says, over time")
            }
            Self::MultiActive => {
                ("Multi-active satellite", icon::MULTI_ACTIVE, "Several rows for a key at once")
            }
            Self::Satellite(Effectivity) => {
                ("Effectivity satellite", icon::EFFECTIVITY, "When each row of a link held")
            }
            Self::Satellite(Status) => {
                ("Status satellite", icon::STATUS, "When a key was present or deleted")
            }
            Self::Satellite(RecordTracking) => {
                ("Record-tracking satellite", icon::TRACKING, "Each load that delivered a key")
            }
            Self::Satellite(NonHistorised) => {
                ("Non-historised satellite", icon::NON_HISTORISED, "Attributes that never change")
            }
            Self::Reference => ("Reference table", icon::REFERENCE, "A list of codes"),
            Self::Mart(Kind::Pit) => {
                ("PIT", icon::PIT, "The satellite rows that held at each date")
            }
            Self::Mart(Kind::Bridge) => ("Bridge", icon::BRIDGE, "The keys along a path of links"),
            Self::Mart(Kind::Dimension) => {
                ("Dimension", icon::DIMENSION, "A hub and its satellites, for a star")
            }
            Self::Mart(_) => ("Fact", icon::FACT, "A link and its measures, for a star"),
            Self::Note => ("Note", icon::NOTE, "A remark on the diagram"),
        };
        let (tone, corners) = match self.kind() {
            Some(Kind::Hub) => (Tone::Hub, Corners::Round(7.0)),
            Some(Kind::Link) => (Tone::Link, Corners::Cut(11.0)),
            Some(Kind::Satellite) => (Tone::Satellite, Corners::Round(18.0)),
            Some(Kind::Reference) => (Tone::Reference, Corners::Round(0.0)),
            Some(Kind::Pit | Kind::Bridge) => (Tone::Assistance, Corners::Cut(4.0)),
            Some(Kind::Dimension | Kind::Fact) => (Tone::Star, Corners::Round(2.0)),
            None => (Tone::Note, Corners::Round(3.0)),
        };
        Look { title, meaning, icon, tone, corners }
    }
}

/// How much each box tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    Names,
    #[default]
    Keys,
    Tables,
}

impl Detail {
    pub const ALL: [Self; 3] = [Self::Names, Self::Keys, Self::Tables];

    pub fn title(self) -> &'static str {
        match self {
            Self::Names => "Names only",
            Self::Keys => "Keys and attributes",
            Self::Tables => "Physical tables and columns",
        }
    }
}
