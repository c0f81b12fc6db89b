import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { expect, inspector, select, serve, SITE, startExample } from "./fixture";
import { add, spot } from "./stage";

/** Each file that a first visit fetches until the example has been edited, with its gzipped bytes. */
export async function firstLoad(page: Page): Promise<[string, number][]> {
  const { address, asked, stop } = await serve(SITE);
  await page.goto(address);
  await startExample(page);
  for (const entity of ["link purchase", "satellite customer_profile", "hub customer"]) await select(page, entity);
  await inspector(page).getByLabel("Name", { exact: true }).fill("client");
  await add(page, "Hub", await spot(page, 0.9, 0.1), "supplier");
  await expect(page.getByRole("list", { name: "Findings" })).toContainText("supplier");
  await expect(page.getByText("Kept in this browser")).toBeVisible();
  stop();
  return asked.map((request) => {
    const file = request.slice(`GET ${new URL(address).pathname}`.length) || "index.html";
    return [file, gzipSync(readFileSync(join(SITE, file))).length];
  });
}
