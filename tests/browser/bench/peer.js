// A bare React Flow page: its default boxes and edges, with off-screen culling on.
import { ReactFlow } from "@xyflow/react";
import "@xyflow/react/dist/style.css";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

const root = createRoot(globalThis.document.querySelector("main"));
let opened = 0;

/**
 * @param {string} file
 * @param {{ x: number, y: number, zoom: number }} defaultViewport
 */
globalThis.openFlow = (file, defaultViewport) => {
  const { nodes, edges } = JSON.parse(file);
  const settings = { minZoom: 0.01, onlyRenderVisibleElements: true, panOnScroll: true, panOnScrollSpeed: 1 };
  root.render(createElement(ReactFlow, { key: opened++, defaultNodes: nodes, defaultEdges: edges, defaultViewport, ...settings }));
};
