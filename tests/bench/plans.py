"""The simulator: one tile, chains, growth with the tensor, coverage, and the swizzle search."""

from __future__ import annotations

from collections.abc import Iterator

from harness import Row, driver, measure

from algebra import theirs

VECTORS = (
    "make_tiled_copy(Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>,half_t>,"
    "(16,8):(8,1),(1,8):(0,1))"
)
SCALARS = "make_tiled_copy(Copy_Atom<UniversalCopy<float>,float>,(32,8):(1,32),(1,1):(0,0))"
LDMATRIX = (
    "make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N,half_t>,"
    "make_tiled_mma(SM80_16x8x16_F16F16F16F16_TN,(2,2,1):(1,2,0)))"
)


def rows(m: int, n: int) -> str:
    return f"({m},{n}):({n},1)"


def to_shared(tiled: str, m: int, n: int) -> str:
    return f"copy({tiled},src=gmem({rows(m, n)}),dst=smem({rows(m, n)}))"


def to_registers(m: int, n: int) -> str:
    return f"copy({LDMATRIX},src=smem({rows(m, n)}))"


def timed(stage: str, expression: str) -> tuple[float, float]:
    """The CPU seconds of one call, and the process's peak megabytes."""
    used = measure([driver("plans"), stage, expression])
    if used.code:
        raise RuntimeError(used.output[:1000])
    return float(used.output), used.megabytes


def one_tile() -> Iterator[Row]:
    for name, plan in (
        ("cp.async", to_shared(VECTORS, 128, 64)),
        ("ldmatrix", to_registers(128, 64)),
        ("scalars, transposed", to_shared(SCALARS, 128, 64)),
    ):
        seconds, _ = timed("judge", plan)
        yield Row(f"a 128x64 tile, with costs: {name}", seconds * 1e3, "ms", at_most=1)


def tma_tile() -> Iterator[Row]:
    tensor = f"gmem({rows(1024, 4096)},type=half_t)"
    for name, op, major, ctas in (
        ("one box", "SM90_TMA_LOAD", "K_SW128", 1),
        ("8 boxes from each of 2 CTAs", "SM90_TMA_LOAD_MULTICAST", "K_INTER", 2),
    ):
        buffer = f"tile_to_shape(GMMA::Layout_{major}_Atom<half_t>,(128,64))"
        plan = f"copy(make_tma_copy({op},{tensor},{buffer},{ctas}),dst=smem({buffer}))"
        seconds, _ = timed("build", plan)
        yield Row(f"a 128x64 TMA copy, built and checked: {name}", seconds * 1e3, "ms", at_most=2)


def chains() -> Iterator[Row]:
    swizzled = f"smem(Sw<3,3,3> o 0 o {rows(128, 64)})"
    plain = f"smem({rows(128, 64)})"
    mma = "make_tiled_mma(SM80_16x8x16_F16F16F16F16_TN,(2,2,1):({}))"
    wgmma = "make_tiled_mma(SM90_64x64x16_F32F16F16_SS,(2,1,1):(1,0,0))"
    tensor = f"gmem({rows(1024, 4096)},type=half_t)"

    def ampere(read: str, warps: str) -> str:
        fill = f"copy({VECTORS},src=gmem({rows(128, 64)}),dst={swizzled})"
        return f"chain({fill},copy({LDMATRIX},src={read}),operand_A({mma.format(warps)}))"

    def hopper(atom: str) -> str:
        buffer = f"tile_to_shape(GMMA::Layout_{atom}_Atom<half_t>,(128,64))"
        fill = f"copy(make_tma_copy(SM90_TMA_LOAD,{tensor},{buffer}),dst=smem({buffer}))"
        return f"chain({fill},operand_A({wgmma},src={swizzled}))"

    for name, stage, chain, limit in (
        ("cp.async and ldmatrix", "judge", ampere(swizzled, "1,2,0"), 3),
        ("TMA and wgmma", "judge", hopper("K_SW128"), 3),
        ("another swizzle, with its fix", "fix", ampere(plain, "1,2,0"), 50),
        ("another order of warps, with its fix", "fix", ampere(swizzled, "2,1,0"), 50),
        ("another TMA swizzle, with its fix", "fix", hopper("K_SW64"), 50),
    ):
        seconds, _ = timed(stage, chain)
        yield Row(f"the chain of a 128x64 operand: {name}", seconds * 1e3, "ms", at_most=limit)


def growth() -> Iterator[Row]:
    """Linear growth keeps the cost of an element the same; caches may double it."""
    small, large = (timed("judge", to_shared(VECTORS, n, n)) for n in (1024, 4096))
    for what, unit, before, after in zip(
        ("time", "memory"), ("s", "MB"), small, large, strict=True
    ):
        yield Row(
            f"{what} for an element, 4096x4096 over 1024x1024",
            after / before / 16,
            "times",
            at_most=2,
            detail=f"{before:.3g} {unit}, then {after:.3g} {unit}",
        )


def coverage() -> Iterator[Row]:
    """Counting the accesses to every address. algebra.py times the proof from a layout's modes."""
    partition = "((8,16),(8,8)):((8,64),(1,1024))"
    slow = theirs("tensor_layouts.analysis", "is_bijective", [(partition,)])[0] / 1e9
    fast, _ = timed("cover", to_shared(VECTORS, 128, 64))
    detail = f"{fast * 1e6:.1f} us against {slow * 1e6:,.0f} us"
    yield Row(
        "a tile's coverage counts, against tensor_layouts",
        slow / fast,
        "times",
        at_least=1000,
        detail=detail,
    )


def search() -> Iterator[Row]:
    for name, plans in (
        ("128x64, store and ldmatrix", f"{to_shared(VECTORS, 128, 64)},{to_registers(128, 64)}"),
        ("256x128, store and ldmatrix", f"{to_shared(VECTORS, 256, 128)},{to_registers(256, 128)}"),
        ("128x128, scalars", to_shared(SCALARS, 128, 128)),
    ):
        seconds, _ = timed("evaluate", f"best_swizzle({plans})")
        yield Row(f"swizzle search: {name}", seconds * 1e3, "ms", at_most=50)


def run() -> Iterator[Row]:
    yield from one_tile()
    yield from tma_tile()
    yield from chains()
    yield from growth()
    yield from coverage()
    yield from search()
