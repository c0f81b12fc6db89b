import { createHash } from "node:crypto";
import type { Locator, Page } from "@playwright/test";
import { downloaded, dropFile, expect, inspector, modelText, openModel, startEmpty, test } from "./fixture";

const MODEL = `
format: 1
name: People
sources:
  - name: crm
    tables:
      - name: people
        feed: full
        columns: [{name: person_no}, {name: name}, {name: phone}, {name: born, type: date}]
hubs: [{name: person, key: [person_no], from: [{table: crm.people, key: [person_no]}]}]
satellites: [{name: details, hub: person, from: crm.people, attributes: [name, phone, born]}]
`;
const HEADER = "person_no\tname\tphone\tborn\n";

const hash = (text: string, algorithm = "sha256"): string => createHash(algorithm).update(text).digest("hex").toUpperCase();
const grid = (page: Page): Locator => page.getByRole("region", { name: "Rows and their digests" });
const digest = (page: Page, text: string): Locator => grid(page).getByRole("cell", { name: hash(text) });
const steps = (page: Page): Locator => page.getByRole("complementary", { name: "Steps of the digest" });
const press = (page: Page, name: string | RegExp): Promise<void> => page.getByRole("button", { name, exact: true }).click();

async function paste(page: Page, text: string): Promise<void> {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press("ControlOrMeta+v");
}

async function deliver(page: Page, rows: string): Promise<void> {
  await paste(page, HEADER + rows);
  await expect(page.getByLabel("Rows of")).toHaveValue("crm.people");
  await press(page, "Add rows");
}

test("rows pasted on the first screen define a table and show trial digests", async ({ page }) => {
  await page.getByRole("button", { name: /^Start an empty model/ }).waitFor();
  await paste(page, "Orders, January\n\norder no;zip;total\n a7 ;01234;1.234,50\nb8;;7,00\n");
  await expect(page.getByRole("dialog")).toContainText("Separated by semicolons; header on line 3");
  await page.getByRole("textbox", { name: "Table" }).fill("orders");
  await page.keyboard.press("Enter");
  await expect(digest(page, "A7")).toBeVisible();
  await digest(page, "01234||1234.5").click();
  await expect(steps(page)).toContainText("1.234,50");
  await expect(steps(page).locator(".lab-input")).toHaveText("01234||1234.5");
  await press(page, "zip is part of the key");
  await expect(digest(page, "A7||01234")).toBeVisible();
  const text = await modelText(page);
  expect(text).toContain("{name: zip, type: text}");
  expect(text).not.toContain("01234");
});

test("the keyboard walks the grid, and steps show hidden characters and the SQL", async ({ page }) => {
  await openModel(page, MODEL);
  await deliver(page, "p1\tAda\t\t\n p2\u00a0\tA|B\t1\t1990-01-31\n");
  await digest(page, "P1").click();
  await page.keyboard.press("ArrowDown");
  await expect(steps(page).locator(".lab-input")).toHaveText("P2NBSP");
  await page.keyboard.press("ArrowRight");
  await expect(steps(page).locator(".lab-digest")).toHaveText(hash("A~1B||1||1990-01-31"));
  await steps(page).getByRole("button", { name: "SQL" }).click();
  await expect(steps(page)).toContainText("sha256(convert_to(");
});

test("an ambiguous date is asked about, and the answer and the rows outlive a reload", async ({ page }) => {
  await openModel(page, MODEL);
  await deliver(page, "p1\tAda\t1\t03/04/1990\n");
  await expect(page.getByRole("alert")).toContainText("Line 2, column born: `03/04/1990` may have the day first");
  await press(page, "Day first");
  await expect(digest(page, "Ada||1||1990-04-03")).toBeVisible();
  await expect(page.getByText("Kept in this browser")).toBeVisible();
  await page.reload();
  await page.getByRole("tab", { name: /^Rows/ }).click();
  await expect(digest(page, "Ada||1||1990-04-03")).toBeVisible();
  await press(page, "Remove these rows from the browser");
  await expect(page.getByText("Paste rows anywhere")).toBeVisible();
});

