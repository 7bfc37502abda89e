/* A tier's policy. Each function returns NULL, or what is wrong, to follow the quoted tier in a message. */
#pragma once

#include "store.h"

const char *tier_parse(struct tier *tier, struct span resolution, const char *retention, const char *purpose);
const char *tier_misfit(const struct tier *tiers, size_t index); /* against the tiers before it */
