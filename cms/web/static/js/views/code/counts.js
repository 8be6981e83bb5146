// Where on its arrow each count stands.

const CHOICES = [0.5, 0.35, 0.65, 0.2, 0.8]; // of the way from one row to the next
const MAX_AVOIDED = 60; // of more arrows, some cross every count

/** For each curve through these points, the place at which fewest other counts, and then curves, are in the way. */
export function countPlaces(curves) {
  const choices = curves.map((points) =>
    CHOICES.flatMap((t) => points.slice(1).map((next, index) => along(points[index], next, t))),
  );
  const avoided = curves.length > MAX_AVOIDED ? [] : choices;
  const taken = new Map();
  for (const own of choices.toSorted((one, other) => one.length - other.length)) {
    const others = [...taken.values()];
    const costOf = ([x, y]) => {
      const isWithin = (across, down) => (other) => Math.abs(x - other[0]) < across && Math.abs(y - other[1]) < down;
      const crossing = avoided.filter((each) => each !== own && each.some(isWithin(16, 10)));
      return others.filter(isWithin(26, 15)).length * MAX_AVOIDED + crossing.length;
    };
    const leastBad = () => own.reduce((best, each) => (costOf(each) < costOf(best) ? each : best));
    taken.set(own, own.find((each) => !costOf(each)) ?? leastBad());
  }
  return choices.map((own) => taken.get(own));
}

function along([x, y], [nextX, nextY], t) {
  return [x + (nextX - x) * t * t * (3 - 2 * t), y + (nextY - y) * t * (1.5 - 1.5 * t + t * t)];
}
