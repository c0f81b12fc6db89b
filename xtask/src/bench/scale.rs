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

/// By the size of their files: a child's peak memory starts at its parent's, which writing them raises.
const SIZES: [Size; 5] = [
    Size::Columns(100),
    Size::Columns(1000),
    Size::Entities(100),
    Size::Entities(2000),
    Size::Entities(20_000),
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
    let program = in_cli.then(command_line).transpose()?;
    let mut rows = JOBS.map(|(job, _)| format!("| {job} |"));
    for (size, folder) in SIZES.iter().zip(&folders) {
        fs::create_dir(folder)?;
        fs::write(folder.join("old.yaml"), size.model(true))?;
        fs::write(folder.join("new.yaml"), size.model(false))?;
        let mut csv = File::create(folder.join("rows.csv"))?;
        size.rows().try_for_each(|row| csv.write_all(row.as_bytes()))?;
        let Some(program) = &program else { continue };
        eprintln!("The command line, at {}", size.title());
        for (row, (_, words)) in rows.iter_mut().zip(JOBS) {
            *row += &format!(" {} |", cost(program, words, folder)?);
        }
    }
    let mut table =
        format!("| job | {} |\n|---{}|\n", SIZES.map(Size::title).join(" | "), "|--:".repeat(5));
    if in_cli {
        table += &(rows.join("\n") + "\n");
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
    let complaints = fs::read_to_string(complaints)?;
    ensure!(done.status.success(), "{} in {}: {complaints}", done.status, folder.display());
    Ok(format!("{milliseconds} ms, {} MB", done.rusage.maxrss >> 20))
}
