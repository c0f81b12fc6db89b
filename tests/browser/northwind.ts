import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Page } from "@playwright/test";
import { dropFile, expect, openModel } from "./fixture";

/** A folder with a CSV file for each of Northwind's tables. */
const NORTHWIND = resolve(process.env.NORTHWIND ?? "../../../shared/data/northwind");

export const hasNorthwind = existsSync(NORTHWIND);

/** Opens the vault that the importer suggests, written at `model`, with one delivery for each table. */
export async function openNorthwind(page: Page, model: string): Promise<void> {
  const names = readdirSync(NORTHWIND).filter((name) => name.endsWith(".csv"));
  const cli = process.env.VAULTWRIGHT ?? resolve("../../target/debug/vaultwright");
  execFileSync(cli, ["import", "--suggest", "--out", model, ...names], { cwd: NORTHWIND });
  await openModel(page, readFileSync(model, "utf8"));
  for (const name of names) {
    await dropFile(page, name, readFileSync(join(NORTHWIND, name), "utf8"));
    await expect(page.getByLabel("Rows of")).toHaveValue(new RegExp(`[.]${name.replace(".csv", "")}$`));
    await page.getByRole("button", { name: "Add rows", exact: true }).click();
  }
}
