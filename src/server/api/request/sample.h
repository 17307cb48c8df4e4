/* Reading the field `sample`. */
#ifndef SL_SERVER_API_REQUEST_SAMPLE_H
#define SL_SERVER_API_REQUEST_SAMPLE_H

#include "server/api/request/call.h"
#include "server/api/request/values.h"

/* `sample` is the request's switch. Its settings and its seed are filled too. */
sl_status sl_read_sample(const sl_place *place, void *sample, sl_call *call);

#endif
