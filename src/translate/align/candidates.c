#include "translate/align/candidates.h"

#include "base/numbers.h"
#include "translate/align/traits.h"
#include "translate/align/vectors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const float WEAKEST = 0.002f; /* strength of a candidate */

enum {
    MOST_PARTNERS = 6, /* that a word proposes */
    REACH = 6,         /* words, over which a neighbour's link still tells where this one should be */
    NEIGHBOURS = 8,
    VOTED = 3,          /* inputs that come from the vote of the heads */
    WORD_SYMBOLS = 128, /* on each side */
    LANGUAGE_SYMBOLS = 31,
};

/* Where each kind of input starts. The first are the logistic model's features. */
enum {
    AGREEING = SL_FEATURES, /* the unshifted views, then the shifted */
    CONTEXT = AGREEING + 2 * VOTED,
    SAME_WORD = CONTEXT + 4,
    SIZE_GAP,
    DISTANCE,
    SURPRISE,
    SOURCE_TRAITS = SURPRISE + 2,
    TARGET_TRAITS = SOURCE_TRAITS + SL_TRAITS,
    VIEWS = TARGET_TRAITS + SL_TRAITS, /* the roots of each view's attention, then its shares */
};

sl_network_shape sl_link_shape(int heads) {
    return (sl_network_shape){.inputs = VIEWS + 4 * heads,
                              .direct = VIEWS,
                              .neighbours = NEIGHBOURS,
                              .groupings = 2,
                              .symbols = heads ? 3 : 0,
                              .symbol_table = heads ? 2 * WORD_SYMBOLS + LANGUAGE_SYMBOLS : 0};
}

static const float DEFAULT_WEIGHTS[] = {
#include "translate/align/default_network.inc"
};

sl_network sl_default_link_network(void) {
    return (sl_network){sl_link_shape(0), DEFAULT_WEIGHTS};
}

typedef struct {
    sl_network_shape shape;
    const sl_grid *grid;
    const sl_evidence *evidence;
    const sl_observed *observed;
    sl_link_candidates *candidates;
    int *nodes; /* [rows][columns]: one more than each cell's node; 0: it is no candidate */
} builder;

/* Marks the strongest cells of a row or a column; of equal ones, the first. */
static void propose(const float *strength, int *nodes, int count, size_t stride) {
    size_t best[MOST_PARTNERS];
    int found = 0;
    for (size_t cell = 0; cell < count * stride; cell += stride) {
        if (!(strength[cell] >= WEAKEST) ||
            (found == MOST_PARTNERS && strength[cell] <= strength[best[found - 1]]))
            continue;
        int place = found < MOST_PARTNERS ? found++ : found - 1;
        for (; place > 0 && strength[best[place - 1]] < strength[cell]; place--)
            best[place] = best[place - 1];
        best[place] = cell;
    }
    for (int i = 0; i < found; i++)
        nodes[best[i]] = 1;
}

static int choose(builder *b) {
    int rows = b->evidence->rows, columns = b->evidence->columns, count = 0;
    const float *strength = b->evidence->strength;
    for (size_t row = 0; row < (size_t)rows; row++)
        propose(strength + row * columns, b->nodes + row * columns, columns, 1);
    for (int column = 0; column < columns; column++)
        propose(strength + column, b->nodes + column, rows, (size_t)columns);
    for (int column = 0; column < columns; column++)
        for (int row = 0, cell = column; row < rows; row++, cell += columns)
            if (b->nodes[cell]) {
                b->candidates->pairs[count] = (sl_link){column, row, strength[cell]};
                b->nodes[cell] = ++count;
            }
    return count;
}

static bool is_inside(const sl_evidence *evidence, int row, int column) {
    return row >= 0 && row < evidence->rows && column >= 0 && column < evidence->columns;
}

static void connect(const builder *b, int node) {
    sl_graph *graph = &b->candidates->graph;
    sl_link pair = b->candidates->pairs[node];
    int *neighbour = graph->neighbours + (size_t)node * NEIGHBOURS;
    for (int row = pair.target - 1; row <= pair.target + 1; row++)
        for (int column = pair.source - 1; column <= pair.source + 1; column++)
            if (row != pair.target || column != pair.source)
                *neighbour++ = is_inside(b->evidence, row, column)
                                   ? b->nodes[row * b->evidence->columns + column] - 1
                                   : SL_NO_NODE;
    graph->groups[2 * node] = pair.target;
    graph->groups[2 * node + 1] = b->evidence->rows + pair.source;
}

/* The strength along a line through a cell, fading with distance. */
static float strength_along(const sl_evidence *evidence, int row, int column, int row_step, int column_step) {
    static const float FADING[REACH + 1] = {1, 1, 0.7f, 0.5f, 0.35f, 0.2f, 0.1f};
    float total = 0;
    for (int away = -REACH; away <= REACH; away++) {
        int r = row + away * row_step, c = column + away * column_step;
        if (is_inside(evidence, r, c))
            total += FADING[abs(away)] * evidence->strength[r * evidence->columns + c];
    }
    return total;
}

static void describe_place(const sl_evidence *evidence, int row, int column, float *inputs) {
    inputs[CONTEXT] = strength_along(evidence, row - 1, column, 0, 1);
    inputs[CONTEXT + 1] = strength_along(evidence, row + 1, column, 0, 1);
    inputs[CONTEXT + 2] = strength_along(evidence, row, column - 1, 1, 0);
    inputs[CONTEXT + 3] = strength_along(evidence, row, column + 1, 1, 0);
    inputs[DISTANCE] = 2 * fabsf(((float)row + 0.5f) / (float)evidence->rows -
                                 ((float)column + 0.5f) / (float)evidence->columns);
}

