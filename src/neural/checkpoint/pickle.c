#include "neural/checkpoint/pickle.h"

#include "base/numbers.h"

/* The names are those of Python's pickletools. */
enum {
    MARK = '(',
    EMPTY_TUPLE = ')',
    STOP = '.',
    BINFLOAT = 'G',
    BININT = 'J',
    BININT1 = 'K',
    BININT2 = 'M',
    NONE = 'N',
    BINPERSID = 'Q',
    REDUCE = 'R',
    BINSTRING = 'T',
    SHORT_BINSTRING = 'U',
    BINUNICODE = 'X',
    EMPTY_LIST = ']',
    APPEND = 'a',
    BUILD = 'b',
    GLOBAL = 'c',
    APPENDS = 'e',
    BINGET = 'h',
    INST = 'i',
    LONG_BINGET = 'j',
    BINPUT = 'q',
    LONG_BINPUT = 'r',
    SETITEM = 's',
    TUPLE = 't',
    SETITEMS = 'u',
    EMPTY_DICT = '}',
    PROTO = 0x80,
    TUPLE1 = 0x85,
    TUPLE2 = 0x86,
    TUPLE3 = 0x87,
    NEWTRUE = 0x88,
    NEWFALSE = 0x89,
    LONG1 = 0x8a,
    SHORT_BINUNICODE = 0x8c,
    STACK_GLOBAL = 0x93,
    MEMOIZE = 0x94,
    FRAME = 0x95,
};

/* A failure sticks, and the helpers then give harmless values, so that each opcode is one expression. */
typedef struct {
    sl_pickle *pickle;
    sl_py stack, memo; /* NULL stands for a mark in the stack, and for an empty place in the memo */
    sl_py spare;       /* what is given after a failure */
    sl_status status;
    sl_error *error;
} machine;

static sl_py *malformed(machine *m) {
    if (m->status == SL_OK)
        m->status = sl_fail(m->error, SL_BAD_MODEL, "%s: its pickle is cut short or malformed at byte %zu",
                            m->pickle->file, m->pickle->at);
    m->spare = (sl_py){.kind = SL_PY_NONE};
    return &m->spare;
}

static void *allocate(machine *m, size_t count, size_t size) {
    void *room = m->status == SL_OK ? sl_arena_alloc(m->pickle->arena, count, size) : NULL;
    if (!room && m->status == SL_OK)
        m->status = m->pickle->arena->budget && m->pickle->arena->budget->refused
                        ? sl_fail(m->error, SL_BAD_MODEL, "%s: its pickle is too large", m->pickle->file)
                        : sl_no_memory(m->error);
    return room;
}

static sl_py *create(machine *m, sl_py value) {
    sl_py *made = allocate(m, 1, sizeof *made);
    if (!made)
        return malformed(m);
    *made = value;
    return made;
}

