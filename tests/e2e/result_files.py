"""Result files with invented figures, for the tests of what reads them."""

import made_up

PAPER_SIZES = {
    "matmul": [500, 800, 1000, 3000, 5000],
    "fft": [8192, 32768, 131072, 524288, 1048576],
    "svm-train": [3000, 5000, 8000, 10000, 30000],
    "svm-predict": [2000, 4000, 6000, 8000, 10000],
}


def timing(seconds, spread=0.01, **more):
    no_interval = {} if spread else {"low": None, "high": None}
    return made_up.timing(seconds, spread or 0, **{"error": 2e-7, **no_interval, **more})


def case(workload, size, precision="f32", parameters=None, **timings):
    """Each timing is a number of seconds or a whole record; gpu_plain stands for gpu-plain."""
    records = {
        name.replace("_", "-"): dict(value) if isinstance(value, dict) else timing(value)
        for name, value in timings.items()
    }
    for name, record in records.items():
        cpu = records.get("cpu", {})
        if name != "cpu" and record["status"] == cpu.get("status") == "ok":
            baseline = record.get("cpu_seconds", {}).get("value", cpu["seconds"])
            ends = {"value": "seconds", "low": "high", "high": "low"}
            record["speedup"] = {
                end: record[of] and baseline / record[of] for end, of in ends.items()
            }
    identity = "/".join(filter(None, [workload, precision, str(size), parameters]))
    fields = {"workload": workload, "size": str(size), "precision": precision}
    return {"id": identity, **fields, "timings": records}


def result(cases, machine=None, **more):
    machine = {"cpu": "Test CPU", "gpu": "Test GPU", **(machine or {})}
    return {**made_up.run(*cases), "machine": machine, **more}


def paper(timings_of):
    """`timings_of(workload, row)` gives the timings at each of the paper's sizes."""
    cases = [
        case(workload, size, **timings_of(workload, row))
        for workload, sizes in PAPER_SIZES.items()
        for row, size in enumerate(sizes)
    ]
    return result(cases, suite="paper")


def save(program, content, name="run.json"):
    return made_up.save(program, name, content)


def rendered(program, content, form="table"):
    return program("report", save(program, content), "--format", form).stdout


def prose(program, content):
    """The text table, with single spaces between its words."""
    return " ".join(rendered(program, content).split())


def every_timing(cpu, gpu):
    phases = {"allocate": gpu / 4, "upload": gpu, "compute": gpu / 2, "download": gpu / 4}
    return {
        "cpu": timing(cpu, threads=12, gflops=3030),
        "gpu": timing(gpu, gflops=30500),
        "gpu_plain": timing(2 * gpu, phases=phases),
        "gpu_pinned": 0.75 * gpu,
        "gpu_resident": gpu / 2,
        "gpu_first": timing(0.5, spread=None, cpu_seconds={"value": cpu}),
    }


def whole_paper():
    return paper(lambda _, row: every_timing(0.001 * 3**row, 0.002 * 1.5**row))


def fastest_of(**implementations):
    """A timing with these implementations, each a number of seconds or a whole record."""
    records = {
        name: dict(each) if isinstance(each, dict) else timing(each)
        for name, each in implementations.items()
    }
    passed = [name for name, each in records.items() if each["status"] == "ok"]
    winner = min(passed, key=lambda name: records[name]["seconds"])
    whole = {**records[winner], "implementation": winner, "implementations": records}
    del records[winner]["samples"]
    return whole


def own_workload(name="stencil", title="Heat stencil", metric="residual", kernel="tiled"):
    """A run of which gpubench knows neither the workload, nor its metrics, nor every timing."""

    def on_card(seconds, **more):
        best = timing(seconds, quality={metric: 0.25, "undescribed": 1234.5}, **more)
        wrong = {"status": "wrong", "reason": "out[7] is 1, not 2", "error": 0.5}
        return fastest_of(**{"naive": 3 * seconds, kernel: best, "sloppy": wrong})

    def at(size):
        loop = timing(size * 9e-6, error=None, reference=True)
        vectors = timing(size * 6e-6, peak_share=0.62, limited_by="arithmetic", threads=8)
        resident = on_card(size * 1e-7, peak_share=0.83, limited_by="memory")
        timings = {"cpu": fastest_of(loop=loop, vectors=vectors), "gpu": on_card(size * 2e-6)}
        return case(name, size, **timings, gpu_resident=resident, gpu_graph=size * 4e-7)

    metrics = {metric: {"label": f"The {metric}", "format": "percent", "headline": True}}
    described = {name: {"title": title, "size_label": "cells", "metrics": metrics}}
    return result([at(1000), at(4000)], workloads=described)
