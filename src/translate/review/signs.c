#include "translate/review/signs.h"

#include "base/numbers.h"
#include "translate/align/traits.h"

#include <math.h>
#include <string.h>

typedef enum {
    WORD_BIAS,
    BEST_LINK,
    ALL_LINKS,
    LOOSE,        /* it is a full word, and has no link */
    LOOSE_NEARBY, /* the same of the words around it */
    LOOSE_RUN,    /* the letters in its run of unlinked words */
    STRENGTH,
    ATTENTION, /* a source word's from the target, or the source's share in a target word: one for each kind
                */
    ATTENTION_BESIDE_OTHERS = ATTENTION + 4,
    SURPRISE = ATTENTION_BESIDE_OTHERS + 4, /* its own or its partner's: first, most and total */
    SURPRISE_AFTER = SURPRISE + 3,          /* at the place in the target that follows it */
    USUAL_SURPRISE,
    COPIED,
    SPELLING,
    REPEATED,
    SIZE_BESIDE_PARTNER,
    SIDE_LOOSE,
    OTHER_SIDE_LOOSE,
    TRAITS,
    WORD_SIGNS = TRAITS + SL_TRAITS,
    ATTENTION_KINDS = 4
} word_sign;

typedef enum {
    LOOSE_SHARE,
    LOOSE_COUNT,
    LONGEST_RUN,
    LOOSEST,
    UNLINKED_SHARE,
    LEAST_ATTENTION,
    WORD_COUNT = LEAST_ATTENTION + ATTENTION_KINDS,
    COPIED_SHARE,
    REPEATED_SHARE,
    SIDE_SIGNS
} side_sign;

typedef enum {
    SENTENCE_BIAS,
    GROWTH,
    GROWTH_EITHER_WAY,
    MEAN_SURPRISE,
    MOST_SURPRISE,
    END_SURPRISE,
    SIDES, /* the source's signs, then the target's */
    SENTENCE_SIGNS = SIDES + 2 * SIDE_SIGNS
} sentence_sign;

/* Each kind of node has inputs of its own, and is zero in the others'. */
enum {
    SENTENCE_INPUTS = 2 * WORD_SIGNS,
    INPUTS = SENTENCE_INPUTS + SL_SENTENCE_NODES * SENTENCE_SIGNS,
    NEIGHBOURS = 3, /* the word before, the word after and the partner */
    NEARBY = 3      /* words on each side */
};

sl_network_shape sl_signs_shape(void) {
    return (sl_network_shape){.inputs = INPUTS, .direct = INPUTS, .neighbours = NEIGHBOURS, .groupings = 1};
}

typedef struct {
    sl_side_name name;
    int count, first_node;
    const sl_traits *traits;
    const float *totals; /* [count][views] */
    const int *copies;
    int *partners; /* each word's likeliest, or SL_NO_NODE */
    float letters;
    float signs[SIDE_SIGNS];
} side;

typedef struct {
    const sl_linking *linking;
    sl_graph *graph;
    side sides[2];
    float signs[SIDES];
} reader;

static float *signs_of(const reader *r, const side *own, int word) {
    return r->graph->inputs + (size_t)(own->first_node + word) * INPUTS + own->name * WORD_SIGNS;
}

/* To a range of about -1 to 1. */
static float squashed(float amount) {
    return logf(1 + amount) - 1;
}

static float log_share(float share) {
    return logf(share + 0.01f) / 2 + 0.5f;
}

static void read_links(reader *r) {
    const sl_linking *linking = r->linking;
    for (const sl_link *link = linking->candidates; link < linking->candidates + linking->candidate_count;
         link++)
        for (side *own = r->sides; own < r->sides + 2; own++) {
            int word = own->name == SL_SOURCE ? link->source : link->target;
            float *signs = signs_of(r, own, word);
            signs[ALL_LINKS] = fminf(signs[ALL_LINKS] + link->weight / 2, 1.5f);
            if (link->weight <= signs[BEST_LINK])
                continue;
            float features[SL_FEATURES];
            sl_evidence_describe(&linking->evidence, link->target, link->source, features);
            signs[BEST_LINK] = link->weight;
            signs[STRENGTH] = own->copies[word] ? 1 : expf(features[SL_LOG_STRENGTH]);
            signs[SPELLING] = features[SL_SPELLING];
            own->partners[word] = own->name == SL_SOURCE ? link->target : link->source;
        }
}

/* By the heads that align, unshifted and shifted, and by all heads of the decoder's earlier and later half.
 */
