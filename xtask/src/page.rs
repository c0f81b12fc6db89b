use std::path::{self, PathBuf};

use anyhow::Result;

use crate::{install, line, run};

/// Builds the page as it is shipped, and returns its folder.
pub fn build() -> Result<PathBuf> {
    install::page_tools()?;
    run(&mut line("trunk build --release --cargo-profile page --offline --dist dist")?)?;
    Ok(path::absolute("dist")?)
}

pub fn serve(port: u16) -> Result<()> {
    install::page_tools()?;
    let serve = "trunk serve --release --cargo-profile page --offline --no-autoreload";
    run(&mut line(&format!("{serve} --port {port}"))?)
}
