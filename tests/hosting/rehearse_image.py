"""Follows the Dockerfile without Docker: `python -m tests.hosting.rehearse_image`, as root.

Its own steps run in an empty environment, with its folders moved under a temporary one and Debian's
Python 3.11 in place of the base image's. Then its command is started as its user, with no
network but loopback, and is checked and stopped. It needs Linux and a package index.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from heatdash.catalog import DEFAULT
from tests.browser import ROOT
from tests.hosting.client import PASSWORD, eventually
from tests.hosting.servers import started

_FOLDERS = re.compile(r"(?<![\w./])(/src|/opt/heatdash|/app|/data|/var/cache/heatdash)\b")
_PORT = 8050


def instructions(root):
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    return [_FOLDERS.sub(rf"{root}\1", line).split(None, 1) for line in lines]


def follow(root, *, building):
    """Returns how the image would be run. Only with `building` is any step carried out."""
    if not (root / "python").exists():
        (root / "python").symlink_to("/usr/bin/python3.11")
    index = {key: value for key, value in os.environ.items() if re.match("PIP_|SSL_", key)}
    for word, rest in instructions(root):
        if word == "FROM":
            env = {"PATH": f"{root}:/usr/bin:/bin", "HOME": str(root)}
            image = {"env": env, "cwd": root, "user": 0}
        elif word == "ENV":
            env |= dict(one.split("=", 1) for one in rest.replace("$PATH", env["PATH"]).split())
        elif word == "USER":
            image["user"] = int(rest)
        elif word == "WORKDIR":
            image["cwd"] = Path(rest)
            Path(rest).mkdir(exist_ok=True)
        elif word in ("CMD", "HEALTHCHECK"):
            image[word] = json.loads(rest[rest.index("[") :])
        elif word == "COPY" and building and not rest.startswith("--from"):
            _copy(rest.split(), image["cwd"])
        elif word == "RUN" and building:
            print("RUN", rest, flush=True)
            if uid := re.match(r"useradd --uid (\d+)", rest):  # this machine gets no new account
                rest = re.sub("(-[og]) heatdash", rf"\1 {uid[1]}", rest.partition("&&")[2])
            options = as_user(image) | {"env": env | ({} if image["user"] else index)}
            subprocess.run(["sh", "-c", rest], check=True, stdout=subprocess.DEVNULL, **options)
    return image


def as_user(image):
    return {"cwd": image["cwd"], "user": image["user"], "group": image["user"], "extra_groups": []}


def _copy(words, folder):
    *sources, target = words
    for source in sources:
        if (ROOT / source).is_dir():
            ignored = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / source, folder / target, ignore=ignored, dirs_exist_ok=True)
        else:
            shutil.copy(ROOT / source, folder / target)


def check(root):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    image = follow(root, building=False)
    clean = ["env", "-i", *(f"{key}={value}" for key, value in image["env"].items())]
    kernels = Path(image["env"]["NUMBA_CACHE_DIR"])
    compiled, start = set(kernels.rglob("*.nbc")), time.monotonic()
    with started([*clean, *image["CMD"]], _PORT, **as_user(image)) as server:
        subprocess.run([*clean, *image["HEALTHCHECK"]], check=True, **as_user(image))
        print(
            f"healthy after {time.monotonic() - start:.1f} s, as user {server.process.uids().real}"
        )
        client = server.client()
        assert client.get("_dash-layout").status_code == 401
        link = eventually(lambda: re.search(r"join\?code=\w+", server.log.read_text()))[0]
        assert client.submit(link, name="ana", password=PASSWORD, again=PASSWORD).ok
        view = {"study": DEFAULT, "f.pipe": "Brass", "f.label": "Mouth"}
        for panel in ("explore.mds", "compare.test", "strategies.vbhem"):
            result = client.panel(panel, view, seconds=600)
            assert result.get("figure") or result.get("table"), result
        assert client.get(f"stimulus?study={DEFAULT}&name=brass-mouth-bowl").ok
        assert client.get("assets/js/main.mjs").ok
        late = sorted(path.name for path in set(kernels.rglob("*.nbc")) - compiled)
        print(f"{len(compiled)} kernels were compiled in the build; compiled later: {late}")
        start = time.monotonic()
        server.process.terminate()
        assert server.process.wait(10) == 0 and not late
        print(f"stopped cleanly in {time.monotonic() - start:.1f} s")


if __name__ == "__main__":
    if sys.argv[1:]:
        check(Path(sys.argv[1]))
    else:
        with TemporaryDirectory() as folder:
            Path(folder).chmod(0o755)
            follow(Path(folder), building=True)
            again = [sys.executable, "-m", __spec__.name, folder]
            subprocess.run(["unshare", "--net", *again], check=True, cwd=ROOT)
