// Lines of equal height through a grid of values, by marching squares.

/** `field` has `width` values in a row, and the middles of its cells lie `step` pixels apart. */
export function contour(field, width, level, [stepX, stepY]) {
  const path = new Path2D();
  const height = field.length / width;
  for (let y = 0; y < height - 1; y++) {
    for (let x = 0, at = y * width; x < width - 1; x++, at++) {
      const isAbove = field[at] > level;
      if (isAbove === field[at + 1] > level && isAbove === field[at + width] > level && isAbove === field[at + width + 1] > level) continue;
      const corners = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]];
      let crossings = 0;
      corners.forEach(([fromX, fromY], side) => {
        const [toX, toY] = corners[(side + 1) % 4];
        const [from, to] = [field[fromY * width + fromX], field[toY * width + toX]];
        if (from > level === to > level) return;
        const share = (level - from) / (to - from);
        path[crossings++ % 2 ? "lineTo" : "moveTo"]((fromX + share * (toX - fromX) + 0.5) * stepX, (fromY + share * (toY - fromY) + 0.5) * stepY);
      });
    }
  }
  return path;
}
