import numpy as np

from elocute.cached import built_folder, read_arrays, write_arrays


def test_no_changed_byte_gives_other_arrays(tmp_path):
    arrays = {"a": np.random.default_rng(0).normal(size=(3, 700)).astype(np.float32).T, "b": np.array(7, np.int8)}
    write_arrays(path := tmp_path / "arrays", arrays)
    np.testing.assert_equal(read_arrays(path), arrays)
    whole = path.read_bytes()
    for place in [*range(0, len(whole), 37), len(whole) - 1]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert read_arrays(path) is None


def test_a_folder_is_built_again_only_when_it_is_damaged(tmp_path):
    builds, folder = [], tmp_path / "model"

    def build(new):
        builds.append(new.mkdir())
        (new / "weights").write_bytes(b"weights" * 1000)

    for count, change in enumerate([lambda path: path.write_bytes(bytes(7000)), lambda path: path.unlink()], 1):
        for _ in range(2):
            assert (built_folder(folder, build) / "weights").read_bytes() == b"weights" * 1000
        assert len(builds) == count
        change(folder / "weights")