static void append(machine *m, sl_py *list, sl_py *item) {
    if (m->status == SL_OK && list->count == list->capacity) {
        int capacity = SL_MAX(2, 2 * list->capacity);
        sl_py **items = allocate(m, (size_t)capacity, sizeof *items);
        if (!items)
            return;
        for (int i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
        list->capacity = capacity;
    }
    if (m->status == SL_OK)
        list->items[list->count++] = item;
}

static void push(machine *m, sl_py value) {
    append(m, &m->stack, create(m, value));
}

/* The value under `depth` others. */
static sl_py *peek(machine *m, int depth) {
    sl_py *value = depth < m->stack.count ? m->stack.items[m->stack.count - 1 - depth] : NULL;
    return value ? value : malformed(m);
}

static sl_py *pop(machine *m) {
    sl_py *value = peek(m, 0);
    m->stack.count -= m->status == SL_OK;
    return value;
}

static const uint8_t *take(machine *m, size_t length) {
    sl_pickle *pickle = m->pickle;
    if (length > pickle->length - pickle->at)
        malformed(m);
    if (m->status != SL_OK)
        return NULL;
    pickle->at += length;
    return pickle->bytes + pickle->at - length;
}

static uint64_t take_unsigned(machine *m, size_t length) {
    const uint8_t *bytes = take(m, length);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < SL_MIN(length, 8); i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

static const char *take_text(machine *m, size_t length) {
    const uint8_t *bytes = take(m, length);
    char *text = bytes ? allocate(m, length + 1, 1) : NULL;
    return text ? memcpy(text, bytes, length) : "";
}

static const char *take_line(machine *m) {
    const uint8_t *start = m->pickle->bytes + m->pickle->at;
    const uint8_t *end = memchr(start, '\n', m->pickle->length - m->pickle->at);
    const char *line = take_text(m, end ? (size_t)(end - start) : SIZE_MAX);
    take(m, 1);
    return line;
}

static void push_integer(machine *m, int64_t value) {
    push(m, (sl_py){.kind = SL_PY_INTEGER, .integer = value});
}

static void push_signed(machine *m, size_t length) {
    uint64_t value = take_unsigned(m, length);
    if (length > 0 && length < 8 && value >> (8 * length - 1))
        value |= UINT64_MAX << 8 * length;
    push(m, (sl_py){.kind = length > 8 ? SL_PY_OPAQUE : SL_PY_INTEGER, .integer = (int64_t)value});
}

static void push_string(machine *m, size_t length_bytes) {
    push(m, (sl_py){.kind = SL_PY_STRING, .text = take_text(m, take_unsigned(m, length_bytes))});
}

static bool describes_tensors(const char *module, const char *name) {
    if (!strcmp(module, "torch")) {
        const sl_number_type *type = sl_number_type_find(name);
        return type && !strcmp(name, type->pytorch);
    }
    if (!strcmp(module, "torch._utils"))
        return !strcmp(name, "_rebuild_tensor_v2") || !strcmp(name, "_rebuild_parameter");
    return !strcmp(module, "collections") && !strcmp(name, "OrderedDict");
}

static void push_global(machine *m, const char *module, const char *name) {
    if (m->status == SL_OK && !describes_tensors(module, name))
        m->status = sl_fail(m->error, SL_BAD_MODEL,
                            "%s: its pickle names %.100s.%.100s, which a plain state dict does not need; no "
                            "code is run, so save the weights as safetensors",
                            m->pickle->file, module, name);
    push(m, (sl_py){.kind = SL_PY_GLOBAL, .text = name});
}

static void push_global_from_lines(machine *m) {
    const char *module = take_line(m);
    push_global(m, module, take_line(m));
}

static void push_global_from_stack(machine *m) {
    const sl_py *name = pop(m), *module = pop(m);
    if (name->kind == SL_PY_STRING && module->kind == SL_PY_STRING)
        push_global(m, module->text, name->text);
    else
        malformed(m);
}

/* Takes the topmost mark out of the stack and gives the number of values above it. */
static int remove_mark(machine *m) {
    int at = m->stack.count - 1;
    while (at >= 0 && m->stack.items[at])
        at--;
    if (at < 0) {
        malformed(m);
        return 0;
    }
    int above = --m->stack.count - at;
    memmove(m->stack.items + at, m->stack.items + at + 1, (size_t)above * sizeof *m->stack.items);
    return above;
}

static void move_top(machine *m, int count, sl_py *container) {
    for (int depth = count - 1; depth >= 0; depth--)
        append(m, container, peek(m, depth));
    m->stack.count -= m->status == SL_OK ? count : 0;
}

static void push_tuple(machine *m, int count) {
    sl_py *tuple = create(m, (sl_py){.kind = SL_PY_TUPLE});
    move_top(m, count, tuple);
    append(m, &m->stack, tuple);
}

static void extend(machine *m, sl_py_kind kind, int count) {
    sl_py *container = peek(m, count);
    if (container->kind != kind || (kind == SL_PY_DICT && count % 2))
        malformed(m);
    move_top(m, count, container);
}

static void push_tuple_as(machine *m, const sl_py *tuple, sl_py_kind kind) {
    if (tuple->kind == SL_PY_TUPLE)
        push(m, (sl_py){.kind = kind, .count = tuple->count, .items = tuple->items});
    else
        malformed(m);
}

static void reduce(machine *m) {
    const sl_py *arguments = pop(m), *callable = pop(m);
    const char *name = callable->kind == SL_PY_GLOBAL && arguments->kind == SL_PY_TUPLE ? callable->text : "";
    if (!strcmp(name, "OrderedDict") && arguments->count == 0)
        push(m, (sl_py){.kind = SL_PY_DICT});
    else if (!strcmp(name, "_rebuild_tensor_v2"))
        push_tuple_as(m, arguments, SL_PY_TENSOR);
    else if (!strcmp(name, "_rebuild_parameter") && arguments->count > 0)
        append(m, &m->stack, arguments->items[0]);
    else
        malformed(m);
}

/* A pickler numbers its memo from 0 or 1, without gaps. */
static void remember(machine *m, uint64_t index) {
    if (index > (uint64_t)m->memo.count + 1)
        malformed(m);
    while (m->status == SL_OK && (uint64_t)m->memo.count <= index)
        append(m, &m->memo, NULL);
    if (m->status == SL_OK)
        m->memo.items[index] = peek(m, 0);
}

static void recall(machine *m, uint64_t index) {
    sl_py *value = index < (uint64_t)m->memo.count ? m->memo.items[index] : NULL;
    append(m, &m->stack, value ? value : malformed(m));
}

static void run(machine *m, int opcode) {
    // clang-format off
    switch (opcode) {
    case PROTO:            take(m, 1); break;
    case FRAME:            take(m, 8); break;
    case MARK:             append(m, &m->stack, NULL); break;
    case NONE:             push(m, (sl_py){.kind = SL_PY_NONE}); break;
    case NEWTRUE:
    case NEWFALSE:         push_integer(m, opcode == NEWTRUE); break;
    case BININT1:          push_integer(m, (int64_t)take_unsigned(m, 1)); break;
    case BININT2:          push_integer(m, (int64_t)take_unsigned(m, 2)); break;
    case BININT:           push_signed(m, 4); break;
    case LONG1:            push_signed(m, take_unsigned(m, 1)); break;
    case BINFLOAT:         take(m, 8); push(m, (sl_py){.kind = SL_PY_OPAQUE}); break;
    case SHORT_BINSTRING:
    case SHORT_BINUNICODE: push_string(m, 1); break;
    case BINSTRING:
    case BINUNICODE:       push_string(m, 4); break;
    case EMPTY_TUPLE:      push_tuple(m, 0); break;
    case TUPLE1:
    case TUPLE2:
    case TUPLE3:           push_tuple(m, opcode - TUPLE1 + 1); break;
    case TUPLE:            push_tuple(m, remove_mark(m)); break;
    case EMPTY_LIST:       push(m, (sl_py){.kind = SL_PY_LIST}); break;
    case APPEND:           extend(m, SL_PY_LIST, 1); break;
    case APPENDS:          extend(m, SL_PY_LIST, remove_mark(m)); break;
    case EMPTY_DICT:       push(m, (sl_py){.kind = SL_PY_DICT}); break;
    case SETITEM:          extend(m, SL_PY_DICT, 2); break;
    case SETITEMS:         extend(m, SL_PY_DICT, remove_mark(m)); break;
    case BINPUT:           remember(m, take_unsigned(m, 1)); break;
    case LONG_BINPUT:      remember(m, take_unsigned(m, 4)); break;
    case MEMOIZE:          remember(m, (uint64_t)m->memo.count); break;
    case BINGET:           recall(m, take_unsigned(m, 1)); break;
    case LONG_BINGET:      recall(m, take_unsigned(m, 4)); break;
    case GLOBAL:           push_global_from_lines(m); break;
    case INST:             push_global_from_lines(m); malformed(m); break; /* to refuse it by name */
    case STACK_GLOBAL:     push_global_from_stack(m); break;
    case BINPERSID:        push_tuple_as(m, pop(m), SL_PY_STORAGE); break;
    case REDUCE:           reduce(m); break;
    case BUILD:            pop(m); break; /* a state dict's _metadata, which holds no weight */
    default:               malformed(m);
    }
    // clang-format on
}

sl_status sl_pickle_read(sl_pickle *pickle, const sl_py **value, sl_error *error) {
    machine m = {.pickle = pickle, .error = error};
    for (int opcode; m.status == SL_OK && (opcode = (int)take_unsigned(&m, 1)) != STOP;)
        run(&m, opcode);
    const sl_py *top = pop(&m);
    *value = m.status == SL_OK ? top : NULL;
    return m.status;
}
