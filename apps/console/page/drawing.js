// Drawing routes, zones and places on the map, and moving their points. Each change is made in the mission's text.

(() => {
  const { map, handles } = chart;
  const sketchLayer = add(map.svg, "g");
  const FINISH = "Click each point. Enter or a double click ends, Backspace takes one back, Esc gives up.";
  const TOOLS = {
    route: { kind: "line", hint: FINISH, finish: (points) => addRoute(points, freeName("route")) },
    risk: { kind: "line", most: 2, hint: "Click the start, and then the end. A double click makes a round trip.", finish: planRoute },
    zone: { kind: "polygon", hint: FINISH, finish: (points) => addNamed("zones", "zone", "polygon", points) },
    place: { kind: "point", most: 1, hint: "Click where the place is.", finish: (points) => addNamed("places", "place", "point", points) },
    order: { kind: "line", hint: FINISH, finish: (points) => cockpit.sendAlong(points) },
    loiter: { kind: "point", most: 1, hint: "Click the centre of the circle.", finish: (points) => flying.loiter(points) },
    land: { kind: "line", most: 2, hint: "Click where to touch down, and a point further along the runway. Enter keeps the present heading.", finish: (points) => flying.land(points) },
  };
  const EDITING = "Drag a point to move it, or a small one to add one. A right click deletes a point. Ctrl-Z undoes.";
  const FIXED = "The points of this route are not in the text. To move them, export it and import it again.";
  let [tool, sketch, shapes, selected, trouble] = [null, [], [], null, ""];

  const nameOf = (shape) => shape.path.join(".");
  /** A route from a file lies under those that the text writes out, and can only be exported. */
  const fixedShape = ({ name, points }) => ({ path: ["", name], kind: "line", isFixed: true, points: points.map((point) => [null, point]) });
  const corners = (kind, points) =>
    kind === "rectangle" ? [points[0], [points[1][0], points[0][1]], points[1], [points[0][0], points[1][1]]] : points;
  const outline = (parent, kind, points, name) =>
    add(parent, kind === "line" ? "polyline" : "polygon", { class: name, points: map.pointsText(corners(kind, points)) });

  function freeName(stem) {
    const taken = Object.values(chart.site.plan).flat().map(({ name }) => name);
    for (let number = 1; ; number++) if (!taken.includes(`${stem}_${number}`)) return `${stem}_${number}`;
  }

  async function addRoute(points, usual) {
    const vehicles = chart.site.tracks.map((track) => track.name);
    const answer = await askName("New route", usual, { label: "Driven by", choices: ["no vehicle yet", ...vehicles] });
    if (!answer) return;
    const changes = [{ deed: "set", kind: "line", points, path: ["routes", answer.name] }];
    if (answer.choice) changes.push({ deed: "refer", name: answer.name, path: ["vehicles", vehicles[answer.choice - 1], "route"] });
    await addShape(changes);
  }

  async function planRoute(ends) {
    const points = await risk.plan(ends);
    if (!points) return;
    outline(sketchLayer, "line", points, "sketch");
    await addRoute(points, freeName("patrol")).finally(drawSketch);
  }

  async function addNamed(section, noun, kind, points) {
    const answer = await askName(`New ${noun}`, freeName(noun));
    if (answer) await addShape([{ deed: "set", kind, points, path: [section, answer.name] }]);
  }

  async function addShape(changes) {
    const [section, name] = changes[0].path;
    if (chart.site.plan[section].some((known) => known.name === name) && !confirm(`Replace ${name}?`)) return;
    selected = `${section}.${name}${section === "zones" ? ".polygon" : ""}`;
    await editor.change(...changes);
  }

  function choose(name) {
    [tool, sketch] = [chart.site ? TOOLS[name] : null, []];
    for (const button of document.querySelectorAll("[data-tool]")) button.ariaPressed = tool && button.dataset.tool === name;
    map.svg.classList.toggle("drawing", Boolean(tool));
    drawSketch();
    drawHandles();
  }

  function drawSketch(pointer) {
    sketchLayer.replaceChildren();
    if (!tool) return;
    outline(sketchLayer, tool.kind, pointer ? [...sketch, pointer] : sketch, "sketch");
    for (const point of sketch) add(map.marker(sketchLayer, point), "circle", { r: 4, class: "grip" });
  }

  function finish() {
    const [{ finish }, points] = [tool, sketch];
    choose(null);
    if (points.length) finish(points);
  }

  function drawHandles() {
    handles.replaceChildren();
    for (const shape of shapes) {
      const points = shape.points.map(([, point]) => point);
      if (shape.kind === "point") addGrip(shape, 0, "spot");
      else outline(handles, shape.kind, points, "target").onclick = () => select(nameOf(shape));
    }
    const shape = shapes.find((shape) => nameOf(shape) === selected);
    byId("selection").hidden = !shape;
    byId("hint").textContent = tool?.hint ?? (shape?.isFixed ? FIXED : shape && shape.kind !== "point" ? EDITING : trouble);
    if (!shape) return;
    byId("selected-name").textContent = shape.path[1];
    byId("export").hidden = shape.kind !== "line";
    byId("remove").hidden = !["routes", "zones", "places"].includes(shape.path[0]);
    if (shape.kind === "point") return addGrip(shape, 0, "grip");
    outline(handles, shape.kind, shape.points.map(([, point]) => point), "sketch");
    if (shape.isFixed) return;
    const gaps = { line: shape.points.length - 1, polygon: shape.points.length, rectangle: 0 }[shape.kind];
    for (let index = 1; index <= gaps; index++) addGrip(shape, index, "grip between");
    shape.points.forEach((_, index) => addGrip(shape, index, "grip"));
  }

  /** A point that can be dragged. One that is `between` stands for a new point, before that of its index. */
  function addGrip(shape, index, kind) {
    const [isNew, points] = [kind.includes("between"), shape.points.map(([, point]) => point)];
    const item = [...shape.path, String(index)];
    if (isNew) points.splice(index, 0, points[index - 1].map((at, axis) => (at + points[index % points.length][axis]) / 2));
    const marker = map.marker(handles, points[index]);
    const grip = add(marker, "circle", { r: isNew ? 4 : 6, class: kind });
    let hasMoved = false;
    grip.onpointerdown = (event) => event.button || grip.setPointerCapture(event.pointerId);
    grip.onpointermove = (event) => {
      if (!grip.hasPointerCapture(event.pointerId)) return;
      event.stopPropagation();
      hasMoved ||= Math.hypot(...map.pointAt(event).map((at, axis) => at - points[index][axis])) > 3 * map.view.pixel;
      if (!hasMoved) return;
      const [x, y] = (points[index] = map.pointAt(event));
      marker.parentNode.setAttribute("transform", `translate(${x} ${-y})`);
      if (shape.kind !== "point") handles.querySelector(".sketch").setAttribute("points", map.pointsText(corners(shape.kind, points)));
    };
    grip.onclick = async () => {
      if (!hasMoved) return select(nameOf(shape));
      const move = () => ({ deed: "set", kind: "point", points: [points[index]], path: shape.points[index][0] });
      await editor.change(isNew ? { deed: "insert", point: points[index], path: item } : move()).finally(drawHandles);
    };
    grip.oncontextmenu = (event) => {
      event.preventDefault();
      if (!isNew && points.length > ({ line: 2, polygon: 3 }[shape.kind] ?? Infinity)) editor.change({ deed: "remove", path: item });
    };
  }

  function select(name) {
    selected = name;
    drawHandles();
  }

  async function importFile(file) {
    const path = encodeURIComponent(`${chart.site.site}/${file.name}`);
    const { lines, warnings } = await (await send(`import?path=${path}`, file)).json();
    if (warnings.length) toast(warnings.map(faultText).join("\n"));
    const stem = file.name.replace(/\.[^.]*$/, "");
    for (const { name, points } of lines) await addRoute(points, /^\d*$/.test(name) ? stem + (lines.length > 1 ? `_${name}` : "") : name);
  }

  async function exportRoute(format) {
    const shape = shapes.find((shape) => nameOf(shape) === selected);
    const [name, points] = [shape.path[1], shape.points.map(([, point]) => point)];
    const content = await (await sendJson("export", { site: chart.site.site, name, format, points })).blob();
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: `${name}.${format}` });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  let pressedAt = [0, 0];
  map.svg.addEventListener("pointerdown", ({ clientX, clientY }) => (pressedAt = [clientX, clientY]));
  map.svg.addEventListener("pointermove", (event) => tool && drawSketch(map.pointAt(event)));
  map.svg.addEventListener("click", (event) => {
    const wasPanned = Math.hypot(event.clientX - pressedAt[0], event.clientY - pressedAt[1]) > 4;
    if (wasPanned || event.target.matches(".target, .grip, .spot")) return;
    if (!tool) return select(null);
    if (event.detail > 1) return finish();
    sketch.push(map.pointAt(event));
    if (sketch.length === tool.most) finish();
    else drawSketch();
  });
  // A double click ends a drawing here, and does not zoom.
  map.svg.ondblclick = null;
  addEventListener("keydown", (event) => {
    if (!tool || isTyping(event)) return;
    const deed = { Enter: finish, Escape: () => choose(null), Backspace: () => (sketch.pop(), drawSketch()) }[event.key];
    if (deed) (event.preventDefault(), deed());
  });
  addEventListener("checked", ({ detail: { isGood, isOwnMap } }) => {
    // With faults in the text, the points of the last good one may no longer be where its paths say.
    shapes = isGood ? [...chart.site.plan.routes.map(fixedShape), ...chart.site.shapes] : [];
    trouble = isGood ? "" : "The text has errors, so the map was not updated. Ctrl-Z undoes a change made on the map.";
    for (const button of document.querySelectorAll(".tools > button")) button.disabled = !isOwnMap;
    drawHandles();
  });
  for (const button of document.querySelectorAll("[data-tool]")) {
    button.onclick = () => choose(button.ariaPressed === "true" ? null : button.dataset.tool);
  }
  byId("remove").onclick = () => editor.change({ deed: "remove", path: shapes.find((it) => nameOf(it) === selected).path.slice(0, 2) });
  byId("import").onclick = () => byId("import-file").click();
  byId("import-file").onchange = ({ target }) => importFile(target.files[0]).finally(() => (target.value = ""));
  byId("export").onchange = ({ target }) => exportRoute(target.value).finally(() => (target.selectedIndex = 0));
})();
