import pytest

from heatdash import catalog
from heatdash.study import disk
from tests.importing import exports


@pytest.mark.parametrize("image", ["01.png", "faces/happy/01.png"])
def test_a_folder_is_read_again_only_when_one_of_its_files_changes(empty_home, tmp_path, image):
    folder = tmp_path / "study"
    exports.write(folder / "fixations.csv", ["participant,stimulus,x,y", f"1,{image},3,4"])
    (folder / "stimuli" / image).parent.mkdir(parents=True)
    exports.write_images(folder / "stimuli", (10, 10), [image])
    source = catalog.locate(folder)
    assert source.open() is source.open()
    exports.write_images(folder / "stimuli", (200, 100), [image])
    assert source.open().stimuli[image].width == 200
    exports.write(folder / "fixations.csv", ["participant,stimulus,x,y", f"1,{image},30,4"])
    assert source.open().gaze.x.tolist() == [30]


def test_clearing_away_passes_over_a_folder_that_has_just_gone(tmp_path):
    (tmp_path / "old").mkdir()
    disk.erase_untouched([tmp_path / "gone", tmp_path / "old"], hours=-1)
    assert not (tmp_path / "old").exists()
