//! The words in names, however they are joined and whatever their case.

use heck::ToSnakeCase;
use vaultwright_model::Name;

/// `CustomerID` gives `customer_id`.
pub fn snake(name: &str) -> String {
    let snake = name.to_snake_case();
    if snake.is_empty() { "unnamed".into() } else { snake }
}

/// What one row of a table is: `tblOrderDetails` gives `order_detail`.
pub fn concept(table: &str) -> String {
    let name = snake(table);
    let name =
        ["tbl_", "stg_", "t_"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
    let (start, last) = name.split_at(name.rfind('_').map_or(0, |at| at + 1));
    format!("{start}{}", singular(last))
}

fn singular(word: &str) -> String {
    const IRREGULAR: [(&str, &str); 9] = [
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

/// Whether a name in snake case holds one of the phrases, which spaces separate.
pub fn has(name: &str, phrases: &str) -> bool {
    phrases.split_whitespace().any(|phrase| {
        name.match_indices(phrase).any(|(at, _)| {
            let after = &name[at + phrase.len()..];
            (at == 0 || name[..at].ends_with('_')) && !after.starts_with(char::is_alphabetic)
        })
    })
}

/// Whether a name in snake case ends in one of the phrases.
pub fn ends(name: &str, phrases: &str) -> bool {
    phrases.split_whitespace().any(|phrase| {
        name.strip_suffix(phrase).is_some_and(|start| start.is_empty() || start.ends_with('_'))
    })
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
