"""Result files with chosen times, holding no more than the fields that every version writes."""

import json


def timing(seconds, spread=0.005, **more):
    low, high = seconds * (1 - spread), seconds * (1 + spread)
    return {"status": "ok", "seconds": seconds, "low": low, "high": high, "samples": [], **more}


def rounds(*medians):
    return timing(sorted(medians)[len(medians) // 2], rounds=list(medians))


def rivals(**implementations):
    """A timing with implementations, each a number of seconds or a whole record."""
    records = {n: t if isinstance(t, dict) else timing(t) for n, t in implementations.items()}
    name = min(records, key=lambda each: records[each].get("seconds", float("inf")))
    return {**records[name], "implementation": name, "implementations": records}


def not_ok(status, reason="planted"):
    return {"status": status, "reason": reason}


def case(name="matmul/f32/500", checksum=None, **timings):
    """A timing is a number of seconds or a whole record; gpu_plain stands for gpu-plain."""
    workload, precision, size = name.split("/")[:3]
    records = {
        kind.replace("_", "-"): each if isinstance(each, dict) else timing(each)
        for kind, each in timings.items()
    }
    record = {"id": name, "workload": workload, "size": size, "precision": precision}
    return {**record, **({"checksum": checksum} if checksum else {}), "timings": records}


def run(*cases, complete=True, warnings=(), **machine):
    machine = {"cpu": "Some CPU", "gpu": "Some GPU", **machine}
    record = {"schema": 1, "complete": complete, "machine": machine, "warnings": list(warnings)}
    return {**record, "cases": list(cases)}


def save(program, name, content):
    (program.folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return name


def verdicts(done):
    rows = json.loads(done.stdout)["verdicts"]
    labels = ["/".join(filter(None, (row["timing"], row["implementation"]))) for row in rows]
    return {f"{row['id']}:{label}": row["verdict"] for row, label in zip(rows, labels, strict=True)}
