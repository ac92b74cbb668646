// The map. Its units are metres east and south, since y runs down a drawing.

/** `bounds` gives what "Show all" shows, and `onLook` hears of each pan and zoom. A plain wheel scrolls a page. */
function createMap({ bounds, onLook = () => {}, wheelZooms = false }) {
  const svg = byId("map");
  const names = ["ground", "zones", "routes", "tracks", "stack", "labels", "places", "pins", "movers", "incidents"];
  const layers = Object.fromEntries(names.map((name) => [name, add(svg, "g", { "data-layer": name })]));
  const view = { centre: [0, 0], pixel: 1, time: 0 };
  let [labels, pins, movers, zoneFaders, trackCutters] = [[], [], [], [], []];
  const pointsText = (points) => points.map(([x, y]) => `${x},${-y}`).join(" ");
  const place = (element, [x, y]) => element.setAttribute("transform", `translate(${x} ${-y})`);

  /** A group that is drawn in pixels, whatever the zoom. */
  function marker(layer, point, attributes = {}) {
    const group = add(layer, "g", attributes);
    place(group, point);
    return add(group, "g", { class: "fixed" });
  }

  function showGround(...pictures) {
    layers.ground.replaceChildren();
    for (const { bounds: [west, south, east, north], image } of pictures) {
      add(layers.ground, "image", { preserveAspectRatio: "none", href: image, x: west, y: -north, width: east - west, height: north - south });
    }
  }

  function drawZone(zone) {
    const d = zone.rings.map((ring) => `M${pointsText(ring)}Z`).join("");
    const shape = add(layers.zones, "path", { d, class: `zone ${zone.kind}` });
    add(shape, "title", {}, zone.name);
    return (time) => (shape.style.opacity = time >= zone.from ? 1 : 0.25);
  }

  function drawRoute({ name, points }) {
    add(layers.routes, "polyline", { points: pointsText(points), class: "halo" });
    add(add(layers.routes, "polyline", { points: pointsText(points), class: "plan" }), "title", {}, name);
  }

  function drawWaypoints({ points }) {
    const MOST_WAYPOINTS = 60;
    if (points.length > MOST_WAYPOINTS) return;
    for (const point of points) add(marker(layers.routes, point), "circle", { r: 2, class: "waypoint" });
  }

  function drawPlace({ name, point }) {
    const group = marker(layers.places, point);
    add(add(group, "circle", { r: 3.5, class: "place" }), "title", {}, name);
    labels.push(add(group, "text", { x: -8, y: 4, "text-anchor": "end", class: "place-name" }, name));
  }

  function drawZoneName({ name, kind, rings }) {
    const [xs, ys] = [0, 1].map((axis) => rings[0].map((point) => point[axis]).sort((a, b) => a - b));
    labels.push(add(marker(layers.labels, [(xs[0] + xs.at(-1)) / 2, ys.at(-1)]), "text", { y: -4, class: `zone-name ${kind}` }, name));
  }

  /** Hides the names that would cover others, and stacks the pins of incidents that are in one spot. */
  function declutter() {
    const shown = [];
    for (const label of labels) {
      const box = label.getBoundingClientRect();
      const isFree = shown.every((other) => box.right < other.left || box.left > other.right || box.bottom < other.top || box.top > other.bottom);
      label.style.visibility = isFree ? "" : "hidden";
      if (isFree) shown.push(box);
    }
    pins.forEach(({ point: [x, y], head }, index) => {
      const near = pins.slice(0, index).filter(({ point }) => Math.hypot(point[0] - x, point[1] - y) < 16 * view.pixel);
      head.setAttribute("transform", `translate(0 ${-20 * Math.min(near.length, 5)})`);
    });
  }

  /** Where a track is at a time, between its samples. */
  function poseAt(track, time) {
    const index = indexAt(track.times, time);
    const next = Math.min(index + 1, track.times.length - 1);
    const share = next > index ? Math.max(time - track.times[index], 0) / (track.times[next] - track.times[index]) : 0;
    const point = track.points[index].map((from, axis) => from + (track.points[next][axis] - from) * share);
    return { index, point, yaw: track.yaws[index] };
  }

  function drawTracks(tracks) {
    const line = (track, kind) => add(layers.tracks, "polyline", { class: kind, color: track.colour, points: pointsText(track.points) });
    tracks.forEach((track) => line(track, "ahead"));
    for (const kind of ["casing", "driven"]) {
      for (const track of tracks) {
        const driven = line(track, kind);
        trackCutters.push((time) => {
          const { index, point } = poseAt(track, time);
          driven.setAttribute("points", pointsText([...track.points.slice(0, index + 1), point]));
        });
      }
    }
  }

  /** The latest plan on a topic. */
  function drawStackPlans({ topic, times, paths }) {
    const line = add(layers.stack, "polyline", { class: "stack-plan" });
    add(line, "title", {}, topic);
    trackCutters.push((time) => line.setAttribute("points", time < times[0] ? "" : pointsText(paths[indexAt(times, time)])));
  }

  /** Where the stack has believed its vehicle to be. */
  function drawBelief(track) {
    if (!track.times.length) return;
    const line = add(layers.stack, "polyline", { class: "belief" });
    const mover = marker(layers.stack, [0, 0]);
    const body = add(mover, "path", { d: "M15,0L-10,10L-5,0L-10,-10Z", class: "belief" });
    add(body, "title", {}, `${track.name}, as the stack believes`);
    trackCutters.push((time) => {
      const { index, point, yaw } = poseAt(track, time);
      line.style.display = mover.style.display = time < track.times[0] ? "none" : "";
      line.setAttribute("points", pointsText([...track.points.slice(0, index + 1), point]));
      place(mover.parentNode, point);
      body.setAttribute("transform", `rotate(${-yaw})`);
    });
  }

  /** An actor of a mission that has not begun. One that an event brings in is hollow. */
  function drawPlannedActor({ name, points, yaw, is_present }) {
    add(layers.tracks, "polyline", { class: "casing", points: pointsText(points) });
    add(layers.tracks, "polyline", { class: "actor-way", points: pointsText(points) });
    const group = marker(layers.movers, points[0], { class: `actor ${is_present ? "" : "later"}` });
    add(group, "path", { d: "M8,0L0,6L-6,0L0,-6Z", class: "body", transform: `rotate(${-yaw})` });
    add(group, "text", { x: 12, y: 4, class: "name" }, is_present ? name : `${name} (later)`);
  }

  function drawPin(moment) {
    if (!moment.point) return;
    const pin = marker(moment.number ? layers.incidents : layers.pins, moment.point, { class: `pin ${moment.kind}`, "data-time": moment.time });
    add(pin, "title", {}, `${clockText(moment.time)} ${moment.text}`);
    if (!moment.number) return add(pin, "rect", { x: -3.5, y: -3.5, width: 7, height: 7, transform: "rotate(45)" });
    add(pin, "path", { d: "M0,0V-12", stroke: "#d3222c", "stroke-width": 2 });
    const head = add(pin, "g");
    add(head, "circle", { r: 9.5, cy: -21 });
    add(head, "text", { y: -17 }, moment.number);
    pins.push({ point: moment.point, head });
  }

  /** Gives a function that moves the marker, and puts its name clear of those at `taken`. */
  function drawMover(track) {
    const mover = marker(layers.movers, [0, 0], { color: track.colour });
    const d = track.is_vehicle ? "M11,0L-7,7L-3,0L-7,-7Z" : "M6,0L0,5L-5,0L0,-5Z";
    const [body, name] = [add(mover, "path", { d, class: "body" }), add(mover, "text", { x: 13, class: "name" }, track.name)];
    return (time, taken) => {
      const { point, yaw } = poseAt(track, time);
      const isThere = time >= track.times[0] && time <= track.times.at(-1) + 0.1;
      mover.style.display = isThere ? "" : "none";
      if (!isThere) return;
      place(mover.parentNode, point);
      body.setAttribute("transform", `rotate(${-yaw})`);
      const [x, y] = [point[0] / view.pixel, -point[1] / view.pixel];
      let drop = 4;
      while (taken.some((other) => Math.abs(other.x - x) < 90 && Math.abs(other.y - y - drop) < 13)) drop += 4;
      name.setAttribute("y", drop);
      taken.push({ x, y: y + drop });
    };
  }

  function look(centre, pixel) {
    Object.assign(view, { centre, pixel: Math.min(Math.max(pixel, 0.02), 500) });
    const [width, height] = [svg.clientWidth * view.pixel, svg.clientHeight * view.pixel];
    svg.setAttribute("viewBox", `${centre[0] - width / 2} ${-centre[1] - height / 2} ${width} ${height}`);
    svg.style.setProperty("--pixel", view.pixel);
    const bar = roundNumber(140 * view.pixel);
    byId("scale").style.width = `${bar / view.pixel}px`;
    byId("scale").textContent = bar < 1000 ? `${bar} m` : `${bar / 1000} km`;
    moveMovers();
    declutter();
    onLook();
  }

  function fit() {
    const [west, south, east, north] = bounds();
    look([(west + east) / 2, (south + north) / 2], Math.max((east - west) / svg.clientWidth, (north - south) / svg.clientHeight));
  }

  /** The point, east and north, that is under the pointer. */
  function pointAt({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    return [x, -y];
  }

  function listen() {
    byId("zoom-in").onclick = () => look(view.centre, view.pixel / 2);
    byId("zoom-out").onclick = () => look(view.centre, view.pixel * 2);
    byId("zoom-fit").onclick = fit;
    svg.onpointermove = ({ buttons, movementX, movementY }) => {
      if (buttons) look([view.centre[0] - movementX * view.pixel, view.centre[1] + movementY * view.pixel], view.pixel);
    };
    const zoomAt = (event, factor) => {
      event.preventDefault();
      look(pointAt(event).map((at, axis) => at + (view.centre[axis] - at) * factor), view.pixel * factor);
    };
    svg.ondblclick = (event) => zoomAt(event, 0.5);
    svg.onwheel = (event) => {
      if (wheelZooms || event.ctrlKey || event.metaKey) zoomAt(event, event.deltaY > 0 ? 1.15 : 1 / 1.15);
    };
  }

  function moveMovers() {
    const taken = [];
    movers.forEach((move) => move(view.time, taken));
  }

  function showPlan({ zones, routes, places }) {
    for (const name of ["zones", "routes", "labels", "places"]) layers[name].replaceChildren();
    labels = [];
    zoneFaders = zones.map(drawZone);
    routes.forEach(drawRoute);
    routes.forEach(drawWaypoints);
    zones.slice(0, 100).forEach(drawZoneName);
    places.forEach(drawPlace);
    declutter();
  }

  function showRun({ tracks, moments, beliefs = [], stack_plans = [], actors = [] }) {
    for (const name of ["tracks", "stack", "pins", "movers", "incidents"]) layers[name].replaceChildren();
    [pins, trackCutters] = [[], []];
    const begun = tracks.filter((track) => track.times.length);
    drawTracks(begun);
    stack_plans.forEach(drawStackPlans);
    beliefs.forEach(drawBelief);
    actors.forEach(drawPlannedActor);
    moments.forEach(drawPin);
    movers = begun.map(drawMover);
  }

  function showTime(time) {
    view.time = time;
    [...zoneFaders, ...trackCutters].forEach((show) => show(time));
    moveMovers();
  }

  /** Brings a point into view, if it is not. */
  function reveal(point) {
    const halves = [svg.clientWidth, svg.clientHeight].map((side) => (side * view.pixel) / 2);
    if (point.some((at, axis) => Math.abs(at - view.centre[axis]) > halves[axis])) look(point, view.pixel);
  }

  listen();
  return { svg, view, marker, pointsText, pointAt, look, fit, reveal, showGround, showPlan, showRun, showTime };
}
