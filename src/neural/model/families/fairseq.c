/* The fields and tensor names that Marian, BART, mBART and M2M100 share. */
#include "neural/checkpoint/files.h"
#include "neural/model/families/common.h"

#include <math.h>

typedef struct {
    const sl_fairseq_style *style;
    sl_config *config;
    const sl_loading *loading;
    sl_arena names;
    const char *root; /* "model.", or nothing in a checkpoint saved without its output head */
    bool out_of_memory;
} reader;

static const char *named(reader *in, const char *stack, const char *rest) {
    const char *name = sl_arena_printf(&in->names, "%s%s.%s", in->root, stack, rest);
    in->out_of_memory |= !name;
    return name ? name : "";
}

static sl_stack_config read_stack(reader *in, const char *stack, int width) {
    sl_path heads_key = sl_path_of("%s_attention_heads", stack);
    int heads = sl_config_size(in->config, heads_key.text, SL_REQUIRED);
    if (width % heads)
        sl_config_refuse(in->config, heads_key.text, "it must divide d_model, which is %d", width);
    return (sl_stack_config){
        .layers = sl_config_size(in->config, sl_path_of("%s_layers", stack).text, SL_REQUIRED),
        .heads = heads,
        .head_size = width / heads,
        .hidden_size = sl_config_size(in->config, sl_path_of("%s_ffn_dim", stack).text, SL_REQUIRED),
        .vocabulary = sl_config_size(in->config, "vocab_size", SL_REQUIRED),
        .embedding = named(in, stack, "embed_tokens.weight"),
        .positions = named(in, stack, "embed_positions.weight"),
        .embedding_norm = in->style->embedding_norm ? named(in, stack, "layernorm_embedding") : NULL,
        .final_norm = in->style->norm_before ? named(in, stack, "layer_norm") : NULL,
        .layer = named(in, stack, "layers"),
        .self = {"self_attn_layer_norm", "self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj",
                 "self_attn.out_proj"},
        .cross = {"encoder_attn_layer_norm", "encoder_attn.q_proj", "encoder_attn.k_proj",
                  "encoder_attn.v_proj", "encoder_attn.out_proj"},
        .feed_norm = "final_layer_norm",
        .feed_in = "fc1",
        .feed_out = "fc2"};
}

static void name_embeddings(reader *in, sl_transformer_config *network) {
    sl_stack_config *encoder = &network->encoder, *decoder = &network->decoder;
    bool tied = sl_config_bool(in->config, "tie_word_embeddings", true);
    const char *head = tied ? "lm_head.weight" : NULL, *shared;
    if (in->style->two_vocabularies) {
        decoder->vocabulary = sl_config_size(in->config, "decoder_vocab_size", decoder->vocabulary);
        shared = SL_ANY_OF(in->loading, decoder->embedding, head);
    } else {
        shared = SL_ANY_OF(in->loading, named(in, "shared", "weight"), encoder->embedding, decoder->embedding,
                           head);
        encoder->embedding = sl_family_tied_table(in->config, in->loading, encoder->embedding, shared);
    }
    decoder->embedding = sl_family_tied_table(in->config, in->loading, decoder->embedding, shared);
    network->output = tied ? sl_family_tied_table(in->config, in->loading, head, shared) : "lm_head.weight";
    network->output_bias =
        sl_weights_find(in->loading->weights, "final_logits_bias") ? "final_logits_bias" : NULL;
}

/* transformers reads Marian's sinusoids from the checkpoint when they are there, rounded as they may be. */
static sl_positions choose_positions(const reader *in, const sl_transformer_config *network) {
    bool stored = sl_weights_find(in->loading->weights, network->encoder.positions) &&
                  sl_weights_find(in->loading->weights, network->decoder.positions);
    return in->style->positions == SL_POSITIONS_SINUSOID && stored ? SL_POSITIONS_LEARNED
                                                                   : in->style->positions;
}

sl_status sl_fairseq_load(const sl_fairseq_style *style, sl_config *config, sl_loading *loading,
                          sl_model *model) {
    reader in = {style, config, loading, .root = "model."};
    if (sl_weights_find(loading->weights, "encoder.layers.0.fc1.weight"))
        in.root = "";
    int width = sl_config_size(config, "d_model", SL_REQUIRED);
    const char *activation = sl_config_string(config, "activation_function", style->activation);
    sl_transformer_config network = {
        .width = width,
        .norm_before = style->norm_before,
        .biases = true,
        .epsilon = 1e-5f,
        .activation = sl_family_activation(config, "activation_function", activation),
        .max_positions = sl_config_int(config, "max_position_embeddings", 2, 1 << 16, 1024),
        .position_offset = style->position_offset,
        .embedding_scale =
            sl_config_bool(config, "scale_embedding", style->scale_embedding) ? sqrtf(width) : 1,
        .output_scale = 1};
    network.encoder = read_stack(&in, "encoder", width);
    network.decoder = read_stack(&in, "decoder", width);
    if (network.encoder.heads != network.decoder.heads)
        sl_config_refuse(config, "decoder_attention_heads", "it must equal encoder_attention_heads");
    network.score_scale = (float)(1 / sqrt(network.decoder.head_size));
    network.positions = choose_positions(&in, &network);
    name_embeddings(&in, &network);
    sl_status status =
        in.out_of_memory ? sl_no_memory(loading->error) : sl_family_build(&network, config, loading, model);
    sl_arena_free(&in.names);
    return status;
}
