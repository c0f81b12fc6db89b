import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";

function psql(database: string, script: string): string {
  const options = ["--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"];
  const program = process.env.PSQL ?? "psql";
  return execFileSync(program, [...options, database], { input: script, encoding: "utf8", stdio: "pipe" });
}

/** Makes a database on the tests' own server. Returns what runs a script there and gives its rows. */
export function newDatabase(): (script: string) => string[] {
  if (!process.env.PGHOST) throw new Error("Run this with `cargo xtask test`, which starts PostgreSQL.");
  const name = `page_${randomUUID().replaceAll("-", "")}`;
  psql("postgres", `CREATE DATABASE ${name}`);
  return (script) => psql(name, script).split(/\r?\n/).filter(Boolean);
}
