/* Included before each source of the tools. It gathers their variables where tool.c can reset them. */
#pragma clang section data = "tool_data" bss = "tool_bss"
#define _Thread_local // NOLINT(bugprone-reserved-identifier): there is one thread
