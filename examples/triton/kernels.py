"""Compiles a Triton kernel in several configurations for an H100 and an MI300X. It needs no GPU."""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def normalize(x_ptr: tl.tensor, out_ptr: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr, CENTER: tl.constexpr) -> None:
    columns = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + columns
    x = tl.load(x_ptr + offsets, mask=columns < n, other=0).to(tl.float32)
    if CENTER:
        x -= tl.sum(x) / n
    scale = tl.rsqrt((tl.sum(x * x) / n).to(tl.float32) + 1e-6)
    tl.store(out_ptr + offsets, x * scale, mask=columns < n)


def build(dtype: str, block: int, center: bool = True, aligned: bool = True) -> None:
    types = {"x_ptr": dtype, "out_ptr": dtype, "n": "i32", "BLOCK": "constexpr", "CENTER": "constexpr"}
    alignment = {(i,): [["tt.divisibility", 16]] for i in range(3) if aligned}
    source = ASTSource(normalize, types, {"BLOCK": block, "CENTER": center}, alignment)
    for target in GPUTarget("cuda", 90, 32), GPUTarget("hip", "gfx942", 64):
        triton.compile(source, target, {"num_warps": 4, "num_stages": 1})


if __name__ == "__main__":
    build("*fp32", 1024)
    build("*fp32", 1024, aligned=False)
    build("*bf16", 1024)
    build("*fp32", 16384)
    build("*fp32", 16384, center=False)
