// The map. Its units are metres east and south, since y runs down a drawing.

const map = (() => {
  const svg = byId("map");
  const [labels, pins] = [[], []];
  const pointsText = (points) => points.map(([x, y]) => `${x},${-y}`).join(" ");
  const place = (element, [x, y]) => element.setAttribute("transform", `translate(${x} ${-y})`);

  /** A group that is drawn in pixels, whatever the zoom. */
  function marker(point, attributes = {}) {
    const group = add(svg, "g", attributes);
    place(group, point);
    return add(group, "g", { class: "fixed" });
  }

  function drawGround() {
    if (!run.relief) return;
    const [west, south, east, north] = run.relief.bounds;
    add(svg, "image", { preserveAspectRatio: "none", href: run.relief.image, x: west, y: -north, width: east - west, height: north - south });
  }

  function drawZone(zone) {
    const d = zone.rings.map((ring) => `M${pointsText(ring)}Z`).join("");
    const shape = add(svg, "path", { d, class: `zone ${zone.kind}` });
    add(shape, "title", {}, zone.name);
    clock.listeners.push((time) => (shape.style.opacity = time >= zone.from ? 1 : 0.25));
  }

  function drawRoute({ name, points }) {
    add(add(svg, "polyline", { points: pointsText(points), class: "plan" }), "title", {}, name);
  }

  function drawWaypoints({ points }) {
    const MOST_WAYPOINTS = 60;
    if (points.length > MOST_WAYPOINTS) return;
    for (const point of points) add(marker(point), "circle", { r: 2, class: "waypoint" });
  }

  function drawPlace({ name, point }) {
    const group = marker(point);
    add(add(group, "circle", { r: 3.5, class: "place" }), "title", {}, name);
    labels.push(add(group, "text", { x: -8, y: 4, "text-anchor": "end", class: "place-name" }, name));
  }

  function drawZoneName({ name, kind, rings }) {
    const [xs, ys] = [0, 1].map((axis) => rings[0].map((point) => point[axis]).sort((a, b) => a - b));
    labels.push(add(marker([(xs[0] + xs.at(-1)) / 2, ys.at(-1)]), "text", { y: -4, class: `zone-name ${kind}` }, name));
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
    const line = (track, kind) => add(svg, "polyline", { class: kind, color: track.colour, points: pointsText(track.points) });
    tracks.forEach((track) => line(track, "ahead"));
    for (const kind of ["casing", "driven"]) {
      for (const track of tracks) {
        const driven = line(track, kind);
        clock.listeners.push((time) => {
          const { index, point } = poseAt(track, time);
          driven.setAttribute("points", pointsText([...track.points.slice(0, index + 1), point]));
        });
      }
    }
  }

  function drawPin(moment) {
    if (!moment.point) return;
    const pin = marker(moment.point, { class: `pin ${moment.kind}`, "data-time": moment.time });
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
    const mover = marker([0, 0], { color: track.colour });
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

  const view = { centre: [0, 0], pixel: 1 };

  function look(centre, pixel) {
    Object.assign(view, { centre, pixel: Math.min(Math.max(pixel, 0.02), 500) });
    const [width, height] = [svg.clientWidth * view.pixel, svg.clientHeight * view.pixel];
    svg.setAttribute("viewBox", `${centre[0] - width / 2} ${-centre[1] - height / 2} ${width} ${height}`);
    svg.style.setProperty("--pixel", view.pixel);
    const bar = roundNumber(140 * view.pixel);
    byId("scale").style.width = `${bar / view.pixel}px`;
    byId("scale").textContent = bar < 1000 ? `${bar} m` : `${bar / 1000} km`;
    moveMovers(clock.time);
    declutter();
  }

  function fit() {
    const [west, south, east, north] = run.bounds;
    look([(west + east) / 2, (south + north) / 2], Math.max((east - west) / svg.clientWidth, (north - south) / svg.clientHeight));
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
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
      look([x + (view.centre[0] - x) * factor, -y + (view.centre[1] + y) * factor], view.pixel * factor);
    };
    svg.ondblclick = (event) => zoomAt(event, 0.5);
    // A plain wheel is left to scroll the page.
    svg.onwheel = (event) => (event.ctrlKey || event.metaKey) && zoomAt(event, event.deltaY > 0 ? 1.15 : 1 / 1.15);
    addEventListener("resize", fit);
  }

  function moveMovers(time) {
    const taken = [];
    movers.forEach((move) => move(time, taken));
  }

  drawGround();
  run.zones.forEach(drawZone);
  run.routes.forEach(drawRoute);
  drawTracks(run.tracks);
  run.routes.forEach(drawWaypoints);
  run.zones.slice(0, 100).forEach(drawZoneName);
  run.places.forEach(drawPlace);
  run.moments.filter((moment) => !moment.number).forEach(drawPin);
  const movers = run.tracks.map(drawMover);
  run.moments.filter((moment) => moment.number).forEach(drawPin);
  clock.listeners.push(moveMovers);
  listen();
  fit();

  return {
    /** Brings a point into view, if it is not. */
    reveal(point) {
      const halves = [svg.clientWidth, svg.clientHeight].map((side) => (side * view.pixel) / 2);
      if (point.some((at, axis) => Math.abs(at - view.centre[axis]) > halves[axis])) look(point, view.pixel);
    },
  };
})();