static void read_attention(const reader *r, side *own) {
    const sl_vote *vote = &r->linking->vote;
    int heads = vote->views.heads.count, half = (heads + 1) / 2;
    float means[ATTENTION_KINDS] = {0};
    for (int word = 0; word < own->count; word++) {
        const float *totals = own->totals + (size_t)word * 2 * heads;
        float *signs = signs_of(r, own, word), sums[ATTENTION_KINDS] = {0};
        for (int head = 0; head < heads; head++) {
            sums[0] += vote->parts[head] * totals[head];
            sums[1] += vote->parts[heads + head] * totals[heads + head];
            sums[2] += head < half ? totals[head] / (float)half : 0;
            sums[3] += head >= heads - half ? totals[head] / (float)half : 0;
        }
        for (int kind = 0; kind < ATTENTION_KINDS; kind++)
            means[kind] += (signs[ATTENTION + kind] = log_share(sums[kind])) / (float)own->count;
    }
    for (int word = 0; word < own->count; word++) {
        float *signs = signs_of(r, own, word);
        for (int kind = 0; kind < ATTENTION_KINDS; kind++) /* the model never read a carried word */
            signs[ATTENTION_BESIDE_OTHERS + kind] =
                own->copies[word] ? 0 : 2 * (signs[ATTENTION + kind] - means[kind]);
    }
}

static bool is_full(const sl_traits *word) {
    return !word->values[SL_TRAIT_SHORT] && !word->values[SL_TRAIT_MARK];
}

static bool is_repeated(const side *own, int word) {
    const sl_traits *traits = own->traits;
    for (int other = 1; word > 0 && other < word; other++)
        if (traits[other].hash == traits[word].hash && traits[other - 1].hash == traits[word - 1].hash)
            return true;
    return word > 0 && traits[word - 1].hash == traits[word].hash;
}

static void read_words(const reader *r, const side *own, const side *other) {
    for (int word = 0; word < own->count; word++) {
        const sl_traits *traits = &own->traits[word];
        float *signs = signs_of(r, own, word);
        memcpy(signs + TRAITS, traits->values, sizeof traits->values);
        signs[WORD_BIAS] = 1;
        signs[LOOSE] = is_full(traits) ? 1 - signs[BEST_LINK] : 0;
        signs[REPEATED] = is_repeated(own, word) && !own->copies[word];
        if (own->partners[word] == SL_NO_NODE)
            continue;
        const sl_traits *partner = &other->traits[own->partners[word]];
        signs[COPIED] = partner->hash == traits->hash && !traits->values[SL_TRAIT_MARK] && !own->copies[word];
        signs[SIZE_BESIDE_PARTNER] = traits->values[SL_TRAIT_SIZE] - partner->values[SL_TRAIT_SIZE];
    }
}

static void read_runs(const reader *r, const side *own) {
    for (int start = 0, end = 0; start < own->count; start = ++end) {
        float letters = 0;
        for (; end < own->count && signs_of(r, own, end)[BEST_LINK] <= SL_LINK_THRESHOLD; end++)
            letters += own->traits[end].letters;
        for (int word = start; word < end; word++)
            signs_of(r, own, word)[LOOSE_RUN] = logf(1 + letters / 6);
    }
    for (int word = 0; word < own->count; word++)
        for (int other = SL_MAX(word - NEARBY, 0); other <= SL_MIN(word + NEARBY, own->count - 1); other++)
            signs_of(r, own, word)[LOOSE_NEARBY] += other == word ? 0 : signs_of(r, own, other)[LOOSE] / 2;
}

static void sum_side(const reader *r, side *own) {
    float *sums = own->signs, loose = 0, count = (float)own->count;
    for (int word = 0; word < own->count; word++) {
        const float *signs = signs_of(r, own, word);
        own->letters += own->traits[word].letters;
        loose += signs[LOOSE] * own->traits[word].letters;
        sums[LOOSE_COUNT] += signs[LOOSE];
        sums[LONGEST_RUN] = fmaxf(sums[LONGEST_RUN], signs[LOOSE_RUN]);
        sums[LOOSEST] = fmaxf(sums[LOOSEST], signs[LOOSE]);
        sums[UNLINKED_SHARE] += 2 * (1 - signs[BEST_LINK]) / count;
        sums[COPIED_SHARE] += 2 * signs[COPIED] / count;
        sums[REPEATED_SHARE] += 2 * signs[REPEATED] / count;
        for (int kind = 0; is_full(&own->traits[word]) && kind < ATTENTION_KINDS; kind++)
            sums[LEAST_ATTENTION + kind] =
                fminf(sums[LEAST_ATTENTION + kind], signs[ATTENTION_BESIDE_OTHERS + kind]);
    }
    sums[LOOSE_SHARE] = 2 * sqrtf(loose / (own->letters + 1));
    sums[LOOSE_COUNT] = logf(1 + sums[LOOSE_COUNT]);
    sums[WORD_COUNT] = logf(fminf(count, 40)) - 2.5f;
}

/* Past the last word, that of the end token. */
static sl_surprise surprise_at(const sl_linking *linking, int word) {
    const sl_axis *target = &linking->grid.target;
    if (word < target->words.count)
        return linking->target_copies[word] ? (sl_surprise){0}
                                            : sl_surprise_of(target, linking->observed.logprobs, word);
    int last = target->spelled.count - 1;
    bool has_end = last >= 0 && target->shares[last] == 0;
    return (sl_surprise){.first = has_end ? fminf(fabsf(linking->observed.logprobs[last]), 20) : 0};
}

