"""Run a plan: speak what the store has no audio for, then recognize and score what it has no result for."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

from tqdm import tqdm

from elocute.errors import InputError
from elocute.panel import sound
from elocute.panel.engines.base import Engine
from elocute.panel.engines.registry import Recipe
from elocute.panel.failures import SYNTHESIS, as_own_fault
from elocute.panel.fields import field
from elocute.panel.freshness import OnChange, Stamps, reconcile
from elocute.panel.jobs import Job, Outcome, Pending, Recognition, Scoring, Synthesis, scorer_model, work
from elocute.panel.plan import Plan
from elocute.panel.preflight import Ready, Speaking, check_plan, fingerprint
from elocute.panel.services import Services
from elocute.panel.stamps import only_grew, version_in
from elocute.panel.store import CLEAN, Key, Store, StorePath, open_store
from elocute.panel.study import Details
from elocute.parallel import Executor
from elocute.plurals import counted
from elocute.scoring.model import SHIPPED, load_model


@dataclass(frozen=True)
class Summary:
    cells: int  # in the plan
    finished: int  # of those, by this run or an earlier one
    computed: int  # by this run
    failures: Counter[tuple[str, str]]  # this run's, by who failed and why


@dataclass(frozen=True)
class _Speech:
    id: str
    sentence: str
    text: str
    speaking: Speaking


def describe(plan: Plan) -> str:
    sizes = [counted(len(plan.sentences), "sentence"), counted(len(plan.voices), "voice setting")]
    sizes += [counted(len(plan.noise) + 1, "noise level")] if plan.noise else []
    sizes += [counted(len(plan.recognizers), "recognizer")]
    characters = sum(map(len, plan.sentences)) * len(plan.voices)
    return f"{' x '.join(sizes)} = {counted(plan.cells, 'cell')}; {characters:,} characters to speak"


def run_plan(
    plan: Plan,
    store: StorePath,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    changed: OnChange = "refuse",
) -> Summary:
    """Each result is committed as it arrives, so a run that is stopped can be run again. Progress goes to stderr.

    `changed` says what becomes of stored results whose engine has changed since.
    """
    with Executor(workers, scheduler) as executor:
        ready = check(plan)
        with open_store(store) as opened:
            return _Run(ready, opened, executor, changed).finish()


def check(plan: Plan) -> Ready:
    ready = check_plan(plan)
    if plan.scorer:
        with field(f"{plan.name}: pronunciation"):
            load_model(plan.scorer, None, 1)
    return ready


class _Run:
    def __init__(self, ready: Ready, store: Store, executor: Executor, changed: OnChange) -> None:
        self._plan, self._engines, self._store, self._executor = ready.plan, ready.engines, store, executor
        self._failures: Counter[tuple[str, str]] = Counter()
        self._ready, self._stamps, redo = ready, Stamps.of(ready), changed == "redo"
        with store.transaction(), field(self._plan.name):
            store.count_with(self._plan.normaliser)
            ids = store.add_sentences(self._plan.sentences)
            for planned, speaking in zip(self._plan.voices, ready.voices, strict=True):
                with field(planned.field):
                    store.add_voice(speaking.setting, speaking.definition, redo)
            for recognizer in self._plan.recognizers:
                with field(recognizer.field):
                    store.add_recognizer(recognizer.id, fingerprint(recognizer.recipe.definition()), redo)
            reconcile(store, self._stamps, changed)
        # Sentence by sentence, so that a run that is stopped leaves every voice and recognizer the same test.
        speeches = (
            _Speech(f"{speaking.setting.id}/{ids[text]}", ids[text], text, speaking)
            for text, speaking in product(self._plan.sentences, ready.voices)
        )
        self._speeches = {speech.id: speech for speech in speeches}

    def finish(self) -> Summary:
        before, spoken = self._finished(), self._ids("audio")
        unspoken = [speech for speech in self._speeches.values() if speech.id not in spoken]
        _say(describe(self._plan))
        _say(f"To do: {counted(len(unspoken), 'speech')} and {counted(self._plan.cells - len(before), 'cell')}")
        if others := self._store.rows("SELECT count(*) FROM cells WHERE failure IS NULL")[0][0] - len(before):
            _say(f"The store also keeps {counted(others, 'cell')} from outside this plan, which reports will include")
        tried = self._ids("cells")
        try:
            self._run("Speaking", [self._speaking(s, s.id in tried) for s in unspoken])
            self._run("Listening", list(self._listening(before)))
        finally:
            self._restamp()
        finished = len(self._finished())
        return Summary(self._plan.cells, finished, finished - len(before), self._failures)

    def _restamp(self) -> None:
        """An engine that adds to a log or a cache among its files is still the same engine."""
        if not only_grew(self._stamps.files):
            _say("An engine's files changed during the run, so the next run will ask what to do with these results")
        elif (stamps := Stamps.of(self._ready)) != self._stamps:
            with self._store.transaction():
                reconcile(self._store, stamps, "keep")

    def _speaking(self, speech: _Speech, failed_before: bool) -> Pending:
        make = partial(Synthesis, speech.id, speech.text, speech.speaking)
        return Pending(make, speech.speaking.recipe, speech.speaking.setting.id, failed_before)

    def _listening(self, finished: set[Key]) -> Iterator[Pending]:
        spoken = self._ids("audio")
        # Scores from two models cannot be compared, so another model scores every speech again.
        current = f"%{scorer_model(self._plan.scorer or SHIPPED)}"
        scored = {row[0] for row in self._store.rows("SELECT speech FROM pronunciations WHERE version LIKE ?", current)}
        failed = set(self._store.rows("SELECT speech, noise, recognizer FROM cells WHERE failure NOT NULL"))
        recipes = {recognizer.id: recognizer.recipe for recognizer in self._plan.recognizers}
        model = None if self._plan.scorer == SHIPPED else self._plan.scorer

        def recognition(key: Key) -> Job:
            text, wav = self._speeches[key.speech].text, self._store.audio(key.speech)
            return Recognition(key, text, recipes[key.recognizer], wav)

        def scoring(speech: str) -> Job:
            return Scoring(speech, self._speeches[speech].text, model, self._store.audio(speech))

        for speech in filter(spoken.__contains__, self._speeches):
            for key in self._keys(speech):
                if key not in finished:
                    yield Pending(partial(recognition, key), recipes[key.recognizer], key.recognizer, key in failed)
            if self._plan.scorer and speech not in scored:
                yield Pending(partial(scoring, speech))

    def _run(self, stage: str, pending: list[Pending]) -> None:
        if not pending:
            return
        services: dict[Recipe | None, Engine] = {r: e for r, e in self._engines.items() if e.concurrency}
        remote = (each for each in pending if each.recipe in services)
        local = (each.make() for each in pending if each.recipe not in services)
        interval = 0.2 if sys.stderr.isatty() else 30
        with tqdm(
            desc=stage, total=len(pending), unit="call", mininterval=interval, maxinterval=60, smoothing=0
        ) as bar:

            def save(job: Job, outcome: Outcome) -> None:
                with self._store.transaction():
                    self._save(job, outcome)
                    if outcome.failure:
                        bar.set_postfix(failed=self._failures.total(), refresh=False)
                    bar.update()

            with Services(services, remote, save) as calls:
                for done in self._executor.run(work, local):
                    save(done.job, done.value or Outcome(failure=done.failure))
                    calls.check()
        for name, reason in calls.abandoned.items():
            _say(f"Left the rest of {name} for the next run: {reason}")

    def _save(self, job: Job, outcome: Outcome) -> None:
        value, version, failure, seconds, _ = outcome
        if failure and not isinstance(job, Scoring) and not self._engines[job.recipe].concurrency:
            failure = as_own_fault(failure)
        if isinstance(job, Synthesis):
            who = job.speaking.setting.id
            stamp = _stamp(who, version, self._stamps.voices[who, job.text])
            self._store.add_speech(job.speech, self._speeches[job.speech].sentence, who, stamp)
            if failure:
                for key in self._keys(job.speech):
                    self._store.add_failure(key, SYNTHESIS + failure)
            else:
                self._store.add_audio(job.speech, value)
                self._store.add_details(job.speech, Details(sound.duration(value), seconds))
        elif isinstance(job, Recognition):
            who = job.key.recognizer
            if failure:
                self._store.add_failure(job.key, failure)
            else:
                stamp = _stamp(who, version, self._stamps.recognizers[who])
                self._store.add_transcript(job.key, job.text, value, stamp, seconds)
        else:
            who = "the pronunciation scorer"
            if not failure:
                self._store.add_pronunciation(job.speech, value, version)
        if failure:
            self._failures[who, failure] += 1

    def _keys(self, speech: str) -> Iterator[Key]:
        for noise, recognizer in product([CLEAN, *self._plan.noise], self._plan.recognizers):
            yield Key(speech, noise, recognizer.id)

    def _finished(self) -> set[Key]:
        stored = set(self._store.rows("SELECT speech, noise, recognizer FROM cells WHERE failure IS NULL"))
        return {key for speech in self._speeches for key in self._keys(speech) if key in stored}

    def _ids(self, table: str) -> set[str]:
        return {speech for (speech,) in self._store.rows(f"SELECT DISTINCT speech FROM {table}")}


def _stamp(who: str, version: str | None, stamp: str) -> str | None:
    """The stamp for a result, given the version that its worker reports; None for a failure, which has none."""
    if version not in (None, version_in(stamp)):
        raise InputError(f"{who} is {version!r} on a worker and {version_in(stamp)!r} here: install the same on both")
    return None if version is None else stamp


def _say(message: str) -> None:
    print(message, file=sys.stderr)
