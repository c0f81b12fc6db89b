// The other way to draw: our own picture as live SVG. These run in the page.

/**
 * Does the least that an SVG editor must: it slides the picture, and moves a box without its edges.
 * @param {{ svg: string, camera: { x: number, y: number, zoom: number } }} what
 */
export function showSvg({ svg, camera }) {
  const stage = globalThis.document.querySelector("main");
  stage.innerHTML = svg;
  const picture = stage.firstElementChild;
  const { x, y } = picture.viewBox.baseVal;
  picture.style.transformOrigin = "0 0";
  const aim = () => (picture.style.transform = `translate(${camera.x}px, ${camera.y}px) scale(${camera.zoom}) translate(${x}px, ${y}px)`);
  aim();
  stage.onwheel = (event) => {
    camera.x -= event.deltaX;
    aim();
  };
  stage.onpointerdown = (down) => {
    down.preventDefault();
    const box = down.target.closest("g");
    stage.onpointermove = ({ x, y }) => box.setAttribute("transform", `translate(${(x - down.x) / camera.zoom} ${(y - down.y) / camera.zoom})`);
  };
  stage.onpointerup = () => (stage.onpointermove = null);
}

/** @param {string} name */
export function boxInSvg(name) {
  const titles = [...globalThis.document.querySelectorAll("g > title")];
  return titles.find((title) => title.textContent === name).parentNode.getBoundingClientRect().toJSON();
}
