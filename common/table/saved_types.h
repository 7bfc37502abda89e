/* The types that an earlier run found, which this run takes in place of its own votes.
 *
 * A typing is known again by its name, and among those of one name by the order in which they are made. A query is
 * bound with the types that the first run was bound with, so that its states keep their layout. A type that was late
 * then is filled in afterwards. */
#pragma once

#include "base/codec.h"
#include "table/typing.h"

struct saved_types *saved_types_new(void); /* the caller frees it, after the last typing is made */
void saved_types_free(struct saved_types *types);
void saved_types_decode(struct saved_types *types, struct decoder *in);

/* For each typing as it is made. It must last until saved_types_encode. */
void saved_types_adopt(struct saved_types *types, struct typing *typing);

void saved_types_apply_late(const struct saved_types *types); /* once the query is bound */
void saved_types_encode(const struct saved_types *types, struct buf *out);
