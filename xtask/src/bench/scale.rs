//! Each feature at several sizes, on the command line and in the page.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use wait4::Wait4;

use super::models::Size;
use crate::{command_line, run, verify};

const SIZES: [Size; 5] = [
    Size::Entities(100),
    Size::Entities(2000),
    Size::Entities(20_000),
    Size::Columns(100),
    Size::Columns(1000),
];
const JOBS: [(&str, &str); 9] = [
    ("check", "check new.yaml"),
    ("generate", "generate new.yaml --out out"),
    ("import the staged tables, and suggest", "import out/sources.sql --suggest --out out/a.yaml"),
    ("generate dbt", "generate new.yaml --target dbt --out out/dbt"),
    ("render", "render new.yaml --out out/a.svg"),
    ("diff, with the migration", "diff old.yaml new.yaml --out out"),
    ("document as HTML", "document new.yaml --out out/a.html"),
    ("document as a workbook", "document new.yaml --out out/a.xlsx"),
    ("hash 2000 rows", "hash new.yaml --table erp.things_0 rows.csv"),
];

/// `only` is `cli`, `page` or nothing.
pub fn measure(only: &[String]) -> Result<()> {
    let [in_cli, in_page] = match only.first().map(String::as_str) {
        None => [true, true],
        Some("cli") => [true, false],
        Some("page") => [false, true],
        Some(other) => bail!("`{other}` is neither `cli` nor `page`"),
    };
    let scratch = tempfile::tempdir()?;
    let folders = SIZES.map(|size| scratch.path().join(size.title()));
    for (size, folder) in SIZES.iter().zip(&folders) {
        fs::create_dir(folder)?;
        fs::write(folder.join("old.yaml"), size.model(true))?;
        fs::write(folder.join("new.yaml"), size.model(false))?;
        let mut rows = File::create(folder.join("rows.csv"))?;
        size.rows().try_for_each(|row| rows.write_all(row.as_bytes()))?;
    }
    let mut table =
        format!("| job | {} |\n|---{}|\n", SIZES.map(Size::title).join(" | "), "|--:".repeat(5));
    // Before the page's build, since a child's peak memory starts at its parent's.
    if in_cli {
        let program = command_line()?;
        for (job, words) in JOBS {
            eprintln!("$ vaultwright {words}");
            let cells = folders.iter().map(|folder| cost(&program, words, folder));
            table += &format!("| {job} | {} |\n", cells.collect::<Result<Vec<_>>>()?.join(" | "));
        }
    }
    if in_page {
        let lines = scratch.path().join("page.md");
        let mut page = verify::in_browser("npm test -- --config scale.config.ts")?;
        run(page.env("MODELS", std::env::join_paths(&folders)?).env("TABLE", &lines))?;
        table += &fs::read_to_string(lines)?;
    }
    print!("{table}");
    Ok(())
}

/// The time and the peak memory of a whole process.
fn cost(program: &Path, words: &str, folder: &Path) -> Result<String> {
    let mut command = Command::new(program);
    command.args(words.split(' ')).current_dir(folder).stdout(Stdio::null());
    let complaints = folder.join("complaints.txt");
    let start = Instant::now();
    let done = command.stderr(File::create(&complaints)?).spawn()?.wait4()?;
    let milliseconds = start.elapsed().as_millis();
    ensure!(done.status.success(), "{}: {}", folder.display(), fs::read_to_string(complaints)?);
    Ok(format!("{milliseconds} ms, {} MB", done.rusage.maxrss >> 20))
}
