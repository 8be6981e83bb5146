// Where the map's discs go: the largest in the middle, and each next one as near as its label allows.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPACING = { least: 3, most: 46 }; // from one dot to the next
const TRIES = 6;
const GAP = 12;
const MARGIN = 24;
const LABEL_HEIGHT = 36;

/** Seeds as in a sunflower, `spacing` apart. The first is in the middle. */
export function seed(n, spacing) {
  const far = spacing * 0.56 * Math.sqrt(n + 0.4);
  return { x: far * Math.cos(n * GOLDEN_ANGLE), y: far * Math.sin(n * GOLDEN_ANGLE) };
}

/**
 * Gives each disc its `x`, `y` and `radius`, as large as fits the room, and returns the `box` around them.
 * With the layout from `before`, they keep their scale and stay where they were, as far as their growth allows.
 */
export function laidOut(discs, room, before) {
  const isTall = room.width < 600; // then it may be longer than the window
  const height = isTall ? Math.max(room.width, discs.length * 60) : room.height;
  const packed = (spacing) => pack(discs, spacing, room.width / height, before?.places);
  let { least, most } = SPACING;
  for (let tries = before ? 0 : TRIES; tries > 0; tries -= 1) {
    const spacing = Math.sqrt(least * most);
    const needs = packed(spacing);
    if (needs.width <= room.width * 1.08 && (isTall || needs.height <= height * 1.04)) least = spacing;
    else most = spacing;
  }
  const spacing = before?.spacing ?? least;
  const needs = packed(spacing);
  const size = [Math.max(needs.width, room.width), Math.max(needs.height, isTall ? 0 : height)];
  const box = [needs.x - size[0] / 2, needs.y - size[1] / 2, ...size];
  return { spacing, box, places: new Map(discs.map(({ key, x, y }) => [key, { x, y }])) };
}

/** Each disc tries places along a spiral. `stretch` is the room's width over its height. */
function pack(discs, spacing, stretch, before = new Map()) {
  const placed = [];
  for (const disc of discs) {
    const start = before.get(disc.key) ?? { x: 0, y: 0 };
    const gap = before.has(disc.key) ? GAP / 4 : GAP;
    disc.radius = spacing * (0.56 * Math.sqrt(disc.dots.length) + 0.75) + 3;
    for (let n = 0; n === 0 || placed.some((other) => collide(disc, other, gap)); n += 1) {
      const [far, angle] = [8 * Math.sqrt(n), n * GOLDEN_ANGLE];
      disc.x = start.x + far * Math.cos(angle) * Math.sqrt(stretch);
      disc.y = start.y + (far * Math.sin(angle)) / Math.sqrt(stretch);
    }
    placed.push(disc);
  }
  const half = (disc) => Math.max(disc.radius, disc.labelWidth / 2);
  const xs = discs.flatMap((disc) => [disc.x - half(disc), disc.x + half(disc)]);
  const ys = discs.flatMap((disc) => [disc.y - disc.radius, disc.y + disc.radius + LABEL_HEIGHT]);
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const middle = { x: (left + right) / 2, y: (top + bottom) / 2 };
  return { ...middle, width: right - left + 2 * MARGIN, height: bottom - top + 2 * MARGIN };
}

function collide(a, b, gap) {
  if (isNearer(a.x - b.x, a.y - b.y, a.radius + b.radius + 2 * gap)) return true;
  const areLevel = Math.abs(a.y + a.radius - b.y - b.radius) < LABEL_HEIGHT + gap;
  if (areLevel && Math.abs(a.x - b.x) < (a.labelWidth + b.labelWidth) / 2 + gap) return true;
  return labelTouches(a, b, gap) || labelTouches(b, a, gap);
}

function labelTouches(labelled, disc, gap) {
  const dx = Math.max(Math.abs(disc.x - labelled.x) - labelled.labelWidth / 2, 0);
  const dy = Math.max(Math.abs(disc.y - (labelled.y + labelled.radius + LABEL_HEIGHT / 2)) - LABEL_HEIGHT / 2, 0);
  return isNearer(dx, dy, disc.radius + gap);
}

function isNearer(dx, dy, distance) {
  return dx * dx + dy * dy < distance * distance;
}
