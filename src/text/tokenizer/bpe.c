/* Byte-level BPE: cut the text into words as GPT-2 does, then merge each word's bytes, best pair first.
 * A heap of candidate pairs keeps a word of n bytes to n log n steps. */
#include "text/tokenizer/internal.h"

#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

typedef enum {
    LETTER,
    NUMBER,
    SPACE,
    OTHER
} character_class;

static character_class next_class(sl_text text, int32_t *at) {
    UChar32 character;
    U8_NEXT(text.bytes, *at, (int32_t)text.length, character);
    if (character < 0)
        return OTHER;
    uint32_t category = U_GET_GC_MASK(character);
    return category & U_GC_L_MASK       ? LETTER
           : category & U_GC_N_MASK     ? NUMBER
           : u_isUWhiteSpace(character) ? SPACE
                                        : OTHER;
}

static int32_t contraction_length(sl_text text, int32_t start) {
    static const char *const endings[] = {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"};
    for (int i = 0; text.bytes[start] == '\'' && i < SL_COUNT(endings); i++) {
        size_t length = strlen(endings[i]);
        if (text.length - (size_t)start >= length && memcmp(text.bytes + start, endings[i], length) == 0)
            return (int32_t)length;
    }
    return 0;
}

/* A word is a contraction, or a run of one class with the space before it. A run of spaces leaves its
 * last one to what follows. */
static int32_t word_end(sl_text text, int32_t start) {
    int32_t length = (int32_t)text.length, contraction = contraction_length(text, start);
    if (contraction)
        return start + contraction;
    int32_t last = start + (text.bytes[start] == ' ' && start + 1 < length), end = last;
    character_class class = next_class(text, &end);
    for (int32_t next = end; end < length && next_class(text, &next) == class; end = next)
        last = end;
    return class == SPACE && end < length && last > start ? last : end;
}

/* Indexed by its first byte in the word; `next` is also where it ends. */
typedef struct {
    int32_t id, previous, next;
} symbol;

typedef struct {
    const sl_tokenizer *tokenizer;
    symbol *symbols;
    int32_t length;
    uint64_t *heap; /* rank << 32 | position; the least first */
    size_t waiting;
} word;

static const sl_merge *merge_at(const word *work, int32_t position) {
    if (position < 0 || work->symbols[position].next >= work->length)
        return NULL;
    const symbol *left = &work->symbols[position];
    return sl_bpe_merge(work->tokenizer, left->id, work->symbols[left->next].id);
}

static void offer(word *work, int32_t position) {
    const sl_merge *merge = merge_at(work, position);
    if (!merge)
        return;
    uint64_t key = (uint64_t)merge->rank << 32 | (uint32_t)position;
    size_t hole = work->waiting++;
    for (; hole && work->heap[(hole - 1) / 2] > key; hole = (hole - 1) / 2)
        work->heap[hole] = work->heap[(hole - 1) / 2];
    work->heap[hole] = key;
}

static uint64_t take_best(word *work) {
    uint64_t best = work->heap[0], last = work->heap[--work->waiting];
    size_t hole = 0;
    for (size_t child = 1; child < work->waiting; hole = child, child = 2 * child + 1) {
        child += child + 1 < work->waiting && work->heap[child + 1] < work->heap[child];
        if (work->heap[child] >= last)
            break;
        work->heap[hole] = work->heap[child];
    }
    work->heap[hole] = last;
    return best;
}

static void merge_all(word *work) {
    for (int32_t i = 0; i < work->length; i++)
        offer(work, i);
    while (work->waiting) {
        uint64_t key = take_best(work);
        int32_t position = (int32_t)(uint32_t)key;
        const sl_merge *merge = merge_at(work, position);
        if (!merge || merge->rank != (int32_t)(key >> 32))
            continue; /* one of the two has been merged since */
        symbol *left = &work->symbols[position], *right = &work->symbols[left->next];
        *left = (symbol){merge->merged, left->previous, right->next};
        right->id = -1;
        if (left->next < work->length)
            work->symbols[left->next].previous = position;
        offer(work, left->previous);
        offer(work, position);
    }
}

/* `origin` is where the word lies in the whole text, and `floor` the least offset that a span may have. */
static bool encode_word(const sl_tokenizer *tokenizer, sl_text bytes, int32_t origin, int32_t floor,
                        sl_token_list *list) {
    /* Each of at most n merges takes one candidate and offers two. */
    word work = {tokenizer, calloc(bytes.length, sizeof(symbol)), (int32_t)bytes.length,
                 calloc(2 * bytes.length, sizeof(uint64_t)), 0};
    bool done = work.symbols && work.heap;
    for (int32_t i = 0; done && i < work.length; i++)
        work.symbols[i] = (symbol){tokenizer->byte_ids[(uint8_t)bytes.bytes[i]], i - 1, i + 1};
    if (done)
        merge_all(&work);
    for (int32_t i = 0; done && i < work.length; i = work.symbols[i].next)
        done = sl_token_list_add(list, sl_vocabulary_text_id(tokenizer, work.symbols[i].id),
                                 (sl_span){SL_MAX(origin + i, floor), origin + work.symbols[i].next});
    free(work.symbols);
    free(work.heap);
    return done;
}

sl_status sl_bpe_encode(const sl_tokenizer *tokenizer, sl_text text, sl_span range, sl_token_list *list) {
    sl_text part = {text.bytes + range.start, (size_t)(range.end - range.start)};
    sl_buffer spaced = {.budget = list->ids.budget};
    int32_t origin = range.start;
    if (tokenizer->prefix_space && part.bytes[0] != ' ') {
        sl_buffer_puts(&spaced, " ");
        sl_buffer_append(&spaced, part.bytes, part.length);
        part = (sl_text){spaced.bytes, spaced.length};
        origin--;
    }
    bool done = !spaced.failed;
    for (int32_t start = 0, end; done && start < (int32_t)part.length; start = end) {
        end = word_end(part, start);
        done = encode_word(tokenizer, (sl_text){part.bytes + start, (size_t)(end - start)}, origin + start,
                           range.start, list);
    }
    sl_buffer_free(&spaced);
    return done ? SL_OK : SL_NO_MEMORY;
}
