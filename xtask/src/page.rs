use std::path::{self, PathBuf};

use anyhow::Result;

use crate::{install, line, run};

/// Builds the page as it is shipped, and returns its folder.
pub fn build() -> Result<PathBuf> {
    install::page_tools()?;
    run(&mut line("trunk build --release --offline --dist dist")?)?;
    Ok(path::absolute("dist")?)
}

pub fn serve(port: u16) -> Result<()> {
    install::page_tools()?;
    let serve = "trunk serve --release --offline --no-autoreload --address 127.0.0.1";
    run(&mut line(&format!("{serve} --port {port}"))?)
}
