// Starts the page from a site.

import { confinedWorker, provide } from "./host.js";
import start from "./vaultwright-page.js";

/** @param {string} name */
const beside = (name) => new URL(name, import.meta.url).href;

provide({
  // Firefox does not ask the service worker for a worker's static imports.
  startWorker: () => confinedWorker(`import(${JSON.stringify(beside("worker_loader.js"))}).catch(reportError)`),
  hasEngine: () => true,
  showNotices: () => void open(beside("notices/notices.txt")),
});
await start();
