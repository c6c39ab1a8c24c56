"""Run independent steps of training on several threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import call

from tqdm import tqdm


def run_jobs[T](jobs: Sequence[Callable[[], T]], threads: int, title: str) -> list[T]:
    with ThreadPoolExecutor(threads) as pool:
        return list(tqdm(pool.map(call, jobs, buffersize=4 * threads), desc=title, total=len(jobs)))
