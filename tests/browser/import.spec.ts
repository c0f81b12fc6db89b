import type { Locator, Page } from "@playwright/test";
import { dropFile, dropFiles, expect, fromFileMenu, modelText, startEmpty, test } from "./fixture";
import { add, on, spot } from "./stage";

const DUMP = `CREATE TABLE shop.customers (
  id serial PRIMARY KEY, customer_no text NOT NULL UNIQUE, segment text, email text, spot geometry);
CREATE TABLE shop.orders (order_no text PRIMARY KEY, customer_id int REFERENCES shop.customers, total numeric(8,2));
ALTER TABLE shop.gone ADD PRIMARY KEY (id);
`;

const dialog = (page: Page): Locator => page.getByRole("dialog");
const press = (page: Page, name: string): Promise<void> => dialog(page).getByRole("button", { name }).click();
const source = (page: Page, name: RegExp): Locator =>
  page.getByRole("list", { name: "Sources" }).getByRole("button", { name });

async function dropDump(page: Page, dump = DUMP): Promise<void> {
  await page.locator(".start, .workspace").waitFor();
  await dropFile(page, "shop.sql", dump);
  await expect(dialog(page)).toHaveAccessibleName("What was read");
}

async function importVault(page: Page): Promise<void> {
  await dropDump(page);
  await press(page, "Suggest a vault");
  await press(page, "Add to the model");
}

test("a dump dropped on the first screen becomes a vault, in one undo step", async ({ page }) => {
  await dropDump(page);
  await expect(dialog(page).getByRole("list", { name: "What was read" })).toContainText("2 tables");
  await expect(dialog(page).getByRole("list", { name: "Not read" })).toContainText("shop.sql:4");
  await press(page, "Suggest a vault");
  await expect(dialog(page)).toContainText("Keyed by customer_no");
  await press(page, "Add to the model");
  expect(await modelText(page)).toContain("lookup: shop.customers");
  await page.keyboard.press("ControlOrMeta+z");
  expect(await modelText(page)).not.toContain("shop");
});

test("suggestions can be renamed, rekeyed and declined", async ({ page }) => {
  await dropDump(page);
  await press(page, "Suggest a vault");
  const customers = dialog(page).getByRole("region", { name: "shop.customers" });
  await customers.getByLabel("Name of hub customer").fill("client");
  await page.keyboard.press("Tab");
  await customers.getByLabel("Business key").selectOption("Key: id");
  await dialog(page).getByLabel("Accept hub order", { exact: true }).uncheck();
  await expect(dialog(page).getByLabel("Accept satellite order", { exact: true })).toBeDisabled();
  await expect(dialog(page).getByRole("region", { name: "shop.orders" })).toContainText("order_no, customer_id, total");
  await press(page, "Add to the model");
  const model = await modelText(page);
  expect(model).toContain("hub: client");
  expect(model).toContain("{table: shop.customers, key: [id]}");
  expect(model).not.toContain("links:");
});

test("tables are chosen by a filter, and a review can go back to that", async ({ page }) => {
  await dropDump(page);
  await dialog(page).getByText("Tables to suggest a vault for").click();
  await dialog(page).getByLabel("Filter the tables").fill("cust");
  await press(page, "Only these");
  await press(page, "Suggest a vault");
  await expect(dialog(page).getByRole("region")).toHaveText([/shop\.customers.*segment, spot/]);
  await press(page, "Back");
  await expect(dialog(page)).toContainText("1 of 2");
  await press(page, "Suggest a vault");
  await dialog(page).getByLabel("Each load brings these tables whole").check();
  await press(page, "Add to the model");
  expect(await modelText(page)).toMatch(/^name: shop$[^]*feed: full/m);
});

test("importing again shows what changed and what that touches", async ({ page }) => {
  await importVault(page);
  await dropDump(page, DUMP.replace("numeric(8,2)", "numeric(12,2)"));
  const changes = dialog(page).getByRole("list", { name: "Changes to the sources" });
  await expect(changes).toHaveText(/retyped shop.orders.total .* Touches satellite order\./);
  await press(page, "Update the sources");
  expect(await modelText(page)).toMatch(/decimal\(12,2\)[^]*name: customer_personal/);
});

test("a cut-off paste is refused, and the model stays", async ({ page }) => {
  await startEmpty(page);
  const before = await modelText(page);
  await fromFileMenu(page, "Import table definitions");
  await dialog(page).getByLabel("Pasted definitions").fill(DUMP.slice(0, 60));
  await press(page, "Read the pasted text");
  await expect(dialog(page).getByRole("alert")).toContainText("cut off");
  await page.keyboard.press("Escape");
  expect(await modelText(page)).toBe(before);
});

