import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, fromFileMenu, inspector, select, startExample, test } from "./fixture";

async function expectAccessible(page: Page, state: string): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const found = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
  expect.soft(found, state).toEqual([]);
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async ({ page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    await expectAccessible(page, "first screen");
    await startExample(page);
    await expectAccessible(page, "example");
    for (const [entity, tab] of [
      ["hub customer", "SQL"],
      ["link purchase", "Text"],
      ["satellite customer_profile", "Attributes"],
      ["satellite order_details", "Rows and hashes"],
    ]) {
      await select(page, entity);
      await page.getByRole("tab", { name: tab }).click();
      await expectAccessible(page, tab);
    }
    await page.getByRole("tab", { name: "Findings" }).click();
    await select(page, "hub product");
    await inspector(page).getByRole("button", { name: "Remove key part 1" }).click();
    await page.getByRole("tab", { name: "Sources" }).click();
    await expectAccessible(page, "findings and sources");
    await page.getByRole("button", { name: "Undo" }).click();
    for (const dialog of ["Export SQL", "All models"]) {
      await fromFileMenu(page, dialog);
      await expectAccessible(page, dialog);
      await page.keyboard.press("Escape");
    }
    await page.getByRole("button", { name: "Settings" }).click();
    await expectAccessible(page, "settings");
  });
}

test("menus, dialogs, tabs and the outline work by keyboard, and hand the focus back", async ({ page }) => {
  await startExample(page);
  const file = page.getByRole("button", { name: "File", exact: true });
  await file.press("Enter");
  await expect(page.getByRole("menuitem", { name: "New model" })).toBeFocused();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("dialog", { name: "All models" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(file).toBeFocused();

  await page.getByLabel("Filter the outline").focus();
  for (const key of ["Tab", "Enter", "ArrowDown"]) await page.keyboard.press(key);
  await expect(inspector(page).getByLabel("Name", { exact: true })).toHaveValue("customer_profile");
  await page.getByRole("tab", { name: "SQL" }).press("ArrowRight");
  await expect(page.getByRole("list", { name: "Attributes" })).toBeVisible();
});
