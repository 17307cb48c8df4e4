#include "neural/search/steering.h"

#include "base/numbers.h"
#include "neural/model/state_memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Shares of a step's attention to the text. A token that hardly looks at it has no large share. */
static const float LEAST_TOTAL = 0.05f, GLANCED = 0.05f, REACHED = 0.2f, FIXED_ON = 0.6f;
/* A hypothesis this far below the best of its kind, in nats, is not worth a row. */
static const float HOPELESS = 9;
static const float ENDING_COST = 5, EARLY_COST = 5;

enum {
    LONGEST_ENDING = 2, /* bytes */
    GRACE = 2,   /* steps in which to begin a wording, once the likeliest hypothesis has reached its place */
    SETTLING = 2 /* tokens after a wording, which show whether the sentence can go on from it */
};

struct sl_helm {
    const sl_model *model;
    const sl_source *source;
    const sl_search_options *options;
    const float **path; /* [max_tokens] */
    float *weights;     /* [source] */
    sl_move *moves, *chosen;
    int count, step;
    uint32_t required;             /* the steers that have wordings */
    float leads[SL_MOST_STEERS];   /* in this step, the best score of a hypothesis still to begin each */
    uint32_t due;                  /* the steers whose place that hypothesis has reached */
    int deadlines[SL_MOST_STEERS]; /* the last step at which each may begin; 0: not yet known */
};

int sl_helm_tokens(const sl_steering *steering) {
    int count = 0;
    for (int at = 0; at < steering->count; at++)
        count += steering->steers[at].wording_count;
    return count;
}

static int most_moves(const sl_search_options *options) {
    return sl_search_width(options) * (sl_rules_width(options) + sl_helm_tokens(&options->steering));
}

size_t sl_helm_bytes(const sl_search_options *options) {
    if (!options->steering.count)
        return 0;
    return sizeof(sl_helm) + (size_t)options->max_tokens * sizeof(float *) +
           (size_t)options->steering.source_length * sizeof(float) +
           2 * (size_t)most_moves(options) * sizeof(sl_move);
}

sl_helm *sl_helm_create(const sl_model *model, const sl_source *source, const sl_search_options *options,
                        sl_arena *arena) {
    sl_helm *helm = SL_NEW(arena, sl_helm, 1);
    if (!helm)
        return NULL;
    *helm = (sl_helm){.model = model,
                      .source = source,
                      .options = options,
                      .path = SL_NEW(arena, const float *, options->max_tokens),
                      .weights = SL_NEW(arena, float, source->length),
                      .moves = SL_NEW(arena, sl_move, most_moves(options)),
                      .chosen = SL_NEW(arena, sl_move, most_moves(options))};
    for (int at = 0; at < options->steering.count; at++)
        helm->required |= options->steering.steers[at].wording_count ? 1u << at : 0;
    return helm->path && helm->weights && helm->moves && helm->chosen ? helm : NULL;
}

static bool has_begun(sl_course course, int steer) {
    return course.begun >> steer & 1;
}

void sl_helm_ask(const sl_helm *helm, const sl_hypothesis *hypothesis, sl_question *question) {
    const sl_steering *steering = &helm->options->steering;
    sl_course course = hypothesis->course;
    int *count = &question->pick.wanted_count;
    if (course.writing)
        question->tokens[(*count)++] = course.writing->ids.values[course.written];
    for (int at = 0; !course.writing && at < steering->count; at++)
        for (int i = 0; !has_begun(course, at) && i < steering->steers[at].wording_count; i++)
            question->tokens[(*count)++] = steering->steers[at].wordings[i].ids.values[0];
}

static sl_continuation asked(const sl_question *question, int32_t id) {
    int at = question->count;
    while (question->tokens[at] != id)
        at++;
    float logprob = question->pick.wanted_logprobs[at];
    return (sl_continuation){.id = id, .logprob = logprob, .score = logprob};
}

static float sum(const float *weights, sl_span span) {
    float total = 0;
    for (int at = span.start; at < span.end; at++)
        total += weights[at];
    return total;
}

/* Each steer's share of the attention with which `position` writes its token. */
static void look(sl_helm *helm, const sl_position *position, float *shares) {
    const sl_steering *steering = &helm->options->steering;
    float total = LEAST_TOTAL;
    memset(shares, 0, sizeof *shares * SL_MOST_STEERS);
    sl_position_path(position, helm->path);
    for (int i = 0; i < steering->head_count; i++) {
        sl_alignment_head head = steering->heads[i];
        sl_site site = {
            .attention = SL_CROSS, .step = position->step, .layer = head.layer, .head = head.head};
        sl_attention attention =
            helm->model->architecture->recall(helm->model, helm->source, helm->path, site);
        sl_attention_run(&attention, &(sl_attended){.weights = helm->weights});
        total += head.weight * sum(helm->weights, steering->text);
        for (int at = 0; at < steering->count; at++)
            shares[at] += head.weight * sum(helm->weights, steering->steers[at].source);
    }
    for (int at = 0; at < steering->count; at++) {
        sl_span source = steering->steers[at].source;
        shares[at] = steering->head_count && source.start < source.end ? shares[at] / total : 1;
    }
}

