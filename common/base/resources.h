/* What the machine, the process's cgroups and its resource limits allow. */
#pragma once

#include "base/compiler.h"

size_t resources_cpu_count(void);
uint64_t resources_memory_bytes(void);
