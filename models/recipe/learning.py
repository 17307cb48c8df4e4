"""The loss, the optimisers and their schedule."""

import math

import torch
from corpus import PADDING, Batch
from network import Network
from torch import Tensor, nn

WARM_UP = 0.02  # shares of the whole run
DECAY = 0.6
EXACT_LOSS = 0.05
SAMPLED_SHARE = 1 / 6  # of the vocabulary
MATRIX_RATE = 0.003
OTHER_RATE = 0.005
MOMENTUM = 0.95
WEIGHT_DECAY = 0.05


def summed_loss(network: Network, batch: Batch, share: float = 1.0) -> Tensor:
    """Cross-entropy over the batch's own tokens and a random share of the others.

    Scoring the whole vocabulary would cost nearly as much as the LSTMs do. Each sampled token
    stands for 1/share tokens, so its logit is raised by the logarithm of that.
    """
    real = batch.wanted != PADDING
    output, wanted = network(batch.source, batch.written).output[real], batch.wanted[real]
    present = torch.bincount(wanted, minlength=network.shape.vocab_size) > 0
    chosen = (present | (torch.rand(len(present)) < share)).nonzero()[:, 0]
    bias = network.output_bias - math.log(share) * ~present
    logits = nn.functional.linear(output, network.embedding(chosen), bias[chosen])
    return nn.functional.cross_entropy(logits, torch.searchsorted(chosen, wanted), reduction="sum")


def orthogonalise(matrices: Tensor) -> Tensor:
    """Bring every singular value near 1 by Newton-Schulz steps; rows must not outnumber columns."""
    x: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Learner(nn.Module):
    """Muon (Jordan et al., 2024) for each LSTM gate and the readout; AdamW for the rest."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        named = dict(network.named_parameters())
        self.matrices = [p for n, p in named.items() if p.dim() == 2 and n != "embedding.weight"]
        others = [p for n, p in named.items() if p.dim() == 1 or n == "embedding.weight"]
        self.momenta = nn.ParameterList(torch.zeros_like(p) for p in self.matrices)
        self.momenta.requires_grad_(False)
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        self.in_bfloat16 = has_fast_bfloat16()

    def update(self, batches: list[Batch], progress: float) -> float:
        """Learn from these batches, `progress` of the way through the run; return their loss."""
        share = SAMPLED_SHARE if progress < 1 - EXACT_LOSS else 1.0
        tokens = sum(int((batch.wanted != PADDING).sum()) for batch in batches)
        pace = min(progress / WARM_UP, 1.0, (1 - progress) / DECAY)
        total = 0.0
        self.network.zero_grad()
        for batch in batches:
            with torch.autocast("cpu", enabled=self.in_bfloat16):
                loss = summed_loss(self.network, batch, share) / tokens
            torch.autograd.backward(loss)
            total += loss.item()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.adam.param_groups[0]["lr"] = pace * OTHER_RATE
        self.adam.step()
        self.step_matrices(pace * MATRIX_RATE)
        return total

    @torch.no_grad()
    def step_matrices(self, rate: float) -> None:
        """Move each matrix along its orthogonalised momentum."""
        for matrix, momentum in zip(self.matrices, self.momenta, strict=True):
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            rows, columns = matrix.shape
            gates = 4 if rows > columns else 1
            direction = matrix.grad.lerp(momentum, MOMENTUM).view(gates, -1, columns)
            direction = orthogonalise(direction.bfloat16() if self.in_bfloat16 else direction)
            size = 0.2 * math.sqrt(columns)  # as large as a typical Adam step
            matrix.mul_(1 - rate * WEIGHT_DECAY).sub_(direction.view_as(matrix), alpha=rate * size)


def has_fast_bfloat16() -> bool:
    """Whether this processor multiplies bfloat16 itself; elsewhere float32 is faster."""
    return torch.cpu._is_avx512_bf16_supported() and torch._C._has_mkldnn
