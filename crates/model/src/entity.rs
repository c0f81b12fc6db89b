use std::{collections::BTreeMap, fmt, sync::Arc};

use crate::{
    Attribute, Bridge, Dimension, Fact, Hub, Id, KeyPart, Link, Mart, Name, Pit, Reference,
    Satellite,
};

/// Rule codes, each with the reason why it does not apply.
pub type Waivers = BTreeMap<Name, Name>;

/// Each kind has names of its own: a satellite may be called as its hub is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Hub,
    Link,
    Satellite,
    Reference,
    Pit,
    Bridge,
    Dimension,
    Fact,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Hub,
        Self::Link,
        Self::Satellite,
        Self::Reference,
        Self::Pit,
        Self::Bridge,
        Self::Dimension,
        Self::Fact,
    ];

    pub fn is_mart(self) -> bool {
        self >= Self::Pit
    }

    /// Whether satellites can describe it.
    pub fn is_parent(self) -> bool {
        matches!(self, Self::Hub | Self::Link | Self::Reference)
    }

    /// The field by which a satellite or a link's end names this kind.
    pub fn field(self) -> &'static str {
        self.section().trim_end_matches('s')
    }

    /// The section of the file that lists this kind.
    pub fn section(self) -> &'static str {
        match self {
            Self::Hub => "hubs",
            Self::Link => "links",
            Self::Satellite => "satellites",
            Self::Reference => "references",
            Self::Pit => "pits",
            Self::Bridge => "bridges",
            Self::Dimension => "dimensions",
            Self::Fact => "facts",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reference => "reference table",
            Self::Pit => "PIT",
            kind => kind.field(),
        })
    }
}

/// Any box of the diagram.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entity {
    Hub(Arc<Hub>),
    Link(Arc<Link>),
    Satellite(Arc<Satellite>),
    Reference(Arc<Reference>),
    Mart(Mart),
}

macro_rules! any_kind {
    ($entity:expr, $it:ident => $body:expr) => {
        match $entity {
            Entity::Hub($it) => $body,
            Entity::Link($it) => $body,
            Entity::Satellite($it) => $body,
            Entity::Reference($it) => $body,
            Entity::Mart(Mart::Pit($it)) => $body,
            Entity::Mart(Mart::Bridge($it)) => $body,
            Entity::Mart(Mart::Dimension($it)) => $body,
            Entity::Mart(Mart::Fact($it)) => $body,
        }
    };
}

impl Entity {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Hub(_) => Kind::Hub,
            Self::Link(_) => Kind::Link,
            Self::Satellite(_) => Kind::Satellite,
            Self::Reference(_) => Kind::Reference,
            Self::Mart(mart) => mart.kind(),
        }
    }

    pub fn id(&self) -> Id {
        any_kind!(self, it => it.id)
    }

    pub fn name(&self) -> &Name {
        any_kind!(self, it => &it.name)
    }

    pub fn description(&self) -> &Name {
        any_kind!(self, it => &it.description)
    }

    pub fn is_derived(&self) -> bool {
        match self {
            Self::Hub(it) => it.derived,
            Self::Link(it) => it.derived,
            Self::Satellite(it) => it.derived,
            Self::Reference(it) => it.derived,
            Self::Mart(_) => false,
        }
    }

    pub fn waivers(&self) -> &Waivers {
        any_kind!(self, it => &it.waive)
    }

    pub fn attributes(&self) -> &[Attribute] {
        match self {
            Self::Hub(_) | Self::Mart(_) => &[],
            Self::Link(link) => &link.attributes,
            Self::Satellite(satellite) => &satellite.attributes,
            Self::Reference(reference) => &reference.attributes,
        }
    }

    /// A hub's or reference table's business key, or a link's dependent child keys.
    pub fn key_parts(&self) -> &[KeyPart] {
        match self {
            Self::Hub(hub) => &hub.key,
            Self::Reference(reference) => &reference.key,
            Self::Link(link) => &link.child_key,
            Self::Satellite(_) | Self::Mart(_) => &[],
        }
    }

    pub fn set_name(&mut self, name: Name) {
        any_kind!(self, it => Arc::make_mut(it).name = name);
    }

    pub fn set_description(&mut self, description: Name) {
        any_kind!(self, it => Arc::make_mut(it).description = description);
    }

    pub fn set_derived(&mut self, derived: bool) {
        match self {
            Self::Hub(it) => Arc::make_mut(it).derived = derived,
            Self::Link(it) => Arc::make_mut(it).derived = derived,
            Self::Satellite(it) => Arc::make_mut(it).derived = derived,
            Self::Reference(it) => Arc::make_mut(it).derived = derived,
            Self::Mart(_) => {}
        }
    }

    pub fn waivers_mut(&mut self) -> &mut Waivers {
        any_kind!(self, it => &mut Arc::make_mut(it).waive)
    }

    /// `None` for a hub or a mart, which has none.
    pub fn attributes_mut(&mut self) -> Option<&mut Vec<Attribute>> {
        match self {
            Self::Hub(_) | Self::Mart(_) => None,
            Self::Link(link) => Some(&mut Arc::make_mut(link).attributes),
            Self::Satellite(satellite) => Some(&mut Arc::make_mut(satellite).attributes),
            Self::Reference(reference) => Some(&mut Arc::make_mut(reference).attributes),
        }
    }
}

macro_rules! entity_from {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Entity {
            fn from(value: $kind) -> Self {
                Self::$kind(Arc::new(value))
            }
        }
    )*};
}
entity_from!(Hub, Link, Satellite, Reference);

macro_rules! mart_from {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Entity {
            fn from(value: $kind) -> Self {
                Self::Mart(Mart::$kind(Arc::new(value)))
            }
        }
    )*};
}
mart_from!(Pit, Bridge, Dimension, Fact);
