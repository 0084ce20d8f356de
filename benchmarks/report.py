"""The table, the misses and the slowest operations."""

MOST_GROWTH = 12  # work in proportion to the input gives 10, and the rest is room for noise
MOST_FLAT_GROWTH = 2
MOST_PYTHONS = 15
SLOWEST = 5
WIDTH = 39


def facts_of(row, python):
    facts = {"feature": row.case.feature, "interface": row.interface}
    if row.skipped:
        return facts | {"skipped": row.skipped, "misses": []}
    if row.failure:
        return facts | {"misses": [row.failure]}
    growth, most = row.tenfold / row.usual, MOST_FLAT_GROWTH if row.case.flat else MOST_GROWTH
    facts |= {"usual_ms": round(row.usual, 1), "tenfold_ms": round(row.tenfold, 1), "growth": round(growth, 1)}
    misses = [f"grows {growth:.1f}x, where its job allows {most}x"] if growth > most else []
    if row.case.housekeeping and row.interface == "command":
        facts["pythons"] = pythons = [round(taken / python, 1) for taken in (row.usual, row.tenfold)]
        misses += [f"takes {max(pythons)}x a bare Python, over {MOST_PYTHONS}x"] if max(pythons) > MOST_PYTHONS else []
    return facts | {"misses": misses}


def heading(python):
    return f"{'feature':{WIDTH}} interface      usual    tenfold  growth  x python ({python:.1f} ms)"


def line_of(facts):
    start = f"{facts['feature']:{WIDTH}} {facts['interface']:9}"
    if "skipped" in facts:
        return f"{start} skipped: {facts['skipped']}"
    if "growth" not in facts:
        return f"{start} {facts['misses'][0]}"
    pythons = "".join(f"{each:6.1f}" for each in facts.get("pythons", ()))
    return f"{start} {facts['usual_ms']:7,.0f} ms {facts['tenfold_ms']:7,.0f} ms {facts['growth']:6.1f}x{pythons}"


def ending(rows):
    misses = [f"  {_name(row)}: {miss}" for row in rows for miss in row["misses"]]
    timed = sorted((row for row in rows if "growth" in row), key=lambda row: row["tenfold_ms"], reverse=True)
    slowest = [f"  {_name(row)}: {row['tenfold_ms']:,.0f} ms" for row in timed[:SLOWEST]]
    return "\n".join(["\nMisses:" if misses else "\nNo misses.", *misses, "\nThe slowest, at tenfold:", *slowest])


def _name(row):
    return f"{row['feature']} ({row['interface']})"
