"""What training taught the pretrained encoder: a low-rank update of each matrix (Hu et al., 2022)."""

from collections.abc import Mapping

from elocute.audio import Floats

UP, DOWN = ".up", ".down"


def updated(weights: Mapping[str, Floats], factors: Mapping[str, Floats]) -> dict[str, Floats]:
    """Each NAME gains the product of NAME.up and NAME.down."""
    names = [name.removesuffix(UP) for name in factors if name.endswith(UP)]
    products = {name: (factors[name + UP] @ factors[name + DOWN]).reshape(weights[name].shape) for name in names}
    return {**weights, **{name: weights[name] + product for name, product in products.items()}}
