"""What a container's control group allows, in version 1 or 2. A container sees all of its host's cores."""

from collections.abc import Iterator
from pathlib import Path

_BYTES_PER_WORKER = 640 << 20  # for the worker, and a compiler or a program at the usual limit


def most_workers(cores: int, root: Path = Path("/")) -> int:
    """As many as there are cores, unless the CPU or memory quota has room for fewer."""
    bounds = [cores]
    for folder in _control_groups(root):
        for cpu in (_numbers(folder, "cpu.max"), _numbers(folder, "cpu.cfs_quota_us", "cpu.cfs_period_us")):
            if len(cpu) == 2:
                quota, period = cpu
                bounds.append(quota // period)
        bounds += [size // _BYTES_PER_WORKER for size in _numbers(folder, "memory.max", "memory.limit_in_bytes")]
    return max(1, min(bounds))


def _control_groups(root: Path) -> Iterator[Path]:
    """This process's own and those above them. In a container the top one may be its own, under any name."""
    for line in _text(root / "proc/self/cgroup").splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        own = Path(path.lstrip("/"))
        for controller in {"", "cpu", "memory"} & set(controllers.split(",")):
            yield from (root / "sys/fs/cgroup" / controller / group for group in (own, *own.parents))


def _numbers(folder: Path, *files: str) -> list[int]:
    """Without `max` and `-1`, which stand for no limit."""
    return [int(word) for name in files for word in _text(folder / name).split() if word.isdecimal()]


def _text(file: Path) -> str:
    try:
        return file.read_text(errors="surrogateescape")
    except OSError:
        return ""
