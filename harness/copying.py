"""Copies of the profiles that are kept from the change feed, while writers and kills go on."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from harness.cheap import clip
from harness.server import ASYNC, shots, unique, until

WRITERS = 8
SUBJECTS = 40  # of a run: few enough for writers to meet, and enough for a missed entry to show
CUT_OFF = (httpx.TransportError, RuntimeError)  # the second: a closed client


class Copy:
    """One domain's profiles by uid, as a backend would keep them."""

    def __init__(self, server, domain=None):
        self.server, self.domain = server, domain
        self.cursor = server.get("/v1/changes", cursor="latest")["next_cursor"]
        self.profiles = self.exported()

    def exported(self):
        query = {"domain": self.domain} if self.domain else {}
        try:
            return {each["uid"]: each for each in self.server.export("subjects", **query)}
        except httpx.HTTPStatusError as error:
            assert error.response.json()["code"] == "domain_not_ready"
            return {}  # until the feed tells of the domain's next version

    def follow(self):
        """Apply one page, and say whether there is more. Cut off, it is safe to repeat."""
        page = self.server.get("/v1/changes", cursor=self.cursor, limit=20)
        changes = page["items"]
        names = [each["subject"] for each in changes if each["subject"]]
        if any(
            each["type"] == "model.activated" or (self.domain and each["domain"] == self.domain)
            for each in changes
        ):
            self.profiles = self.exported()
        elif names:
            query = {"ids": names, "domain": self.domain}
            found = self.server.http.post("/v1/subjects:lookup", json=query)
            if found.status_code != 409:  # as above
                self.profiles |= {each["uid"]: each for each in found.json()["items"]}
        for each in changes:
            if each["type"] == "subject.erased":
                self.profiles.pop(each["uid"], None)
        self.cursor = page["next_cursor"]
        return page["has_more"]

    def differences(self):
        while self.follow():
            pass
        exported = self.exported()
        return [
            uid for uid in exported | self.profiles if exported.get(uid) != self.profiles.get(uid)
        ]


class Churn:
    """Writers post, delete, erase and switch versions on a server that may read from `folder`."""

    def __init__(self, server, folder):
        self.server, self.domain, self._folder = server, unique(), folder
        self._up, self._stop, self.requests = threading.Event(), threading.Event(), 0
        for person in range(100):
            (folder / f"{person}.mp4").write_bytes(clip(person))
        server.fit(self.domain, **shots(range(100, 104)))
        # Writers post these files too, so that some erasures withdraw a version.
        server.fit(self.domain, **shots(range(10), shift=0), add=True)

    def run(self, seed, requests, kills=1):
        """The uids in which the base model's copy or the domain's differs from an export."""
        copies, stem = [Copy(self.server), Copy(self.server, self.domain)], unique()
        dice = [random.Random(seed * WRITERS + number) for number in range(WRITERS)]
        tasks = [(self._write, each, stem) for each in dice] + [(each.follow,) for each in copies]
        self._stop.clear()
        self._up.set()
        with ThreadPoolExecutor(len(tasks)) as threads:
            running = [threads.submit(self._repeat, *task) for task in tasks]
            try:
                for turn in range(kills + 1):
                    if turn:
                        self._up.clear()
                        self.server.kill()
                        self.server.start()
                        self._up.set()
                    self._let_pass(requests // (kills + 1), running)
            finally:
                self._stop.set()
                self._up.set()
        for task in running:
            task.result()
        until(lambda: self.server.settled(self.domain)["state"] == "ready")
        self.server.idle()
        assert any(each["id"].startswith(stem) for each in copies[0].exported().values())
        return [uid for each in copies for uid in each.differences()]

    def _let_pass(self, requests, running):
        enough = self.requests + requests
        until(lambda: self.requests >= enough or any(task.done() for task in running), 300)

    def _repeat(self, act, *arguments):
        while self._up.wait() and not self._stop.wait(0.02):
            with suppress(*CUT_OFF):
                act(*arguments)

    def _write(self, dice, stem):
        server, subject = self.server, f"{stem}-{dice.randrange(SUBJECTS)}"
        fields = {"subject": subject} | ({"domain": self.domain} if dice.random() < 0.3 else {})
        act = dice.choices(("upload", "batch", "delete", "erase", "switch"), (9, 4, 3, 3, 0.5))[0]
        if act == "upload":
            reply = server.post_clip(
                clip(dice.randrange(100)), dice.choice([None, ASYNC]), **fields
            )
        elif act == "batch":
            sources = [(self._folder / f"{n}.mp4").as_uri() for n in dice.sample(range(100), 2)]
            items = [{"source": source, **fields} for source in sources]
            reply = server.http.post("/v1/predictions:batch", json={"items": items})
        elif act == "delete":
            held = server.get("/v1/predictions", subject=subject)["items"] or [{"id": "none"}]
            reply = server.http.delete(f"/v1/predictions/{dice.choice(held)['id']}")
        elif act == "erase":
            reply = server.http.delete(f"/v1/subjects/{subject}")
        else:
            path = f"/v1/domains/{self.domain}"
            version = dice.choice(server.get(path)["versions"])["version"]
            reply = server.http.put(f"{path}/active-version", json={"version": version})
        assert reply.is_success or reply.status_code in (404, 409, 429), reply.text
        self.requests += 1
