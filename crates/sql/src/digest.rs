//! The recipe's SQL reader: expressions for hash keys and hashdiffs.

mod self_test;
mod steps;

use vaultwright_hash::{Field, Method, SET_DELIMITER, Scheme, Shape};
use vaultwright_model::recipe::{Encoding, Escaping, Rules};
use vaultwright_model::{DataType, DigestForm, KeyMode, Name, Settings, Target};
use vaultwright_plan::{Origin, Part, Plan, StageIx};

use crate::dialect::{Dialect, Value};
use crate::query::{Select, Steps};
use crate::writer::Writer;
use steps::Reader;

/// What a key covers, as expressions.
#[derive(Clone, Debug)]
pub enum KeyValues {
    Business {
        parts: Vec<KeyValue>,
        case_sensitive: bool,
    },
    /// The ends, then the dependent child keys.
    Composite {
        ends: Vec<KeyValues>,
        child: Option<Box<KeyValues>>,
    },
}

#[derive(Clone, Debug)]
pub enum KeyValue {
    Column(Value),
    Constant(Name),
}

/// An attribute under its name in the model.
pub type Named = (Name, Value);

#[derive(Clone, Copy)]
pub struct Digests<'a> {
    pub dialect: &'a dyn Dialect,
    pub settings: &'a Settings,
    pub target: Target,
}

impl Digests<'_> {
    /// The type of a column that holds digests.
    pub fn column_type(&self) -> String {
        let bytes = self.settings.algorithm.bytes();
        match self.dialect.digest_form(self.settings) {
            DigestForm::Bytes => self.dialect.digest_type(bytes),
            DigestForm::Hex => self.dialect.type_name(DataType::Text(Some(2 * bytes as u32))),
        }
    }

    pub fn zero(&self) -> String {
        let bytes = self.settings.algorithm.bytes();
        match self.dialect.digest_form(self.settings) {
            DigestForm::Bytes => self.dialect.zero_bytes(bytes),
            DigestForm::Hex => self.dialect.bytewise(&self.dialect.literal(&"00".repeat(bytes))),
        }
    }

    /// What [`Digests::identity`] gives for the zero key.
    pub fn zero_identity(&self) -> String {
        match self.settings.keys {
            KeyMode::Hash => self.zero(),
            KeyMode::Sequence => self.dialect.literal(&Rules::PORTABLE.null_marker),
        }
    }

    /// What tells a key from all others: its hash key or, with sequence keys, the text by which
    /// it is looked up.
    pub fn identity(&self, key: &KeyValues) -> String {
        let (scheme, mut columns) = (self.key_scheme(), Vec::new());
        let method = scheme.key(&key.shape(&mut columns));
        let reader = self.reader(&scheme, &columns);
        let finish = |input: &str| match self.settings.keys {
            KeyMode::Hash => self.stored(&reader.hash(&method, input)),
            KeyMode::Sequence => self.dialect.bytewise(&format!("({input})")),
        };
        reader.digest(&method, &self.zero_identity(), finish)
    }

    /// A condition, or `None` for a key whose parts are never all missing.
    pub fn is_zero(&self, key: &KeyValues) -> Option<String> {
        let (scheme, mut columns) = (self.key_scheme(), Vec::new());
        let method = scheme.key(&key.shape(&mut columns));
        self.reader(&scheme, &columns).all_missing(&method)
    }

    /// A key part as a hub stores it in a text column: in the case delivered, and otherwise as
    /// the recipe reads it, so that the stored part gives the same key again.
    pub fn stored_text(&self, part: &KeyValue) -> String {
        let (mut scheme, mut columns) = (self.key_scheme(), Vec::new());
        (scheme.rules.escaping, scheme.rules.encoding) = (Escaping::None, Encoding::Utf8);
        let value = scheme.key_part(part.field(&mut columns), true);
        self.reader(&scheme, &columns).value(&value)
    }

    /// Whether two rows have one hashdiff exactly when their values are equal, so that a load may
    /// compare columns and hash only what changed.
    pub fn is_exact(&self) -> bool {
        self.scheme().rules == Rules::PORTABLE
    }

    pub fn hashdiff(&self, attributes: &[Named]) -> String {
        self.hashdiff_under(&self.scheme(), attributes)
    }

    /// The portable hashdiff, whatever the model's recipe, for what loads compare among themselves.
    pub fn exact<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> String {
        let unnamed: Vec<Named> =
            values.into_iter().map(|it| (Name::default(), it.clone())).collect();
        self.hashdiff_under(&self.portable(), &unnamed)
    }

    /// An aggregate over a multi-active key's members, given each one's hashdiff.
    pub fn of_set(&self, hashdiff: &str) -> String {
        let text = match self.dialect.digest_form(self.settings) {
            DigestForm::Bytes => self.dialect.hex(hashdiff),
            DigestForm::Hex => hashdiff.into(),
        };
        let members = self.dialect.join_sorted(&text, SET_DELIMITER);
        self.stored(&self.dialect.digest(self.settings.algorithm, &members))
    }

    /// The values as one text that no other values give, or NULL if any is NULL or blank.
    pub fn id_text(&self, values: Vec<Value>) -> String {
        let (scheme, mut columns) = (self.portable(), Vec::new());
        let part = |value| scheme.key_part(KeyValue::Column(value).field(&mut columns), true);
        let parts: Vec<_> = values.into_iter().map(part).collect();
        let reader = self.reader(&scheme, &columns);
        let texts: Vec<String> = parts.iter().map(|part| reader.value(part)).collect();
        self.dialect.bytewise(&format!("({})", reader.join(&texts, &scheme.rules.delimiter)))
    }

    fn scheme(&self) -> Scheme {
        Scheme::of(self.settings, self.target)
    }

    fn portable(&self) -> Scheme {
        Scheme { rules: Rules::PORTABLE, algorithm: self.settings.algorithm, target: self.target }
    }

    /// Sequence keys are looked up by a text that must tell all keys apart.
    fn key_scheme(&self) -> Scheme {
        match self.settings.keys {
            KeyMode::Hash => self.scheme(),
            KeyMode::Sequence => self.portable(),
        }
    }

    fn reader<'r>(&'r self, scheme: &'r Scheme, columns: &'r [Value]) -> Reader<'r> {
        Reader { dialect: self.dialect, rules: &scheme.rules, columns }
    }

    fn hashdiff_under(&self, scheme: &Scheme, attributes: &[Named]) -> String {
        let mut columns = Vec::new();
        let method = scheme.hashdiff(attributes.iter().map(|(name, value)| Field {
            name: name.clone(),
            ..KeyValue::Column(value.clone()).field(&mut columns)
        }));
        let reader = self.reader(scheme, &columns);
        reader.digest(&method, &self.zero(), |input| self.stored(&reader.hash(&method, input)))
    }

    /// A digest's bytes in the form that the vault stores.
    fn stored(&self, bytes: &str) -> String {
        match self.dialect.digest_form(self.settings) {
            DigestForm::Bytes => bytes.into(),
            DigestForm::Hex => self.dialect.hex(bytes),
        }
    }
}

