//! What all the benchmarks print, as one table.

/// A row for each result in `printed`, whose lines are sentences or rows of a Markdown table.
pub fn rows(benchmark: &str, printed: &str) -> String {
    let (mut rows, mut header) = (String::new(), None::<Vec<&str>>);
    for line in printed.lines().map(str::trim) {
        let cells: Vec<&str> = line.trim_matches('|').split('|').map(str::trim).collect();
        let (job, result) = match &header {
            _ if is_chatter(line) || line.starts_with("|-") => continue,
            _ if !line.starts_with('|') => {
                header = None;
                let (job, result) =
                    line.split_once(": ").or(line.split_once("  ")).unwrap_or((line, ""));
                (job, result.split_whitespace().collect::<Vec<_>>().join(" "))
            }
            Some(header) => {
                let named = header.iter().zip(&cells).skip(1).filter(|(_, cell)| !cell.is_empty());
                let named: Vec<_> = named.map(|(name, cell)| format!("{name}: {cell}")).collect();
                (cells[0], named.join("; "))
            }
            None => {
                header = Some(cells);
                continue;
            }
        };
        rows += &format!("| {benchmark} | {job} | {result} |\n");
    }
    rows
}

/// The lines of npm and Playwright.
fn is_chatter(line: &str) -> bool {
    let starts = ["> ", "Running ", "added "].iter().any(|start| line.starts_with(start));
    line.is_empty() || starts || line.contains(" › ") || line.contains(" passed (")
}
