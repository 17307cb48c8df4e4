#include "neural/nn/shortlist.h"

#include "base/numbers.h"
#include "neural/nn/packed.h"

#define IMPOSSIBLE_DEVIATIONS 8.0F

enum {
    SEGMENT = SL_VOCABULARY_SEGMENT,
    MOST_SHARE = 4,       /* of the vocabulary, as one in so many, that is worth scoring one by one */
    FLAT_SHARE = 32,      /* likewise, that costs as much in float32 as a sweep of the coarse copy */
    GUESSING_LEADERS = 4, /* these help to guess the normaliser, whatever the row asks for */
    LEADERS_A_PLACE = 4,  /* with fewer, the last of the best would be underrated, and contenders many */
    SPARE = SL_ROW_OUTPUTS + SL_ROW_AHEAD, /* ids that a product reads past a list's end */
};

typedef struct {
    float most_deviations, normaliser_deviation;
} accuracy;

/* Rounding to int8 has already moved a logit several times as far as its screen may move the normaliser. */
static const accuracy FLOAT32 = {8, 1.5e-4F}, INT8 = {5, 1e-2F};

/* Its parts are, in order: the leaders by coarse logit, the wanted, the sample, and the other contenders. */
typedef struct {
    sl_coarse_row row;
    const sl_kernels *kernels;
    const sl_screen *screen;
    accuracy aim;
    int vocabulary, segments, most;
    float shift;   /* from a coarse logit to the head's */
    float largest; /* of the coarse logits; a mass is exp(logit - largest) */
    float shrink;  /* errors swell the coarse masses' sum, and this undoes that; 0 when it goes unused */
    int32_t *ids;
    float *scores;
    sl_choice *ranked;          /* [segments] */
    int leaders, count, scored; /* `count` past `most`: there are too many */
    bool spoilt;                /* an error was past its bound */
} shortlist;

static size_t list_length(int vocabulary) {
    return SL_ROUND_UP((size_t)vocabulary / MOST_SHARE + SPARE, 16);
}

size_t sl_shortlist_room(int vocabulary) {
    return list_length(vocabulary) * (sizeof(int32_t) + sizeof(float)) +
           SL_ROUND_UP(SL_DIVIDE_UP((size_t)vocabulary, SEGMENT), 8) * sizeof(sl_choice);
}

static void add(shortlist *list, int32_t id) {
    if (list->count < list->most)
        list->ids[list->count] = id;
    list->count++;
}

/* Those whose coarse logit, with `factor` times their bonus, reaches `least`. */
static void add_reaching(shortlist *list, sl_bonuses bonuses, float factor, float least) {
    for (int segment = 0; segment < list->segments && list->count <= list->most; segment++) {
        if (list->row.partials[segment].largest + factor * bonuses.largest[segment] < least)
            continue;
        int end = SL_MIN((segment + 1) * SEGMENT, list->vocabulary);
        for (int first = segment * SEGMENT; first < end; first += SL_REACHING_BITS)
            for (uint64_t left =
                     list->kernels->reaching(list->row.logits + first, bonuses.each + first, factor, least,
                                             SL_MIN(SL_REACHING_BITS, end - first));
                 left; left &= left - 1)
                add(list, first + __builtin_ctzll(left));
    }
}

/* At least `count` tokens reach the largest logit of the segment of that rank. Gives what the guessing ones
 * reach. */
static float add_leaders(shortlist *list, int count) {
    sl_choices_clear(list->ranked, (size_t)count);
    for (int segment = 0; segment < list->segments; segment++)
        sl_choice_offer(list->ranked, count, (sl_choice){segment, list->row.partials[segment].largest});
    list->largest = list->ranked[0].logprob;
    add_reaching(list, list->screen->luck, 0, list->ranked[count - 1].logprob);
    list->leaders = list->count;
    return list->ranked[GUESSING_LEADERS - 1].logprob;
}

