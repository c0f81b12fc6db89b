import { expect, type Locator, type Page } from "@playwright/test";

export type Kind = "hub" | "link" | "satellite" | "reference" | "pit" | "bridge" | "dimension" | "fact";
export type Named = [Kind, string];

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
  handle: Point;
}

export interface StageElement extends HTMLElement {
  boxOf(kind: Kind, name: string): Box | null;
}

export const stage = (page: Page): Locator => page.locator(".canvas-stage");

/** Where the canvas has painted the box, in the page's pixels; null if it does not show it. */
export async function findBox(page: Page, named: Named): Promise<Box | null> {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  return stage(page).evaluate((element: StageElement, [kind, name]) => element.boxOf(kind, name), named);
}

export async function boxOf(page: Page, named: Named): Promise<Box> {
  await expect.poll(() => findBox(page, named), `${named.join(" ")} is shown`).not.toBeNull();
  return (await findBox(page, named)) as Box;
}

/** A point on the box's header. */
export async function on(page: Page, named: Named): Promise<Point> {
  const box = await boxOf(page, named);
  return { x: box.x + box.width / 2, y: box.y + Math.min(box.height / 2, box.width / 12) };
}

/** A point of the canvas, by its share of the width and of the height. */
export async function spot(page: Page, across: number, down: number): Promise<Point> {
  const { x, y, width, height } = await stage(page).evaluate((it) => it.getBoundingClientRect().toJSON() as DOMRect);
  return { x: x + width * across, y: y + height * down };
}

/** Leaves the button down. */
export async function pull(page: Page, from: Point, to: Point): Promise<void> {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 5 });
}

export async function drag(page: Page, from: Point, to: Point): Promise<void> {
  await pull(page, from, to);
  await page.mouse.up();
}

export const nameField = (page: Page): Locator => page.getByRole("textbox", { name: "Name on the canvas" });

export async function nameIt(page: Page, name: string): Promise<void> {
  await expect(nameField(page)).toBeFocused();
  await page.keyboard.type(name);
  await page.keyboard.press("Enter");
  await expect(nameField(page)).toBeHidden();
}

/** Drags a tool from the palette, and names what it makes. */
export async function add(page: Page, tool: string, at: Point, name: string): Promise<void> {
  await page.getByRole("group", { name: "Palette" }).getByRole("button", { name: tool }).hover();
  await page.mouse.down();
  await page.mouse.move(at.x, at.y, { steps: 5 });
  await page.mouse.up();
  await nameIt(page, name);
}

/** Drags from the box's handle, and names what that makes: a link at a hub, else a satellite. */
export async function connect(page: Page, from: Named, to: Point, name: string): Promise<void> {
  await drag(page, (await boxOf(page, from)).handle, to);
  await nameIt(page, name);
}
