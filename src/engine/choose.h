/* Which of the loaded models answers a request. */
#ifndef SL_ENGINE_CHOOSE_H
#define SL_ENGINE_CHOOSE_H

#include "neural/model/model.h"
#include "searchlight/request.h"

/* The one that is named, else the first that offers the direction. */
sl_status sl_choose_model(const sl_model *const *models, int count, const sl_request *request, int *chosen,
                          sl_error *error);

#endif
