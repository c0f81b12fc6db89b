//! The files of a release, and the tests that they work away from this checkout.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use vaultwright_tools::output;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::{command_line, line, notices, page, printed, run, target, verify};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const SINGLE_FILE: &str = "vaultwright.html";
const LICENCES: [&str; 2] = ["LICENSE-MIT", "LICENSE-APACHE"];
const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "vaultwright.bash"),
    ("zsh", "_vaultwright"),
    ("fish", "vaultwright.fish"),
    ("powershell", "vaultwright.ps1"),
];

type Files = Vec<(String, Vec<u8>)>;

pub struct Release {
    site: PathBuf,
    single_file: PathBuf,
    command_line: PathBuf,
}

impl Release {
    pub fn build() -> Result<Self> {
        let (folder, site, program) = (target()?.join("package"), page::build()?, command_line()?);
        let about = printed("rustc -vV")?;
        let host = about.lines().find_map(|it| it.strip_prefix("host: ")).context("no host")?;
        let release = Self {
            site: folder.join(format!("vaultwright-{VERSION}-site.zip")),
            single_file: folder.join(SINGLE_FILE),
            command_line: folder.join(format!("vaultwright-{VERSION}-{host}.zip")),
        };
        fs::create_dir_all(&folder)?;
        fs::copy(site.join(SINGLE_FILE), &release.single_file)?;
        write_zip(&release.site, files_in(&site, "")?)?;
        let mut files = vec![
            (program_name(), fs::read(&program)?),
            ("notices.txt".into(), notices::of_command_line(host)?.into()),
        ];
        for (shell, name) in COMPLETIONS {
            let script = output(Command::new(&program).args(["completions", shell]))?;
            files.push((format!("completions/{name}"), script.into()));
        }
        write_zip(&release.command_line, files)?;
        for file in [&release.site, &release.single_file, &release.command_line] {
            println!("{:5.1} MB  {}", file.metadata()?.len() as f64 / 1e6, file.display());
        }
        Ok(release)
    }

    /// Unpacks each file in an empty folder, and uses it there.
    pub fn test(&self) -> Result<()> {
        let elsewhere = tempfile::tempdir()?;
        let [site, unpacked, installed, single_file] =
            ["site", "unpacked", "installed", SINGLE_FILE].map(|it| elsewhere.path().join(it));
        ZipArchive::new(File::open(&self.site)?)?.extract(&site)?;
        ZipArchive::new(File::open(&self.command_line)?)?.extract(&unpacked)?;
        fs::copy(&self.single_file, &single_file)?;
        generates(&unpacked.join(program_name()))?;

        let mut tests = verify::browser_tests("npm test -- shipping firefox", &site)?;
        run(tests.env("VAULTWRIGHT_FILE", single_file))?;

        let checkout = path::absolute(".")?.display().to_string().replace('\\', "/");
        let address = format!("file:///{}", checkout.trim_start_matches('/'));
        let mut install = line("cargo install --locked --debug vaultwright-cli --git")?;
        run(install.arg(address).arg("--root").arg(&installed).current_dir(&elsewhere))?;
        generates(&installed.join("bin").join(program_name()))
    }
}

fn program_name() -> String {
    format!("vaultwright{EXE_SUFFIX}")
}

fn generates(program: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::copy("examples/shop/shop.vault.yaml", folder.path().join("shop.vault.yaml"))?;
    for words in ["check shop.vault.yaml", "generate shop.vault.yaml --out sql"] {
        run(Command::new(program).args(words.split(' ')).current_dir(&folder))?;
    }
    let created = fs::read_to_string(folder.path().join("sql/create.sql"))?;
    ensure!(created.contains("hub_customer"), "create.sql lacks the example's hub");
    Ok(())
}

fn files_in(folder: &Path, prefix: &str) -> Result<Files> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        match entry.file_type()?.is_dir() {
            true => files.extend(files_in(&entry.path(), &format!("{name}/"))?),
            false => files.push((name, fs::read(entry.path())?)),
        }
    }
    Ok(files)
}

fn write_zip(path: &Path, mut files: Files) -> Result<()> {
    for licence in LICENCES {
        files.push((licence.into(), fs::read(licence)?));
    }
    files.sort();
    let mut zip = ZipWriter::new(File::create(path)?);
    for (name, content) in files {
        let mode = if name == program_name() { 0o755 } else { 0o644 };
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        zip.write_all(&content)?;
    }
    zip.finish()?;
    Ok(())
}
