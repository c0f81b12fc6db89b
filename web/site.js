// The published site: the page, and the service worker that keeps it for use offline.

import "./start.js";

// A page that is served without TLS has neither locks nor service workers, and works without them.
if (isSecureContext && navigator.serviceWorker) {
  const { locks, serviceWorker } = navigator;
  // While the lock is held, an update leaves this version's files in the cache.
  void locks.request(VERSION, { mode: "shared" }, () => new Promise(() => {}));
  serviceWorker.onmessage = ({ data: version }) => {
    if (version !== VERSION) dispatchEvent(new Event("vaultwright-updated"));
  };
  serviceWorker.register("./service-worker.js").then((registration) => {
    document.addEventListener("visibilitychange", () => registration?.update().catch(() => {}));
  }, console.warn);
}