test("a warehouse's digest is explained, and its recipe adopted", async ({ page }) => {
  await openModel(page, MODEL);
  await deliver(page, "p1\tAda \t\t1990-01-31\n");
  await digest(page, "Ada ||^^||1990-01-31").click();
  await press(page, "Mismatch");
  const field = page.getByLabel("The digest in your warehouse");
  await field.fill(hash("something else"));
  await expect(steps(page)).toContainText("variations gives that digest", { timeout: 60_000 });
  await field.fill(`0x${hash("1990-01-31||ADA||^^", "md5")}`);
  await expect(steps(page)).toContainText("the AutomateDV recipe with MD5");
  await press(page, "Adopt this recipe");
  await expect(steps(page)).toContainText("the two agree");
  expect(await modelText(page)).toContain("recipe: automate_dv");
  await page.getByTitle("Hash recipe: AutomateDV").click();
  await page.getByText("Rules", { exact: true }).click();
  await page.getByRole("textbox", { name: "Delimiter" }).fill(";");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await expect(grid(page)).toContainText(hash("1990-01-31;ADA;^^", "md5"));
});

test("conflicts become a finding whose fix makes the satellite multi-active", async ({ page }) => {
  await openModel(page, MODEL);
  await deliver(page, "p1\tAda\t1\t\np1\tAda\t2\t\np2\tBo\t1\t\n");
  await press(page, /^Checks/);
  await expect(page.getByRole("list", { name: "What the rows show" })).toContainText("as on lines 2 and 3");
  await press(page, "Multi-active by phone");
  await expect(page.getByText("These rows fit the model")).toBeVisible();
  await press(page, "Digests");
  await digest(page, "1||Ada").click();
  await expect(steps(page)).toContainText(hash([hash("1||Ada"), hash("2||Ada")].sort().join("||")));
});

test("a second delivery shows what is new, changed and gone", async ({ page }) => {
  await openModel(page, MODEL);
  await deliver(page, "p1\tAda\t1\t\np2\tBo\t2\t\np3\tCy\t3\t\n");
  await deliver(page, "p1\tAda\t1\t\np2\tBo\t9\t\np4\tDi\t4\t\n");
  await press(page, "Compare");
  await expect(page.locator(".lab-changes li")).toHaveText(["p4", "p2: phone", "p3", "p1"]);
});

test("a download keeps formulas as text, and markup in a cell stays text", async ({ page }) => {
  await openModel(page, MODEL);
  await deliver(page, "p1\t=1+1\t<b>x</b>\t\n");
  await expect(grid(page).getByRole("cell", { name: "<b>x</b>" })).toBeVisible();
  const csv = String(await downloaded(page, () => press(page, "Download the digests and rows")));
  expect(csv).toContain(`${hash("P1")},${hash("=1+1||<b>x</b>")},p1,'=1+1,<b>x</b>,\r\n`);
});

test("a long file scrolls to its last row", async ({ page }) => {
  await startEmpty(page);
  const rows = Array.from({ length: 400_000 }, (_, at) => `k${at},x`);
  await dropFile(page, "long.csv", `id,v\n${rows.join("\n")}`);
  await expect(page.getByRole("dialog")).toContainText("400000 rows", { timeout: 60_000 });
  await press(page, "Add rows");
  await digest(page, "K0").click({ timeout: 60_000 });
  await page.keyboard.press("End");
  await expect(digest(page, "K399999")).toBeInViewport({ ratio: 0.9 });
});

test("a file past the limit is refused at once", async ({ page }) => {
  await startEmpty(page);
  const dataTransfer = await page.evaluateHandle(() => {
    const [data, megabyte] = [new DataTransfer(), new Blob([new Uint8Array(1 << 20)])];
    data.items.add(new File(Array<Blob>(513).fill(megabyte), "huge.csv"));
    return data;
  });
  await page.locator(".app").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByText("512 MB")).toBeVisible();
});

