// Where the map's discs go: the largest in the middle, and each next one as near as its label allows.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const GAP = 12;
export const LABEL_HEIGHT = 36;

/** Seeds as in a sunflower, `spacing` apart. The first is in the middle. */
export function seed(n, spacing) {
  const far = spacing * 0.56 * Math.sqrt(n + 0.4);
  return { x: far * Math.cos(n * GOLDEN_ANGLE), y: far * Math.sin(n * GOLDEN_ANGLE) };
}

export const radiusFor = (seeds, spacing) => spacing * (0.56 * Math.sqrt(seeds) + 0.75) + 3;

/**
 * Each disc is `{ key, radius, labelWidth }`, and is given `x` and `y`. `stretch` is the room's width over its height.
 * A disc that has a place in `before` looks for one from there, so that growing moves little.
 */
export function pack(discs, stretch, before = new Map()) {
  const placed = [];
  for (const disc of discs) {
    const start = before.get(disc.key) ?? { x: 0, y: 0 };
    for (let n = 0; ; n += 1) {
      const [far, angle] = [5 * Math.sqrt(n), n * GOLDEN_ANGLE];
      disc.x = start.x + far * Math.cos(angle) * Math.sqrt(stretch);
      disc.y = start.y + (far * Math.sin(angle)) / Math.sqrt(stretch);
      if (!placed.some((other) => collide(disc, other, before.has(disc.key) ? GAP / 4 : GAP))) break;
    }
    placed.push(disc);
  }
  const half = (disc) => Math.max(disc.radius, disc.labelWidth / 2);
  return {
    left: Math.min(...discs.map((disc) => disc.x - half(disc))),
    right: Math.max(...discs.map((disc) => disc.x + half(disc))),
    top: Math.min(...discs.map((disc) => disc.y - disc.radius)),
    bottom: Math.max(...discs.map((disc) => disc.y + disc.radius + LABEL_HEIGHT)),
  };
}

function collide(a, b, gap) {
  if (Math.hypot(a.x - b.x, a.y - b.y) < a.radius + b.radius + 2 * gap) return true;
  const areLevel = Math.abs(a.y + a.radius - b.y - b.radius) < LABEL_HEIGHT + gap;
  if (areLevel && Math.abs(a.x - b.x) < (a.labelWidth + b.labelWidth) / 2 + gap) return true;
  return labelTouches(a, b, gap) || labelTouches(b, a, gap);
}

function labelTouches(labelled, disc, gap) {
  const dx = Math.max(Math.abs(disc.x - labelled.x) - labelled.labelWidth / 2, 0);
  const dy = Math.max(Math.abs(disc.y - (labelled.y + labelled.radius + LABEL_HEIGHT / 2)) - LABEL_HEIGHT / 2, 0);
  return Math.hypot(dx, dy) < disc.radius + gap;
}
