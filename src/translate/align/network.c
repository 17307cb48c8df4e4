#include "translate/align/network.h"

#include "translate/align/vectors.h"

#include <math.h>
#include <string.h>

enum {
    UNITS = SL_NETWORK_WIDTH
};

sl_network_parts sl_network_layout(sl_network_shape shape) {
    sl_network_parts parts = {.slots = 1 + shape.neighbours + shape.groupings};
    parts.biases = SL_NETWORK_BLOCKS * parts.slots * UNITS * UNITS;
    parts.output = parts.biases + SL_NETWORK_BLOCKS * UNITS;
    parts.direct = parts.output + UNITS;
    parts.inputs = parts.direct + shape.direct;
    parts.symbols = parts.inputs + shape.inputs * UNITS;
    parts.size = parts.symbols + shape.symbol_table * UNITS;
    return parts;
}

static int *new_absent(sl_arena *arena, size_t count) {
    int *nodes = SL_NEW(arena, int, count);
    for (size_t i = 0; nodes && i < count; i++)
        nodes[i] = SL_NO_NODE;
    return nodes;
}

bool sl_graph_create(sl_network_shape shape, int count, int group_count, sl_arena *arena, sl_graph *graph) {
    size_t nodes = (size_t)count;
    *graph = (sl_graph){.count = count,
                        .inputs = SL_NEW(arena, float, nodes *shape.inputs),
                        .neighbours = new_absent(arena, nodes * shape.neighbours),
                        .groups = SL_NEW(arena, int, nodes *shape.groupings),
                        .symbols = new_absent(arena, nodes * shape.symbols),
                        .group_count = group_count};
    return graph->inputs && graph->neighbours && graph->groups && graph->symbols;
}

bool sl_network_pass_create(int count, int group_count, sl_arena *arena, sl_network_pass *pass) {
    bool ok = (pass->logits = SL_NEW(arena, float, count));
    for (int block = 0; block <= SL_NETWORK_BLOCKS; block++)
        ok = ok && (pass->states[block] = SL_NEW(arena, sl_state, count));
    for (int block = 0; block < SL_NETWORK_BLOCKS; block++)
        ok = ok && (pass->leaders[block] = SL_NEW(arena, sl_leaders, group_count));
    return ok;
}

static sl_state rectified(sl_state state) {
    for (int unit = 0; unit < UNITS; unit++)
        state.at[unit] = state.at[unit] > 0 ? state.at[unit] : 0;
    return state;
}

static void embed(const sl_network *network, const sl_graph *graph, sl_state *states) {
    sl_network_shape shape = network->shape;
    sl_network_parts parts = sl_network_layout(shape);
    for (int node = 0; node < graph->count; node++) {
        sl_state sum = {0};
        sum = sl_add_product(sum, graph->inputs + (size_t)node * shape.inputs, shape.inputs,
                             network->weights + parts.inputs);
        for (int i = 0; i < shape.symbols; i++) {
            int symbol = graph->symbols[node * shape.symbols + i];
            if (symbol >= 0)
                sl_add_scaled(sum.at, network->weights + parts.symbols + symbol * UNITS, 1, UNITS);
        }
        states[node] = rectified(sum);
    }
}

static void enter_group(sl_leaders *restrict leaders, const sl_state *restrict state, int node) {
    for (int unit = 0; unit < UNITS; unit++) {
        float value = state->at[unit], highest = leaders->highest.at[unit], next = leaders->next.at[unit];
        float lower = value < highest ? value : highest;
        /* Masks, since a branch here could not be predicted. */
        int leads = -(value > highest), follows = -(lower > next), first = leaders->first[unit];
        int displaced = (first & leads) | (node & ~leads);
        leaders->second[unit] = (displaced & follows) | (leaders->second[unit] & ~follows);
        leaders->first[unit] = (node & leads) | (first & ~leads);
        leaders->next.at[unit] = lower > next ? lower : next;
        leaders->highest.at[unit] = value > highest ? value : highest;
    }
}

/* States are never below 0, so a leader whose value is 0 stands for no node. */
static void find_leaders(const sl_graph *graph, int groupings, const sl_state *states, sl_leaders *leaders) {
    memset(leaders, 0, sizeof *leaders * (size_t)graph->group_count);
    for (int node = 0; node < graph->count; node++)
        for (int i = 0; i < groupings; i++)
            enter_group(&leaders[graph->groups[node * groupings + i]], &states[node], node);
}

sl_state sl_rivals_of(const sl_leaders *leaders, int node) {
    sl_state rivals;
    for (int unit = 0; unit < UNITS; unit++) {
        float highest = leaders->highest.at[unit], next = leaders->next.at[unit];
        rivals.at[unit] = leaders->first[unit] == node ? next : highest;
    }
    return rivals;
}

static void run_block(const sl_network *network, const sl_graph *graph, const sl_network_pass *pass,
                      int block) {
    sl_network_shape shape = network->shape;
    sl_network_parts parts = sl_network_layout(shape);
    const sl_state *states = pass->states[block];
    find_leaders(graph, shape.groupings, states, pass->leaders[block]);
    for (int node = 0; node < graph->count; node++) {
        const float *matrix = network->weights + parts.blocks + block * parts.slots * UNITS * UNITS;
        sl_state sum = states[node];
        sl_add_scaled(sum.at, network->weights + parts.biases + block * UNITS, 1, UNITS);
        sum = sl_add_product(sum, states[node].at, UNITS, matrix);
        for (int i = 0; i < shape.neighbours; i++) {
            int neighbour = graph->neighbours[node * shape.neighbours + i];
            matrix += UNITS * UNITS;
            if (neighbour != SL_NO_NODE)
                sum = sl_add_product(sum, states[neighbour].at, UNITS, matrix);
        }
        for (int i = 0; i < shape.groupings; i++) {
            sl_state rivals =
                sl_rivals_of(&pass->leaders[block][graph->groups[node * shape.groupings + i]], node);
            matrix += UNITS * UNITS;
            sum = sl_add_product(sum, rivals.at, UNITS, matrix);
        }
        pass->states[block + 1][node] = rectified(sum);
    }
}

void sl_network_run(const sl_network *network, const sl_graph *graph, const sl_network_pass *pass) {
    sl_network_shape shape = network->shape;
    sl_network_parts parts = sl_network_layout(shape);
    embed(network, graph, pass->states[0]);
    for (int block = 0; block < SL_NETWORK_BLOCKS; block++)
        run_block(network, graph, pass, block);
    for (int node = 0; node < graph->count; node++)
        pass->logits[node] = sl_sum_products(pass->states[SL_NETWORK_BLOCKS][node].at,
                                             network->weights + parts.output, UNITS) +
                             sl_sum_products(graph->inputs + (size_t)node * shape.inputs,
                                             network->weights + parts.direct, shape.direct);
}

/* A profile's weights may be so large that a logit overflows to no number; that counts as 0. */
float sl_sigmoid(float logit) {
    return isnan(logit) ? 0 : 1 / (1 + expf(-logit));
}

float *sl_network_chances(const sl_network *network, const sl_graph *graph, sl_arena *arena) {
    sl_network_pass pass;
    if (!sl_network_pass_create(graph->count, graph->group_count, arena, &pass))
        return NULL;
    sl_network_run(network, graph, &pass);
    for (int node = 0; node < graph->count; node++)
        pass.logits[node] = sl_sigmoid(pass.logits[node]);
    return pass.logits;
}
