"""Lets a run on Kubernetes outlive a failed pod."""

from typing import Any


def survive_failed_pods() -> None:
    """Mend the way that the executor plugin, up to 0.5.1 at least, reads a failed pod's log.

    It asks for the container's previous run, though its pods never restart. The API refuses, as it
    does for an evicted pod's log, and the plugin then ends the whole run instead of that job.
    """
    from kubernetes.client import ApiException, CoreV1Api

    read = CoreV1Api.read_namespaced_pod_log

    def read_own(*args: Any, **options: Any) -> Any:
        try:
            return read(*args, **options | {"previous": False})
        except ApiException as error:
            return f"The pod's log cannot be read: {error}"

    CoreV1Api.read_namespaced_pod_log = read_own