impl KeyValue {
    /// A column's expression is added to `columns`.
    fn field(&self, columns: &mut Vec<Value>) -> Field {
        match self {
            Self::Constant(text) => Field::constant(text),
            Self::Column(value) => {
                let source = Part::Column(columns.len());
                columns.push(value.clone());
                Field { name: Name::default(), source, data_type: value.data_type }
            }
        }
    }
}

impl KeyValues {
    fn shape(&self, columns: &mut Vec<Value>) -> Shape {
        match self {
            Self::Business { parts, case_sensitive } => Shape::Business {
                parts: parts.iter().map(|part| part.field(columns)).collect(),
                case_sensitive: *case_sensitive,
            },
            Self::Composite { ends, child } => Shape::Composite {
                ends: ends.iter().map(|end| (Name::default(), end.shape(columns))).collect(),
                child: child.as_ref().map(|child| child.shape(columns).into()),
            },
        }
    }
}

/// A query that shows one digest of each staged row in hex, with the values behind it. `None` if
/// the digest needs a look-up.
pub fn digest_query(plan: &Plan, stage: StageIx, name: &str, method: &Method) -> Option<String> {
    let writer = Writer::new(plan, plan.settings.target);
    let (batch, dialect, scheme) = (writer.batch(stage), writer.dialect, writer.digests.scheme());
    let mut read = method.columns();
    read.sort_unstable();
    read.dedup();
    let is_lookup = |at: &usize| matches!(batch.stage.columns[*at].origin, Origin::Lookup { .. });
    if read.iter().any(is_lookup) {
        return None;
    }
    let mut steps = Steps::default();
    let rows = batch.computed(&mut steps, batch.read_staged());
    let columns: Vec<Value> = (0..batch.stage.columns.len()).map(|at| batch.value(at)).collect();
    let digest = writer.digests.reader(&scheme, &columns).hex(method);
    let shown: Vec<String> = read.iter().map(|&at| batch.layout.columns[at].clone()).collect();
    let select = Select::from(rows.aliased("b")).column(dialect.quote(name), digest);
    Some(steps.finish(select.keep("b", &shown)).text(dialect))
}
