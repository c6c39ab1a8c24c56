"""`elocute serve` on loopback, against the same calls in this process: latency, load, and long uploads beside short.

OMP_NUM_THREADS=1 python benchmarks/server.py CORPUS
"""

import argparse
import base64
import io
import itertools
import json
import os
import random
import re
import subprocess
import sys
import time
import wave
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import httpx
import numpy as np
import psutil

from elocute import Result, Scorer
from elocute.audio import RATE, load
from elocute.server.azure.parameters import HEADER, read_parameters
from elocute.server.azure.reply import reply
from elocute.server.azure.routes import PATH
from elocute.training.corpus import read_corpus


@dataclass(frozen=True)
class Clip:
    audio: bytes
    text: str

    @property
    def header(self) -> str:
        fields = {"ReferenceText": self.text, "Dimension": "Comprehensive", "EnableProsodyAssessment": True}
        return base64.b64encode(json.dumps(fields).encode()).decode()

    def score(self, client: httpx.Client) -> httpx.Response:
        return client.post("/v1/score", files={"audio": self.audio}, data={"text": self.text})

    def assess(self, client: httpx.Client) -> httpx.Response:
        return client.post(PATH, params={"language": "en-US"}, content=self.audio, headers={HEADER: self.header})


def passage(clips: list[Clip]) -> Clip:
    file = io.BytesIO()
    with wave.open(file, "wb") as out:
        out.setparams((1, 2, RATE, 0, "NONE", ""))
        out.writeframes((np.concatenate([load(clip.audio) for clip in clips]) * 32767).astype("<i2").tobytes())
    return Clip(file.getvalue(), " ".join(clip.text for clip in clips))


