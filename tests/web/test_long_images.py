"""A grid that is not square, in a browser."""

import numpy as np
import pandas as pd
from PIL import Image

from tests.browser import serving
from tests.plain_study import look, write_study

# A tall image is shown in pieces, so each canvas is measured against the image beneath it.
_PAINTED_AT = """(name) => {
  let [x, y, total] = [0, 0, 0];
  for (const canvas of document.querySelectorAll(`[data-panel="${name}"] .tile canvas`)) {
    if (canvas.hidden) continue;
    const { width, height } = canvas;
    const own = canvas.getBoundingClientRect();
    const image = canvas.parentNode.querySelector("img").getBoundingClientRect();
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    for (let i = 0; i < width * height; i++) {
      const alpha = data[4 * i + 3];
      const [across, down] = [((i % width) + 0.5) / width, (Math.floor(i / width) + 0.5) / height];
      x += (alpha * (own.left + across * own.width - image.left)) / image.width;
      y += (alpha * (own.top + down * own.height - image.top)) / image.height;
      total += alpha;
    }
  }
  return [x / total, y / total];
}"""


def test_maps_of_a_tall_page_are_painted_where_people_looked(tmp_path, visit):
    looks = [look(f"P{n}", "page.png", 900, 4200, seed=n) for n in range(6)]
    folder = write_study(tmp_path / "pages", pd.concat(looks))
    Image.new("L", (1280, 6000), 230).save(folder / "stimuli" / "page.png")
    with serving(tmp_path / "home", folder) as address:
        tab = visit(address)
        for page, panel in [
            ("explore", "explore.geodesic"),
            ("means", "means.grid"),
            ("time", "time.player"),
        ]:
            tab.open(page, {"bandwidth": "fixed"})
            tab.panel(panel)
            np.testing.assert_allclose(
                tab.page.evaluate(_PAINTED_AT, panel), [900 / 1280, 0.7], atol=0.02
            )
        tab.page.context.close()
