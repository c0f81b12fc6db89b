import type { Locator, Page } from "@playwright/test";
import { expect, inspector, modelText, openModel, select, startExample, test } from "./fixture";

const field = (within: Locator, label: string) => within.getByLabel(label, { exact: true });
const button = (within: Locator, name: string) => within.getByRole("button", { name, exact: true });

/** The model's file on one line, so that expectations need not follow its layout. */
const flat = async (page: Page) => (await modelText(page)).replace(/[\s,{}[\]-]+/g, " ");

const MODEL = `format: 1
sources:
  - name: shop
    tables:
      - {name: products, columns: [{name: id}, {name: sku}]}
      - name: orders
        columns: [{name: order_no}, {name: region}, {name: product_id}, {name: total}, {name: note}, {name: op}]
hubs:
  - {name: order, key: [order_no]}
  - {name: product, key: [sku]}
links:
  - {name: sale, ends: [{hub: order}]}
satellites:
  - {name: details, hub: order}
references:
  - {name: country, key: [code]}
`;

test("a rename follows as it is typed, keeps the caret, and is one undo step", async ({ page }) => {
  await startExample(page);
  const before = await modelText(page);
  await select(page, "hub customer");
  const name = field(inspector(page), "Name");
  await name.click();
  await page.keyboard.press("Home");
  await page.keyboard.type("key_");
  await expect(name).toHaveValue("key_customer");
  expect(await modelText(page)).toContain("hub: key_customer");
  await page.getByRole("button", { name: "Undo" }).click();
  expect(await modelText(page)).toBe(before);
});

test("an empty or taken name is refused with the reason", async ({ page }) => {
  await startExample(page);
  const before = await modelText(page);
  await select(page, "hub customer");
  const name = field(inspector(page), "Name");
  await name.selectText();
  await page.keyboard.type("Order");
  await expect(page.getByRole("alert")).toHaveText("The name order is taken.");
  expect(await modelText(page)).toBe(before);
  await name.fill("");
  await expect(page.getByRole("alert")).toHaveText("A name cannot be empty.");
  await name.blur();
  await expect(name).toHaveValue("customer");
  expect(await modelText(page)).toBe(before);
});

test("mapping a table guesses the key and the attributes; a renamed attribute keeps its column", async ({ page }) => {
  await openModel(page, MODEL);
  const form = inspector(page);
  await select(page, "satellite details");
  await field(form, "Loaded from").selectOption("shop.orders");
  await field(form, "Attribute 4 name").fill("remark");
  await button(form, "Remove attribute 5").click();
  await button(form, "More about attribute 4").click();
  await form.getByLabel("Personal data").check();
  await field(form, "Holds codes of").selectOption("country");
  await button(form, "Move up").click();
  const text = await flat(page);
  expect(text).toContain("table: shop.orders key: order_no");
  expect(text).toContain("region product_id name: remark column: note refers_to: country personal: true total");
});

test("a key part can be a constant, joined, pivoted or looked up", async ({ page }) => {
  await openModel(page, MODEL);
  const form = inspector(page);
  await select(page, "hub order");
  await field(form, "Load from a table").selectOption("shop.orders");
  await button(form, "Add a key part").click();
  await expect(field(form, "Key part 2 name")).toBeFocused();
  await page.keyboard.type("system");
  await field(form, "Source of system").selectOption("A constant…");
  await field(form, "Constant").fill("EU");
  await field(form, "Source of order_no").selectOption("Columns joined…");
  await field(form, "Columns to join").selectOption("region");
  await field(form, "Columns to join").selectOption("order_no");
  await field(form, "Between them").fill("/");
  expect(await flat(page)).toMatch(/concat: region order_no separator: "\/" value: EU/);
  await field(form, "Source of order_no").selectOption("Columns, a key each…");
  await field(form, "Columns that each hold a key").selectOption("note");
  expect(await flat(page)).toContain("pivot: note");

  await select(page, "link sale");
  await field(form, "Add an end").selectOption("product");
  await field(form, "Load from a table").selectOption("shop.orders");
  await field(form, "Source of product: sku").selectOption("Looked up by an id…");
  await field(form, "Look up in").selectOption("shop.products");
  await field(form, "Match on a column").selectOption("product_id");
  await field(form, "Business key there").selectOption("sku");
  await field(form, "End 2 role").fill("item");
  expect(await flat(page)).toMatch(/item: lookup: shop.products match: product_id: id take: sku/);
});

test("a source and its table are described by hand", async ({ page }) => {
  await openModel(page, MODEL);
  const form = inspector(page);
  await button(form, "Add a source by hand").click();
  await field(form, "Name").fill("erp");
  await field(form, "Time zone").fill("Europe/Oslo");
  await button(form, "Add a table").click();
  for (const [index, name] of ["op", "day"].entries()) {
    await button(form, "Add a column").click();
    await expect(field(form, `Column ${index + 1} name`)).toBeFocused();
    await page.keyboard.type(name);
  }
  await field(form, "Column 1 type").selectText();
  await page.keyboard.type("text(1)");
  await field(form, "Ordered by").selectOption("day");
  await field(form, "Deletes are marked in").selectOption("op");
  await field(form, "By the value").pressSequentially("D\nX");
  await button(form, "Computed columns").click();
  await button(form, "Add a computed column").click();
  await field(form, "Computed column 1 formula").fill("trim(day)");
  await button(form, "Filter").click();
  await field(form, "Test a column").selectOption("op");
  await field(form, "Is one of").fill("I");
  await field(form, "Column 2 name").fill("at");
  const text = await flat(page);
  for (const part of ["name: erp time_zone: Europe/Oslo", "ordered_by: at", "deleted_when: column: op equals: D X", "filter: column: op equals: I", "type: text(1)", "as: trim(at)"]) {
    expect(text).toContain(part);
  }
});

test("settings show a sample of the names, and keep environments", async ({ page }) => {
  await openModel(page, MODEL);
  await button(page.getByRole("banner"), "Settings").click();
  const dialog = page.getByRole("dialog");
  await field(dialog, "History").selectOption("End-dated");
  await dialog.getByLabel("End the last version").check();
  await dialog.getByLabel("Load id").check();
  await dialog.getByRole("tab", { name: "Names" }).click();
  await field(dialog, "Preset").selectOption({ index: 4 });
  await expect(dialog.getByRole("group", { name: "Sample" })).toContainText("vault.HubCustomer");
  await button(dialog, "Patterns").click();
  await field(dialog, "Pattern for hub").fill("{name}_keys");
  await expect(dialog.getByRole("group", { name: "Sample" })).toContainText("vault.CustomerKeys");
  await dialog.getByRole("tab", { name: "Environments" }).click();
  await button(dialog, "Add an environment").click();
  await field(dialog, "Schema of shop").fill("landing");
  await button(dialog, "Close").click();
  const text = await flat(page);
  for (const part of ["history: end_dated", "far_end: true", "extra_columns: load_id", "preset: pascal", "name: test sources: shop: schema: landing"]) {
    expect(text).toContain(part);
  }
});
