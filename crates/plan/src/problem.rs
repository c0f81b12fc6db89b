//! What a plan could not resolve. The rules put it into words and offer the fixes.

use vaultwright_model::{DataType, Id, Kind, Name, Step};

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// An entity or a source table.
    pub subject: Id,
    /// The way from the subject to the part at fault.
    pub at: Vec<Step>,
    pub fault: Fault,
}

/// `table` is always `SOURCE.TABLE`.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    UnknownTable(Name),
    UnknownColumn {
        table: Name,
        column: Name,
    },
    UnknownEntity {
        kind: Kind,
        name: Name,
    },

    /// A hub or reference table has no key part.
    NoKey,
    /// A mapping gives another number of parts than the key has. `of` is the hub or role.
    KeyParts {
        table: Name,
        of: Name,
        wanted: usize,
        given: usize,
    },
    /// A float or JSON in a key.
    UnportableKey {
        name: Name,
        data_type: DataType,
    },
    /// A key part that is not text gets something of another type.
    KeyType {
        part: Name,
        wanted: DataType,
        given: DataType,
    },
    /// A `concat`, `pivot` or `match` lists no column, or a constant is blank.
    EmptyMapping,
    /// The pivots of one feed list different numbers of columns.
    UnevenPivots,
    /// A satellite's own key holds a pivot.
    PivotInSatellite,
    /// A look-up reads a table that is a query, which runs after the keys are needed.
    LookupInQuery(Name),

    /// A link has fewer than two ends (one is enough with a dependent child key).
    TooFewEnds,
    /// An end names both a hub and a link, or neither.
    UnclearEnd,
    RoleTwice(Name),
    /// The link is an end of itself, directly or through others.
    Circle,
    /// Links stand on links more than 16 deep, or the key has more than 1,000 parts.
    TooDeep,
    /// Nothing is left for the driving key to drive.
    AllEndsDrive,
    /// A feed has no key for that role.
    UnmappedRole {
        table: Name,
        role: Name,
    },
    /// A feed has a key for a role that the link lacks.
    UnknownRole {
        table: Name,
        role: Name,
    },
    /// A link that is not transactional has attributes.
    PayloadOnPlainLink,
    /// The subject hangs on, or ends at, this link, which has a payload. A row of such a link can
    /// be set aside as a conflict, which would leave the subject's row an orphan.
    OnPayloadLink(Name),

    NoParent,
    SeveralParents,
    EffectivityNeedsLink,
    /// There is no attribute, or none that is in the hashdiff.
    NoAttributes,
    /// This kind of satellite takes no attributes, or no child key.
    KindTakesNone,
    /// The satellite's table does not feed its parent.
    ParentNotFed {
        table: Name,
    },
    /// It feeds the parent in several ways, and the satellite states no `key`.
    AmbiguousKey {
        table: Name,
    },
    /// A satellite with no `from` states a `key`.
    KeyWithoutTable,
    /// Multi-active on a delta feed, without `delivers`.
    DeliversMissing,
    /// `delivers` on a full feed, or with no child key.
    DeliversMisplaced,
    /// The attribute's type would change its column's text.
    AttributeType {
        attribute: Name,
        wanted: DataType,
        given: DataType,
    },
    /// Two things with no source share a column of the implied table, in different types.
    ImpliedClash {
        column: Name,
    },

    /// A full feed has `ordered_by` or `deleted_when`.
    FullFeedWithChanges,
    /// Values of that type have no order, or are no points in time where those are needed.
    WrongColumnType {
        column: Name,
        data_type: DataType,
    },
    BadFormula(String),
    /// A condition tests nothing.
    EmptyCondition,
    /// A condition's value is none that the column can hold.
    BadValue {
        column: Name,
        data_type: DataType,
        value: Name,
    },
    /// A filter, batch, record source or extract column is a conversion, which can fail.
    ConvertedControl(Name),

    /// A mart names no hub or link to stand on.
    NoBase,

    /// A mart names what the model does not have.
    MartLacks {
        kind: Kind,
        name: Name,
    },
    /// The satellite describes something that the mart does not stand on.
    ForeignSatellite(Name),
    /// It has more rows for a key at a time than the mart can take.
    UnfitSatellite(Name),
    UnknownAttribute(Name),
    /// The fact's link has no such role at the dimension's hub.
    MisplacedDimension {
        role: Name,
        dimension: Name,
    },
    /// `field` must be one of these roles.
    UnclearRole {
        field: &'static str,
        roles: Vec<Name>,
    },
    /// The link could give a fact's row more than one partner.
    UnfitThrough {
        link: Name,
        lack: &'static str,
    },
    /// The link has no end where the path has got to, or none to leave by.
    BrokenPath,
    LongPath,
    BadSince,
    BadKeep,
    /// A fact's `at` is none of these, its points in time.
    BadTime(Vec<Name>),
    /// It is a link's own timestamp, and the link's sources differ in their time zones.
    MixedZones,
}
