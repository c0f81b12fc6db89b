//! Hubs, links and satellites with their feeds resolved.

use vaultwright_model::{DataType, Delivers, Id, LinkKind, Name, SatelliteKind};

use crate::{ColumnIx, KeyIx, StageIx, Table};

/// A position in `Plan::hubs` or `Plan::links`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parent {
    Hub(usize),
    Link(usize),
}

/// A hub or a reference table.
#[derive(Debug)]
pub struct Hub {
    pub id: Id,
    pub name: Name,
    pub is_reference: bool,
    pub case_sensitive: bool,
    /// Its keys then have one more part, which comes first.
    pub has_tenant: bool,
    /// Best first: that one gives a new key its record source.
    pub feeds: Vec<Feed>,
    /// For a plain reference table, the internal satellite whose present values it shows.
    pub values: Option<usize>,
    pub table: Table,
    /// Where it has feeds of its own and from links: the keys that a link named first, and when
    /// its own feed delivered them.
    pub early_keys: Option<Table>,
    /// Where personal attributes hang on it: the keys whose erasure was asked for.
    pub erased: Option<Table>,
}

#[derive(Debug)]
pub struct Link {
    pub id: Id,
    pub name: Name,
    pub kind: LinkKind,
    pub ends: Vec<End>,
    /// Best first. Each one's key is a `Key::Composite`.
    pub feeds: Vec<Feed>,
    pub table: Table,
}

#[derive(Clone, Debug)]
pub struct End {
    pub role: Name,
    pub target: Parent,
    pub driving: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Feed {
    pub stage: StageIx,
    pub key: KeyIx,
    /// False where it only comes with the feed of a link that ends here.
    pub is_own: bool,
    /// A transactional link's attributes.
    pub payload: Vec<Stored>,
}

#[derive(Debug)]
pub struct Satellite {
    pub id: Id,
    pub name: Name,
    /// It holds a plain reference table's values, and has that table's id.
    pub is_internal: bool,
    pub kind: SatelliteKind,
    pub parent: Parent,
    pub stage: StageIx,
    pub key: KeyIx,
    /// For an effectivity satellite on a link with driving ends.
    pub driving_key: Option<KeyIx>,
    /// `Some` if it is multi-active. A full feed delivers sets.
    pub delivers: Option<Delivers>,
    pub child_key: Vec<Stored>,
    pub attributes: Vec<Stored>,
    /// What puts its rows in order: `ordered_by`, then the batch column. Empty means the load date.
    pub order: Vec<ColumnIx>,
    /// Whether its feed can end a key.
    pub records_deletes: bool,
    /// Whether its rows say if they are active: it records deletes, or has empty rows.
    pub can_end: bool,
    pub table: Table,
    pub history: Table,
    pub current: Table,
    /// What a late row needs to know. For a delta feed with an order: each state delivered, repeats
    /// included. For dated snapshots: which were delivered, and the keys that each left undecided.
    pub seen: Option<Table>,
    /// With an order: what each repeat had outside the hashdiff, since a late row may revive it.
    pub repeats: Option<Table>,
}

/// A source column as a satellite or link stores it.
#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    /// The attribute's name in the model.
    pub name: Name,
    pub column: ColumnIx,
    /// A value has the same portable text in this type as in the column's.
    pub data_type: DataType,
    pub in_hashdiff: bool,
    pub personal: bool,
    /// If it is blanked for an erased key: a position in `Stage::erasures`.
    pub erasure: Option<usize>,
}

impl Satellite {
    /// What its hashdiff covers, in order. Empty for the kinds that have no attributes.
    pub fn hashed(&self) -> impl Iterator<Item = &Stored> {
        self.child_key.iter().chain(self.attributes.iter().filter(|it| it.in_hashdiff))
    }

    pub fn stored(&self) -> impl Iterator<Item = &Stored> {
        self.child_key.iter().chain(&self.attributes)
    }
}
