// Where a picture is going. A figure is laid out `pixels` wide and then shown `inches` wide,
// which sets the size of its text. Without a `height` it keeps its own proportions.

const MM = 1 / 25.4;

export const PRESETS = {
  slide: { label: "Slide 16:9", inches: 40 / 3, pixels: 880, height: 495, padding: 24, titleSize: 21, leastPoints: 10, dpi: 150 },
  wide: { label: "Two columns", inches: 180 * MM, pixels: 760, tallest: 960, padding: 8, titleSize: 15, leastPoints: 6, dpi: 300 },
  narrow: { label: "One column", inches: 85 * MM, pixels: 390, tallest: 1040, padding: 6, titleSize: 14, leastPoints: 6, dpi: 300 },
};

/** The room under a slide's title. heatdash/export/deck.py may shrink it by a tenth, for a long caption. */
export const IN_DECK = { inches: 12.3, pixels: 820, height: 340, padding: 2, leastPoints: 11.1, dpi: 220, isTrimmed: true };
/** The room beside a column with the title, which the deck gives a picture that is at least so upright. */
export const BESIDE_IN_DECK = { ...IN_DECK, inches: 7.48, pixels: 500, height: 436, leastTallness: 0.8 };
export const IN_PAGE = { ...PRESETS.wide, tallest: 560, dpi: 240 };

export const RESOLUTIONS = [150, 300, 600];
