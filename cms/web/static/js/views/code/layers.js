// Arrange linked parts in rows, so that what imports stands above what is imported.

const SWEEPS = 12;
const GAP = 22;
const BEND_GAP = 18;
const HEAVIEST = 8;
const FULL = 0.85; // of a row; the rest is left to the links that pass it

/** Each part's place in an order in which few imports lead backwards. */
export function ranking(parts, links) {
  const left = new Set(parts);
  const [first, last] = [[], []];
  while (left.size) {
    const flow = new Map([...left].map((part) => [part, { out: 0, in: 0 }]));
    for (const { from, to, count } of links.filter((link) => left.has(link.from) && left.has(link.to))) {
      flow.get(from).out += count;
      flow.get(to).in += count;
    }
    const share = (part) => flow.get(part).out / (flow.get(part).out + flow.get(part).in);
    const end = [...left].find((part) => !flow.get(part).out);
    const next = end ?? [...left].reduce((best, part) => (share(part) > share(best) ? part : best));
    if (end) last.unshift(next);
    else first.push(next);
    left.delete(next);
  }
  return new Map([...first, ...last].map((part, rank) => [part, rank]));
}

/** The heaviest, those that no longer way implies, and all that lead backwards and so close a cycle. */
export function essential(parts, links) {
  const rank = ranking(parts, links);
  const isForward = ({ from, to }) => rank.get(from) < rank.get(to);
  const after = Map.groupBy(links.filter(isForward), (link) => link.from);
  const beyond = new Map(); // what two steps or more lead to
  for (const part of [...rank.keys()].reverse()) {
    const further = ({ to }) => [...(after.get(to) ?? []).map((link) => link.to), ...beyond.get(to)];
    beyond.set(part, new Set((after.get(part) ?? []).flatMap(further)));
  }
  const usual = links.map((link) => link.count).sort((one, other) => other - one)[HEAVIEST] ?? 0;
  return links.filter((link) => link.count > usual || !beyond.get(link.from).has(link.to));
}

/**
 * Gives `rows` of spots `{ x, row, width, part }`, and for each link its way through them from the top down.
 * A link that passes a row has a spot there without a part, so that it runs between the parts.
 * A part for which its row has no `room` goes into the next.
 */
export function arranged(parts, links, rank, widthOf, room) {
  const ends = (link) => [link.from, link.to].sort((one, other) => rank.get(one) - rank.get(other));
  const spot = (row, width, part) => ({ row, width, part, x: 0, near: [] });
  const spots = new Map(parts.map((part) => [part, spot(0, widthOf(part), part)]));
  const pairs = links.map((link) => ends(link).map((part) => spots.get(part)));
  const filled = [];
  const fits = ({ width }, row) => !filled[row] || filled[row] + width <= room * FULL;
  const fill = ({ width, row }, sign) => (filled[row] = (filled[row] ?? 0) + sign * (width + GAP));
  const above = Map.groupBy(pairs, ([, lower]) => lower);
  for (const each of [...spots.values()].sort((one, other) => rank.get(one.part) - rank.get(other.part))) {
    each.row = Math.max(0, ...(above.get(each) ?? []).map(([upper]) => upper.row + 1));
    while (!fits(each, each.row)) each.row += 1;
    fill(each, 1);
  }
  // What nothing imports comes down to just above what it needs.
  for (const [top, own] of Map.groupBy(pairs, ([upper]) => upper)) {
    const row = Math.min(...own.map(([, lower]) => lower.row)) - 1;
    if (above.has(top) || !fits(top, row)) continue;
    fill(top, -1);
    fill(Object.assign(top, { row }), 1);
  }
  const ways = pairs.map(([upper, lower]) => {
    const bends = Array.from({ length: lower.row - upper.row - 1 }, (_, step) => spot(upper.row + step + 1, 0));
    return [upper, ...bends, lower];
  });
  for (const way of ways) {
    way.forEach((each, step) => each.near.push(...[way[step - 1], way[step + 1]].filter(Boolean)));
  }
  const rows = Object.values(Object.groupBy(new Set(ways.flat()), ({ row }) => row));
  untangle(rows, room);
  return { rows, ways };
}

/** Each spot moves towards its neighbours: those above, those below, and in the end all. */
function untangle(rows, room) {
  rows.forEach((row) => spread(row, () => 0, room));
  for (let sweep = 0; sweep < SWEEPS + 4; sweep += 1) {
    const side = sweep >= SWEEPS ? 0 : sweep % 2 ? 1 : -1;
    for (const row of side > 0 ? rows.toReversed() : rows) {
      const pull = (spot) => {
        const near = spot.near.filter((other) => !side || other.row === spot.row + side);
        return near.length ? near.reduce((sum, other) => sum + other.x, 0) / near.length : spot.x;
      };
      const wishes = new Map(row.map((spot) => [spot, pull(spot)]));
      if (side) row.sort((one, other) => wishes.get(one) - wishes.get(other));
      spread(row, (spot) => wishes.get(spot), room);
    }
  }
}

/** As near to their wishes as they can be without touching: those that would touch move as one. */
function spread(row, wishOf, room) {
  const taken = (spot) => spot.width + (spot.part ? GAP : BEND_GAP);
  const edge = Math.max(room, row.reduce((sum, spot) => sum + taken(spot), 0)) / 2;
  const within = (left, width) => Math.min(Math.max(left, -edge), edge - width);
  const groups = [];
  for (const spot of row) {
    let group = { spots: [spot], width: taken(spot), left: within(wishOf(spot) - taken(spot) / 2, taken(spot)) };
    while (groups.length && groups.at(-1).left + groups.at(-1).width > group.left) {
      const before = groups.pop();
      const spots = [...before.spots, ...group.spots];
      const left =
        (before.left * before.spots.length + (group.left - before.width) * group.spots.length) / spots.length;
      const width = before.width + group.width;
      group = { spots, width, left: within(left, width) };
    }
    groups.push(group);
  }
  for (let { spots, left } of groups) {
    for (const spot of spots) {
      spot.x = left + taken(spot) / 2;
      left += taken(spot);
    }
  }
}
