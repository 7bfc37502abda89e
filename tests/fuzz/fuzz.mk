# The fuzz targets, for ./run. Each is linked with the tools as they are, main included; see tool.h.
include Makefile

MAINS = $(patsubst cmd/%.c,$(BUILD)/mains/%.o,$(wildcard cmd/*.c cmd/*/*.c))
WRAPPED = _exit _Exit exit aligned_alloc calloc realloc free read write close fsync pthread_create sigaction
$(BUILD)/targets/store: WRAPPED += checksum_value checksum_of

$(BUILD)/mains/%.o: cmd/%.c $(BUILD)/commands
	@mkdir -p $(@D)
	$(COMPILE) -Wno-missing-prototypes -Dmain=$(firstword $(subst /, ,$*))_main -o $@ $<

# Without CPPFLAGS and the fuzzer's counters: the harness is neither reset nor explored.
$(BUILD)/harness/%.o: tests/fuzz/%.c $(BUILD)/commands
	@mkdir -p $(@D)
	$(CC) $(REQUIRED_FLAGS) $(CFLAGS) -fno-sanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(BUILD)/targets/%: $(BUILD)/harness/%.o $(BUILD)/harness/tool.o $(MAINS) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $(WRAPPED:%=-Wl,--wrap=%) -o $@ $^

-include $(MAINS:.o=.d) $(wildcard $(BUILD)/harness/*.d)