static bool completes(const sl_hypothesis *hypothesis, int32_t id, sl_ints phrase) {
    int before = phrase.count - 1;
    return phrase.values[before] == id && before <= hypothesis->count + 1 &&
           memcmp(phrase.values, hypothesis->ids + hypothesis->count - before, (size_t)before * sizeof id) ==
               0;
}

static bool avoids(const sl_steer *steer, const sl_hypothesis *hypothesis, int32_t id) {
    for (int at = 0; at < steer->avoided_count; at++)
        if (completes(hypothesis, id, steer->avoided[at]))
            return true;
    return false;
}

static int tail_of(const sl_helm *helm, int32_t id) {
    return sl_tokenizer_tail(helm->model->tokenizers[SL_TARGET], id);
}

static void add_move(sl_helm *helm, int parent, const sl_answered *row, sl_continuation token,
                     sl_course course) {
    course.written++;
    if (course.writing && course.written == course.writing->ids.count)
        course = (sl_course){.begun = course.begun, .is_open = course.is_open};
    else if (!course.writing)
        course.is_open &= course.written == 1 && tail_of(helm, token.id);
    if (!isfinite(token.score))
        return;
    helm->moves[helm->count++] = (sl_move){.parent = parent,
                                           .token = token,
                                           .course = course,
                                           .score = row->hypothesis->score + token.score,
                                           .ends = token.id == helm->model->generation.end ||
                                                   helm->step + 1 >= helm->options->max_tokens};
}

/* A wording is written only by beginning it, or it would be written twice. */
static bool is_barred(const sl_steer *steer, bool begun, const sl_hypothesis *hypothesis, int32_t id) {
    for (int at = 0; !begun && at < steer->wording_count; at++)
        if (completes(hypothesis, id, steer->wordings[at].ids))
            return true;
    return avoids(steer, hypothesis, id);
}

/* Whether the model is at the wording's place: it is about to write a rival, or the wording's end. */
static bool is_due(const sl_helm *helm, const sl_steer *steer, const sl_answered *row, float share) {
    if (!steer->is_exact)
        return row->count && share >= GLANCED &&
               is_barred(steer, false, row->hypothesis, row->continuations[0].id);
    /* A search that was resumed at the place needs no sign of it, and a beam need not take the likeliest
     * token. */
    bool is_near = share >= GLANCED / 2 || helm->step == helm->options->forced.count;
    for (int i = 0; is_near && i < row->count; i++)
        if (avoids(steer, row->hypothesis, row->continuations[i].id))
            return true;
    return false;
}

static void offer_wordings(sl_helm *helm, int parent, const sl_answered *row, int index, float share) {
    const sl_steer *steer = &helm->options->steering.steers[index];
    const sl_hypothesis *hypothesis = row->hypothesis;
    bool due = is_due(helm, steer, row, share);
    if (hypothesis->score > helm->leads[index]) {
        helm->leads[index] = hypothesis->score;
        helm->due = (helm->due & ~(1u << index)) | (uint32_t)due << index;
    }
    bool is_in_word = row->count && tail_of(helm, row->continuations[0].id);
    for (int at = 0; at < steer->wording_count; at++) {
        const sl_wording *wording = &steer->wordings[at];
        sl_continuation token = asked(row->question, wording->ids.values[0]);
        bool is_near = share >= REACHED || (share >= GLANCED && token.logprob > -HOPELESS);
        bool fits =
            wording->after < 0 ? !is_in_word : wording->after == hypothesis->ids[hypothesis->count - 1];
        /* Where attention is only partly on the source, an article or the like is still to come. */
        token.score -= due ? 0 : EARLY_COST * fmaxf(0, 1 - share / FIXED_ON);
        if (steer->is_exact ? due : (due || is_near) && fits)
            add_move(helm, parent, row, token,
                     (sl_course){hypothesis->course.begun | 1u << index, wording, 0, !steer->is_exact});
    }
}

static void offer_free_tokens(sl_helm *helm, int parent, const sl_answered *row, const float *shares) {
    const sl_steering *steering = &helm->options->steering;
    sl_course course = row->hypothesis->course;
    for (int i = 0; i < row->count; i++) {
        sl_continuation token = row->continuations[i];
        /* A model that was made to write a word tends to grow it into another. */
        int tail = course.is_open ? tail_of(helm, token.id) : 0;
        bool barred = tail > (course.written ? 0 : LONGEST_ENDING);
        token.score -= tail ? ENDING_COST : 0;
        for (int at = 0; at < steering->count; at++) {
            const sl_steer *steer = &steering->steers[at];
            barred |= steer->is_exact ? !has_begun(course, at) && is_due(helm, steer, row, shares[at])
                                      : shares[at] >= GLANCED && is_barred(steer, has_begun(course, at),
                                                                           row->hypothesis, token.id);
        }
        if (!barred)
            add_move(helm, parent, row, token, course);
    }
}

