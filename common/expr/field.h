/* Finds a named value in a message: in a JSON object, or after name=. */
#pragma once

#include "base/arena.h"

/* The first such value as real bytes, which may lie in the arena; empty if there is none. All text is padded. */
struct span field_find(struct span message, struct span name, struct arena *arena);
