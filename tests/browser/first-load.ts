import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { expect, inspector, select, serve, SITE, startExample } from "./fixture";
import { add, spot } from "./stage";

/** The gzipped bytes that a first visit fetches until the example is open, and then to edit its entities. */
export async function firstLoad(page: Page): Promise<{ editor: number; forms: number }> {
  const { address, asked, stop } = await serve(SITE);
  const fetchedSince = (): number => {
    const files = asked.splice(0).map((request) => request.slice(`GET ${new URL(address).pathname}`.length));
    return files.reduce((sum, file) => sum + gzipSync(readFileSync(join(SITE, file || "index.html"))).length, 0);
  };
  const name = inspector(page).getByLabel("Name", { exact: true });
  await page.goto(address);
  await startExample(page);
  await name.fill("Corner shop");
  await expect(page.getByText("Kept in this browser")).toBeVisible();
  const editor = fetchedSince();

  await add(page, "Hub", await spot(page, 0.9, 0.1), "supplier");
  await expect(page.getByRole("list", { name: "Findings" })).toContainText("supplier");
  for (const [kind, entity] of [["link", "purchase"], ["satellite", "customer_profile"], ["hub", "customer"]]) {
    await select(page, `${kind} ${entity}`);
    await expect(name).toHaveValue(entity);
  }
  stop();
  return { editor, forms: fetchedSince() };
}