test("chosen files of rows become related tables", async ({ page }) => {
  await startEmpty(page);
  await fromFileMenu(page, "Import table definitions");
  const choosing = page.waitForEvent("filechooser");
  await press(page, "Choose files");
  const csv = (name: string, text: string): { name: string; mimeType: string; buffer: Buffer } => ({
    name,
    mimeType: "text/csv",
    buffer: Buffer.from(text),
  });
  await (await choosing).setFiles([csv("boats.csv", "boat_id,name\n1,Tern\n"), csv("trips.csv", "trip_id,boat_id\n5,1\n")]);
  await expect(dialog(page).getByRole("list", { name: "What was read" })).toContainText("1 foreign key");
});

test("a dropped sources.yml is imported, not opened as a model", async ({ page }) => {
  await startEmpty(page);
  await dropFile(page, "sources.yml", "sources:\n  - name: s\n    tables: [{name: t, columns: [{name: c}]}]\n");
  await expect(dialog(page).getByRole("list", { name: "What was read" })).toContainText("1 table");
});

test("the source browser shows where a column goes, and what feeds an entity", async ({ page }) => {
  await importVault(page);
  await source(page, /^orders 3 of 3 columns mapped/).click();
  await source(page, /total/).click();
  await page.getByRole("region", { name: "Where the column goes" }).getByRole("button", { name: /satellite order/ }).click();
  await expect(page.locator(".source-row.feeds")).toHaveText([/total/]);
});

test("a column dragged onto the canvas becomes a hub's key", async ({ page }) => {
  await dropDump(page);
  await press(page, "Import the sources only");
  await source(page, /^orders 0 of 3/).click();
  await source(page, /order_no/).dragTo(page.locator(".canvas-stage"));
  await expect(source(page, /^orders 1 of 3/)).toBeVisible();
});

async function expectRows(page: Page, table: string, cell: string): Promise<void> {
  await page.getByRole("tab", { name: /^Rows/ }).click();
  await page.getByRole("combobox", { name: "Table" }).selectOption(table);
  const grid = page.getByRole("region", { name: "Rows and their digests" });
  await expect(grid.getByRole("cell", { name: cell, exact: true })).toBeVisible();
}

test("files of rows that are dropped together can be imported at once, and keep their rows", async ({ page }) => {
  await startEmpty(page);
  await dropFiles(page, { "boats.csv": "boat_id,name\n1,Tern\n", "trips.csv": "trip_id,boat_id,port\n5,1,Oban\n" });
  await press(page, "Import all 2");
  await press(page, "Import the sources only");
  await page.getByRole("region", { name: "Canvas" }).getByRole("button", { name: "Suggest a vault" }).click();
  await press(page, "Add to the model");
  await expectRows(page, "files.boats", "Tern");
  await expectRows(page, "files.trips", "Oban");
});

test("one flat sheet gives a hub for each thing that it repeats", async ({ page }) => {
  await startEmpty(page);
  await dropFile(page, "export.csv", "order_no,customer_no,customer_name,sku,qty\n1,C1,Acme,P1,2\n1,C1,Acme,P2,1\n2,C2,Bolt,P1,5\n");
  await press(page, "Add rows");
  await page.getByRole("region", { name: "Canvas" }).getByRole("button", { name: "Suggest a vault" }).click();
  await expect(dialog(page).getByRole("status")).toContainText("3 hubs, 2 links");
});

test("rows that are dropped with a dump go to its tables", async ({ page }) => {
  await page.locator(".start").waitFor();
  await dropFiles(page, { "Orders.csv": "order_no,customer_id,total\nA-7,1,2.5\n", "shop.sql": DUMP });
  await press(page, "Import the sources only");
  await expect(dialog(page)).toBeHidden();
  await expectRows(page, "shop.orders", "A-7");
});

test("a dump is known by what it holds, whatever its file is called", async ({ page }) => {
  await startEmpty(page);
  await dropFile(page, "schema.txt", "-- A long preamble.\n".repeat(300) + DUMP);
  await expect(dialog(page).getByRole("list", { name: "What was read" })).toContainText("2 tables");
});

test("a vault that joins a drawing comes into view", async ({ page }) => {
  await startEmpty(page);
  await add(page, "Hub", await spot(page, 0.5, 0.7), "ship");
  await importVault(page);
  const bottom = (await spot(page, 0, 1)).y;
  await expect.poll(async () => (await on(page, ["hub", "customer"])).y).toBeLessThan(bottom);
});
