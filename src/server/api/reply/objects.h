/* The objects that replies are made of. Those called `fields` go inside an object that is already open. */
#ifndef SL_SERVER_API_REPLY_OBJECTS_H
#define SL_SERVER_API_REPLY_OBJECTS_H

#include "searchlight/searchlight.h"
#include "server/api/reply/json.h"

void sl_draft_strings(sl_draft *draft, const char *key, const char *const *strings, int count);
const char *sl_precision_name(sl_precision precision);
/* Its models and languages. */
void sl_draft_identity_fields(sl_draft *draft, const sl_result *result);
void sl_draft_side(sl_draft *draft, const char *key, const sl_side *side, bool target);
void sl_draft_warnings(sl_draft *draft, const sl_sentence *sentence);
void sl_draft_sentence_fields(sl_draft *draft, const sl_sentence *sentence, const sl_request *request);

/* An inspected sentence: what is known before decoding, each step, and what is known after. */
void sl_draft_opening_fields(sl_draft *draft, const sl_sentence *sentence, bool tensors);
void sl_draft_step(sl_draft *draft, const sl_step *step, bool tensors);
void sl_draft_closing_fields(sl_draft *draft, const sl_sentence *sentence);

/* Nothing unless tokens were drawn. */
void sl_draft_projected(sl_draft *draft, const sl_result *result);
void sl_draft_sample_fields(sl_draft *draft, const sl_result *result);
void sl_draft_explanation_fields(sl_draft *draft, const sl_sentence *sentence, bool tensors);
void sl_draft_head_report_fields(sl_draft *draft, const sl_head_report *report);

void sl_draft_attend(sl_draft *draft, const sl_attend_result *result);

#endif
