//! The words in names, however they are joined and whatever their case.

use heck::ToSnakeCase;
use vaultwright_model::Name;

/// The last word of a table that keeps the old rows of another.
pub const COPIES: &str = "archive history hist";

/// `CustomerID` gives `customer_id`.
pub fn snake(name: &str) -> String {
    let snake = name.to_snake_case();
    if snake.is_empty() { "unnamed".into() } else { snake }
}

/// What one row of a table is: `tblOrderDetails` gives `order_detail`.
pub fn concept(table: &str) -> String {
    let name = snake(table).replace("_header_", "_");
    let name = ["tbl_", "tb_", "t_", "stg_", "raw_", "dim_"]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))
        .unwrap_or(&name);
    let (name, copy) = name.split_at(without_last(name, COPIES).len());
    let (start, last) = name.split_at(name.rfind('_').map_or(0, |at| at + 1));
    format!("{start}{}{copy}", singular(last))
}

fn singular(word: &str) -> String {
    const IRREGULAR: [(&str, &str); 11] = [
        ("diagnoses", "diagnosis"),
        ("analyses", "analysis"),
        ("people", "person"),
        ("children", "child"),
        ("statuses", "status"),
        ("movies", "movie"),
        ("series", "series"),
        ("species", "species"),
        ("news", "news"),
        ("sales", "sale"),
        ("aliases", "alias"),
    ];
    const ENDINGS: [(&str, &str); 10] = [
        ("ies", "y"),
        ("sses", "ss"),
        ("xes", "x"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("ss", "ss"),
        ("us", "us"),
        ("is", "is"),
        ("ias", "ias"),
        ("s", ""),
    ];
    let irregular =
        IRREGULAR.iter().find(|(plural, _)| *plural == word).map(|(_, one)| (*one).to_owned());
    let regular = || {
        ENDINGS.iter().find_map(|(many, one)| Some(format!("{}{one}", word.strip_suffix(many)?)))
    };
    irregular.or_else(|| regular().filter(|_| word.len() > 3)).unwrap_or_else(|| word.into())
}

fn each(phrases: &str) -> impl Iterator<Item = &[u8]> {
    phrases.as_bytes().split(|&byte| byte == b' ').filter(|phrase| !phrase.is_empty())
}

/// Whether a name in snake case holds one of the phrases, which spaces separate.
pub fn has(name: &str, phrases: &str) -> bool {
    let bytes = name.as_bytes();
    // One bit for each letter that starts a word, so that most phrases are never compared.
    let starts = || (0..bytes.len()).filter(|&at| at == 0 || bytes[at - 1] == b'_');
    let bit = |byte: u8| 1_u32 << (byte % 32);
    let initials = starts().fold(0, |bits, at| bits | bit(bytes[at]));
    each(phrases).filter(|phrase| initials & bit(phrase[0]) != 0).any(|phrase| {
        starts().any(|at| {
            bytes[at..].starts_with(phrase)
                && !name[at + phrase.len()..].starts_with(char::is_alphabetic)
        })
    })
}

/// Whether a name in snake case ends in one of the phrases.
pub fn ends(name: &str, phrases: &str) -> bool {
    each(phrases)
        .any(|phrase| matches!(name.as_bytes().strip_suffix(phrase), Some([] | [.., b'_'])))
}

/// A name in snake case from each of its words on: `a_b` and `b`.
pub fn endings(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |rest| Some(rest.split_once('_')?.1))
}

/// The short first word that at least that share of the names have, such as `wp` in `wp_posts`.
pub fn shared_prefix(names: &[String], percent: usize) -> Option<&str> {
    let (prefix, _) = names.get(names.len() / 2)?.split_once('_')?;
    let has_it = |name: &&String| name.split_once('_').is_some_and(|(first, _)| first == prefix);
    let is_shared = 100 * names.iter().filter(has_it).count() >= percent * names.len();
    (names.len() > 2 && prefix.len() <= 4 && is_shared).then_some(prefix)
}

/// The name without its last word, if that is one of these and not its only one.
pub fn without_last<'a>(name: &'a str, words: &str) -> &'a str {
    name.rsplit_once('_').filter(|(_, last)| ends(last, words)).map_or(name, |(start, _)| start)
}

/// Cuts the longest words of a name until it has at most that many bytes.
pub fn shortened(name: &str, most: usize) -> String {
    const STUB: usize = 4;
    let mut words: Vec<String> = name.split('_').take(most).map(String::from).collect();
    while words.iter().map(|word| word.len() + 1).sum::<usize>() > most + 1 {
        match words
            .iter_mut()
            .rev()
            .filter(|word| word.chars().count() > STUB)
            .max_by_key(|word| word.len())
        {
            Some(longest) => *longest = longest.chars().take(STUB).collect(),
            None => drop(words.remove(words.len() / 2)),
        }
    }
    words.join("_")
}

/// `a`, `a and b`, or `a, b and c`.
pub fn listed(names: &[Name]) -> String {
    match names {
        [start @ .., last] if !start.is_empty() => format!("{} and {last}", start.join(", ")),
        _ => names.concat(),
    }
}

pub fn same_set(a: &[Name], b: &[Name]) -> bool {
    a.len() == b.len() && is_subset(a, b)
}

pub fn is_subset(part: &[Name], whole: &[Name]) -> bool {
    part.iter().all(|name| whole.contains(name))
}

/// A file's name without its folders and extensions.
pub fn stem(file: &str) -> &str {
    let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
