"""One of Firefox's models in ONNX Runtime: its own int8 weights, fused operators, and greedy search.

The encoder also makes the decoder's keys and values, a step carries the recurrent cells, and nothing is
normalised, since only the best token is wanted.
"""

import itertools
import math

import marian_file
import numpy as np
import onnx
import onnxruntime
import sentencepiece
import yaml

END, UNKNOWN = 0, 1
LONGEST = 512
FUSED = "com.microsoft"
BLOCK = 128


class Graph:
    """`product` names the runtime's int8 kernel: "u8s8", "u8u8" or "blocks"."""

    def __init__(self, items, heads, product):
        self.items, self.heads, self.product = items, heads, product
        self.nodes, self.constants, self.inputs = [], [], []
        self.names = map("v{}".format, itertools.count())

    def input(self, name, kind, *shape):
        element = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self.inputs.append(onnx.helper.make_tensor_value_info(name, element, shape))
        return name

    def named(self, value):
        if isinstance(value, str):
            return value
        self.constants.append(onnx.numpy_helper.from_array(np.ascontiguousarray(value), next(self.names)))
        return self.constants[-1].name

    def apply(self, operator, *inputs, results=1, **attributes):
        outputs = [next(self.names) for _ in range(results)]
        self.nodes.append(
            onnx.helper.make_node(operator, list(map(self.named, inputs)), outputs, **attributes)
        )
        return outputs if results > 1 else outputs[0]

    def values(self, name):
        return marian_file.values_of(name, self.items[name])

    def stored(self, name):
        """The file's own integers as [inputs, outputs], and each output's scale."""
        values = self.values(name).T if "Wemb" in name else self.values(name)
        divisor = np.frombuffer(self.items[name].data, "<f4", 1, values.size)
        return np.rint(values * divisor).astype(np.int8), np.repeat(1 / divisor, values.shape[1])

    def multiply(self, x, weights, scales, bias):
        if self.product == "u8s8":
            return self.apply("DynamicQuantizeMatMul", x, weights, scales, "", bias, domain=FUSED)
        unsigned = weights.view(np.uint8) ^ 128
        if self.product == "u8u8":
            return self.apply(
                "DynamicQuantizeMatMul", x, unsigned, scales, np.uint8([128]), bias, domain=FUSED
            )
        inputs, outputs = weights.shape
        operands = unsigned.T.reshape(outputs, -1, BLOCK), scales.repeat(inputs // BLOCK), "", "", bias
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        return self.apply("MatMulNBits", x, *operands, domain=FUSED, **shape)

    def linear(self, x, prefix, *letters):
        """One product for all the letters, and a result for each."""
        weights, scales = zip(*(self.stored(f"{prefix}W{letter}") for letter in letters), strict=True)
        biases = [
            self.values(f"{prefix}b{letter}")[0] if letter else np.zeros_like(scales[0]) for letter in letters
        ]
        joined = self.multiply(x, np.hstack(weights), np.hstack(scales), np.hstack(biases))
        return self.apply("Split", joined, axis=-1, results=len(letters)) if letters[1:] else joined

    def add_and_norm(self, x, change, prefix):
        gain, bias = (self.values(f"{prefix}_ln_{part}")[0] for part in ("scale", "bias"))
        return self.apply("SkipLayerNormalization", x, change, gain, bias, domain=FUSED, epsilon=1e-6)

    def attend(self, x, query, keys, values, visible, prefix):
        operands = query, keys, values, "", visible
        context = self.apply("MultiHeadAttention", *operands, domain=FUSED, num_heads=self.heads)
        return self.add_and_norm(x, self.linear(context, prefix, "o"), f"{prefix}Wo")

    def feed_forward(self, x, prefix):
        hidden = self.apply("Relu", self.linear(x, prefix, "1"))
        return self.add_and_norm(x, self.linear(hidden, prefix, "2"), f"{prefix}ffn")

    def by_heads(self, x):
        split = self.apply("Reshape", x, np.int64([0, 0, self.heads, -1]))
        return self.apply("Transpose", split, perm=[0, 2, 1, 3])

    def session(self, outputs, threads):
        results = [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        graph = onnx.helper.make_graph(self.nodes, "firefox", self.inputs, results, self.constants)
        versions = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid(FUSED, 1)]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
        # One session's threads must not spin while the other's, or the daemon, runs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        model = onnx.helper.make_model(graph, opset_imports=versions, ir_version=8)
        return onnxruntime.InferenceSession(model.SerializeToString(), options)


class Translator:
    def __init__(self, files, product, threads, batch):
        model, *vocabularies = files
        self.source, self.target = (sentencepiece.SentencePieceProcessor(model_proto=v) for v in vocabularies)
        items = marian_file.parse(model)
        self.settings = yaml.safe_load(marian_file.text_of(items[marian_file.SETTINGS]))
        self.width, self.layers = self.settings["dim-emb"], range(1, self.settings["dec-depth"] + 1)
        self.batch = batch
        half = self.width // 2
        angles = np.arange(4 * LONGEST)[:, None] * 10000 ** (-np.arange(half) / (half - 1))
        self.positions = np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)
        graphs = [Graph(items, self.settings["transformer-heads"], product) for _ in range(2)]
        self.encoder = graphs[0].session(self.build_encoder(graphs[0]), threads)
        self.decoder = graphs[1].session(self.build_step(graphs[1]), threads)
        self.memory_names = [f"{part}{layer}" for layer in self.layers for part in ("keys", "values")]
        self.cell_names = [f"cell{layer}" for layer in self.layers]

    def embedding_name(self, stack):
        return "Wemb" if self.settings["tied-embeddings-all"] else f"{stack}_Wemb"

    def embed(self, graph, stack, length):
        """The id -1 gives zeros, with which the decoder starts."""
        table = np.pad(graph.values(self.embedding_name(stack)) * math.sqrt(self.width), ((0, 1), (0, 0)))
        embedded = graph.apply("Gather", table, graph.input("ids", np.int64, "batch", length))
        return graph.apply("Add", embedded, graph.input("positions", np.float32, length, self.width))

    def mask(self, graph):
        return graph.input("visible", np.int32, "batch", "source") if self.batch > 1 else ""

    def build_encoder(self, graph):
        x, visible = self.embed(graph, "encoder", "source"), self.mask(graph)
        for layer in range(1, self.settings["enc-depth"] + 1):
            prefix = f"encoder_l{layer}_self_"
            x = graph.attend(x, *graph.linear(x, prefix, "q", "k", "v"), visible, prefix)
            x = graph.feed_forward(x, f"encoder_l{layer}_ffn_")
        memory = (graph.linear(x, f"decoder_l{layer}_context_", "k", "v") for layer in self.layers)
        return [graph.by_heads(part) for pair in memory for part in pair]

    def build_step(self, graph):
        x, visible, cells = self.embed(graph, "decoder", 1), self.mask(graph), []
        for layer in self.layers:
            prefix = f"decoder_l{layer}_rnn_"
            fresh, gate = graph.linear(x, prefix, "", "f")
            past = graph.apply("Sub", graph.input(f"cell{layer}", np.float32, "batch", 1, self.width), fresh)
            cells.append(graph.apply("Add", fresh, graph.apply("Mul", graph.apply("Sigmoid", gate), past)))
            x = graph.add_and_norm(x, graph.apply("Relu", cells[-1]), f"{prefix}ffn")
            prefix, shape = (
                f"decoder_l{layer}_context_",
                ("batch", graph.heads, "source", self.width // graph.heads),
            )
            memory = (graph.input(f"{part}{layer}", np.float32, *shape) for part in ("keys", "values"))
            x = graph.attend(x, graph.linear(x, prefix, "q"), *memory, visible, prefix)
            x = graph.feed_forward(x, f"decoder_l{layer}_ffn_")
        bias = graph.values("decoder_ff_logit_out_b")[0]
        bias[UNKNOWN] = -1e9
        return [graph.multiply(x, *graph.stored(self.embedding_name("decoder")), bias), *cells]

    def search(self, sources):
        lengths = np.array([len(source) for source in sources])
        longest = lengths.max()
        ids = np.int64([source + [END] * (longest - len(source)) for source in sources])
        rows = {"visible": np.int32(np.arange(longest) < lengths[:, None])} if self.batch > 1 else {}
        memory = self.encoder.run(None, rows | {"ids": ids, "positions": self.positions[:longest]})
        rows.update(zip(self.memory_names, memory, strict=True))
        rows.update((name, np.zeros((len(ids), 1, self.width), np.float32)) for name in self.cell_names)
        rows["ids"] = np.full((len(ids), 1), -1)
        written = [[] for _ in sources]
        live = written
        for step in range(min(3 * longest + 32, LONGEST)):
            logits, *cells = self.decoder.run(None, rows | {"positions": self.positions[step : step + 1]})
            rows.update(zip(self.cell_names, cells, strict=True))
            rows["ids"] = logits.argmax(-1)
            tokens = rows["ids"].ravel().tolist()
            for output, token in zip(live, tokens, strict=True):
                output.append(token)
            if END in tokens:
                kept = [at for at, token in enumerate(tokens) if token != END]
                if not kept:
                    break
                live, rows = [live[at] for at in kept], {name: value[kept] for name, value in rows.items()}
        return written

    def translate(self, lines):
        """In batches of like length."""
        sources = [[*self.source.encode(line), END] for line in lines]
        order = sorted(range(len(lines)), key=lambda at: len(sources[at]))
        texts = {}
        for first in range(0, len(order), self.batch):
            places = order[first : first + self.batch]
            outputs = self.search([sources[at] for at in places])
            texts.update(zip(places, map(self.target.decode, outputs), strict=True))
        return [texts[at] for at in range(len(lines))]
