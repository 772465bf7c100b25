import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from scipy.spatial.distance import cdist

from pointjury.arena.autoencoder import bitstream
from pointjury.arena.autoencoder.bitstream import decode_cloud, encode_cloud, split_stream
from pointjury.arena.autoencoder.entropy_coding import pack_symbols, unpack_symbols
from pointjury.arena.autoencoder.model import read_model
from pointjury.arena.autoencoder.sampling import farthest_points
from pointjury.clouds.cloud import Cloud
from pointjury.errors import PointjuryError

pytest.importorskip("constriction", reason="coding needs the autoencoder extra")


@given(st.integers(0, 2**32), st.integers(1, 200))
def test_symbols_survive_in_at_most_a_byte_over_their_information(seed, channels):
    random = np.random.default_rng(seed)
    tables = [2 ** random.integers(0, 16, random.integers(1, 12), np.int32) for _ in range(channels)]
    symbols = np.array([random.integers(len(table)) for table in tables], np.int32)
    payload = pack_symbols(symbols, tables)
    assert unpack_symbols(payload, tables).tolist() == symbols.tolist()
    information = -sum(np.log2(table[s] / table.sum()) for table, s in zip(tables, symbols, strict=True))
    assert 8 * len(payload) <= 1.001 * information + 9


def test_payloads_stay_as_they_were_so_that_old_streams_decode():
    tables = [np.array(row, np.int32) for row in ([1, 7, 300, 9], [5], [40000, 1], [3, 3, 3])] * 5
    symbols = np.array([2, 0, 0, 1, 0, 0, 1, 2, 3, 0, 0, 0, 1, 0, 0, 2, 2, 0, 1, 1], np.int32)
    assert pack_symbols(symbols, tables).hex() == "57786b5e0df9b1"  # Recorded with constriction 0.5.


def test_each_sampled_point_is_the_farthest_from_those_before_it():
    points = np.random.default_rng(0).random((700, 3), np.float32)
    sample = farthest_points(points, 128)
    for count in range(1, 128):
        assert (sample[count] == points[cdist(points, sample[:count]).min(axis=1).argmax()]).all()


def test_the_order_of_points_does_not_change_the_stream(model, chair):
    shuffled = Cloud(np.random.default_rng(0).permutation(chair.points))
    assert encode_cloud(shuffled, model) == encode_cloud(chair, model)


@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-9, 0), (0.013, (-5, 0.1, 70)), (1e-3, (5e5, 4.2e6, -30)), (1e12, -1e15)]
)
def test_position_and_scale_come_back(model, chair, scale, shift):
    points = chair.points.astype(float)
    here = decode_cloud(encode_cloud(Cloud(points), model), [model]).points
    moved = decode_cloud(encode_cloud(Cloud(points * scale + shift), model), [model]).points
    # Rounding the placement may tip a latent over, so the shapes are close but not equal. The side is 1023.
    assert np.abs((moved - shift) / scale - here).mean() < 8


@pytest.mark.parametrize("points", [[[0, 0, 0]], [[3, -4, 5e6]] * 9, [[0, 0, 1], [0, 0, 2]]])
def test_degenerate_clouds_decode_where_they_were(model, points):
    points = np.array(points, np.float32)
    decoded = decode_cloud(encode_cloud(Cloud(points), model), [model])
    assert len(decoded) == 128
    assert np.abs(decoded.points - points.mean(axis=0)).max() <= np.ptp(points, axis=0).max() + 1e-4


@pytest.mark.parametrize(("points", "cause"), [(np.empty((0, 3)), "no points"), (np.eye(3) * 1e300, "large")])
def test_clouds_that_cannot_be_coded_are_refused(model, points, cause):
    with pytest.raises(PointjuryError, match=cause):
        encode_cloud(Cloud(points), model)


def test_every_flipped_bit_cut_and_addition_is_noticed(model, chair):
    stream = encode_cloud(chair, model)
    flipped = [(int.from_bytes(stream) ^ 1 << bit).to_bytes(len(stream)) for bit in range(8 * len(stream))]
    cut = [stream[:length] for length in range(len(stream))]
    for damaged in [*flipped, *cut, stream + b"\0", stream + b"\n", bytes(len(stream))]:
        with pytest.raises(PointjuryError, match="damaged"):
            decode_cloud(damaged, [model])


@given(st.binary(max_size=40))
def test_any_bytes_behind_a_right_check_give_a_cloud_or_a_message(model, rest):
    body = model.digest[: bitstream.MODEL_BYTES] + rest
    try:
        decoded = decode_cloud(bitstream._check(body) + body, [model])
    except PointjuryError as error:
        assert "damaged" in str(error)
    else:
        assert np.isfinite(decoded.points).all()


def test_the_header_of_a_cloud_on_a_grid_is_14_bytes(model, chair):
    stream = encode_cloud(chair, model)
    assert len(stream) - len(split_stream(stream)[2]) == 14


def test_the_right_model_is_picked_and_a_wrong_one_refused(models, model, chair):
    other = read_model(models / "256.safetensors")
    stream = encode_cloud(chair, other)
    assert len(decode_cloud(stream, [model, other])) == 256
    with pytest.raises(PointjuryError, match="encoded with another model"):
        decode_cloud(stream, [model])


def test_loading_a_model_runs_no_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return (tmp_path / "ran").mkdir, ()

    (tmp_path / "model.pt").write_bytes(pickle.dumps(MakesAFolder()))
    with pytest.raises(PointjuryError, match="is not a model"):
        read_model(tmp_path / "model.pt")
    assert not (tmp_path / "ran").exists()


def test_damaged_and_foreign_models_are_refused(models, tmp_path):
    whole, path = (models / "128.safetensors").read_bytes(), tmp_path / "m.safetensors"
    save_file({"weight": np.zeros(3)}, path)
    changed_weight = whole[:-5000] + bytes([whole[-5000] ^ 1]) + whole[-4999:]
    changed_name = whole.replace(b"decoder.1.bias", b"decoder.9.bias")
    for content in (path.read_bytes(), b"", whole[:100], whole[:-1], changed_weight, changed_name):
        path.write_bytes(content)
        with pytest.raises(PointjuryError, match=r"m\.safetensors is damaged"):
            read_model(path)
