"""measure.py ROUNDS COMMANDS: the least time and memory that each command takes. See programs.mjs.

It is in Python because Node cannot ask for a child's CPU time. A child's peak memory is never
counted below this script's own, about 9 MiB.
"""

import json
import os
import sys
import time

SILENT = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
MEMORY_UNIT = 1 if sys.platform == "darwin" else 1024


def run(command, good):
    start = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ, file_actions=SILENT)
    _, status, usage = os.wait4(child, 0)
    wall = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) not in good:
        return None

    cpu = usage.ru_utime + usage.ru_stime
    return {"cpu": cpu, "wall": wall, "bytes": usage.ru_maxrss * MEMORY_UNIT}


def best(runs):
    return {key: min(run[key] for run in runs) for key in runs[0]} if all(runs) else None


commands = json.loads(sys.argv[2])
rounds = [[run(**command) for command in commands] for _ in range(int(sys.argv[1]))]
print(json.dumps([best(runs) for runs in zip(*rounds)]))
