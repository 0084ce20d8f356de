"""A handler and a source for testing the daemon's engine. Each leaves its tracks in the workspace."""

import os


def track(daemon, line):
    with open(daemon.settings.workspace / "tracks", "a") as tracks:
        tracks.write(f"{line}\n")


def handle(daemon, job, cancel):
    track(daemon, job.id)
    match job.payload:
        case {"fail": reason}:
            raise RuntimeError(reason)
        case {"crash": True}:
            os._exit(9)
        case {"wait": topic}:
            return daemon.wait_for(topic, job.payload.get("seconds", 100), cancel)
        case {"sleep": seconds}:
            cancel.sleep(seconds)
        case {"signal": topic, "value": value}:
            daemon.signal(topic, value)
        case {"stop": lane}:
            daemon.stop_lane(lane)
        case {"note": key, "value": value}:
            before = daemon.notes.get(key)
            daemon.notes.put(key, value)
            return before
    return job.payload


def run(daemon, stop):
    if not daemon.notes.get("has failed"):
        daemon.notes.put("has failed", "yes")
        raise RuntimeError("the first try fails")
    with daemon.leading("errands", stop) as over:
        over.sleep(1000)
