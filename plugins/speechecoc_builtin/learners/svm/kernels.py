"""Kernels as a function of one matrix product, for training and for prediction alike."""

from dataclasses import dataclass

import numpy as np

import speechecoc as se


@dataclass(frozen=True)
class Kernel:
    """``K(x, z) = link(left(x) @ right(left(z)).T)``. As it stands, the linear kernel.

    Moving the origin to ``centre`` changes no linear or RBF machine, and saves digits.
    """

    centre: se.Floats

    def left(self, xp: se.Namespace, x: se.Array) -> se.Array:
        # A centre that float32 can hold is the same for blocks of either precision.
        return x - xp.constant(self.centre.astype(np.float32), like=x)

    def right(self, left: se.Floats) -> se.Floats:
        return left

    def link(self, xp: se.Namespace, products: se.Array) -> se.Array:
        return products

    def diagonal(self, left: se.Floats) -> se.Floats:
        """``K(x, x)`` for each row."""
        return self.link(se.NUMPY, np.einsum("ij,ij->i", left, left).astype(np.float64))

    def rounding(self, left: se.Floats) -> float:
        """The typical error of a kernel value, in machine epsilons."""
        return float(self.diagonal(left).mean())


@dataclass(frozen=True)
class Polynomial(Kernel):
    """``(gamma x.z + coef0) ** degree``."""

    gamma: float
    coef0: float
    degree: int

    def left(self, xp: se.Namespace, x: se.Array) -> se.Array:
        return xp.concat([x * self.gamma**0.5, xp.ones_like(x[:, :1])], axis=1)

    def right(self, left: se.Floats) -> se.Floats:
        right = left.copy()
        right[:, -1] = self.coef0
        return right

    def link(self, xp: se.Namespace, products: se.Array) -> se.Array:
        power = products
        for bit in f"{self.degree:b}"[1:]:
            power = power * power * products if bit == "1" else power * power
        return power

    def diagonal(self, left: se.Floats) -> se.Floats:
        squares = np.einsum("ij,ij->i", left[:, :-1], left[:, :-1]).astype(np.float64)
        return self.link(se.NUMPY, squares + self.coef0)

    def rounding(self, left: se.Floats) -> float:
        return self.degree * float(np.abs(self.diagonal(left)).mean())


@dataclass(frozen=True)
class Gaussian(Kernel):
    """``exp(-gamma |x - z|**2)``, whose exponent is ``[u, u.u, 1] . [2 v, -1, -v.v]``."""

    gamma: float

    def left(self, xp: se.Namespace, x: se.Array) -> se.Array:
        scaled = super().left(xp, x) * self.gamma**0.5
        squares = xp.sum(scaled * scaled, axis=1, keepdims=True)
        return xp.concat([scaled, squares, xp.ones_like(squares)], axis=1)

    def right(self, left: se.Floats) -> se.Floats:
        right = 2 * left
        right[:, -2], right[:, -1] = -1, -left[:, -2]
        return right

    def link(self, xp: se.Namespace, products: se.Array) -> se.Array:
        return xp.exp(products)

    def diagonal(self, left: se.Floats) -> se.Floats:
        return np.ones(len(left))

    def rounding(self, left: se.Floats) -> float:
        return 1 + 2 * float(left[:, -2].mean())
