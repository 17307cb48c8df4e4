/* What is known about a pair of words. docs/alignment.md defines each. */
#ifndef SL_TRANSLATE_ALIGN_FEATURES_H
#define SL_TRANSLATE_ALIGN_FEATURES_H

typedef enum {
    SL_BIAS,
    SL_LOG_STRENGTH,
    SL_LOG_ATTENTION,
    SL_LOG_ROW_TOTAL,
    SL_LOG_COLUMN_TOTAL,
    SL_ROW_SHARE,
    SL_COLUMN_SHARE,
    SL_SPELLING,
    SL_MARK_AND_WORD,
    SL_SHORT_TARGET,
    SL_SHORT_DISTANCE,
    SL_DIAGONAL_BEFORE,
    SL_DIAGONAL_AFTER,
    SL_NEARBY,
    SL_ROW_RIVALS,
    SL_COLUMN_RIVALS,
    SL_ROW_NEIGHBOURS,
    SL_COLUMN_NEIGHBOURS,
    SL_SOURCE_JOINS,
    SL_TARGET_JOINS,
    SL_SOURCE_LEANS,
    SL_TARGET_LEANS,
    SL_COMPOUND,
    SL_FEATURES,
} sl_feature;

/* As profiles name them. */
extern const char *const sl_feature_names[SL_FEATURES];
/* For heads that were not calibrated on gold links. */
extern const float sl_default_link_weights[SL_FEATURES];

#endif