/* Scores those that are new. False when they are too many, or an error is past its bound. */
static bool score(shortlist *list) {
    const sl_linear *head = list->row.head;
    const sl_matrix *weights = head->weights;
    if (list->count > list->most || list->spoilt)
        return false;
    memset(list->ids + list->count, 0, SPARE * sizeof(int32_t));
    list->kernels->multiply_rows[weights->packing](
        &(sl_row_product){weights->panels, weights->inputs, list->ids + list->scored,
                          SL_ROUND_UP(list->count - list->scored, SL_ROW_OUTPUTS), 1, list->row.in, 0,
                          list->scores + list->scored, 0, list->row.groups, weights->scales});
    for (int i = list->scored; i < list->count; i++) {
        int32_t id = list->ids[i];
        list->scores[i] += head->bias ? head->bias[id] : 0;
        list->spoilt |= !(fabsf(list->scores[i] - list->shift - list->row.logits[id]) <=
                          IMPOSSIBLE_DEVIATIONS * list->row.deviation * list->screen->reaches.each[id]);
    }
    list->scored = list->count;
    return !list->spoilt;
}

static float coarse_mass(const shortlist *list, int place) {
    return expf(list->row.logits[list->ids[place]] - list->largest);
}

/* What the true weights add to a token's mass. */
static float mass_gained(const shortlist *list, int place, float coarse) {
    return expf(list->scores[place] - list->shift - list->largest) - list->shrink * coarse;
}

/* How far the normaliser's mass may be off. */
static float allowed_error(const shortlist *list, double sum, float guessing) {
    double total = list->shrink * sum;
    for (int i = 0; i < list->leaders; i++)
        if (list->row.logits[list->ids[i]] >= guessing)
            total += mass_gained(list, i, coarse_mass(list, i));
    return list->aim.normaliser_deviation * (float)total;
}

static float mass_below(shortlist *list, double sum, float mass) {
    add_reaching(list, list->screen->luck, 0, list->largest + logf(mass));
    for (int i = list->scored; i < SL_MIN(list->count, list->most); i++)
        sum -= coarse_mass(list, i);
    list->count = list->scored;
    return fmaxf((float)sum, 0);
}

/* The true masses' sum, from the sample at [first, end); NaN when its errors are too large to trust. */
static double total_mass(const shortlist *list, int first, int end, double sum, float spacing) {
    double total = list->shrink * sum, variance = pow(total * 1e-6, 2); /* the rounding of that sum */
    for (int i = first; i < end; i++) {
        float mass = coarse_mass(list, i), stands_for = fmaxf(spacing / mass, 1);
        float change = mass_gained(list, i, mass) * stands_for;
        total += change;
        variance += stands_for > 1 ? change * change : 0;
        sum -= mass;
    }
    if (list->row.independent) /* nothing says that `shrink` suits the very tokens that are left */
        variance += pow(sum * (1 - list->shrink), 2);
    return variance <= 2 * pow(list->aim.normaliser_deviation * total, 2) ? total : NAN;
}

static float sample_normaliser(shortlist *list, double sum, float spacing) {
    int first = list->count;
    add_reaching(list, list->screen->luck, list->row.independent ? 0 : 1, list->largest + logf(spacing));
    return score(list) ? (float)log(total_mass(list, first, list->count, sum, spacing)) : NAN;
}

static bool is_wanted(const sl_pick *pick, int32_t id) {
    for (int i = 0; i < pick->wanted_count; i++)
        if (pick->wanted[i] == id)
            return true;
    return false;
}

static int sure_count(const sl_pick *pick) {
    return pick->sure_count ? SL_MIN(pick->sure_count, pick->top_count) : pick->top_count;
}

/* Those whose upper bound reaches the last of the leaders that must be right. */
static void add_contenders(shortlist *list, const sl_pick *pick) {
    int count = sure_count(pick);
    sl_choices_clear(list->ranked, (size_t)count);
    for (int i = 0; i < list->leaders; i++)
        if (!pick->sure_count || !is_wanted(pick, list->ids[i]))
            sl_choice_offer(list->ranked, count, (sl_choice){list->ids[i], list->scores[i]});
    add_reaching(list, list->screen->reaches, list->aim.most_deviations * list->row.deviation,
                 list->ranked[count - 1].logprob - list->shift);
}

