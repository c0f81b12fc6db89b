// Keeps all of the site for use offline. A new version takes over once all of it has arrived. Tabs
// that are open go on with their own version's files until they are reloaded.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
// Other sites may share this origin, and with it the caches.
const PREFIX = `vaultwright ${scope} `;
const cacheName = PREFIX + VERSION;

async function install() {
  const cache = await caches.open(cacheName);
  /**
   * @param {string} file
   * @param {Response} response
   */
  const keep = (file, response) => {
    if (!response.ok) throw new Error(`${file}: ${response.status}`);
    return cache.put(file, response);
  };
  for (const file of FILES.changing) await keep(file, await fetch(file, { cache: "no-cache" }));
  const page = await (await cache.match("./"))?.text();
  if (!page?.includes(VERSION)) throw new Error("The server has only part of this version yet.");
  for (const file of FILES.namedByContent) {
    await keep(file, (await caches.match(file)) ?? (await fetch(file, { priority: "low" })));
  }
  await worker.skipWaiting();
}

async function activate() {
  const { held = [] } = await navigator.locks.query();
  const inUse = [cacheName, ...held.map((lock) => PREFIX + lock.name)];
  for (const name of await caches.keys()) {
    if (name.startsWith(PREFIX) && !inUse.includes(name)) await caches.delete(name);
  }
  await worker.clients.claim();
  for (const tab of await worker.clients.matchAll()) tab.postMessage(VERSION);
}

/** @param {Request} request */
async function answer(request) {
  const address = request.url.replace(/[?#].*/, "").replace(/index\.html$/, "");
  return (await caches.match(address, { cacheName })) ?? (await caches.match(address)) ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  if (event.request.method === "GET" && event.request.url.startsWith(scope)) {
    event.respondWith(answer(event.request));
  }
});
