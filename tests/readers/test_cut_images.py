import numpy as np
import pytest
from PIL import Image

from heatdash.errors import HeatdashError
from heatdash.readers.images import image_size


@pytest.mark.parametrize("ending", ["png", "jpg", "bmp", "gif", "tif", "webp"])
@pytest.mark.parametrize("kept", [0.5, 0.95])
def test_an_image_that_is_cut_short_is_called_cut(ending, kept, tmp_path):
    path = tmp_path / f"noise.{ending}"
    Image.fromarray(np.random.default_rng(0).integers(256, size=(60, 80, 3), dtype="u1")).save(path)
    assert image_size(path) == (80, 60)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(HeatdashError, match="cut short"):
        image_size(path)
