import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { downloaded, expect, inspector, modelText, select, startExample, test } from "./fixture";
import { boxOf, drag, nameIt, on, type Named } from "./stage";

async function addMart(page: Page, base: Named, kind: string, name: string): Promise<void> {
  await select(page, base.join(" "));
  await page.getByRole("button", { name: "More kinds" }).click();
  await page.getByRole("menuitem", { name: kind, exact: true }).click();
  await nameIt(page, name);
}

test("draws a star and a bridge, and rehearses them", async ({ page }) => {
  test.setTimeout(240_000);
  await startExample(page);
  await addMart(page, ["hub", "customer"], "Dimension", "buyer");
  await inspector(page).getByLabel("Made as").selectOption({ label: "A table that each load keeps up" });
  await addMart(page, ["link", "purchase"], "Fact", "sale");
  await expect(inspector(page).locator(".star")).toContainText("buyer");
  const star = await downloaded(page, () => inspector(page).getByRole("button", { name: "Download it with its columns" }).click());
  expect(String(star)).toContain("dk_customer");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  await addMart(page, ["hub", "order"], "PIT", "orders");
  await inspector(page).getByLabel("Days").fill("7");
  await addMart(page, ["hub", "product"], "Bridge", "sold_to");
  await page.keyboard.press("Shift+1");
  await drag(page, (await boxOf(page, ["bridge", "sold_to"])).handle, await on(page, ["link", "order_line"]));
  await inspector(page).getByLabel("Follow a link").selectOption("purchase");
  await expect(inspector(page)).toContainText("product → order → customer");
  const text = (await modelText(page)).replaceAll(/\s+/g, " ");
  expect(text).toContain("satellites: [order_details] keep: {days: 7,");
  expect(text).toContain("hub: product path: [order_line, purchase]");
  expect(text).toContain("satellites: [customer_profile] materialized: table");
  expect(text).toContain("satellites: [order_details] dimensions: {customer: buyer}");

  await page.getByRole("tab", { name: "Rehearsal" }).click();
  await page.locator(".rehearsal").getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByRole("group", { name: "Steps" }).getByRole("button")).toHaveCount(3, { timeout: 120_000 });
  await page.getByRole("group", { name: "Tables of the vault" }).getByRole("button", { name: "dim_buyer" }).click();
  await expect(page.getByRole("table", { name: "Rows of the vault" })).toContainText("Harbour Cafe");
});

test("a fact of order lines reaches the customer through the order", async ({ page }) => {
  await startExample(page);
  await addMart(page, ["link", "order_line"], "Fact", "sale");
  await addMart(page, ["hub", "customer"], "Dimension", "buyer");
  await select(page, "fact sale");
  await inspector(page).getByLabel("Reach through a link").selectOption("purchase");
  await inspector(page).getByLabel("Dimension for customer").selectOption("buyer");
  await expect(inspector(page).locator(".star")).toContainText("buyer");
  expect(await modelText(page)).toContain("through: [purchase]");
});