test("another order of the columns is adopted, and a search can be stopped", async ({ page }) => {
  await openModel(page, MODEL);
  await deliver(page, "p1\t Ada é|~ \t\t1990-01-31\n");
  await grid(page).locator("td.lab-output").last().click();
  await press(page, "Mismatch");
  const field = page.getByLabel("The digest in your warehouse");
  await field.fill(hash("something else"));
  await press(page, "Stop");
  await expect(steps(page)).toContainText("The search was stopped");
  await deliver(page, "p1\tAda\t7\t1990-01-31\n");
  await digest(page, "Ada||7||1990-01-31").click();
  await press(page, "Mismatch");
  await field.fill(hash("7||Ada||1990-01-31"));
  await page.getByRole("button", { name: "Adopt this order" }).click({ timeout: 60_000 });
  await expect(digest(page, "7||Ada||1990-01-31")).toBeVisible();
});

test("stored rows follow a column's rename, through a reload and an undo", async ({ page }) => {
  await openModel(page, MODEL);
  await deliver(page, "p1\tAda\t7\t\n");
  const rename = async (to: string): Promise<void> => {
    await page.getByRole("tab", { name: "Sources" }).click();
    await press(page, /^people/);
    await inspector(page).getByLabel("Column 3 name").clear();
    await page.keyboard.type(to);
    await page.keyboard.press("Tab");
    await page.getByRole("tab", { name: /^Rows/ }).click();
    await expect(grid(page).getByRole("columnheader", { name: to })).toBeVisible();
    await expect(digest(page, "Ada||7")).toBeVisible();
  };
  await rename("mobile");
  await expect(page.getByText("Kept in this browser")).toBeVisible();
  await page.reload();
  await rename("cell");
  await press(page, "Undo");
  await expect(grid(page).getByRole("columnheader", { name: "mobile" })).toBeVisible();
  await expect(digest(page, "Ada||7")).toBeVisible();
});

for (const file of ["worker_loader.js", "worker_bg.wasm.bin"]) {
  test(`when ${file} does not load, the page says so and can try again`, async ({ page, context, faults }) => {
    await openModel(page, MODEL);
    await context.route(`**/${file}`, (route) => route.fulfill({ status: 503 }));
    await paste(page, `${HEADER}p1\tAda\t7\t\n`);
    await expect(page.getByRole("alert")).toContainText("could not be loaded");
    faults.length = 0;
    await context.unrouteAll();
    await press(page, "Start again");
    await press(page, "Add rows");
    await expect(digest(page, "Ada||7")).toBeVisible();
  });
}

test("when the worker crashes in a job, the page says so and starts another", async ({ page, faults }) => {
  await openModel(page, MODEL);
  await paste(page, `${HEADER}p1\tAda\t7\t\n`);
  await expect(page.getByLabel("Rows of")).toHaveValue("crm.people");
  await page.workers()[0].evaluate("Uint8Array.prototype.subarray = () => { throw new RangeError('out of memory') }; 0");
  await press(page, "Add rows");
  await expect(page.getByRole("alert")).toContainText("stopped on a fault");
  faults.length = 0;
  await press(page, "Start again");
  await expect(digest(page, "Ada||7")).toBeVisible();
});

test("the toolbar shows long names of a table and a delivery in full", async ({ page }) => {
  await openModel(page, MODEL.replaceAll("people", "people_and_contacts"));
  await dropFile(page, "people_2024_01.csv", `${HEADER}p1\tAda\t1\t\np1\tAda\t2\t\n`);
  await press(page, "Add rows");
  await expect(page.getByRole("button", { name: "Checks 1" })).toBeVisible();
  const lacking = await page.locator(".lab-toolbar select").evaluateAll((choosers) =>
    choosers.map((chooser) => {
      const shown = chooser.clientWidth;
      chooser.style.flex = "none";
      return chooser.clientWidth - shown;
    }),
  );
  expect(lacking).toEqual([0, 0]);
  await expect(page.getByRole("button", { name: "Add rows from a file" })).toBeInViewport({ ratio: 1 });
});

test("a column that the rows lack can be read as NULL", async ({ page }) => {
  await openModel(page, MODEL);
  await paste(page, "person_no\tname\tborn\np1\tAda\t1990-01-31\n");
  await press(page, "Add rows");
  await expect(page.getByRole("alert")).toContainText("the header lacks `phone`");
  await press(page, "Read as NULL");
  await expect(digest(page, "Ada||^^||1990-01-31")).toBeVisible();
});
