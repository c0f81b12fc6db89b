// Each feature of the page, from the click to its result, on the models that `cargo xtask bench scale` writes.
import { appendFileSync, readFileSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import type { Page } from "@playwright/test";
import { firstLoad } from "./first-load";
import { expect, fromFileMenu, startExample, test } from "./fixture";

const FOLDERS = (process.env.MODELS ?? "").split(delimiter);

const press = (page: Page, name: string): Promise<void> => page.getByRole("button", { name, exact: true }).click();
const addRow = (cells: string[]): void => appendFileSync(process.env.TABLE ?? "", `| ${cells.join(" | ")} |\n`);

async function saved(page: Page, action: Promise<void>): Promise<void> {
  await (await Promise.all([page.waitForEvent("download"), action]))[0].path();
}

async function choose(page: Page, action: Promise<void>, file: string): Promise<void> {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), action]);
  await chooser.setFiles({ name: "scale.vault.yaml", mimeType: "text/yaml", buffer: readFileSync(file) });
}

const JOBS: Record<string, (page: Page, folder: string) => Promise<void>> = {
  async "open and lay out"(page, folder) {
    await choose(page, fromFileMenu(page, "Open a file"), join(folder, "new.yaml"));
    await page.locator("h1", { hasText: "Scale" }).waitFor();
  },
  async "show the scripts"(page) {
    await fromFileMenu(page, "Export SQL");
    await page.getByText("Scripts for PostgreSQL").first().waitFor();
  },
  async "zip the scripts"(page) {
    await saved(page, press(page, "Download all as a zip"));
    await press(page, "Close");
  },
  "export as SVG": (page) => saved(page, fromFileMenu(page, "Export the diagram as SVG")),
  "document as HTML": (page) => saved(page, fromFileMenu(page, "Download the documentation")),
  "document as a workbook": (page) => saved(page, fromFileMenu(page, "Download the mapping")),
  async "compare"(page, folder) {
    await page.getByRole("tab", { name: "Changes" }).click();
    await choose(page, press(page, "Choose a model file…"), join(folder, "old.yaml"));
    await page.getByRole("list", { name: "Changes" }).waitFor();
  },
};

test("each feature", async ({ browser, site }) => {
  const rows = Object.keys(JOBS).map((job) => [`page, ${job}`]);
  for (const folder of FOLDERS) {
    const page = await browser.newPage();
    await page.addInitScript("window.showOpenFilePicker = undefined");
    // Listening from the start, as Playwright takes a moment to begin catching file dialogs.
    page.on("filechooser", () => {});
    await page.goto(site);
    // Fetching the later module and the worker is no feature's own cost.
    await startExample(page);
    await page.getByRole("tab", { name: "Rows and hashes" }).click();
    await expect(page.getByText(/^[0-9A-F]{64}$/).first()).toBeVisible();
    await page.getByRole("tab", { name: /^Findings/ }).click();
    for (const [row, job] of Object.values(JOBS).entries()) {
      await page.locator(".storage-status", { hasText: "Kept" }).waitFor();
      const start = performance.now();
      await job(page, folder);
      rows[row].push(`${Math.round(performance.now() - start)} ms`);
    }
    await page.close();
    console.error(`${basename(folder)}: ${rows.map((row) => row.at(-1)).join(", ")}`);
  }
  rows.forEach(addRow);
});

test("the first load", async ({ page }) => {
  const { editor, forms } = await firstLoad(page);
  for (const [job, bytes] of [["first load", editor], ["first selection", forms]] as const) {
    addRow([`page, ${job}, gzipped`, `${Math.round(bytes / 1000)} kB`, ...FOLDERS.slice(1).map(() => "")]);
  }
});
