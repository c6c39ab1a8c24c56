from elocute.cli import main
from elocute.panel.store import read_study

PLAN = """
sentences = 2
pitch = [0, 2]
pronunciation = false

[[voices]]
engine = "polly"
name = "Amy"
model = "neural"
url = "{speaker}"

[[recognizers]]
engine = "wit"
url = "{listener}"
"""


def test_a_study_keeps_failures_without_keys_and_retries_only_them(fake, second_fake, tone, keys, tmp_path, capfd):
    fake.reply(tone()[44:], headers={"Content-Type": "audio/pcm"})
    second_fake.reply({"error": f"bad token {keys['WIT_TOKEN']}"}, 409).reply({"text": "hello", "is_final": True})
    (plan := tmp_path / "plan.toml").write_text(PLAN.format(speaker=fake.url, listener=second_fake.url))
    command = ["panel", "run", str(plan), "--store", str(tmp_path / "study.db"), "--workers", "1"]

    main(command)
    study = read_study(tmp_path / "study.db")
    assert [cell.failure for cell in study.cells if cell.failure] == ['HTTP 409: {"error": "bad token [key]']
    assert sorted(voice.processed for voice in study.voices.values()) == [(), ("pitch",)]
    assert not any(b"pitch" in request.body for request in fake.requests)
    kept = b"".join(file.read_bytes() for file in tmp_path.iterdir()) + "".join(capfd.readouterr()).encode()
    assert not [key for key in keys.values() if key.encode() in kept]

    assert main(command) == 0
    assert [cell.transcript for cell in read_study(tmp_path / "study.db").cells] == ["hello"] * 4
    assert (len(fake.requests), len(second_fake.requests)) == (4, 5)


def test_a_wrong_key_stops_every_voice_of_its_engine_after_one_call(fake, second_fake, tmp_path, capfd):
    fake.reply({"message": "The security token is invalid."}, 403)
    plan = PLAN.format(speaker=fake.url, listener=second_fake.url).replace('"Amy"', '"Amy"\nconcurrency = 1')
    (tmp_path / "plan.toml").write_text(plan)
    assert main(["panel", "run", str(tmp_path / "plan.toml"), "--store", str(tmp_path / "study.db")]) == 2
    assert "the key was refused" in capfd.readouterr().err.splitlines()[-1]
    assert len(fake.requests) == len(read_study(tmp_path / "study.db").cells) == 1
