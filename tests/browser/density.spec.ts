// On dense screens the canvas is as large as on any other, with a pixel for each of the screen's.
import type { Page } from "@playwright/test";
import { expect, startEmpty, test } from "./fixture";
import { add, boxOf, spot, stage } from "./stage";

/** The bitmap's pixels to one of the page's, and the width in the page's pixels of what is painted at `y`. */
function painted(page: Page, y: number): Promise<[number, number]> {
  return stage(page).locator("canvas").first().evaluate((canvas: HTMLCanvasElement, down): [number, number] => {
    const frame = canvas.getBoundingClientRect();
    const density = canvas.width / frame.width;
    const line = canvas.getContext("2d")?.getImageData(0, (down - frame.y) * density, canvas.width, 1);
    const pixels = new Uint32Array(line?.data.buffer ?? new ArrayBuffer(0));
    const fill = pixels[Math.round(canvas.width / 2)];
    return [Number(density.toFixed(3)), (pixels.lastIndexOf(fill) - pixels.indexOf(fill)) / density];
  }, y);
}

for (const deviceScaleFactor of [1.5, 2]) {
  test.describe(`at a device scale of ${deviceScaleFactor}`, () => {
    test.use({ deviceScaleFactor });

    test("a box is painted sharp, and as wide as the pointer finds it", async ({ page }) => {
      await startEmpty(page);
      await add(page, "Hub", await spot(page, 0.5, 0.4), "ship");
      await page.keyboard.press("Escape");
      const box = await boxOf(page, ["hub", "ship"]);
      const [density, width] = await painted(page, box.y + 20);
      expect(density).toBe(deviceScaleFactor);
      expect(Math.abs(width - box.width)).toBeLessThan(4);
    });
  });
}

test("the canvas follows a window to a denser screen", async ({ page, context }) => {
  await startEmpty(page);
  await expect.poll(async () => (await painted(page, 200))[0]).toBe(1);
  const browser = await context.newCDPSession(page);
  await browser.send("Emulation.setDeviceMetricsOverride", { width: 1280, height: 720, deviceScaleFactor: 2, mobile: false });
  // An emulated density reaches media queries only when they are next evaluated.
  await page.emulateMedia({ media: "screen", reducedMotion: "reduce" });
  await expect.poll(async () => (await painted(page, 200))[0]).toBe(2);
});