void sl_helm_offer(sl_helm *helm, int parent, sl_answered row) {
    const sl_steering *steering = &helm->options->steering;
    sl_course course = row.hypothesis->course;
    if (parent == 0) {
        helm->count = 0;
        helm->due = 0;
        helm->step = row.hypothesis->count;
        for (int at = 0; at < steering->count; at++)
            helm->leads[at] = -INFINITY;
    }
    if (row.question->must_end) {
        add_move(helm, parent, &row, row.continuations[0], course);
        return;
    }
    if (course.writing) {
        add_move(helm, parent, &row, asked(row.question, course.writing->ids.values[course.written]), course);
        return;
    }
    float shares[SL_MOST_STEERS];
    look(helm, row.position, shares);
    offer_free_tokens(helm, parent, &row, shares);
    for (int at = 0; at < steering->count; at++)
        if (!has_begun(course, at))
            offer_wordings(helm, parent, &row, at, shares[at]);
    if (!helm->count && row.count) /* to disobey is better than to write nothing */
        add_move(helm, parent, &row, row.continuations[0], course);
}

static int rank_of(const sl_move *move) {
    return sl_course_wordings(move->course);
}

/* A total order, so that no choice depends on the sort. */
static int compare_moves(const void *left, const void *right) {
    const sl_move *a = left, *b = right;
    if (rank_of(a) != rank_of(b))
        return rank_of(b) - rank_of(a);
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->parent != b->parent)
        return a->parent - b->parent;
    if (a->token.id != b->token.id)
        return a->token.id - b->token.id;
    if (a->course.begun != b->course.begun)
        return a->course.begun < b->course.begun ? -1 : 1;
    uintptr_t first = (uintptr_t)a->course.writing, second = (uintptr_t)b->course.writing;
    return (first > second) - (first < second);
}

static uint32_t find_overdue(sl_helm *helm) {
    uint32_t overdue = 0;
    for (int at = 0; at < helm->options->steering.count; at++) {
        if (!helm->deadlines[at] && helm->due >> at & 1)
            helm->deadlines[at] = helm->step + GRACE;
        overdue |= helm->deadlines[at] && helm->step >= helm->deadlines[at] ? 1u << at : 0;
    }
    return overdue;
}

/* Drops the moves that are too late for a wording, or that are behind in wordings and no likelier. */
static void drop_stragglers(sl_helm *helm) {
    uint32_t overdue = find_overdue(helm);
    sl_move *moves = helm->moves;
    int kept = helm->count > 0, leader = 0; /* the best that was kept of the rank in hand */
    float ahead = -INFINITY;                /* the best score of a higher rank */
    for (int at = 1; at < helm->count; at++) {
        sl_move move = moves[at];
        bool leads = rank_of(&move) < rank_of(&moves[leader]), is_behind = rank_of(&move) < rank_of(moves);
        ahead = leads ? fmaxf(ahead, moves[leader].score) : ahead;
        bool is_late = overdue & moves[0].course.begun & ~move.course.begun;
        if (is_behind && (is_late || move.ends || move.score <= ahead))
            continue;
        if (!leads && kept >= helm->options->beam && move.score < moves[leader].score - HOPELESS)
            continue;
        leader = leads ? kept : leader;
        moves[kept++] = move;
    }
    helm->count = kept;
}

static bool is_settled(const sl_helm *helm) {
    sl_course best = helm->moves[0].course;
    return best.begun == helm->required && !best.writing && (!best.begun || best.written >= SETTLING) &&
           helm->moves[helm->count - 1].course.begun == best.begun;
}

const sl_move *sl_helm_choose(sl_helm *helm, int *count) {
    qsort(helm->moves, (size_t)helm->count, sizeof *helm->moves, compare_moves);
    drop_stragglers(helm);
    int width = helm->count && is_settled(helm) ? helm->options->beam : sl_search_width(helm->options);
    /* Each rank takes its next best in turn, until the beam is full. */
    int starts[SL_MOST_STEERS + 2], taken[SL_MOST_STEERS + 1] = {0}, ranks = 0;
    for (int at = 0; at < helm->count; at++)
        if (!at || rank_of(&helm->moves[at]) != rank_of(&helm->moves[at - 1]))
            starts[ranks++] = at;
    starts[ranks] = helm->count;
    for (int turn = 0, live = 0, spent = 0; live < width && spent < ranks; turn++) {
        int rank = turn % ranks, next = starts[rank] + taken[rank];
        spent = next == starts[rank + 1] ? spent + 1 : 0;
        if (spent)
            continue;
        taken[rank]++;
        live += !helm->moves[next].ends || helm->options->beam == 1;
    }
    *count = 0;
    for (int rank = 0; rank < ranks; rank++)
        for (int at = 0; at < taken[rank]; at++)
            helm->chosen[(*count)++] = helm->moves[starts[rank] + at];
    return helm->chosen;
}
