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
