"""The benchmark's results as Markdown tables and as a plot."""

from statistics import geometric_mean, median

TITLES = {
    "t5": "t5-small",
    "avx2": "t5-small, both held to AVX2",
    "marian": "Generated Marian of OPUS-MT's size, 32 tokens out",
}


def ratio(row):
    return median(row["ours"]) / median(row["peer"])


def with_spread(speeds):
    return f"{median(speeds):,.0f} ±{50 * (max(speeds) - min(speeds)) / median(speeds):.0f}%"


def table(header, rows):
    return "\n".join("| " + " | ".join(cells) + " |" for cells in [header, ["---"] * len(header), *rows])


def race_row(row):
    return [
        row["cell"],
        str(row["lines"]),
        with_spread(row["ours"]),
        with_spread(row["peer"]),
        f"**{ratio(row):.2f}**",
        f"{median(row['ours']) / row['limit']:.0%}",
        "{:.0f} / {:.0f}".format(*row["megabytes"]),
        "{:.1f} / {:.1f}".format(*row["bleu"]) if row["bleu"] else "",
        row["settings"],
    ]


def firefox_table(rows):
    header = [
        "Clients",
        "Lines",
        "Engine",
        "Tokens a second",
        "Bare over it",
        "chrF with bare",
        "Its best settings",
    ]
    bare = {row["clients"]: median(row["speeds"]) for row in rows if row["engine"] == rows[0]["engine"]}
    return table(
        header,
        (
            [
                str(row["clients"]),
                str(row["lines"]),
                row["engine"],
                with_spread(row["speeds"]),
                f"**{bare[row['clients']] / median(row['speeds']):.2f}**",
                f"{row['agreement']:.1f}",
                row["settings"],
            ]
            for row in sorted(rows, key=lambda row: (row["clients"], row["engine"][0] != "S"))
        ),
    )


def wide_table(rows):
    plain = rows[0][3]
    return table(
        ["Interface", "Feature", "One line, ms", "Many: ms a line", "Over the first row"],
        (
            [*names, f"{1000 * one:.1f}", f"{1000 * many:.2f}", f"{many / plain:.2f}"]
            for *names, one, many in rows
        ),
    )


def serial_table(rows):
    """Amdahl's law: one thread, or one lock, is full at the inverse of its share."""

    def binding(share):
        return f"{share:.1%}: {1 / share:.0f} cores" if share else "no sample"

    return table(
        ["Load", "Samples", "Event thread", "Scheduler"],
        ([name, str(samples), binding(event), binding(lock)] for name, samples, event, lock in rows),
    )


OTHER_TABLES = {
    "firefox": ("Firefox's model", firefox_table),
    "wide": ("Every feature", wide_table),
    "serial": ("Serial shares", serial_table),
}


def markdown(results):
    header = [
        "Cell",
        "Lines",
        "Searchlight",
        "CTranslate2",
        "Ratio",
        "Of limit",
        "Peak MB",
        "BLEU",
        "Its best settings",
    ]
    parts = [results["machine"]]
    for name, title in TITLES.items():
        if rows := results.get(name):
            mean = geometric_mean(map(ratio, rows))
            parts += [
                f"### {title}",
                table(header, map(race_row, rows)),
                f"Geometric mean of the ratios: **{mean:.2f}**.",
            ]
    if costs := results.get("costs"):
        parts += [
            "### Costs",
            table(["Measure", "Result"], [[name, f"{value:.3g}"] for name, value in costs.items()]),
        ]
    for name, (title, draw) in OTHER_TABLES.items():
        if rows := results.get(name):
            parts += [f"### {title}", draw(rows)]
    return "\n\n".join(parts)


def plot(rows, path):
    import matplotlib

    matplotlib.use("Agg")
    import matplotlib.pyplot as pyplot

    figure, axes = pyplot.subplots(figsize=(8, 4.4), layout="constrained")
    for side, label, colour, shift in (
        ("ours", "Searchlight, over HTTP", "#0072b2", -0.2),
        ("peer", "CTranslate2, in process", "#b0b0b0", 0.2),
    ):
        speeds = [median(row[side]) for row in rows]
        spread = [
            [median(row[side]) - min(row[side]) for row in rows],
            [max(row[side]) - median(row[side]) for row in rows],
        ]
        bars = axes.barh(
            [at + shift for at in range(len(rows))], speeds, 0.4, xerr=spread, label=label, color=colour
        )
        if side == "ours":
            axes.bar_label(bars, [f"{ratio(row):.1f}×" for row in rows], padding=4)
    axes.set_yticks(range(len(rows)), [row["cell"] for row in rows])
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set_xlabel("target tokens a second: t5-small, English to German news")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper right")
    figure.savefig(path, dpi=110)
