/* From a JSON body to what the engine takes. Types and field names are checked here, values by the engine. */
#ifndef SL_SERVER_API_REQUEST_PARSE_H
#define SL_SERVER_API_REQUEST_PARSE_H

#include "server/api/request/call.h"
#include "server/api/request/values.h"

/* Makes room for the items, one for each text. `ids` may stand in place of any or all of them. */
sl_status sl_count_texts(const sl_place *text, const sl_place *ids, sl_call *call, sl_item **items);
/* Reads every field that the table gives to the call's route, and refuses any other. */
sl_status sl_parse_fields(const sl_place *body, sl_call *call);
/* The same for a route that runs a model on texts; it also settles what the form of the reply needs. */
sl_status sl_parse_texts(const sl_place *body, sl_call *call);
/* The same for a route that reports steps, with the default of `include`. */
sl_status sl_parse_steps(const sl_place *body, sl_call *call);

#endif
