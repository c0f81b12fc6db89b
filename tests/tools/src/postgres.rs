//! A PostgreSQL server that lives as long as the process that started it.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::{TIME_ZONE, find, output};

/// The folder of the server's programs. Most installers leave it off `PATH`.
pub fn programs() -> Option<PathBuf> {
    let on_path = find("initdb").and_then(|initdb| {
        let real = if initdb.is_symlink() { initdb.canonicalize().ok()? } else { initdb };
        Some(real.parent()?.to_owned())
    });
    let homes = [
        "/usr/lib/postgresql",
        "/opt/homebrew/opt",
        "/usr/local/opt",
        "/Applications/Postgres.app/Contents/Versions",
        "C:/Program Files/PostgreSQL",
    ];
    on_path.or_else(|| {
        let versions = homes.into_iter().flat_map(fs::read_dir).flatten().flatten();
        let folders = versions.map(|version| version.path().join("bin"));
        folders.filter(|folder| which::which(folder.join("initdb")).is_ok()).max()
    })
}

/// It listens only on a socket in a private folder, so it needs no port and no password.
pub struct Server {
    programs: PathBuf,
    home: PathBuf,
    /// Stops the server and removes its folder once its input closes, however this process ends.
    janitor: Child,
}

impl Server {
    pub fn start() -> Result<Self> {
        let programs = programs().context("PostgreSQL's server is not installed")?;
        let home = system::private_folder()?;
        let janitor = system::janitor(&programs.join("pg_ctl"), &home)?
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let server = Self { programs, home, janitor };

        // A linguistic collation, as most users have, shows SQL that assumes byte order.
        let locale = ["--locale=C", "--locale-provider=icu", "--icu-locale=en-US", "-E", "UTF8"];
        let cluster = ["-D", "data", "-U", "postgres", "-A", "trust", "--no-sync"];
        output(server.as_owner("initdb")?.args(cluster).args(locale))?;
        let socket = server.home.display().to_string().replace('\\', "/").replace('\'', "''");
        let settings = format!(
            "listen_addresses = ''\nunix_socket_directories = '{socket}'\n\
             fsync = off\nfull_page_writes = off\ntimezone = '{TIME_ZONE}'\n"
        );
        fs::write(server.home.join("data/postgresql.auto.conf"), settings)?;
        // The server would inherit a pipe and keep it open, so nothing is captured here.
        let mut start = server.as_owner("pg_ctl")?;
        let started = start.args(["start", "-s", "-w", "-D", "data", "-l", "log"]);
        if !started.stdout(Stdio::null()).status()?.success() {
            anyhow::bail!(
                "PostgreSQL did not start: {}",
                fs::read_to_string(server.home.join("log"))?
            );
        }
        Ok(server)
    }

    /// Points the command's PostgreSQL clients at this server, and at no other.
    pub fn connect(&self, command: &mut Command) {
        forget_other_servers(command);
        command.env("PGHOST", &self.home).env("PGUSER", "postgres").env("PGCLIENTENCODING", "UTF8");
    }

    pub fn psql_path(&self) -> PathBuf {
        self.programs.join("psql")
    }

    /// `psql` in that database: quiet, and stopping at the first error.
    pub fn psql(&self, database: &str) -> Command {
        let mut psql = Command::new(self.psql_path());
        self.connect(&mut psql);
        psql.args(["-X", "-q", "-v", "ON_ERROR_STOP=1", "-d", database]);
        psql
    }

    fn as_owner(&self, program: &str) -> Result<Command> {
        let mut command = system::as_owner_of(&self.home, &self.programs.join(program))?;
        forget_other_servers(&mut command);
        command.current_dir(&self.home);
        Ok(command)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes the janitor's input first.
        self.janitor.wait().ok();
    }
}

fn forget_other_servers(command: &mut Command) {
    for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"PG")) {
        command.env_remove(name);
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::os::unix::process::CommandExt;

    use super::*;

    pub fn private_folder() -> Result<PathBuf> {
        let private = fs::Permissions::from_mode(0o700);
        let home = tempfile::Builder::new().prefix("vw-pg-").permissions(private).tempdir()?.keep();
        // PostgreSQL refuses to run as root.
        if home.metadata()?.uid() == 0 {
            let nobody = output(Command::new("id").args(["-u", "nobody"]))?.trim().parse()?;
            chown(&home, Some(nobody), Some(nobody))?;
        }
        Ok(home)
    }

    pub fn as_owner_of(home: &Path, program: &Path) -> Result<Command> {
        let owner = home.metadata()?;
        let mut command = Command::new(program);
        if tempfile::tempfile()?.metadata()?.uid() != owner.uid() {
            command.uid(owner.uid()).gid(owner.gid());
        }
        Ok(command)
    }

    pub fn janitor(pg_ctl: &Path, home: &Path) -> Result<Command> {
        let script = r#"read -r _; "$0" stop -m immediate -D "$1/data"; rm -rf "$1""#;
        let mut shell = as_owner_of(home, Path::new("/bin/sh"))?;
        // In a process group of its own, it outlives a Ctrl-C.
        shell.args(["-c", script]).arg(pg_ctl).arg(home).current_dir("/").process_group(0);
        Ok(shell)
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::process::CommandExt;

    use super::*;

    pub fn private_folder() -> Result<PathBuf> {
        Ok(tempfile::Builder::new().prefix("vw-pg-").tempdir()?.keep())
    }

    pub fn as_owner_of(_home: &Path, program: &Path) -> Result<Command> {
        Ok(Command::new(program))
    }

    pub fn janitor(pg_ctl: &Path, home: &Path) -> Result<Command> {
        // In a process group of its own, it outlives a Ctrl-C.
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        let script = r#"set /p _= & "%CONTROL%" stop -m immediate -D "%FOLDER%\data" & rmdir /s /q "%FOLDER%""#;
        let mut shell = Command::new("cmd");
        shell.arg("/C").raw_arg(script).env("CONTROL", pg_ctl).env("FOLDER", home);
        shell.creation_flags(CREATE_NEW_PROCESS_GROUP);
        Ok(shell)
    }
}
