//! Wording that findings, reports and the page share.

/// `1 hub`, `2 hubs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
