// One vehicle of the run: its gauges, its camera, and what an operator can do to it.

const cockpit = (() => {
  let [chosen, gauges, isLive, manual, isNewlyChosen] = [0, null, false, null, true];
  const intervene = (kind, details = {}) => ask("request", { intervene: { [kind]: { vehicle: gauges.name, ...details } } });
  const command = (kind, details) => (stopManual(), intervene(kind, details));
  const look = () => isLive && ask("request", { look: layout.tab === "vehicle" && !document.hidden ? chosen : null }).catch(() => {});

  /** Gives a function that turns the needle to an angle, clockwise from the top, and writes a text. With no angle, it hides. */
  function addDial(label, marks) {
    const svg = add(byId("gauges"), "svg", { viewBox: "-50 -50 100 116", class: "dial", role: "img", "aria-label": label });
    add(svg, "circle", { r: 47 });
    const labels = marks.map((angle) => {
      const [x, y] = [Math.sin((angle * Math.PI) / 180), -Math.cos((angle * Math.PI) / 180)];
      add(svg, "line", { x1: 42 * x, y1: 42 * y, x2: 47 * x, y2: 47 * y });
      return add(svg, "text", { x: 32 * x, y: 32 * y + 4, class: "mark" });
    });
    const [needle, readout] = [add(svg, "path", { d: "M-3,5L0,-27L3,5Z" }), add(svg, "text", { y: 63 })];
    return (angle, text, markTexts) => {
      svg.classList.toggle("off", angle === null);
      if (angle === null) return;
      needle.setAttribute("transform", `rotate(${angle})`);
      readout.textContent = text;
      labels.forEach((mark, index) => (mark.textContent = markTexts[index]));
    };
  }

  /** Gives a function that fills it to a share, which counts from `zero`. With none, it hides. */
  function addBar(label, zero = 0) {
    const name = add(byId("gauges"), "small", {}, label);
    const fill = add(add(byId("gauges"), "div", { class: "bar" }), "i");
    return (share) => {
      name.hidden = fill.parentNode.hidden = share === null;
      const end = Math.min(Math.max(zero + share * (1 - zero), 0), 1);
      Object.assign(fill.style, { left: `${100 * Math.min(zero, end)}%`, width: `${100 * Math.abs(end - zero)}%` });
    };
  }

  const SCALE = [-120, -60, 0, 60, 120];
  const [speedometer, compass] = [addDial("Speed", SCALE), addDial("Heading", [0, 90, 180, 270])];
  const [altimeter, variometer] = [addDial("Height", SCALE), addDial("Climb", [-150, -90, -30])];
  const [throttle, brake, steer] = [addBar("Throttle"), addBar("Brake"), addBar("Steering", 0.5)];
  const [situation, attitude, place] = [0, 1, 2].map(() => add(byId("gauges"), "small", { class: "wide" }));

  /** Shows a value on a dial that starts at zero, and has room for the `usual` one. */
  function showOnScale(dial, value, usual, text) {
    const step = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((step) => 4 * step >= 1.2 * Math.max(value, usual)) ?? 2000;
    dial(60 * (Math.max(value, 0) / step - 2), text, [0, 1, 2, 3, 4].map((n) => (n * step < 1000 ? n * step : `${(n * step) / 1000}k`)));
  }

  const isWinged = () => gauges.medium === "air" && !gauges.hovers;
  const keptSpeed = () => (isWinged() ? gauges.airspeed : gauges.speed);

  function showHeight() {
    const { medium, altitude, above_ground, sea_level, climb, airspeed } = gauges;
    situation.hidden = medium === "ground";
    if (situation.hidden) return altimeter(null), variometer(null);
    const [height, word] = medium === "water" ? [sea_level - altitude, "deep"] : [above_ground, "high"];
    showOnScale(altimeter, height, 0, `${height.toFixed(height < 100 ? 1 : 0)} m ${word}`);
    const range = medium === "water" ? 0.5 : 5;
    variometer(-90 + 60 * Math.min(Math.max(climb / range, -1.4), 1.4), `${climb < -0.05 ? "↓" : "↑"} ${Math.abs(climb).toFixed(1)} m/s`, [-range, 0, `+${range}`]);
    const inAir = `altitude ${altitude.toFixed(0)} m${isWinged() ? "" : `\nairspeed ${(3.6 * airspeed).toFixed(1)} km/h`}`;
    situation.textContent = medium === "water" ? `${above_ground.toFixed(1)} m above the bottom` : inAir;
  }

  function showGauges() {
    const [speed, isOnWheels] = [3.6 * Math.abs(keptSpeed()), gauges.medium === "ground"];
    showOnScale(speedometer, speed, 3.6 * gauges.target_speed, `${gauges.is_reversing ? "R " : ""}${speed.toFixed(1)} km/h`);
    showHeight();
    compass(gauges.heading, `${gauges.heading.toFixed(0)}°`, "NESW");
    throttle(gauges.throttle);
    brake(isOnWheels ? gauges.brake : null);
    steer(isOnWheels && gauges.steer !== null ? -gauges.steer : null);
    attitude.textContent = `roll ${gauges.roll.toFixed(1)}°, pitch ${gauges.pitch.toFixed(1)}°`;
    place.textContent = `${gauges.place.lat.toFixed(6)}, ${gauges.place.lon.toFixed(6)}`;
    byId("driver").textContent = `driven by the ${gauges.driver}`;
    byId("release").disabled = gauges.driver !== "operator";
  }

  function choose(index) {
    stopManual();
    [chosen, isNewlyChosen] = [index, true];
    [...byId("vehicles").children].forEach((button, own) => (button.ariaPressed = own === index));
    byId("camera").removeAttribute("src");
    look();
  }

  function show({ status, picture, is_running, stanag }, isAnother) {
    [isLive, byId("cockpit").hidden, byId("no-run").hidden] = [is_running, !status, Boolean(status)];
    if (isAnother) byId("vehicles").replaceChildren();
    if (!isLive) stopManual();
    if (!status) return;
    if (!byId("vehicles").children.length) {
      status.vehicles.forEach(({ name }, index) => (add(byId("vehicles"), "button", {}, name).onclick = () => choose(index)));
      choose(chosen < status.vehicles.length ? chosen : 0);
    }
    gauges = station.show(stanag, chosen, status.vehicles[chosen]);
    showGauges();
    flying.show(gauges, isNewlyChosen);
    isNewlyChosen = false;
    setOptions(byId("unit"), gauges.units);
    setOptions(byId("event"), status.events);
    byId("event").parentNode.hidden = !status.events.length;
    if (picture?.[0] === chosen) byId("camera").src = picture[1];
  }

  /** Up and down change the speed that is kept, left and right steer while they are held, and space halts. R and F raise and lower a craft. */
  function startManual() {
    const KEYS = { ArrowUp: "w", ArrowDown: "s", ArrowLeft: "a", ArrowRight: "d", w: "w", s: "s", a: "a", d: "d", r: "r", f: "f", " ": " " };
    const [held, listening] = [new Set(), new AbortController()];
    let speed = Math.round(3.6 * keptSpeed());
    const onKey = (event) => {
      const key = KEYS[event.key];
      if (!key || isTyping(event) || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (event.type === "keyup") return held.delete(key);
      held.add(key);
      speed = { w: speed + 1, s: speed - 1, " ": 0 }[key] ?? speed;
    };
    for (const type of ["keydown", "keyup"]) addEventListener(type, onKey, listening);
    addEventListener("blur", () => held.clear(), listening);
    const timer = setInterval(() => {
      const lift = { ground: 0, air: 2, water: 0.3 }[gauges.medium];
      byId("manual-hint").textContent = `${speed} km/h. ↑ ↓ change the speed, ← → steer, ${lift ? "R and F rise and fall, " : ""}space halts.`;
      const turn = (held.has("a") - held.has("d")) * (speed < 0 ? -0.4 : 0.4);
      intervene("drive", { speed: speed / 3.6, turn_rate: turn, climb: lift * (held.has("r") - held.has("f")) }).catch(stopManual);
    }, 100);
    manual = { timer, listening };
    [byId("manual").ariaPressed, byId("manual-hint").hidden] = [true, false];
  }

  function stopManual() {
    clearInterval(manual?.timer);
    manual?.listening.abort();
    [manual, byId("manual").ariaPressed, byId("manual-hint").hidden] = [null, false, true];
  }

  /** The amount of a bias or a noise is a list such as `x: 1 m, y: 2 m`. */
  function fault() {
    const [kind, text] = [byId("fault").value, byId("amount").value];
    const pairs = () => Object.fromEntries(text.split(",").map((pair) => pair.split(":").map((part) => part.trim())).map(([key, value = ""]) => [key, value]));
    return { [kind]: ["bias", "noise"].includes(kind) ? pairs() : text };
  }

  byId("manual").onclick = () => (manual ? stopManual() : startManual());
  byId("hold").onclick = () => command("hold");
  byId("release").onclick = () => command("release");
  byId("fault").onchange = ({ target }) => (byId("amount").value = target.selectedOptions[0].dataset.example);
  byId("inject").onclick = () => intervene("fault", { in: byId("unit").value, ...fault() });
  byId("mend").onclick = () => intervene("mend", { in: byId("unit").value });
  byId("fire").onclick = () => ask("request", { intervene: { fire: { event: byId("event").value } } });
  addEventListener("tabchange", look);
  document.addEventListener("visibilitychange", look);

  return { show, command, sendAlong: async (points) => command("route", { points, ...flying.profile(points) }) };
})();
