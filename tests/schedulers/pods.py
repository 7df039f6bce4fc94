"""A stand-in for Kubernetes' API on loopback, which runs each job's command as a pod would.

A pod here is a process in an empty folder of its own. No image, volume or limit is real.
"""

import json
import os
import re
import subprocess
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import yaml


class Pods(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Requests)
        self.folder, self.jobs, self.processes = folder, {}, {}
        # Snakemake installs the storage plugin in each pod. This environment has it already.
        (folder / "bin").mkdir(parents=True)
        (folder / "bin/pip").write_text("#!/bin/sh\n")
        (folder / "bin/pip").chmod(0o755)

    def write_config(self, path):
        config = {
            "clusters": [
                {"name": "mock", "cluster": {"server": f"http://127.0.0.1:{self.server_port}"}}
            ],
            "users": [{"name": "mock", "user": {}}],
            "contexts": [{"name": "mock", "context": {"cluster": "mock", "user": "mock"}}],
            "current-context": "mock",
        }
        path.write_text(yaml.safe_dump(config))

    def start(self, job):
        name, (container,) = job["metadata"]["name"], job["spec"]["template"]["spec"]["containers"]
        self.jobs[name] = job
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [*container["command"], *container["args"]],
                cwd=tempfile.mkdtemp(dir=self.folder),
                env=os.environ | {"PATH": f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}"},
                stdout=log,
                stderr=log,
            )

    def status(self, name):
        code = self.processes[name].poll()
        return {"active" if code is None else "failed" if code else "succeeded": 1}


class Requests(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if urlsplit(self.path).path.endswith("/jobs"):
            self.server.start(body)
        self.reply(body)

    def do_GET(self):
        if job := re.search(r"/jobs/([^/]+)/status", self.path):
            self.reply({"status": self.server.status(job[1])})
        else:
            self.reply({"items": []})

    def do_DELETE(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.reply({})

    def reply(self, body):
        content = json.dumps(body).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
