//! The recipe's SQL reader: expressions for hash keys and hashdiffs.

use vaultwright_model::{DataType, DigestForm, KeyMode, Name, Settings};

use crate::dialect::{Dialect, Value};
use crate::query::all_of;

const NULL_MARK: &str = "'^^'";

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
}

impl Digests<'_> {
    /// The type of a column that holds digests.
    pub fn column_type(&self) -> String {
        let bytes = self.settings.algorithm.bytes();
        match self.settings.digests {
            DigestForm::Bytes => self.dialect.digest_type(bytes),
            DigestForm::Hex => self.dialect.type_name(DataType::Text(Some(2 * bytes as u32))),
        }
    }

    pub fn zero(&self) -> String {
        let bytes = self.settings.algorithm.bytes();
        match self.settings.digests {
            DigestForm::Bytes => self.dialect.zero_bytes(bytes),
            DigestForm::Hex => self.dialect.literal(&"00".repeat(bytes)),
        }
    }

    /// What [`Digests::identity`] gives for the zero key.
    pub fn zero_identity(&self) -> String {
        match self.settings.keys {
            KeyMode::Hash => self.zero(),
            KeyMode::Sequence => NULL_MARK.into(),
        }
    }

    /// What tells a key from all others: its hash key or, with sequence keys, the text by which
    /// it is looked up.
    pub fn identity(&self, key: &KeyValues) -> String {
        let finish = |input: &str| match self.settings.keys {
            KeyMode::Hash => self.hash(input),
            KeyMode::Sequence => self.dialect.bytewise(&format!("({input})")),
        };
        let zero = self.zero_identity();
        if let KeyValues::Business { parts, case_sensitive } = key
            && let [part] = &parts[..]
        {
            return format!(
                "COALESCE({},\n  {zero})",
                finish(&self.key_part(part, *case_sensitive))
            );
        }
        let digest = finish(&self.join(&self.key_inputs(key, true)));
        match self.is_zero(key) {
            Some(is_zero) => format!("CASE WHEN {is_zero}\n  THEN {zero}\n  ELSE {digest}\nEND"),
            None => digest,
        }
    }

    /// A condition, or `None` for a key that is never the zero key.
    pub fn is_zero(&self, key: &KeyValues) -> Option<String> {
        let conditions: Vec<String> = match key {
            KeyValues::Business { parts, .. } => {
                let is_null = |part: &KeyValue| match part {
                    KeyValue::Column(value) if value.data_type.is_text() => {
                        Some(self.stored_text(part))
                    }
                    KeyValue::Column(value) => Some(value.sql.clone()),
                    KeyValue::Constant(_) => None,
                };
                parts.iter().filter_map(is_null).map(|sql| format!("{sql} IS NULL")).collect()
            }
            KeyValues::Composite { ends, child } => ends
                .iter()
                .chain(child.as_deref())
                .map(|key| self.is_zero(key))
                .collect::<Option<_>>()?,
        };
        (!conditions.is_empty()).then(|| all_of(&conditions))
    }

    /// A key part as a hub stores it in a text column: trimmed, in the case delivered.
    pub fn stored_text(&self, part: &KeyValue) -> String {
        match part {
            KeyValue::Constant(text) => self.dialect.literal(text.trim_matches(' ')),
            KeyValue::Column(value) if value.data_type.is_text() => {
                format!("NULLIF({}, '')", self.dialect.trim(&value.sql))
            }
            KeyValue::Column(value) => self.dialect.text_of(value),
        }
    }

    /// Whether two rows have one hashdiff exactly when their values are equal, so that a load may
    /// compare columns and hash only what changed.
    pub fn is_exact(&self) -> bool {
        true
    }

    pub fn hashdiff(&self, attributes: &[Named]) -> String {
        self.exact(attributes.iter().map(|(_, value)| value))
    }

    /// The portable hashdiff, whatever the model's recipe, for what loads compare among themselves.
    pub fn exact<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> String {
        let parts: Vec<String> = values.into_iter().map(|value| self.attribute(value)).collect();
        if parts.len() < 2 {
            return self.hash(&self.join(&parts));
        }
        // No escaped value holds | or ^, so this removes the trailing NULLs and nothing else.
        let input = self.dialect.trim_end(&self.join(&parts), "|^");
        self.hash(&format!("COALESCE(NULLIF({input}, ''), {NULL_MARK})"))
    }

    /// An aggregate over a multi-active key's members, given each one's hashdiff.
    pub fn of_set(&self, hashdiff: &str) -> String {
        let text = match self.settings.digests {
            DigestForm::Bytes => self.dialect.hex(hashdiff),
            DigestForm::Hex => hashdiff.into(),
        };
        self.hash(&self.dialect.join_sorted(&text, "||"))
    }

    /// The values as one text that no other values give, or NULL if any is NULL or blank.
    pub fn id_text(&self, values: Vec<Value>) -> String {
        let parts: Vec<String> =
            values.into_iter().map(|it| self.key_part(&KeyValue::Column(it), true)).collect();
        self.dialect.bytewise(&format!("({})", self.join(&parts)))
    }

    fn hash(&self, input: &str) -> String {
        let input = if input.contains('\n') { format!("\n  {input}") } else { input.into() };
        let bytes = self.dialect.digest(self.settings.algorithm, &input);
        match self.settings.digests {
            DigestForm::Bytes => bytes,
            DigestForm::Hex => self.dialect.hex(&bytes),
        }
    }

    fn join(&self, parts: &[String]) -> String {
        let delimited = |(index, part): (usize, &String)| match index {
            0 => part.clone(),
            _ => self.dialect.concat(&["'||'".into(), part.clone()]).replacen("\n  ", " ", 1),
        };
        self.dialect.concat(&parts.iter().enumerate().map(delimited).collect::<Vec<_>>())
    }

    fn escape(&self, text: String) -> String {
        let escapes = [("~", "~0"), ("|", "~1"), ("^", "~2")];
        escapes.iter().fold(text, |text, (old, new)| self.dialect.replace(&text, old, new))
    }

    /// NULL for a NULL or blank part.
    fn key_part(&self, part: &KeyValue, case_sensitive: bool) -> String {
        let data_type = match part {
            KeyValue::Column(value) => value.data_type,
            KeyValue::Constant(_) => DataType::TEXT,
        };
        let mut text = self.stored_text(part);
        if data_type == DataType::Binary {
            text = format!("NULLIF({text}, '')");
        }
        let has_letters =
            matches!(data_type, DataType::Text(_) | DataType::Uuid | DataType::Binary);
        if has_letters && !case_sensitive {
            text = self.dialect.upper_ascii(&text);
        }
        if data_type.is_text() { self.escape(text) } else { text }
    }

    fn key_inputs(&self, key: &KeyValues, is_whole: bool) -> Vec<String> {
        match key {
            KeyValues::Composite { ends, child } => ends
                .iter()
                .chain(child.as_deref())
                .flat_map(|key| self.key_inputs(key, false))
                .collect(),
            KeyValues::Business { parts, case_sensitive } => {
                let is_zero = self.is_zero(key).filter(|_| !is_whole);
                let input = |part| match (part, self.key_part(part, *case_sensitive), &is_zero) {
                    (KeyValue::Column(_), text, _) => format!("COALESCE({text}, {NULL_MARK})"),
                    (_, text, Some(is_zero)) => {
                        format!("CASE WHEN {is_zero} THEN {NULL_MARK} ELSE {text} END")
                    }
                    (_, text, None) => text,
                };
                parts.iter().map(|part: &KeyValue| input(part)).collect()
            }
        }
    }

    fn attribute(&self, value: &Value) -> String {
        let (text, sql) = (self.dialect.text_of(value), &value.sql);
        match value.data_type {
            DataType::Text(_) | DataType::Json => {
                let escaped = self.escape(text.clone());
                format!(
                    "CASE WHEN {sql} IS NULL THEN {NULL_MARK} WHEN {text} = '' THEN '~' ELSE {escaped} END"
                )
            }
            DataType::Binary => format!(
                "CASE WHEN {sql} IS NULL THEN {NULL_MARK} WHEN {text} = '' THEN '~' ELSE {text} END"
            ),
            _ => format!("COALESCE({text}, {NULL_MARK})"),
        }
    }
}
