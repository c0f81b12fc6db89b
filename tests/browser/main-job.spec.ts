// From an empty canvas to a loaded vault, with the very files that the page gives.
import { readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";
import { downloaded, expect, inspector, startEmpty, startExample, test } from "./fixture";
import { newDatabase } from "./postgres";
import { add, connect, nameIt, on, spot } from "./stage";

async function drawShop(page: Page): Promise<void> {
  await startEmpty(page);
  await add(page, "Hub", await spot(page, 0.16, 0.15), "customer");
  await add(page, "Hub", await spot(page, 0.84, 0.15), "order");
  await connect(page, ["hub", "customer"], await on(page, ["hub", "order"]), "purchase");
  await connect(page, ["hub", "customer"], await spot(page, 0.16, 0.6), "profile");
  await connect(page, ["hub", "order"], await spot(page, 0.84, 0.6), "details");
}

/** Downloads the scripts and creates their vault. `load` runs `load.sql`, and verifies the result. */
async function install(page: Page, press = (button: Locator): Promise<void> => button.click()) {
  await press(page.getByRole("button", { name: "Export SQL" }));
  const zip = await downloaded(page, () => press(page.getByRole("button", { name: "Download all as a zip" })));
  const [scripts, sql] = [unzipSync(zip), newDatabase()];
  const run = (name: string) => sql(strFromU8(scripts[name]));
  run("sources.sql");
  run("create.sql");
  const load = () => {
    run("load.sql");
    expect(run("verify.sql")).toEqual([]);
  };
  return { sql, load };
}

const ROWS = [
  "order_no\tcustomer_no\tcompany\ttotal",
  "00017\tc-1 \tCafé Åre\t12.50",
  "00018\tC-1\tCafé Åre\t",
  "00019\tC|2\tBooks ~ More\t1000",
].join("\n");

test("the digests that the page shows for pasted rows are the ones that its scripts load", async ({ page, context }) => {
  await drawShop(page);
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate((rows) => navigator.clipboard.writeText(rows), ROWS);
  await page.keyboard.press("ControlOrMeta+v");
  await page.getByRole("dialog").getByLabel("Source", { exact: true }).fill("shop");
  await page.getByRole("dialog").getByLabel("Table", { exact: true }).fill("orders");
  await page.getByRole("button", { name: "Add rows" }).click();

  const form = inspector(page);
  const click = async (...named: Parameters<typeof on>[1]) => {
    const { x, y } = await on(page, named);
    await page.mouse.click(x, y);
  };
  await click("link", "purchase");
  await form.getByLabel("Load from a table").selectOption("shop.orders");
  await click("satellite", "profile");
  await form.getByLabel("Loaded from").selectOption("shop.orders");
  await form.getByRole("button", { name: "Remove attribute 2" }).click();
  await click("satellite", "details");
  await form.getByLabel("Loaded from").selectOption("shop.orders");
  await expect(form.getByLabel("Attribute 1 name")).toHaveValue("total");

  const stored: Record<string, string> = {
    hk_customer: "hk_customer FROM vault.hub_customer",
    hk_order: "hk_order FROM vault.hub_order",
    hk_purchase: "hk_purchase FROM vault.link_purchase",
    hd_profile: "hashdiff FROM vault.sat_profile",
    hd_details: "hashdiff FROM vault.sat_details",
  };
  const grid = page.getByRole("region", { name: "Rows and their digests" });
  await expect(grid.locator("td.lab-output")).toHaveText(Array<RegExp>(15).fill(/^[0-9A-F]{64}$/));
  const names = await grid.locator("th.lab-output").allTextContents();
  const digests = await grid.locator("td.lab-output").allTextContents();
  expect(names.toSorted()).toEqual(Object.keys(stored).toSorted());

  const { sql, load } = await install(page);
  sql(`COPY shop.orders FROM STDIN (FORMAT csv, DELIMITER E'\\t', HEADER);\n${ROWS}\n\\.\n`);
  load();
  for (const [column, name] of names.entries()) {
    const shown = new Set(digests.filter((_, index) => index % names.length === column));
    const found = sql(`SELECT ${stored[name]} WHERE record_source <> 'SYSTEM'`);
    expect(found.map((bytes) => bytes.slice(2).toUpperCase()).sort(), name).toEqual([...shown].sort());
  }
  expect(sql("SELECT count(*) FROM vault.sat_profile_current")).toEqual(["2"]);
});

/** Presses Tab, or Shift+Tab, until the control has the focus. */
async function tabTo(control: Locator): Promise<void> {
  for (let presses = 0; presses < 60; presses++) {
    const key = await control.evaluate((it) => {
      if (it === document.activeElement) return null;
      const isAhead = (document.activeElement?.compareDocumentPosition(it) ?? 0) & Node.DOCUMENT_POSITION_FOLLOWING;
      return isAhead ? "Tab" : "Shift+Tab";
    });
    if (!key) return;
    await control.page().keyboard.press(key);
  }
  await expect(control).toBeFocused();
}

test("the main job can be done by keyboard alone", async ({ page, context }) => {
  const { keyboard } = page;
  const press = async (button: Locator): Promise<void> => {
    await tabTo(button);
    await keyboard.press("Enter");
  };
  const draw = async (key: string, name: string): Promise<void> => {
    await keyboard.press(key);
    await nameIt(page, name);
  };
  const find = async (key: string, words: string): Promise<void> => {
    await keyboard.press(key);
    await expect(page.getByRole("dialog").getByRole("combobox")).toBeFocused();
    await keyboard.type(words);
    await keyboard.press("Enter");
  };
  const feed = async (entity: string, label: string): Promise<void> => {
    await find("ControlOrMeta+k", entity);
    await tabTo(inspector(page).getByLabel(label));
    await keyboard.press("s");
  };

  await press(page.getByRole("button", { name: /^Start an empty model/ }));
  await page.locator(".workspace").waitFor();
  await draw("h", "customer");
  await draw("s", "profile");
  await draw("h", "order");
  await find("c", "customer");
  await nameIt(page, "purchase");

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate((rows) => navigator.clipboard.writeText(rows), ROWS);
  await keyboard.press("ControlOrMeta+v");
  await expect(page.getByRole("dialog").getByLabel("Table", { exact: true })).toBeFocused();
  await keyboard.type("orders\n");
  await feed("purchase", "Load from a table");
  await feed("profile", "Loaded from");
  await press(inspector(page).getByRole("button", { name: "Remove attribute 2" }));

  const { sql, load } = await install(page, press);
  sql(`COPY source.orders FROM STDIN (FORMAT csv, DELIMITER E'\\t', HEADER);\n${ROWS}\n\\.\n`);
  load();
  const bought = `SELECT order_key, company FROM vault.link_purchase JOIN vault.hub_order USING (hk_order)
    JOIN vault.sat_profile_current USING (hk_customer) ORDER BY 1`;
  expect(sql(bought)).toEqual(["00017|Café Åre", "00018|Café Åre", "00019|Books ~ More"]);
});

test("a vault that is only drawn loads too", async ({ page }) => {
  await drawShop(page);
  const { sql, load } = await install(page);
  sql(`INSERT INTO stage.customer VALUES ('C-1', 'A cafe'), ('C-2', 'A bakery');
       INSERT INTO stage."order" VALUES ('17', 'Beans');
       INSERT INTO stage.purchase VALUES ('C-1', '17');`);
  load();
  const bought = `SELECT profile.description, details.description
    FROM vault.link_purchase
    JOIN vault.sat_profile_current AS profile USING (hk_customer)
    JOIN vault.sat_details_current AS details USING (hk_order)`;
  expect(sql(bought)).toEqual(["A cafe|Beans"]);
});

test("the example's three days tell the story that its comments promise", async ({ page }) => {
  await startExample(page);
  const { sql, load } = await install(page);
  for (const day of [1, 2, 3]) {
    for (const table of ["crm.customers", "shop.products", "shop.orders", "shop.order_lines"]) {
      const rows = readFileSync(`../../examples/shop/day-${day}/${table}.csv`, "utf8");
      sql(`TRUNCATE ${table};\nCOPY ${table} FROM STDIN (FORMAT csv, HEADER);\n${rows}\\.\n`);
    }
    load();
  }
  const history = (value: string, satellite: string, hub: string, key: string) =>
    sql(`SELECT coalesce(${value}, 'gone') FROM vault.sat_${satellite}_history
      JOIN vault.hub_${hub} USING (hk_${hub}) WHERE ${key} ORDER BY dv_version`);
  expect(history("tier", "customer_profile", "customer", "customer_no = 'C-100'")).toEqual(["silver", "gold", "silver"]);
  expect(history("status", "order_details", "order", "order_no = '1001'")).toEqual(["placed", "packed", "shipped"]);
  expect(history("status", "order_details", "order", "order_no = '1003'")).toEqual(["placed", "gone"]);
  expect(history("title", "product_details", "product", "sku = 'MUG-6'").at(-1)).toBe("gone");
  const buyer = `SELECT customer_no FROM vault.sat_purchase_period_current
    JOIN vault.link_purchase USING (hk_purchase) JOIN vault.hub_order USING (hk_order)
    JOIN vault.hub_customer USING (hk_customer) WHERE order_no = '1002'`;
  expect(sql(buyer)).toEqual(["C-300"]);
  expect(sql("SELECT DISTINCT order_no, dv_reason FROM vault.reject_shop_orders")).toEqual(["1005|conflict"]);
});
