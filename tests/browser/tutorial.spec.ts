// The steps of docs/tutorial.md. With UPDATE=1, it also takes the manual's pictures.
import { readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";
import { downloaded, dropFile, expect, inspector, modelText, startExample, test } from "./fixture";
import { newDatabase } from "./postgres";
import { nameIt, on, type Named } from "./stage";

const sheet = (name: string): string => readFileSync(`../../examples/tutorial/${name}`, "utf8");
const QUERY = readFileSync("../../docs/tutorial.md", "utf8").split(/```(?:sql)?/)[1];
const SALES = ["Bergen|82.5", "Oslo|167", "Stavanger|52", "Trondheim|137"];

const press = (page: Page, name: string): Promise<void> => page.getByRole("button", { name, exact: true }).click();
const openTab = (page: Page, name: string): Promise<void> => page.getByRole("tab", { name }).click();

async function click(page: Page, named: Named, button: "left" | "right" = "left"): Promise<void> {
  await page.keyboard.press("Shift+1");
  const { x, y } = await on(page, named);
  await page.mouse.click(x, y, { button });
}

async function picture(page: Page, name: string, part?: Locator): Promise<void> {
  if (!process.env.UPDATE) return;
  await page.mouse.move(0, 0);
  await expect(page.getByRole("button", { name: "Dismiss" })).toHaveCount(0);
  await expect(page.getByText("Kept in this browser")).toBeVisible();
  await (part ?? page).screenshot({ path: `../../docs/images/${name}.png` });
}

async function rehearse(page: Page, button: string, loads: number): Promise<void> {
  await openTab(page, "Rehearsal");
  await press(page, button);
  await expect(page.getByRole("group", { name: "Steps" }).getByRole("button")).toHaveCount(loads, { timeout: 120_000 });
}

async function exported(page: Page): Promise<(name: string) => string> {
  await press(page, "Export SQL");
  const scripts = unzipSync(await downloaded(page, () => press(page, "Download all as a zip")));
  await page.keyboard.press("Escape");
  return (name) => strFromU8(scripts[name]);
}

test("the tutorial leads from a sheet to a loaded vault, a star and a migration", async ({ page }) => {
  test.setTimeout(300_000);
  const [form, middle, sql] = [inspector(page), page.locator(".centre"), newDatabase()];
  const load = (script: (name: string) => string, rows: string): void => {
    sql(`TRUNCATE files.orders;\nCOPY files.orders FROM STDIN (FORMAT csv, HEADER);\n${sheet(rows)}\\.\n`);
    sql(script("load.sql"));
    expect(sql(script("verify.sql"))).toEqual([]);
  };

  await test.step("get a vault", async () => {
    await page.getByRole("button", { name: /^Start from your data/ }).click();
    const choosing = page.waitForEvent("filechooser");
    await press(page, "Choose files");
    await (await choosing).setFiles("../../examples/tutorial/orders.csv");
    await press(page, "Suggest a vault");
    await press(page, "Add to the model");
    await expect(page.getByText("Added 3 hubs, 1 link, 5 satellites.")).toBeVisible();
    await page.getByRole("list", { name: "Sources" }).getByText("orders", { exact: true }).click();
    await form.getByLabel("Ordered by").selectOption("Order Date");
    await expect(page.getByText("No findings")).toBeVisible();
  });

  await test.step("rehearse two loads", async () => {
    await rehearse(page, "Run", 1);
    await picture(page, "tutorial-vault", middle);
    await dropFile(page, "next-week.csv", sheet("next-week.csv"));
    await press(page, "Add rows");
    await expect(page.getByRole("tab", { name: "Rehearsal" })).toHaveAttribute("aria-selected", "true");
    await rehearse(page, "Replay", 2);
    await press(page, "Timeline");
    await click(page, ["hub", "product"]);
    await expect(page.getByRole("list", { name: "Timeline of MUG-2" })).toBeVisible();
    await click(page, ["hub", "customer"]);
    await expect(page.getByRole("list", { name: "Timeline of C-1" }).locator("mark")).toHaveText("Stavanger");
    await picture(page, "tutorial-timeline", page.getByRole("region", { name: "Dock" }));
  });

  await test.step("add a dimension and a fact", async () => {
    await click(page, ["hub", "customer"], "right");
    await page.getByRole("menuitem", { name: "Add a dimension" }).click();
    await nameIt(page, "customer");
    await openTab(page, "Findings");
    await press(page, "Show it on purpose");
    await click(page, ["link", "order_customer_product"], "right");
    await expect(page.getByRole("menuitem", { name: "Add a dimension" })).toBeHidden();
    await page.getByRole("menuitem", { name: "Add a fact" }).click();
    await nameIt(page, "sale");
    await form.getByLabel("Time", { exact: true }).selectOption("order_date");
    await expect(page.getByText("No findings")).toBeVisible();
    await rehearse(page, "Replay", 2);
    await press(page, "Query");
    await page.getByRole("textbox", { name: "Query" }).fill(QUERY.trim());
    await press(page, "Run query");
    await expect(page.getByRole("table", { name: "Result" }).locator("tbody td")).toHaveText(SALES.join("|").split("|"));
    await click(page, ["fact", "sale"]);
    await form.locator(".star").scrollIntoViewIfNeeded();
    await picture(page, "tutorial-star");
  });

  const [saved, oldLoad] = await test.step("load a real database", async () => {
    const script = await exported(page);
    sql(script("sources.sql") + script("create.sql"));
    load(script, "orders.csv");
    return [await modelText(page), script("load.sql")];
  });

  await test.step("change it", async () => {
    await click(page, ["satellite", "customer"]);
    await form.getByLabel("Attribute 1 name").fill("city");
    await openTab(page, "Changes");
    const choosing = page.waitForEvent("filechooser");
    await press(page, "Choose a model file…");
    await (await choosing).setFiles({ name: "orders.vault.yaml", mimeType: "text/yaml", buffer: Buffer.from(saved) });
    await expect(page.getByRole("list", { name: "Changes" })).toContainText("renames customer_city to city");
    await picture(page, "tutorial-changes", middle);
    await press(page, "Migration…");
    sql(String(await downloaded(page, () => press(page, "Download migrate.sql"))));
    await page.keyboard.press("Escape");
    expect(() => sql(oldLoad)).toThrow(/for a vault at version/);
    load(await exported(page), "next-week.csv");
    const sales = sql(QUERY.replaceAll("customer_city", "city"));
    expect(sales.map((row) => row.replace(/\.?0+$/, ""))).toEqual(SALES);
  });
});

test("the README's picture shows a satellite and the digests of its rows", async ({ page }) => {
  await startExample(page);
  await openTab(page, "Rows and hashes");
  await click(page, ["satellite", "customer_profile"]);
  await expect(page.getByRole("region", { name: "Rows and their digests" })).toContainText("hd_customer_profile");
  await expect(page.locator("td.lab-output").first()).toHaveText(/^[0-9A-F]{64}$/);
  await picture(page, "editor");
});
