#include "translate/align/features.h"

const char *const sl_feature_names[SL_FEATURES] = {
    [SL_BIAS] = "bias",
    [SL_LOG_STRENGTH] = "log_strength",
    [SL_LOG_ATTENTION] = "log_attention",
    [SL_LOG_ROW_TOTAL] = "log_row_total",
    [SL_LOG_COLUMN_TOTAL] = "log_column_total",
    [SL_ROW_SHARE] = "row_share",
    [SL_COLUMN_SHARE] = "column_share",
    [SL_SPELLING] = "spelling",
    [SL_MARK_AND_WORD] = "mark_and_word",
    [SL_SHORT_TARGET] = "short_target",
    [SL_SHORT_DISTANCE] = "short_distance",
    [SL_DIAGONAL_BEFORE] = "diagonal_before",
    [SL_DIAGONAL_AFTER] = "diagonal_after",
    [SL_NEARBY] = "nearby",
    [SL_ROW_RIVALS] = "row_rivals",
    [SL_COLUMN_RIVALS] = "column_rivals",
    [SL_ROW_NEIGHBOURS] = "row_neighbours",
    [SL_COLUMN_NEIGHBOURS] = "column_neighbours",
    [SL_SOURCE_JOINS] = "source_joins",
    [SL_TARGET_JOINS] = "target_joins",
    [SL_SOURCE_LEANS] = "source_leans",
    [SL_TARGET_LEANS] = "target_leans",
    [SL_COMPOUND] = "compound",
};

/* Fitted over several mixtures of heads at once, without the features that depend on how much attention a
 * mixture spends on added tokens. */
const float sl_default_link_weights[SL_FEATURES] = {
    [SL_BIAS] = 1.4f,           [SL_LOG_STRENGTH] = 0.9f,    [SL_ROW_SHARE] = 0.8f,
    [SL_COLUMN_SHARE] = 0.9f,   [SL_SPELLING] = 4.1f,        [SL_MARK_AND_WORD] = -2.7f,
    [SL_SHORT_TARGET] = -0.6f,  [SL_SHORT_DISTANCE] = -2.8f, [SL_DIAGONAL_BEFORE] = 0.9f,
    [SL_DIAGONAL_AFTER] = 0.9f, [SL_NEARBY] = 0.3f,          [SL_ROW_RIVALS] = -1.8f,
    [SL_COLUMN_RIVALS] = -1.5f, [SL_ROW_NEIGHBOURS] = -3.2f, [SL_COLUMN_NEIGHBOURS] = -1.8f,
    [SL_SOURCE_JOINS] = 1.2f,   [SL_TARGET_JOINS] = 0.4f,    [SL_SOURCE_LEANS] = 1.8f,
    [SL_TARGET_LEANS] = 0.9f,   [SL_COMPOUND] = 1.0f,
};
