"""The peak memory of a process that is being measured."""

from pathlib import Path


def peak_megabytes() -> float:
    """Linux only. getrusage would count the peak of the process that started this one."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
