/* The whole public interface. */
#ifndef SEARCHLIGHT_SEARCHLIGHT_H
#define SEARCHLIGHT_SEARCHLIGHT_H

#include "searchlight/attend.h"
#include "searchlight/engine.h"

#endif
