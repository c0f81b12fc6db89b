//! Installs what is missing or, where that takes rights we lack, names the thing to install.

use std::env::consts::OS;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use vaultwright_tools::{cache, find, postgres};

use crate::{line, notices, printed, run};

pub const WASM: &str = "wasm32-unknown-unknown";
pub const BROWSER_TESTS: &str = "tests/browser";
pub const WEB: &str = "web";
const TRUNK: &str = "0.21.14";
const DUCKDB: &str = "2.0.1";

pub fn everything() -> Result<()> {
    // What may need the user comes before what takes minutes.
    databases()?;
    chromium()?;
    node_packages()?;
    page_tools()
}

/// Puts the rehearsal's engine where the page's build finds it.
fn engine() -> Result<()> {
    packages_of(WEB)?;
    let changed = |file: &str| Path::new(file).metadata()?.modified();
    let built = changed("public/engine/engine.js").ok();
    let inputs = ["web/engine.js", "web/host.js", "web/build.js", "web/package-lock.json"];
    if inputs.into_iter().any(|input| changed(input).ok() > built) {
        run(line("npm run build")?.current_dir(WEB))?;
    }
    Ok(())
}

pub fn page_tools() -> Result<()> {
    engine()?;
    fs::write("public/notices/notices.txt", notices::of_page()?)?;
    wasm_target()?;
    if !has_version("trunk", TRUNK) {
        if find("micromamba").is_some() {
            let create = format!("micromamba create --yes --quiet -c conda-forge trunk={TRUNK} -p");
            run(line(&create)?.arg(cache().join("conda")))?;
        } else {
            cargo_install("trunk", "trunk", TRUNK)?;
        }
    }
    // The tool and the crate of the same name must be of one version.
    let package = printed("cargo pkgid wasm-bindgen")?;
    let (_, version) = package.trim().rsplit_once('@').context("wasm-bindgen has no version")?;
    if !has_version("wasm-bindgen", version) {
        cargo_install("wasm-bindgen-cli", "wasm-bindgen", version)?;
    }
    Ok(())
}

pub fn linters() -> Result<()> {
    if !succeeds("cargo fmt --version") || !succeeds("cargo clippy --version") {
        run(&mut line("rustup component add rustfmt clippy")?)?;
    }
    wasm_target()?;
    node_packages()
}

pub fn databases() -> Result<()> {
    POSTGRES.ensure(postgres::programs)?;
    if !has_version("duckdb", DUCKDB) {
        let python = python()?;
        let pip = "pip install --quiet --disable-pip-version-check --upgrade --no-deps";
        let install = format!("{python} -m {pip} duckdb-cli=={DUCKDB} --target");
        run(line(&install)?.arg(cache().join("python")))?;
    }
    Ok(())
}

pub fn python() -> Result<&'static str> {
    let with_pip = |python: &&str| succeeds(&format!("{python} -m pip --version"));
    PIP.ensure(|| ["python3", "python", "py"].into_iter().find(with_pip))
}

pub fn chromium() -> Result<PathBuf> {
    let places = [
        "chromium",
        "chromium-browser",
        "google-chrome",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "C:/Program Files/Google/Chrome/Application/chrome.exe",
        "C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe",
    ];
    let chosen = env::var_os("CHROMIUM").map(PathBuf::from);
    CHROMIUM.ensure(|| chosen.clone().or_else(|| places.into_iter().find_map(find)))
}

pub fn installed_firefox() -> Option<PathBuf> {
    let places = [
        "firefox-esr",
        "firefox",
        "/Applications/Firefox.app/Contents/MacOS/firefox",
        "C:/Program Files/Mozilla Firefox/firefox.exe",
    ];
    env::var_os("FIREFOX").map(PathBuf::from).or_else(|| places.into_iter().find_map(find))
}

pub fn firefox() -> Result<()> {
    FIREFOX.ensure(installed_firefox).map(drop)
}

pub fn node_packages() -> Result<()> {
    [BROWSER_TESTS, WEB].into_iter().try_for_each(packages_of)
}

fn packages_of(folder: &str) -> Result<()> {
    NODE.ensure(|| find("npm"))?;
    let changed = |file| Path::new(folder).join(file).metadata()?.modified();
    if changed("node_modules/.package-lock.json").ok() < Some(changed("package-lock.json")?) {
        run(line("npm ci --no-audit --no-fund")?.current_dir(folder))?;
    }
    Ok(())
}

fn wasm_target() -> Result<()> {
    let folder = printed(&format!("rustc --print target-libdir --target {WASM}"))?;
    if fs::exists(folder.trim())? {
        return Ok(());
    }
    let added = line(&format!("rustup target add {WASM}")).and_then(|mut add| run(&mut add));
    added.with_context(|| format!("install Rust's {WASM} target, then run this again"))
}

fn cargo_install(package: &str, program: &str, version: &str) -> Result<()> {
    let install =
        format!("cargo install --locked --force {package}@{version} --bin {program} --root");
    run(line(&install)?.arg(cache()))
}

fn succeeds(words: &str) -> bool {
    printed(words).is_ok()
}

fn has_version(tool: &str, version: &str) -> bool {
    let is_it = |word: &str| word.trim_start_matches('v') == version;
    printed(&format!("{tool} --version")).is_ok_and(|text| text.split_whitespace().any(is_it))
}

/// Something that the system's package manager installs.
struct SystemPackage {
    title: &'static str,
    apt: &'static str,
    brew: &'static str,
    winget: &'static str,
}

const POSTGRES: SystemPackage = SystemPackage {
    title: "PostgreSQL 15 or later",
    apt: "postgresql",
    brew: "postgresql@17",
    winget: "PostgreSQL.PostgreSQL.17",
};
const CHROMIUM: SystemPackage = SystemPackage {
    title: "Chromium or Chrome (or set CHROMIUM to its path)",
    apt: "chromium",
    brew: "--cask google-chrome",
    winget: "Google.Chrome",
};
const FIREFOX: SystemPackage = SystemPackage {
    title: "Firefox (or set FIREFOX to its path)",
    apt: "firefox-esr",
    brew: "--cask firefox",
    winget: "Mozilla.Firefox",
};
const NODE: SystemPackage = SystemPackage {
    title: "Node.js 20 or later",
    apt: "npm",
    brew: "node",
    winget: "OpenJS.NodeJS.LTS",
};
const PIP: SystemPackage = SystemPackage {
    title: "Python with pip, which fetches the DuckDB client",
    apt: "python3-pip",
    brew: "python",
    winget: "Python.Python.3.13",
};

impl SystemPackage {
    fn ensure<T>(&self, locate: impl Fn() -> Option<T>) -> Result<T> {
        if let Some(found) = locate() {
            return Ok(found);
        }
        let apt = format!("apt-get install --yes --no-install-recommends {}", self.apt);
        if find("apt-get").is_some() && printed("id -u")?.trim() == "0" {
            run(&mut line("apt-get update")?)?;
            run(line(&apt)?.env("DEBIAN_FRONTEND", "noninteractive"))?;
            return locate().with_context(|| format!("`{apt}` did not give {}", self.title));
        }
        let how = match OS {
            "macos" => format!("brew install {}", self.brew),
            "windows" => format!("winget install {}", self.winget),
            _ => format!("sudo {apt}"),
        };
        bail!("install {}, then run this again. For example: {how}", self.title)
    }
}