static void describe_words(const sl_traits *source, const sl_traits *target, sl_surprise surprise,
                           float *inputs) {
    memcpy(inputs + SOURCE_TRAITS, source->values, sizeof source->values);
    memcpy(inputs + TARGET_TRAITS, target->values, sizeof target->values);
    inputs[SAME_WORD] = source->hash == target->hash;
    inputs[SIZE_GAP] = fabsf(source->values[SL_TRAIT_SIZE] - target->values[SL_TRAIT_SIZE]);
    inputs[SURPRISE] = logf(1 + surprise.first) - 1;
    inputs[SURPRISE + 1] = logf(1 + surprise.total) - 1;
    /* The logistic model counts characters, which would make nearly every Chinese word a small one. */
    inputs[SL_SHORT_TARGET] = target->values[SL_TRAIT_SHORT];
    inputs[SL_SHORT_DISTANCE] =
        fmaxf(target->values[SL_TRAIT_SHORT], target->values[SL_TRAIT_MARK]) * inputs[DISTANCE] / 2;
    inputs[SL_COMPOUND] =
        fminf(fmaxf(target->letters - source->letters - 3, 0) / 5, 1) * inputs[SL_SOURCE_JOINS];
    inputs[SL_SOURCE_LEANS] *= source->values[SL_TRAIT_SHORT];
    inputs[SL_TARGET_LEANS] *= target->values[SL_TRAIT_SHORT];
}

/* Small words and marks are few and frequent, so a profile can learn how each is usually linked. */
static int word_symbol(const sl_traits *word, int first) {
    return word->values[SL_TRAIT_SIZE] < 0 ? first + (int)((word->hash >> 8) % WORD_SYMBOLS) : -1;
}

static int language_symbol(const char *code) {
    uint32_t hash = 0;
    for (const char *letter = code; letter && *letter; letter++)
        hash = hash * 26 + (uint8_t)*letter;
    return code ? 2 * WORD_SYMBOLS + (int)(hash % LANGUAGE_SYMBOLS) : -1;
}

static bool describe_pairs(const builder *b, sl_arena *arena) {
    const sl_traits *sources = sl_traits_of(&b->grid->source, arena),
                    *targets = sl_traits_of(&b->grid->target, arena);
    if (!sources || !targets)
        return false;
    sl_graph *graph = &b->candidates->graph;
    for (int node = 0; node < graph->count; node++) {
        int row = b->candidates->pairs[node].target, column = b->candidates->pairs[node].source;
        float *inputs = graph->inputs + (size_t)node * b->shape.inputs;
        connect(b, node);
        sl_evidence_describe(b->evidence, row, column, inputs);
        /* To about the range of the others. */
        inputs[SL_LOG_STRENGTH] = inputs[SL_LOG_STRENGTH] / 2 + 1;
        inputs[SL_LOG_ATTENTION] = inputs[SL_LOG_ATTENTION] / 2 + 1.5f;
        describe_place(b->evidence, row, column, inputs);
        describe_words(&sources[column], &targets[row],
                       sl_surprise_of(&b->grid->target, b->observed->logprobs, row), inputs);
        if (!b->shape.symbols)
            continue;
        int *symbols = graph->symbols + (size_t)node * b->shape.symbols;
        symbols[0] = word_symbol(&sources[column], 0);
        symbols[1] = word_symbol(&targets[row], WORD_SYMBOLS);
        symbols[2] = language_symbol(b->observed->language);
    }
    return true;
}

static float count_votes(const sl_vote *vote, int shift, const float *values /* [views] */) {
    int heads = vote->views.heads.count, own = shift * heads, other = !shift * heads;
    float trust = vote->trust[shift], sum = trust * sl_sum_products(vote->parts + own, values + own, heads);
    return trust < 1 ? sum + (1 - trust) * sl_sum_products(vote->parts + other, values + other, heads) : sum;
}

static bool describe_views(const builder *b, const sl_vote *vote, sl_arena *arena) {
    sl_graph *graph = &b->candidates->graph;
    int count = vote->views.count;
    float *roots = SL_NEW(arena, float, 2 * count), *shares = roots + count;
    for (int node = 0; roots && node < graph->count; node++) {
        float *inputs = graph->inputs + (size_t)node * b->shape.inputs;
        sl_views_read(&vote->views, b->candidates->pairs[node].target, b->candidates->pairs[node].source,
                      roots, shares);
        for (int view = 0; view < count; view++)
            roots[view] = sqrtf(roots[view]);
        for (int shift = 0; shift < 2; shift++) {
            float *voted = inputs + AGREEING + VOTED * shift, share = count_votes(vote, shift, shares);
            voted[0] = 2 * count_votes(vote, shift, roots);
            voted[1] = 2 * share;
            voted[2] = logf(share + 0.003f) / 2 + 1.5f;
        }
        memcpy(inputs + VIEWS, roots, sizeof(float) * (size_t)(b->shape.inputs - VIEWS));
    }
    return roots != NULL;
}

bool sl_link_candidates_create(sl_network_shape shape, const sl_evidence *evidence, const sl_vote *vote,
                               const sl_observed *observed, sl_arena *arena, sl_link_candidates *candidates) {
    int rows = evidence->rows, columns = evidence->columns;
    builder b = {shape,    vote->views.grid, evidence,
                 observed, candidates,       SL_NEW(arena, int, (size_t)rows *columns)};
    candidates->pairs = SL_NEW(arena, sl_link, MOST_PARTNERS * (rows + columns));
    return b.nodes && candidates->pairs &&
           sl_graph_create(shape, choose(&b), rows + columns, arena, &candidates->graph) &&
           describe_pairs(&b, arena) && describe_views(&b, vote, arena);
}
