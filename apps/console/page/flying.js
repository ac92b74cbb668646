// What an operator can tell a craft, in the air or under water. The page speaks of altitude or depth, and the run of z.

const flying = (() => {
  const GLIDE_SLOPE = (3 * Math.PI) / 180;
  /** How far above the ground a craft that stands there is offered to go. */
  const FIRST_HEIGHT = { hovering: 10, winged: 150 };
  let gauges = null;

  function number(id) {
    const box = byId(id);
    if (!box.checkValidity()) throw Object.assign(new Error(`${box.parentNode.firstChild.textContent.trim()}: ${box.validationMessage}`), { errors: [] });
    return box.valueAsNumber;
  }

  const isDiver = () => gauges.medium === "water";
  const height = () => (isDiver() ? gauges.sea_level - number("level") : number("level")) - gauges.origin_elevation;
  const speed = () => number("pace") / 3.6;
  const yawOf = (heading) => ((90 - heading) * Math.PI) / 180;
  const order = (manoeuvre, speed = null) => cockpit.command("manoeuvre", { manoeuvre, speed });

  /** For a vehicle that has just been chosen, the boxes are filled with what it does now. */
  function show(shown, isAnother) {
    gauges = shown;
    byId("flying").hidden = byId("flight-orders").hidden = gauges.medium === "ground";
    byId("take-off").hidden = byId("land").hidden = gauges.medium !== "air";
    if (!isAnother) return;
    const lift = gauges.above_ground < 2 ? FIRST_HEIGHT[gauges.hovers ? "hovering" : "winged"] : 0;
    byId("level").parentNode.firstChild.textContent = isDiver() ? "Depth " : "Altitude ";
    byId("level").value = Math.round(isDiver() ? gauges.sea_level - gauges.altitude : gauges.altitude + lift);
    byId("course").value = Math.round(gauges.heading) % 360;
    byId("pace").value = Number((3.6 * gauges.target_speed).toFixed(1));
    byId("radius").value = 10 * Math.ceil(Math.max(gauges.turn_radius, 5) / 5);
  }

  byId("steer").onclick = async () => {
    const hold = { yaw: yawOf(number("course")), level: { height: height() }, climb_rate: null, turn_rate: null };
    await order({ hold }, gauges.hovers ? null : speed());
  };
  byId("take-off").onclick = async () => order({ take_off: { height: height() } });

  return {
    show,
    /** What a route has beside its points. */
    profile: (points) => (gauges.medium === "ground" ? {} : { heights: points.map(height), speed: speed() }),
    loiter: async ([centre]) => order({ loiter: { centre, radius: number("radius"), is_clockwise: true, height: height() } }, speed()),
    land([place, beyond]) {
      const yaw = beyond ? Math.atan2(beyond[1] - place[1], beyond[0] - place[0]) : yawOf(gauges.heading);
      return order({ land: { place, yaw, glide_slope: GLIDE_SLOPE } });
    },
  };
})();
