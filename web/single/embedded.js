import { unpacked } from "../packed.js";

/**
 * Stands in for `fetch`: the single file holds each of the page's files, gzipped, as a data address.
 * @param {URL | string} address
 */
export async function fetch(address) {
  const name = String(address).split("/").at(-1) ?? "";
  const packed = await globalThis.fetch(document.getElementById(name)?.textContent ?? "");
  return unpacked(packed, name.endsWith(".txt") ? "text/plain" : undefined);
}
