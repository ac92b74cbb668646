// The console's map: its layers, and the ground, which the server draws for each view.

const chart = (() => {
  /** What the latest check that passed has told of the mission. */
  let site = null;
  let [overview, latestRequest] = [null, 0];

  const refreshSoon = debounced(200, () => showGround());
  const map = createMap({ bounds, wheelZooms: true, onLook: refreshSoon });

  function bounds() {
    if (!site) return [-100, -100, 100, 100];
    const points = [...site.plan.routes, ...site.tracks].flatMap((line) => line.points);
    if (points.length < 2) return site.bounds;
    const [[west, east], [south, north]] = [0, 1].map((axis) => {
      const sorted = points.map((point) => point[axis]).sort((a, b) => a - b);
      return [sorted[0], sorted.at(-1)];
    });
    const margin = 20 + 0.1 * Math.max(east - west, north - south);
    return [west - margin, south - margin, east + margin, north + margin];
  }

  const grounds = ["Relief", "Imagery", "Buildings and trees", "Soft soil"].map((name) =>
    addSwitch(byId("layers"), name, () => showGround(true), name !== "Soft soil"),
  );
  const overlays = {
    Zones: ["zones", "labels"],
    Plans: ["routes", "places", "handles"],
    Risk: ["risk"],
    Vehicles: ["movers"],
    Tracks: ["tracks"],
    Events: ["pins", "incidents"],
  };
  map.svg.querySelector("[data-layer=ground]").after(add(map.svg, "g", { "data-layer": "risk" }));
  const handles = add(map.svg, "g", { "data-layer": "handles" });
  for (const [name, layers] of Object.entries(overlays)) {
    const show = (isShown) => layers.forEach((layer) => map.svg.querySelector(`[data-layer=${layer}]`).classList.toggle("off", !isShown));
    show(addSwitch(byId("layers"), name, show).checked);
  }

  /** The whole site lies coarsely under the view, so that a pan or a zoom never shows a void. */
  async function showGround(isAllNew = false) {
    if (!site) return;
    const [request, [relief, imagery, features, soil]] = [++latestRequest, grounds.map((box) => box.checked)];
    const draw = (bounds, pixel) => ask("backdrop", { site: site.site, bounds, pixel, relief, imagery, features, soil });
    const { x, y, width, height } = map.svg.viewBox.baseVal;
    if (isAllNew) overview = null;
    const detail = await draw([x, -y - height, x + width, -y], map.view.pixel);
    if (request !== latestRequest) return;
    map.showGround(...[overview, detail].filter(Boolean));
    if (overview) return;
    const coarse = await draw(site.bounds, Math.max(site.bounds[2] - site.bounds[0], site.bounds[3] - site.bounds[1]) / 500);
    if (request === latestRequest) map.showGround(...[(overview = coarse), detail].filter(Boolean));
  }

  /** Shows a mission as it starts. */
  function show(checked, isAnother) {
    site = checked;
    map.showPlan(site.plan);
    map.showRun({ tracks: site.tracks, moments: [], actors: site.actors });
    map.showTime(0);
    if (isAnother) map.showGround();
    overview = null;
    if (isAnother) map.fit();
    else refreshSoon();
  }

  map.svg.addEventListener("pointermove", (event) => {
    const [x, y] = map.pointAt(event);
    byId("pointer").textContent = `${x.toFixed(1)} m east, ${y.toFixed(1)} m north`;
  });
  // What was in view stays so when the plots take some of the map's height.
  let height = 0;
  new ResizeObserver(() => {
    const now = map.svg.clientHeight;
    map.look(map.view.centre, map.view.pixel * (height && now ? height / now : 1));
    height = now;
  }).observe(map.svg);

  return { map, handles, show, get site() { return site; } };
})();
