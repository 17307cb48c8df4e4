"""What attention, alignment, documents and start-up cost, on t5-small in float32."""

import statistics
import threading
import time

from contestants import CORES, LONGEST, Cell, peak_megabytes, request, run_daemon, start_daemon, translation
from load import drive
from race import spread_over

SHORT = {"text": "The red car is parked outside.", "target_lang": "de"}
SEVEN_CAPTURES = {
    "include": ["scores", "weights", "entropy", "query", "context", "contributions", "decoder_weights"]
}


def seconds_of(daemon, route, requests):
    seconds, exchanges = drive(daemon.port, route, requests)
    for each in exchanges:
        each.json()
    return seconds


def alternate(runs, *measures):
    """The median of each measure, taken in turn after one round to warm up."""
    rounds = [[measure() for measure in measures] for _ in range(runs + 1)][1:]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def transformers_timer(model, lines):
    import torch
    import transformers

    torch.set_num_threads(CORES)
    tokenizer = transformers.AutoTokenizer.from_pretrained(model.folder)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(model.folder, attn_implementation="eager")

    def measure():
        start = time.perf_counter()
        for line in lines:
            inputs = tokenizer(model.prompt + line, return_tensors="pt")
            network.generate(
                **inputs, max_new_tokens=LONGEST, output_attentions=True, return_dict_in_generate=True
            )
        return time.perf_counter() - start

    return measure


def attention_costs(options, model, daemon):
    lines = [source for source, _ in spread_over(options.pairs, round(12 * options.scale))]
    bare = [translation(model, line) for line in lines]
    weighed = [request(model, line) | {"include": ["weights"]} for line in lines]
    aligned = [fields | {"alignment": True} for fields in bare]
    reviewed = [fields | {"review": True} for fields in aligned]
    without, with_weights, with_alignment, with_review = alternate(
        2 * options.runs,
        lambda: seconds_of(daemon, "translate", bare),
        lambda: seconds_of(daemon, "attention", weighed),
        lambda: seconds_of(daemon, "translate", aligned),
        lambda: seconds_of(daemon, "translate", reviewed),
    )
    ours, theirs = alternate(
        options.runs,
        lambda: seconds_of(daemon, "attention", weighed[::3]),
        transformers_timer(model, lines[::3]),
    )
    return {
        "Speed with every head's weights, over transformers with `output_attentions`": theirs / ours,
        "Time with every head's weights as JSON, over time without": with_weights / without,
        "Time with the default alignment, over time without": with_alignment / without,
        "Time with a review too, over time with the alignment": with_review / with_alignment,
    }


def capture_costs(options, model):
    """In int8 and under load, where the model's own share is least."""
    lines = [source for source, _ in spread_over(options.pairs, max(round(96 * options.scale), 1))]

    def timer(route, requests):
        def measure():
            seconds, exchanges = drive(daemon.port, route, requests, 32, keep_chunks=False)
            assert all(each.reply.startswith(b"HTTP/1.1 200") for each in exchanges)
            return seconds

        return measure

    with start_daemon(model, "int8") as daemon:
        bare, captured = alternate(
            options.runs,
            timer("translate", [translation(model, line) for line in lines]),
            timer("attention", [request(model, line) | SEVEN_CAPTURES for line in lines]),
        )
    return {"Time with seven captures as JSON, over time without: int8, 32 clients": captured / bare}


def percentile_99(exchanges):
    return statistics.quantiles([each.seconds for each in exchanges], n=100, method="inclusive")[98]


def document(options, sentences):
    lines = [source for source, _ in spread_over(options.pairs, sentences)]
    return {"text": "\n".join(lines), "target_lang": "de", "matrix": False}


def document_costs(options, daemon):
    idle = drive(daemon.port, "translate", [SHORT] * 200)[1]
    long_job = threading.Thread(target=seconds_of, args=(daemon, "translate", [document(options, 2000)]))
    long_job.start()
    beside = []
    while long_job.is_alive():
        beside += drive(daemon.port, "translate", [SHORT])[1]
        time.sleep(0.1)
    short = document(options, 40)
    tenfold = short | {"text": "\n".join([short["text"]] * 10)}
    return {
        "A short request's 99th percentile beside a 2,000-line document, over idle": percentile_99(beside)
        / percentile_99(idle),
        "Time for a document ten times as long, over the original": seconds_of(daemon, "translate", [tenfold])
        / seconds_of(daemon, "translate", [short]),
    }


def serving_costs(options, model):
    lines = [source for source, _ in spread_over(options.pairs, 128)]
    start = time.perf_counter()
    with start_daemon(model) as daemon:
        ready = time.perf_counter() - start
        one, many = (
            run_daemon(daemon, model, Cell("float32", clients, 1), lines).speed for clients in (1, 32)
        )
        run_daemon(daemon, model, Cell("float32", 32, 4), lines[:64])
        return {
            "Seconds from start to ready": ready,
            "Throughput of 32 greedy clients, over one": many / one,
            "Peak resident MB with 32 clients, greedy and at beam 4": peak_megabytes(daemon.process),
        }


def measure_costs(options, model):
    costs = serving_costs(options, model)
    with start_daemon(model) as daemon:
        return costs | attention_costs(options, model, daemon) | document_costs(options, daemon)
