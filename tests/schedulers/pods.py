"""A stand-in for Kubernetes' API on loopback, which runs each job's command as a pod would.

A pod here is a process in an empty folder of its own. No image, volume or limit is real.
"""

import json
import os
import re
import subprocess
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml


class Pods(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Requests)
        self.folder, self.jobs, self.processes = folder, {}, {}
        #: How many of the next pods crash.
        self.crashes = 0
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
        command = [*container["command"], *container["args"]]
        if self.crashes:
            command, self.crashes = ["sh", "-c", "echo It crashed.; exit 1"], self.crashes - 1
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                command,
                cwd=tempfile.mkdtemp(dir=self.folder),
                env=os.environ | {"PATH": f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}"},
                stdout=log,
                stderr=log,
            )

    def status(self, name):
        code = self.processes[name].poll()
        return {"active" if code is None else "failed" if code else "succeeded": 1}

    def pod(self, name):
        """It has its job's name."""
        code = self.processes[name].poll()
        state = {"running": {}} if code is None else {"terminated": {"exitCode": code}}
        container = {"name": "snakemake", "image": "", "imageID": "", "ready": False}
        statuses = [container | {"restartCount": 0, "state": state}]
        return {"metadata": {"name": name}, "status": {"containerStatuses": statuses}}


class Requests(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if urlsplit(self.path).path.endswith("/jobs"):
            self.server.start(body)
        self.reply(body)

    def do_GET(self):
        if job := re.search(r"/jobs/([^/]+)/status", self.path):
            self.reply({"status": self.server.status(job[1])})
        elif job := re.search(r"job-name=([\w-]+)", unquote(self.path)):
            self.reply({"items": [self.server.pod(job[1])]})
        elif pod := re.search(r"/pods/([^/]+)/log", self.path):
            # A container that never restarted has no previous run.
            if "previous=true" in self.path.lower():
                self.reply({"kind": "Status", "reason": "BadRequest"}, 400)
            else:
                self.reply((self.server.folder / f"{pod[1]}.log").read_text())
        else:
            self.reply({"items": []})

    def do_DELETE(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.reply({})

    def reply(self, body, status=200):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
