//! A select as a tree, and what its values can be in SAS.

use std::rc::Rc;

use vaultwright_model::DataType;

/// The longest character value, in bytes.
pub const LONGEST: u32 = 32_767;

/// Why something cannot be written in SAS.
pub type Unsupported = String;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Null(Kind),
    Number(String),
    Text(String),
    /// `alias` and `kind` are known once it is bound.
    Column {
        alias: String,
        name: String,
        kind: Kind,
    },
    /// A function or operator. `case` takes pairs of condition and value, then the last value.
    Call(String, Vec<Expr>),
    Cast(Box<Expr>, DataType),
    Exists(Box<Select>),
    Scalar(Box<Select>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Select {
    pub distinct: bool,
    pub columns: Vec<(String, Expr)>,
    pub from: Vec<Source>,
    pub filters: Vec<Expr>,
    pub group_by: Vec<Expr>,
    pub having: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub join: &'static str,
    pub rows: Rows,
    pub alias: String,
    pub on: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rows {
    Named(String),
    /// One or more, as a UNION ALL.
    Nested(Vec<Select>),
    Bound(Rc<DataSet>),
}

#[derive(Debug, PartialEq)]
pub struct DataSet {
    /// With its library.
    pub name: String,
    pub columns: Vec<(String, Kind)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kind {
    /// The most bytes of a character value. `None` for a number.
    pub length: Option<u32>,
    pub presence: Presence,
}

/// SAS has one blank value for NULL and for empty text. This says which of them a blank stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Always,
    MayBeEmpty,
    MayBeNull,
}

impl Kind {
    pub const NUMBER: Self = Self { length: None, presence: Presence::MayBeNull };

    pub fn text(length: u32) -> Self {
        Self { length: Some(length.clamp(1, LONGEST)), ..Self::NUMBER }
    }

    pub fn with(self, presence: Presence) -> Self {
        Self { presence, ..self }
    }

    pub fn may_be_null(self) -> bool {
        self.presence == Presence::MayBeNull
    }

    /// What holds the values of both.
    pub fn or(self, other: Self) -> Self {
        Self { length: self.length.max(other.length), presence: self.presence.max(other.presence) }
    }

    /// Once it is stored, a blank is NULL.
    pub fn stored(self) -> Self {
        if self.presence == Presence::Always { self } else { self.with(Presence::MayBeNull) }
    }
}

pub fn call<const N: usize>(name: &str, arguments: [Expr; N]) -> Expr {
    Expr::Call(name.into(), arguments.into())
}

impl Expr {
    pub fn called(&self) -> (&str, &[Self]) {
        match self {
            Self::Call(name, arguments) => (name, arguments),
            _ => ("", &[]),
        }
    }

    /// Whether it holds for this or any part of it, subqueries aside.
    pub fn any(&self, holds: &impl Fn(&Self) -> bool) -> bool {
        holds(self) || self.called().1.iter().any(|argument| argument.any(holds))
    }

    /// Visits each part, and then its own parts unless `visit` says that it is done with them.
    pub fn walk<E>(
        &mut self,
        visit: &mut impl FnMut(&mut Self) -> Result<bool, E>,
    ) -> Result<(), E> {
        if let (false, Self::Call(_, arguments)) = (visit(self)?, self) {
            arguments.iter_mut().try_for_each(|argument| argument.walk(visit))?;
        }
        Ok(())
    }

    /// PROC SQL gives a function's text no length that could be stated, and cuts some at 200 bytes.
    pub fn needs_data_step(&self) -> bool {
        self.any(&|part| {
            matches!(
                part.called().0,
                "||" | "trim"
                    | "rtrim"
                    | "lower"
                    | "translate"
                    | "replace"
                    | "substr"
                    | "formatted"
                    | "digest"
                    | "checksum"
                    | "matches"
                    | "number"
                    | "point_in_time"
                    | "passed_time"
                    | "parameter"
                    | "fitted"
            )
        })
    }

    pub fn has_subquery(&self) -> bool {
        self.any(&|part| matches!(part, Self::Exists(_) | Self::Scalar(_)))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(
            self.called().0,
            "count" | "count_distinct" | "sum" | "min" | "max" | "digest_of_all"
        )
    }

    pub fn is_condition(&self) -> bool {
        matches!(self, Self::Exists(_))
            || matches!(
                self.called().0,
                "and"
                    | "or"
                    | "not"
                    | "is_null"
                    | "same"
                    | "in"
                    | "="
                    | "<>"
                    | "<"
                    | "<="
                    | ">"
                    | ">="
            )
    }

    /// The conditions that must all hold for this one to.
    pub fn conjuncts(self) -> Vec<Self> {
        match self {
            Self::Call(name, parts) if name == "and" => {
                parts.into_iter().flat_map(Self::conjuncts).collect()
            }
            other => vec![other],
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Null(kind) | Self::Column { kind, .. } => *kind,
            Self::Number(_) | Self::Exists(_) | Self::Cast(..) => {
                Kind::NUMBER.with(Presence::Always)
            }
            Self::Text(text) => {
                let is_blank = text.bytes().all(|it| it == b' ');
                Kind::text(text.len() as u32).with(if is_blank {
                    Presence::MayBeEmpty
                } else {
                    Presence::Always
                })
            }
            Self::Scalar(select) => match &select.columns[0].1 {
                count if count.called().0.starts_with("count") => count.kind(),
                value => value.kind().with(Presence::MayBeNull),
            },
            Self::Call(name, arguments) => Self::kind_of_call(name, arguments),
        }
    }

    fn kind_of_call(name: &str, arguments: &[Self]) -> Kind {
        let kinds: Vec<Kind> = arguments.iter().map(Self::kind).collect();
        let either = |kinds: &mut dyn Iterator<Item = &Kind>| {
            kinds.copied().reduce(Kind::or).unwrap_or(Kind::NUMBER)
        };
        let stated = || match arguments.last() {
            Some(Self::Number(length)) => Kind::text(length.parse().unwrap_or(LONGEST)),
            _ => Kind::text(LONGEST),
        };
        match (name, &kinds[..]) {
            ("count" | "count_distinct" | "datetime" | "tzoneoff", _) => {
                Kind::NUMBER.with(Presence::Always)
            }
            ("case", [.., last]) => either(&mut kinds.iter().skip(1).step_by(2)).or(*last),
            ("coalesce", _) => {
                let presence =
                    kinds.iter().map(|it| it.presence).find(|it| *it != Presence::MayBeNull);
                either(&mut kinds.iter()).with(presence.unwrap_or(Presence::MayBeNull))
            }
            ("nullif" | "min" | "max" | "sum", [first, ..]) => first.with(Presence::MayBeNull),
            ("lower" | "upcase" | "translate", [first, ..]) => *first,
            ("trim" | "rtrim" | "substr", [first, ..]) => {
                first.with(first.presence.max(Presence::MayBeEmpty))
            }
            ("replace", [first, ..]) => {
                let (inner, pairs) = Self::replacements(arguments);
                let length = inner.kind().length.unwrap_or(1).saturating_mul(growth(&pairs));
                Kind::text(length).with(first.presence.max(Presence::MayBeEmpty))
            }
            ("||", _) => {
                let presences = kinds.iter().map(|it| it.presence);
                let presence =
                    presences.clone().find(|it| *it == Presence::MayBeNull).or(presences.min());
                Kind::text(kinds.iter().filter_map(|it| it.length).sum())
                    .with(presence.unwrap_or(Presence::MayBeNull))
            }
            ("digest", [first, ..]) if !first.may_be_null() => stated().with(Presence::Always),
            ("formatted" | "fitted", [first, ..]) => stated().with(first.presence),
            ("digest" | "digest_of_all" | "parameter", _) => stated(),
            ("+" | "-" | "*", _) => Kind { length: None, ..either(&mut kinds.iter()) },
            _ => Kind::NUMBER,
        }
    }

    /// For the arguments of `replace`: the text within a chain of them, and each pair in turn.
    pub fn replacements(arguments: &[Self]) -> (&Self, Vec<(&str, &str)>) {
        let (inner, mut pairs) = match arguments[0].called() {
            ("replace", within) => Self::replacements(within),
            _ => (&arguments[0], Vec::new()),
        };
        if let [_, Self::Text(old), Self::Text(new)] = arguments {
            pairs.push((old, new));
        }
        (inner, pairs)
    }
}

/// How many times as long these replacements can make a text.
pub fn growth(pairs: &[(&str, &str)]) -> u32 {
    let factors = pairs.iter().map(|(old, new)| new.len().div_ceil(old.len().max(1)).max(1) as u32);
    let is_apart = |(index, (old, _)): (usize, &(&str, &str))| {
        old.len() == 1 && pairs[..index].iter().all(|(_, new)| !new.contains(old))
    };
    match pairs.iter().enumerate().all(is_apart) {
        true => factors.max().unwrap_or(1),
        false => factors.fold(1, u32::saturating_mul),
    }
}

impl DataSet {
    pub fn column(&self, alias: &str, name: &str) -> Option<Expr> {
        let (name, kind) =
            self.columns.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Expr::Column { alias: alias.into(), name: name.clone(), kind: *kind })
    }

    /// All its columns, under the alias `b`.
    pub fn select(self: &Rc<Self>) -> Select {
        let column = |(name, kind): &(String, Kind)| {
            (name.clone(), Expr::Column { alias: "b".into(), name: name.clone(), kind: *kind })
        };
        let source = Source {
            join: "from",
            rows: Rows::Bound(self.clone()),
            alias: "b".into(),
            on: Vec::new(),
        };
        Select {
            columns: self.columns.iter().map(column).collect(),
            from: vec![source],
            ..Select::default()
        }
    }
}

impl Source {
    pub fn data_set(&self) -> &Rc<DataSet> {
        match &self.rows {
            Rows::Bound(data_set) => data_set,
            _ => unreachable!("a select is bound before it is written"),
        }
    }
}

impl Select {
    pub fn expressions(&mut self) -> impl Iterator<Item = &mut Expr> {
        (self.columns.iter_mut().map(|(_, value)| value))
            .chain(self.from.iter_mut().flat_map(|source| &mut source.on))
            .chain(&mut self.filters)
            .chain(&mut self.group_by)
            .chain(&mut self.having)
    }

    /// The data set, if this reads all rows of just one.
    pub fn whole(&self) -> Option<&Rc<DataSet>> {
        let is_whole = self.from.len() == 1
            && self.filters.is_empty()
            && self.group_by.is_empty()
            && !self.distinct;
        is_whole.then(|| self.from[0].data_set())
    }
}
