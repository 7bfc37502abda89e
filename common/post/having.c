#include "post/having.h"

struct stage *having_stages_bind(struct scope *results, const condition_list *conditions)
{
	struct schema *const schema = results->schema;
	const size_t known = schema->columns.count;
	struct stage *const chain = filter_stages_bind(results, "--having", conditions);
	/* An input with no rows may have had any column, and those that only a condition names are not written. */
	for (size_t column = known; column < schema->columns.count; column++)
		schema->columns.at[column].role = COLUMN_HIDDEN;
	return chain;
}
