PREFIX ?= /usr/local
CFLAGS ?= -O2
BUILD ?= build

VERSION = 0.1.0
TOOLS = tsbucket tsagg tssuppress tstop tstier
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
REQUIRED_FLAGS = -std=c11 -D_XOPEN_SOURCE=700 -DVERSION='"$(VERSION)"' -Icommon -pthread

COMMON_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard common/*/*.c))
TSTIER_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard cmd/tstier/*.c))
LIBRARY = $(BUILD)/libcommon.a
LINK = mkdir -p $(@D) && $(CC) $(CFLAGS) -pthread $(LDFLAGS) -o $@ $^

all: $(TOOLS:%=$(BUILD)/bin/%)

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(REQUIRED_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(LIBRARY): $(COMMON_OBJECTS)
	@rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/bin/tstier: $(TSTIER_OBJECTS) $(LIBRARY)
	$(LINK)

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(LIBRARY)
	$(LINK)

clean:
	rm -rf $(BUILD)

.PHONY: all clean
.SECONDARY:

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