@contextmanager
def served() -> Iterator[tuple[httpx.Client, psutil.Process]]:
    """With the default settings, and without this process's limits on threads."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    command = [sys.executable, "-m", "elocute", "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, text=True, stderr=subprocess.PIPE) as server:
        try:
            url = re.search(r"http://[\d.:]+", server.stderr.readline())[0]
            limits = httpx.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=2)
            with httpx.Client(base_url=url, limits=limits, timeout=120, trust_env=False) as client:
                yield client, psutil.Process(server.pid)
        finally:
            server.terminate()


def timed(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def latency(ways: dict[str, Callable[[Clip], object]], clips: list[Clip]) -> np.ndarray:
    """The ways take turns, so that all meet the same load. The second is the baseline."""
    seconds = np.array([[timed(way, clip) for way in ways.values()] for clip in clips])
    medians = np.median(seconds, axis=0)
    for name, middle in zip(ways, medians, strict=True):
        print(f"  {name}: {1000 * middle:.0f} ms, {middle / medians[1]:.2f} times")
    return seconds


def crowd(
    client: httpx.Client, server: psutil.Process, results: dict[Clip, Result], clients: int, seconds: float
) -> float:
    """Each client sends again as soon as it may, to the two endpoints in turn. Returns right replies a second."""
    calls = [(clip.score, result.to_dict()) for clip, result in results.items()]
    calls += [(clip.assess, reply(result, read_parameters(clip.header))) for clip, result in results.items()]
    turns, end = itertools.cycle(random.Random(0).sample(calls, len(calls))), time.perf_counter() + seconds

    def keep_calling(_: int) -> list[str]:
        outcomes = []
        while time.perf_counter() < end:
            call, expected = next(turns)
            answer = call(client)
            if answer.status_code in (429, 503):
                outcomes.append("told to wait")
                time.sleep(float(answer.headers["Retry-After"]))
            else:
                outcomes.append("right" if answer.status_code == 200 and answer.json() == expected else "WRONG")
        return outcomes

    megabytes, health = [], []
    with ThreadPoolExecutor(clients) as threads:
        outcomes = threads.map(keep_calling, range(clients))
        while time.perf_counter() < end:
            time.sleep(0.25)
            megabytes.append(server.memory_info().rss / 1e6)
            health.append(timed(client.get, "/health"))
        counts = Counter(itertools.chain.from_iterable(outcomes))
    rate = counts["right"] / (seconds + time.perf_counter() - end)
    print(f"{clients} clients for {seconds:g} s: {dict(counts)}, {rate:.1f} right replies a second")
    print("  most memory in each sixth, MB:", *(f"{part.max():.0f}" for part in np.array_split(megabytes, 6)))
    print(f"  /health meanwhile: median {1000 * median(health):.0f} ms, worst {1000 * max(health):.0f} ms")
    return rate


def behind_long_ones(client: httpx.Client, server: psutil.Process, short: Clip, long: Clip, count: int) -> None:
    with ThreadPoolExecutor(count) as threads:
        start, calls, waits, megabytes = (
            time.perf_counter(),
            [threads.submit(long.score, client) for _ in range(count)],
            [],
            [],
        )
        while not all(call.done() for call in calls):
            waits.append(timed(lambda: short.score(client).raise_for_status()))
            megabytes.append(server.memory_info().rss / 1e6)
            time.sleep(1)
    statuses = Counter(call.result().status_code for call in calls)
    print(f"Behind {count} long uploads, which took {time.perf_counter() - start:.0f} s with {dict(statuses)}:")
    print(
        f"  {len(waits)} short clips: median {median(waits):.2f} s, worst {max(waits):.2f} s; {max(megabytes):.0f} MB"
    )

    with suppress(httpx.ReadTimeout):
        client.post("/v1/score", files={"audio": long.audio}, data={"text": long.text}, timeout=2)
    start = time.perf_counter()
    while client.get("/health").json()["pending"]:
        time.sleep(0.02)
    print(f"  work on a long one ended {time.perf_counter() - start:.2f} s after its client left")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--clips", type=int, default=40)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--long", type=int, metavar="N", help="only time a clip behind N uploads of 7 minutes")
    args = parser.parse_args()
    utterances = random.Random(0).sample(read_corpus(args.corpus, "test"), args.clips)
    clips = [Clip(utterance.audio.read_bytes(), utterance.text) for utterance in utterances]
    if args.long:
        short = min(clips, key=lambda clip: abs(len(load(clip.audio)) - 3 * RATE))
        repeats = round(420 * RATE / sum(len(load(clip.audio)) for clip in clips) * len(clips))
        with served() as (client, server):
            print(f"Alone: {median(timed(short.score, client) for _ in range(5)):.2f} s")
            long = passage(list(itertools.islice(itertools.cycle(clips), repeats)))
            behind_long_ones(client, server, short, long, args.long)
        return
    one_core, all_cores = Scorer(threads=1), Scorer()
    results = {clip: all_cores.score(clip.audio, clip.text) for clip in clips}

    with served() as (client, server):
        ways = {
            "in process, one core": lambda clip: one_core.score(clip.audio, clip.text),
            "in process, all cores": lambda clip: all_cores.score(clip.audio, clip.text),
            "/v1/score": lambda clip: clip.score(client).raise_for_status().json(),
            "Azure's endpoint": lambda clip: clip.assess(client).raise_for_status().json(),
        }
        for way in ways.values():
            way(clips[0])
        print(f"Median latency, {len(clips)} clips of {median(r.duration for r in results.values()):.1f} s:")
        one_core_rate = 1 / latency(ways, clips)[:, 0].mean()
        for clients, seconds in (32, args.seconds), (128, args.seconds / 4):
            rate = crowd(client, server, results, clients, seconds)
            print(f"  {rate / one_core_rate:.2f} times the {one_core_rate:.1f} a second of one core")
        long = passage(clips[:15])
        print(f"Median latency, a passage of {len(load(long.audio)) / RATE:.0f} s:")
        latency(ways, [long] * 3)


if __name__ == "__main__":
    main()
