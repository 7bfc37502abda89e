PREFIX ?= /usr/local
CFLAGS ?= -O2
BUILD ?= build

VERSION = 0.1.0
FILTERS = tsbucket tsagg tssuppress tstop
TOOLS = $(FILTERS) $(if $(TSTIER_OBJECTS),tstier)
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
REQUIRED_FLAGS = -std=c11 -D_XOPEN_SOURCE=700 -DVERSION='"$(VERSION)"' -Icommon -pthread
COMPILE = $(CC) $(REQUIRED_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c
LINK = $(CC) $(CFLAGS) -pthread $(LDFLAGS)

COMMON_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard common/*/*.c))
TSTIER_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard cmd/tstier/*.c))
LIBRARY = $(BUILD)/libcommon.a

all: $(TOOLS:%=$(BUILD)/bin/%)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -o $@ $<

$(LIBRARY): $(COMMON_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/bin/tstier: $(TSTIER_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

# The same tools with another scanner and small blocks, which must give the same bytes.
VARIANTS = portable baseline
portable_FLAGS = -DSCAN_PORTABLE -DPIECE_BYTES=61 -DBYTES_WORTH_THREADS=1
baseline_FLAGS = -DSCAN_BASELINE -DPIECE_BYTES=4099 -DBYTES_WORTH_THREADS=1
VARIED = common/table/scan.o common/table/blocks.o common/run/run.o

define variant_rules
$(BUILD)/$1/obj/%.o: %.c
	@mkdir -p $$(@D)
	$$(COMPILE) $$($1_FLAGS) -o $$@ $$<

$(BUILD)/$1/bin/%: $(BUILD)/obj/cmd/%.o $(VARIED:%=$(BUILD)/$1/obj/%) $(LIBRARY)
	@mkdir -p $$(@D)
	$$(LINK) -o $$@ $$^

variants: $(FILTERS:%=$(BUILD)/$1/bin/%)
endef
$(foreach variant,$(VARIANTS),$(eval $(call variant_rules,$(variant))))

check: all variants
	@BUILD=$(abspath $(BUILD)) CC='$(CC)' tests/run $(TESTS)

bench: all
	@PATH='$(abspath $(BUILD))/bin':"$$PATH" BUILD=$(BUILD) tests/bench/run

clean:
	rm -rf $(BUILD)

.PHONY: all variants check bench clean
.SECONDARY:

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/*/obj/*/*/*.d)
