# For users: all, demo, install, uninstall. For work on the code: the targets from `check` down.
prefix ?= /usr/local
PREFIX ?= $(prefix)
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
CFLAGS ?= -O2
BUILD ?= build

VERSION = 0.2.0
FILTERS = tsbucket tsagg tssuppress tstop tscalc
TOOLS = $(FILTERS) tstier
PAGES = $(notdir $(wildcard man/*.[1-9]))
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
# Without _DARWIN_C_SOURCE, macOS hides parts of POSIX.1-2008, such as O_NOFOLLOW.
REQUIRED_FLAGS = -std=c11 -D_XOPEN_SOURCE=700 -D_DARWIN_C_SOURCE -DVERSION='"$(VERSION)"' -Icommon -pthread
COMPILE = $(CC) $(REQUIRED_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c
LINK = $(CC) $(CFLAGS) -pthread $(LDFLAGS)

COMMON_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard common/*/*.c common/*/*/*.c))
# A tool is one file in cmd, or a folder there.
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard cmd/$1.c cmd/$1/*.c))
LIBRARY = $(BUILD)/libcommon.a

all: $(TOOLS:%=$(BUILD)/bin/%)

# Changes only when the commands do, the version included, and then has everything built again.
$(BUILD)/commands: export COMMANDS = $(COMPILE) $(LINK) $(LDLIBS) $(foreach variant,$(VARIANTS),$($(variant)_FLAGS))
$(BUILD)/commands: always
	@mkdir -p $(@D)
	@echo "$$COMMANDS" | cmp -s - $@ || echo "$$COMMANDS" >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/commands
	@mkdir -p $(@D)
	$(COMPILE) -o $@ $<

$(LIBRARY): $(COMMON_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

.SECONDEXPANSION:
$(BUILD)/bin/%: $$(call objects_of,$$*) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LDLIBS)

# The same tools with another scanner and small blocks, which must give the same bytes.
VARIANTS = portable baseline avx2
portable_FLAGS = -DSCAN_PORTABLE -DPIECE_BYTES=61 -DBYTES_WORTH_THREADS=1
baseline_FLAGS = -DSCAN_BASELINE -DPIECE_BYTES=4099 -DBYTES_WORTH_THREADS=1
avx2_FLAGS = -DSCAN_AVX2
VARIED = common/value/short_decimals.o common/input/scan.o common/input/pieces.o common/run/run.o

define variant_rules
$(BUILD)/$1/obj/%.o: %.c $(BUILD)/commands
	@mkdir -p $$(@D)
	$$(COMPILE) $$($1_FLAGS) -o $$@ $$<

$(BUILD)/$1/bin/%: $$$$(call objects_of,$$$$*) $(VARIED:%=$(BUILD)/$1/obj/%) $(LIBRARY)
	@mkdir -p $$(@D)
	$$(LINK) -o $$@ $$^ $$(LDLIBS)

variants: $(FILTERS:%=$(BUILD)/$1/bin/%)
-include $(VARIED:%.o=$(BUILD)/$1/obj/%.d)
endef
$(foreach variant,$(VARIANTS),$(eval $(call variant_rules,$(variant))))

WITH_TOOLS = PATH='$(abspath $(BUILD))/bin':"$$PATH" BUILD='$(abspath $(BUILD))' CC='$(CC)'

demo:
	@$(MAKE) -s all
	@$(WITH_TOOLS) tests/demo

# The completions come from running the tools, so a cross build leaves them out with SHELLS=.
SHELLS = bash zsh
bash_completion = '$(DESTDIR)$(BASHDIR)'/$$tool
zsh_completion = '$(DESTDIR)$(ZSHDIR)'/_$$tool
installed_page = '$(DESTDIR)$(MANDIR)'/man$${page\#\#*.}/$$page
install_file = install -d "$$(dirname $3)" && install -m $1 $2 $3

install: all $(foreach sh,$(SHELLS),$(TOOLS:%=$(BUILD)/completions/%.$(sh)))
	for tool in $(TOOLS); do $(call install_file,755,$(BUILD)/bin/$$tool,'$(DESTDIR)$(BINDIR)'/$$tool) \
		$(foreach sh,$(SHELLS),&& $(call install_file,644,$(BUILD)/completions/$$tool.$(sh),$($(sh)_completion))) \
		|| exit; done
	for page in $(PAGES); do $(call install_file,644,man/$$page,$(installed_page)) || exit; done

uninstall:
	for tool in $(TOOLS); do rm -f '$(DESTDIR)$(BINDIR)'/$$tool $(bash_completion) $(zsh_completion) || exit; done
	for page in $(PAGES); do rm -f $(installed_page) || exit; done

$(BUILD)/completions/%.bash $(BUILD)/completions/%.zsh: $(BUILD)/bin/% cmd/completions.awk
	@mkdir -p $(@D)
	@$(WITH_TOOLS) awk -v tool=$* -v bash=$(@D)/$*.bash -v zsh=$(@D)/$*.zsh -f cmd/completions.awk

RELEASE = tstools-$(VERSION)
dist:
	rm -rf $(BUILD)/$(RELEASE)
	mkdir -p $(BUILD)/$(RELEASE)
	cp -R $(wildcard Makefile README.md cmd common man tests .ci .clang-* .gitignore .shellcheckrc) $(BUILD)/$(RELEASE)
	cd $(BUILD) && tar -czf $(RELEASE).tar.gz $(RELEASE) && rm -rf $(RELEASE)

clean:
	rm -rf $(BUILD)

# TESTS names bats files; by default, all.
check: all variants
	@$(WITH_TOOLS) tests/run $(TESTS)

check-asan:
	@$(MAKE) check BUILD=$(BUILD)/asan CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'

check-tsan:
	@$(MAKE) check BUILD=$(BUILD)/tsan CFLAGS='-O1 -g1 -fsanitize=thread' \
		TESTS='$(or $(TESTS),$(wildcard tests/properties.bats) tests/faults.bats)'

check-platforms:
	+@BUILD='$(abspath $(BUILD))' tests/platforms $(TESTS)

check-cluster: all
	@$(WITH_TOOLS) tests/cluster/run

coverage:
	+@BUILD='$(abspath $(BUILD))/coverage' tests/coverage $(TESTS)

lint:
	@CC='$(CC)' tests/lint $(REQUIRED_FLAGS) $(WARNINGS)

# FUZZ_TARGETS selects among tests/fuzz/*.seeds, and each runs for FUZZ_SECONDS.
fuzz:
	+@BUILD='$(abspath $(BUILD))/fuzz' tests/fuzz/run

bench: all
	@$(WITH_TOOLS) tests/bench/run

.PHONY: all always variants demo install uninstall dist clean
.PHONY: check check-asan check-tsan check-platforms check-cluster coverage lint fuzz bench
.SECONDARY:
.DELETE_ON_ERROR:

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