static void read_surprise(reader *r) {
    const side *target = &r->sides[SL_TARGET];
    float mean = 0, most = 0;
    for (int word = 0; word < target->count; word++) {
        sl_surprise surprise = surprise_at(r->linking, word);
        mean += squashed(surprise.most) / (float)target->count;
        most = fmaxf(most, surprise.most);
    }
    r->signs[MEAN_SURPRISE] = 2 * mean;
    r->signs[MOST_SURPRISE] = squashed(most);
    r->signs[END_SURPRISE] = squashed(surprise_at(r->linking, target->count).first);
    for (const side *own = r->sides; own < r->sides + 2; own++)
        for (int word = 0, place = -1; word < own->count; word++) {
            float *signs = signs_of(r, own, word);
            bool is_placed = own == target || signs[BEST_LINK] > SL_LINK_THRESHOLD;
            place = own == target ? word : is_placed ? own->partners[word] : place;
            sl_surprise surprise = is_placed ? surprise_at(r->linking, place) : (sl_surprise){0};
            signs[SURPRISE] = squashed(surprise.first);
            signs[SURPRISE + 1] = logf(surprise.most + 0.01f) / 3;
            signs[SURPRISE + 2] = squashed(surprise.total);
            signs[SURPRISE_AFTER] = squashed(surprise_at(r->linking, place + 1).first);
            signs[USUAL_SURPRISE] = 2 * mean;
        }
}

static void connect_words(const reader *r, const side *own, const side *other) {
    for (int word = 0; word < own->count; word++) {
        int node = own->first_node + word, *neighbours = r->graph->neighbours + (size_t)node * NEIGHBOURS;
        float *signs = signs_of(r, own, word);
        neighbours[0] = word > 0 ? node - 1 : SL_NO_NODE;
        neighbours[1] = word + 1 < own->count ? node + 1 : SL_NO_NODE;
        neighbours[2] =
            own->partners[word] == SL_NO_NODE ? SL_NO_NODE : other->first_node + own->partners[word];
        r->graph->groups[node] = (int)own->name;
        signs[SIDE_LOOSE] = own->signs[LOOSE_SHARE];
        signs[OTHER_SIDE_LOOSE] = other->signs[LOOSE_SHARE];
    }
}

/* Each of the sentence's nodes is a rival of one side's words, and so sees the worst of them. */
static void write_sentence(reader *r) {
    r->signs[SENTENCE_BIAS] = 1;
    r->signs[GROWTH] =
        fmaxf(fminf(2 * logf((r->sides[SL_TARGET].letters + 5) / (r->sides[SL_SOURCE].letters + 5)), 2), -2);
    r->signs[GROWTH_EITHER_WAY] = fabsf(r->signs[GROWTH]);
    for (int node = 0; node < SL_SENTENCE_NODES; node++) {
        float *signs = r->graph->inputs + node * INPUTS + SENTENCE_INPUTS + node * SENTENCE_SIGNS;
        memcpy(signs, r->signs, sizeof r->signs);
        memcpy(signs + SIDES, r->sides[SL_SOURCE].signs, sizeof r->sides->signs);
        memcpy(signs + SIDES + SIDE_SIGNS, r->sides[SL_TARGET].signs, sizeof r->sides->signs);
        r->graph->groups[node] = node == SL_OMITTED_NODE ? SL_SOURCE : SL_TARGET;
    }
    int *neighbours = r->graph->neighbours + SL_RISK_NODE * NEIGHBOURS;
    neighbours[0] = SL_OMITTED_NODE, neighbours[1] = SL_INVENTED_NODE;
}

static bool open_side(const sl_linking *linking, sl_side_name name, sl_arena *arena, side *own) {
    bool is_source = name == SL_SOURCE;
    const sl_axis *axis = is_source ? &linking->grid.source : &linking->grid.target;
    *own = (side){.name = name,
                  .count = axis->words.count,
                  .first_node = SL_SENTENCE_NODES + (is_source ? 0 : linking->grid.source.words.count),
                  .traits = sl_traits_of(axis, arena),
                  .totals = is_source ? linking->vote.views.column_totals : linking->vote.views.row_totals,
                  .copies = is_source ? linking->source_copies : linking->target_copies,
                  .partners = SL_NEW(arena, int, axis->words.count)};
    for (int word = 0; own->partners && word < own->count; word++)
        own->partners[word] = SL_NO_NODE;
    return own->traits && own->partners;
}

bool sl_signs_create(const sl_linking *linking, sl_arena *arena, sl_graph *graph) {
    reader r = {.linking = linking, .graph = graph};
    side *source = &r.sides[SL_SOURCE], *target = &r.sides[SL_TARGET];
    if (!open_side(linking, SL_SOURCE, arena, source) || !open_side(linking, SL_TARGET, arena, target) ||
        !sl_graph_create(sl_signs_shape(), target->first_node + target->count, 2, arena, graph))
        return false;
    read_links(&r);
    for (side *own = r.sides; own < r.sides + 2; own++) {
        read_attention(&r, own);
        read_words(&r, own, own == source ? target : source);
        read_runs(&r, own);
        sum_side(&r, own);
    }
    read_surprise(&r);
    connect_words(&r, source, target);
    connect_words(&r, target, source);
    write_sentence(&r);
    return true;
}
