/* One entry of `edits`. */
#ifndef SL_SERVER_API_REQUEST_EDITS_H
#define SL_SERVER_API_REQUEST_EDITS_H

#include "server/api/request/values.h"

/* Reads into an sl_edit. */
sl_element_reader sl_read_edit;

#endif
