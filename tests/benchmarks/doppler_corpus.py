"""The simulated sentences behind the Doppler figures, recorded through the real recorder."""

import random
import time
from contextlib import closing

from sorilab.corpus.subjects import subject_called
from sorilab.recording.profiles import RIGS
from sorilab.recording.recorder import Recorder
from sorilab.recording.sessions import new_session
from sorilab_devices.capture.handle import Capture
from sorilab_projects.records.prompts import Prompt
from tests.benchmarks.corpora import kept

# Voice, millimetres that the head is out of place, and sentences.
SESSIONS = (("ara", 0, 110), ("dae", 0, 110), ("ara", 1.5, 100), ("ara", -2.5, 15), ("cora", 1, 15))
TRAINING_SESSIONS = ("ara_s1", "dae_s1", "ara_s2")
"""The other two hold an unseen session and an unseen subject."""
RECORDED = sum(count for *_, count in SESSIONS)
WHO = "Tom,Ruth,Jack,Meg,Bob,Sue,Vic,Pam,Zoe,Chad,Lee,Fay,Noel,Kim,Joy,Seth,Doug,Shawn,Will,Hugh"
DID = "found,sold,washed,moved,kept,chose,threw,bought,hid,fixed,drew,packed,made,took,saw,lost,got,shook"
WHAT_KIND = "blue,warm,thin,fresh,big,soft,plain,rough,green,cheap,round,damp,small,wide,dark,smooth,new,five"
WHAT = "boats,shoes,maps,cups,keys,fish,rope,jam,bread,toys,wool,vans,chairs,mugs,leaves,soap,pies,thread"
POLL_S = 0.005


def sentences(count):
    """Different four-word sentences, which between them hold most sounds of English."""
    rng, found = random.Random(0), {}
    while len(found) < count:
        found[" ".join(rng.choice(words.split(",")) for words in (WHO, DID, WHAT_KIND, WHAT)) + "."] = None
    return list(found)


def record_session(project, voice, head_mm, texts, seed):
    options = {"voice": voice, "head_mm": head_mm, "seed": seed, "speed": 10}
    rig = RIGS.find("paper").replace(device="simulated", options=options, pre_roll_s=0.1)
    with closing(Capture(project.root, rig)) as capture:
        while capture.opened is None and not capture.failure:
            time.sleep(POLL_S)
            capture.poll()
        capture.require_open()
        session = new_session(project, subject_called(project, voice), rig)
        with closing(Recorder(project, session, capture)) as recorder:
            recorder.aligner.skip("Simulated.", None, ())
            for number, text in enumerate(texts, 1):
                recorder.start(Prompt(f"{number:03}", text), seconds=1.2 + 0.055 * len(text))
                while recorder.take:
                    time.sleep(POLL_S)
                    recorder.poll()


def corpus():
    def fill(project):
        texts = iter(sentences(RECORDED))
        for seed, (voice, head_mm, count) in enumerate(SESSIONS):
            record_session(project, voice, head_mm, [next(texts) for _ in range(count)], seed)

    return kept("doppler", fill)