/* A token may be in the list more than once. */
static void fill_top(const shortlist *list, sl_pick *pick) {
    sl_choices_clear(pick->top, (size_t)pick->top_count);
    for (int i = 0; pick->top_count && i < list->count; i++) {
        sl_choice choice = {list->ids[i], list->scores[i]};
        bool enters = sl_choice_beats(choice, pick->top[pick->top_count - 1]);
        for (int k = 0; enters && k < pick->top_count; k++)
            enters = pick->top[k].id != choice.id;
        if (enters)
            sl_choice_offer(pick->top, pick->top_count, choice);
    }
}

static void answer(const shortlist *list, float log_sum, sl_pick *pick) {
    float largest = list->largest + list->shift;
    pick->normaliser = list->largest + list->row.common + log_sum;
    pick->deviation = list->aim.normaliser_deviation;
    fill_top(list, pick);
    for (int i = 0; i < pick->top_count; i++)
        pick->top[i].logprob = fminf(pick->top[i].logprob - largest - log_sum, 0);
    for (int i = 0; i < pick->wanted_count; i++)
        pick->wanted_logprobs[i] = fminf(list->scores[list->leaders + i] - largest - log_sum, 0);
}

static shortlist start_list(const sl_coarse_row *row, void *room) {
    const sl_matrix *weights = row->head->weights;
    size_t length = list_length(weights->outputs);
    return (shortlist){.row = *row,
                       .kernels = sl_kernels_get(),
                       .screen = weights->screen,
                       .aim = weights->packing == SL_PACK_INT8 ? INT8 : FLOAT32,
                       .vocabulary = weights->outputs,
                       .segments = SL_DIVIDE_UP(weights->outputs, SEGMENT),
                       .most = weights->outputs / MOST_SHARE,
                       .shift = weights->balanced ? 0 : row->common,
                       .shrink = sl_is_summed(row) ? expf(-row->deviation * row->deviation / 2) : 0,
                       .ids = room,
                       .scores = (float *)room + length,
                       .ranked = (sl_choice *)((float *)room + 2 * length)};
}

sl_row_outcome sl_shortlist_answer(const sl_coarse_row *row, void *room, sl_pick *pick) {
    shortlist list = start_list(row, room);
    int leaders = SL_MAX(SL_MAX(pick->top_count, GUESSING_LEADERS), LEADERS_A_PLACE * sure_count(pick));
    if (!isfinite(row->common + row->deviation) || leaders > list.segments)
        return SL_ROW_UNANSWERED;
    float guessing = add_leaders(&list, leaders);
    for (int i = 0; i < pick->wanted_count; i++)
        add(&list, pick->wanted[i]);
    double sum = sl_is_summed(row) ? sl_partial_sums_join(row->partials, 1, list.segments, &list.largest) : 0;
    if (!isfinite(sum + list.largest) || !score(&list))
        return SL_ROW_UNANSWERED;

    /* The spacing is the coarse mass that one sampled token stands for. No token that is passed over may
     * matter, though it be four deviations too low. And the sample's variance is the spacing, times the mass
     * of the tokens below it, times a token's relative variance. */
    float allowed = allowed_error(&list, sum, guessing), spacing = allowed / expm1f(4 * row->deviation);
    float tail = sl_is_summed(row) ? mass_below(&list, sum, spacing) : 0;
    spacing = fminf(spacing, allowed * allowed / (tail * (1 - list.shrink * list.shrink)));
    if (list.screen->coarse && !row->independent && tail * FLAT_SHARE > spacing * (float)list.vocabulary)
        return SL_ROW_FLAT;
    float log_sum = sample_normaliser(&list, sum, spacing);
    if (!isfinite(log_sum) && !row->independent) /* its tokens may have larger errors than most */
        log_sum = sample_normaliser(&list, sum, spacing / 4);
    if (pick->top_count)
        add_contenders(&list, pick);
    if (!isfinite(log_sum) || !score(&list))
        return SL_ROW_UNANSWERED;
    answer(&list, log_sum, pick);
    return SL_ROW_ANSWERED;
}
