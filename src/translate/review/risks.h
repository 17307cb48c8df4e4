/* How likely a translation and each of its words are to be wrong. docs/review.md says what each risk is
 * calibrated on. */
#ifndef SL_TRANSLATE_REVIEW_RISKS_H
#define SL_TRANSLATE_REVIEW_RISKS_H

#include "translate/align/links.h"

/* Fills the risks, with spans in bytes of the linking's texts. Unless the sentence was copied or the model
 * has no attention, the linking was made by a network. False when memory runs out. */
bool sl_risks_estimate(const sl_linking *linking, bool is_copy, sl_arena *arena, sl_review *review);

/* The same for a text that was left as it is. */
sl_status sl_risks_of_copy(sl_text text, sl_arena *arena, sl_review *review, sl_error *error);

/* Raises the risks of the sentence and of the words that its findings are about. */
void sl_risks_add_findings(sl_review *review);

/* A target word's, from the two networks' answers. */
float sl_word_risk_of(float edited, float invented);

/* That at least one of two independent things goes wrong. */
static inline float sl_either_risk(float first, float second) {
    return 1 - (1 - first) * (1 - second);
}

#endif
