// Planning the route that collects most risk, and showing the cells that it was chosen among.

const risk = (() => {
  const [dialog, layer] = [byId("risk"), chart.map.svg.querySelector("[data-layer=risk]")];
  /** The mission that the cells are for, and the origin that they count from. */
  let drawnFor = null;

  function drawCells({ cells, cell_m: [width, height] }) {
    layer.replaceChildren();
    layer.removeAttribute("transform");
    drawnFor = { path: editor.path, origin: chart.site.origin };
    for (const { point: [x, y], risk } of cells) {
      const opacity = 0.1 + (0.6 * risk) / cells[0].risk;
      add(layer, "rect", { x: x - width / 2, y: -y - height / 2, width, height, "fill-opacity": opacity });
    }
  }

  /** Asks what the route is to be like, until there is one. It gives nothing if the user declines. */
  async function plan([start, end = start]) {
    const { rasters } = await ask("rasters");
    if (!rasters.length) return toast("There is no raster, such as a GeoTIFF, under the console's folder.");
    setOptions(byId("risk-raster"), rasters);
    const [status, button, wish] = [byId("risk-status"), byId("risk-plan"), { site: chart.site.site, ends: [start, end] }];
    const tell = (text, tone = "") => Object.assign(status, { textContent: text, className: tone });
    tell(`The end is ${Math.hypot(end[0] - start[0], end[1] - start[1]).toFixed(0)} m from the start.`);
    [dialog.returnValue, button.disabled] = ["", false];
    dialog.showModal();
    let [planned, isOpen] = [null, true];
    byId("risk-cancel").onclick = () => dialog.close();
    dialog.querySelector("form").onsubmit = async (event) => {
      event.preventDefault();
      const [raster, range, cell, nodes] = ["raster", "range", "cell", "nodes"].map((name) => byId(`risk-${name}`).value);
      button.disabled = true;
      tell("Planning…");
      const answer = await ask("plan", { ...wish, raster, range, cell, nodes: Number(nodes) }).catch((error) => error);
      if (!isOpen) return;
      button.disabled = false;
      if (answer instanceof Error) return tell(answer.message, "fail");
      planned = answer;
      dialog.close();
    };
    await new Promise((resolve) => (dialog.onclose = resolve));
    isOpen = false;
    if (!planned) return;
    drawCells(planned);
    toast([planned.summary, ...planned.warnings.map(faultText)].join("\n"));
    return planned.points;
  }

  // A mission that states no origin has it at its route's start, which a new route moves.
  addEventListener("checked", () => {
    if (drawnFor?.path !== editor.path) return layer.replaceChildren();
    const [then, now] = [drawnFor.origin, chart.site.origin];
    const METRES_PER_DEGREE = 111_200;
    const east = (then.lon - now.lon) * METRES_PER_DEGREE * Math.cos((now.lat * Math.PI) / 180);
    layer.setAttribute("transform", `translate(${east} ${(now.lat - then.lat) * METRES_PER_DEGREE})`);
  });

  return { plan };
})();
