// One image in the room that it has: whole, cut into columns if it is very long, or zoomed.
//
// A frame is `{ clip, image }`: the rectangle that shows, and that of the whole image behind it.

const LONG = 3; // times as long as it is wide
export const BETWEEN_PIECES = 3;
const WORTH_CUTTING = 1.3;

export const isLong = ([width, height]) => Math.max(width / height, height / width) >= LONG;

/** The largest `scale` at which an image fits, in so many `pieces`, and the `size` that it then takes. */
export function fitted(image, room, mayCut) {
  const along = Number(image[1] > image[0]);
  const inPieces = (pieces) => {
    const gaps = (pieces - 1) * BETWEEN_PIECES;
    const scale = Math.max(Math.min((room[along] * pieces) / image[along], (room[1 - along] - gaps) / pieces / image[1 - along]), 1e-6);
    const size = [(image[along] * scale) / pieces, image[1 - along] * scale * pieces + gaps];
    return { scale, pieces, along, size: along ? size.reverse() : size };
  };
  const whole = inPieces(1);
  let best = whole;
  while (mayCut && isLong(image) && inPieces(best.pieces + 1).scale > 1.05 * best.scale) best = inPieces(best.pieces + 1);
  return best.scale > WORTH_CUTTING * whole.scale ? best : whole;
}

/** Zooming starts from the whole image or, where that was cut up, from one piece as wide as the room. */
export function zoomed(image, room, fit, { factor }) {
  const scale = factor * (fit.pieces > 1 ? room[1 - fit.along] / image[1 - fit.along] : fit.scale);
  return { scale, pieces: 1, size: image.map((side, axis) => Math.min(side * scale, room[axis])) };
}

/** The frames of a fitted image whose top left is at `corner`. `centre` is in the unit square. */
export function framesOf(image, { scale, pieces, along, size }, corner, centre = [0.5, 0.5]) {
  const whole = image.map((side) => side * scale);
  if (pieces === 1) {
    const origin = corner.map((start, axis) => start - Math.min(Math.max(centre[axis] * whole[axis] - size[axis] / 2, 0), whole[axis] - size[axis]));
    return [{ clip: [...corner, ...size], image: [...origin, ...whole] }];
  }
  return Array.from({ length: pieces }, (_, piece) => {
    const start = corner.with(1 - along, corner[1 - along] + piece * (whole[1 - along] + BETWEEN_PIECES));
    return { clip: [...start, ...whole.with(along, size[along])], image: [...start.with(along, start[along] - piece * size[along]), ...whole] };
  });
}

/** The part of the image that a frame shows, as `[x, y, width, height]` in the unit square. */
export const windowOf = ({ clip, image }) => clip.map((length, at) => (at < 2 ? length - image[at] : length) / image[2 + (at % 2)]);

export const distanceTo = ([left, top, width, height], x, y) => Math.hypot(Math.max(left - x, 0, x - left - width), Math.max(top - y, 0, y - top - height));

/** The item whose rectangle is nearest to a point. */
export function nearest(items, rectangleOf, x, y) {
  let [best, least] = [items[0], Infinity];
  for (const item of items) {
    const distance = distanceTo(rectangleOf(item), x, y);
    if (distance < least) [best, least] = [item, distance];
  }
  return best;
}

/** A point of one rectangle, at the same place in another. */
export const carried = (from, to, x, y) => [to[0] + ((x - from[0]) * to[2]) / from[2], to[1] + ((y - from[1]) * to[3]) / from[3]];
