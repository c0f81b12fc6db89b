/**
 * Stands in for `fetch`: the single file holds each of the page's files, gzipped, as a data address.
 * @param {URL | string} address
 */
export async function fetch(address) {
  const name = String(address).split("/").at(-1) ?? "";
  const { body } = await globalThis.fetch(document.getElementById(name)?.textContent ?? "");
  const type = name.endsWith(".wasm") ? "application/wasm" : "text/plain;charset=utf-8";
  return new Response(body?.pipeThrough(new DecompressionStream("gzip")), { headers: { "content-type": type } });
}
