# SPDX-License-Identifier: Apache-2.0
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
include tools/settings.mk
include tools/tools.mk

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow
INCLUDE_FOLDERS := sw_ref host/include host/lib host/lib/linux sim/device
INCLUDES := $(addprefix -I,$(INCLUDE_FOLDERS))
C_DIALECT := -std=c11 -D_DEFAULT_SOURCE -include host/large_types.h
C_OPTIONS := $(C_DIALECT) $(WARNINGS) $(INCLUDES)
# The user's flags come after our headers, and before what we depend on. Link-time optimisation
# would keep objcopy from hiding the static library's inner names.
COMPILE_C = $(CC) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(C_DIALECT) -fno-lto

RTL_LISTS := $(patsubst %,rtl/%.f,kemcore links serial ethernet axil dma)
RTL := $(RTL_LISTS) $(addprefix rtl/,$(shell cat $(RTL_LISTS)))
CONFIGS := $(basename $(notdir $(wildcard rtl/configs/*.f)))
REFERENCE := $(wildcard sw_ref/*.c)
HEADERS := $(wildcard sw_ref/*.h host/*.h host/include/*.h host/lib/*.h host/lib/*/*.h host/provider/*.h sim/device/*.h)

include host/host.mk
include sim/models.mk
include sim/soc/soc.mk
include tools/fuzz.mk
include tools/paths.mk

.PHONY: all host install uninstall libraries peers bench bench-check demo check test test-long test-longest test-programs test-models formal soak coverage mutation noise throughput overhead wave lint format area verilog soc fit bitstream reports flash netlist profile listing clean help

all: check-sim host $(SIMULATORS) $(MATPLOTLIB) ## build the library, the simulators and build/bin/kemcore

host: check-host $(COMMANDS) build/lib/libkemcore.a $(CHARTS_IF_ASKED) ## the same without the simulators and the charts: needs no FPGA tool [CHARTS=1]

demo: check-sim build/lib/libkemcore-sim-fast.so build/bin/demo ## run key exchanges on the simulated core, and print the figures
	@build/bin/demo

TEST_NEEDS := all build/lib/libsw_ref.so $(CCACHE) $(TOOLS)/pip-test
PROVERS := $(YOSYS) $(TOOLS)/pip-formal
STAND_INS := build/lib/libkemcore-hooked.so build/lib/libascon.so build/lib/libkemcore-sim-axil.so \
  build/lib/libkemcore-sim-axi.so

include hls/hls.mk

test-models: $(TEST_NEEDS) $(STAND_INS)

test-programs: test-models $(HLS_TEST_NEEDS) build/bin/demo build/bin/noisy-bytes build/bin/anneal $(PROVERS) $(ICARUS) $(MICROPYTHON) $(AGE) $(TLS)
	@$(CHECK) libpython

# One worker more than there are cores, since some tests sit out a time-out.
PYTEST = $(VENV)/pytest -n $$(($(JOBS) + 1))

check: lint test-programs ## lint, and run the quick tests: a few minutes once built
	$(PYTEST) -m 'not (slow or long or longest)' $(ARGS)

test: test-programs ## run the tests; ARGS='-k ntt' passes options to pytest
	$(PYTEST) -m 'not (long or longest)' $(ARGS)

test-long: test-programs $(TOOLS)/pip-soc ## run the long tests, which `make test` leaves out
	$(PYTEST) -m 'long and not longest' $(ARGS)

test-longest: test-programs $(TOOLS)/pip-route ## run the tests that CI leaves out too, before a release
	$(PYTEST) -m longest $(ARGS)

formal: check-sim $(VERILATOR) $(CCACHE) $(PROVERS) $(TOOLS)/pip-test ## run the proofs, and each on a broken design
	$(VENV)/pytest -v -n $(JOBS) sim/formal

soak: $(TEST_NEEDS) ## check the digests of 10,000 iterations on each set and configuration
	KEMCORE_ITERATIONS=10000 $(VENV)/pytest -v -n $(JOBS) host/tests/test_conformance.py -k accumulated

coverage: check-sim $(TOOLS)/pip-test ## measure the RTL's line coverage
	@$(RUN_MODULE) sim.strength.coverage

mutation: check-sim $(TOOLS)/pip-mutation ## give the RTL's tests 260 faults, one at a time [ONLY='number ...']
	@$(RUN_MODULE) sim.strength.mutation $(ONLY)

noise: test-models build/bin/noisy-bytes build/bin/noisy-pins ## run 10,300 operations over faulty links
	build/bin/noisy-bytes 10000
	build/bin/noisy-pins 100
	KEMCORE_NOISY_OPERATIONS=100 $(VENV)/pytest -q -rP host/tests -k test_noise_

THROUGHPUT_NEEDS := $(THROUGHPUT_MODEL) $(LIBRARY_IN_PACKAGE) build/lib/libkemcore-hooked.so \
  build/lib/libsw_ref.so $(TOOLS)/pip-test
throughput: $(THROUGHPUT_NEEDS) ## simulate an Ethernet board at its pins, and print its rates [BOARD=ecpix5 ONLY='key ...']
	@$(RUN_MODULE) host.benchmark.throughput $(THROUGHPUT_BOARD) $(THROUGHPUT_MODEL) $(call quoted,$(ONLY))

overhead: check-host build/bin/overhead ## measure the library's own time for an operation
	@build/bin/overhead

wave: $(TEST_NEEDS) ## run one bench and write its waveform: make wave BENCH=ntt [CASE=regex]
	@$(CHECK) libpython
	@$(RUN_MODULE) sim.harness.wave '$(BENCH)' $(call quoted,$(value CASE)) $(CONFIG)

FLOW = PATH="$$PWD/$(VENV):$$PATH" $(PYTHON) -m boards.flow

area: $(YOSYS) $(TOOLS)/pip-route ## print each unit's area on ECP5 and 7-series [CONFIG=compact]
	@$(FLOW) area $(CONFIG)

verilog: $(YOSYS) ## write one file of plain Verilog: make verilog TOP=kemcore_top [CONFIG=compact PARAMETERS='Name=value']
	@$(FLOW) verilog $(call quoted,$(TOP)) $(call quoted,$(CONFIG)) --parameters=$(call quoted,$(PARAMETERS))

BOARD_NEEDS := $(YOSYS) $(TOOLS)/pip-route $(if $(wildcard boards/$(BOARD)/soc.py),$(SOC_NEEDS))

fit: $(BOARD_NEEDS) ## only synthesise a board, and say whether it fits its part: make fit BOARD=ulx3s
	@$(FLOW) fit '$(BOARD)'

bitstream: $(BOARD_NEEDS) build/bin/anneal ## build a board's bitstream and report: make bitstream BOARD=ulx3s
	@$(FLOW) bitstream '$(BOARD)'

REROUTING := $(call enabled,$(REROUTE))
reports: $(if $(REROUTING),$(SOC_NEEDS) $(TOOLS)/pip-route build/bin/anneal) ## check that each board's report is of these sources [REROUTE=1 routes the stale ones]
	@$(FLOW) reports $(if $(REROUTING),--reroute)

# A SECRETS= that is given and empty, as from a variable that was never set, is an error.
WITH_SECRETS := $(filter command,$(origin SECRETS))
READ_SECRETS = PYTHONPATH=build/lib/kemcore $(PYTHON) -m kemcore.stored_secrets $(call quoted,$(value SECRETS)) |
flash: $(if $(WITH_SECRETS),build/bin/kemcore) ## load a board until power-off: make flash BOARD=ulx3s [SECRETS=file LOADER=name CABLE=name] [PERSIST=1 OFFSET=n UNPROTECT=1]
	@$(if $(WITH_SECRETS),$(READ_SECRETS)) $(FLOW) flash '$(BOARD)' --loader=$(call quoted,$(LOADER)) \
	  --cable=$(call quoted,$(CABLE)) --offset=$(call quoted,$(OFFSET)) $(if $(call enabled,$(PERSIST)),--persist) \
	  $(if $(call enabled,$(UNPROTECT)),--unprotect) $(if $(WITH_SECRETS),--secrets-on-stdin)

netlist: test-models build/lib/libnetlist.so ## run the self-test on the netlist of ulx3s-25f
	@$(RUN_MODULE) host.tests.netlist_check

profile: $(TEST_NEEDS) ## draw what each unit does in each cycle [SET=768 CONFIG=compact]
	@$(CHECK) libpython
	@$(RUN_MODULE) sim.timeline $(CONFIG) $(SET)

listing: $(YOSYS) ## print each command's program, step by step [SET=768]
	@$(RUN_MODULE) sim.listing $(SET)

C_FILES = $(filter-out $(PACKAGE_FILES),$(shell find sw_ref host sim testkit boards/flow -name '*.c' -o -name '*.h' -o -name '*.cpp'))
# These need an SDK's headers, so host/tests/test_mcu_packages.py holds their compilers to no warning.
PACKAGE_FILES = $(shell find host/mcu host/tests/mcu/packages -name '*.[ch]' -o -name '*.cpp' -o -name '*.ino')
# These need the SoC's headers, so sim/soc/test_soc.py holds their compilers to no warning.
FIRMWARE_FILES = $(shell find boards -name '*.[ch]')
SV_FILES = $(shell find rtl sim boards -name '*.sv' -o -name '*.v')
LINT_RTL := $(RUN_VERILATOR) --lint-only -Wall --quiet -F rtl/kemcore.f -F rtl/links.f
VERIBLE = $(VENV)/verible-verilog-format --inplace --failsafe_success=false 

# One run of Verilator each. It takes seconds to elaborate the schedule, so they run side by side.
RTL_LINTS = '-F rtl/axil.f -F rtl/dma.f -f rtl/configs/compact.f -Wno-MULTITOP'
RTL_LINTS += 'boards/common/vendor_cells.sv boards/common/kemcore_ecp5_pll.sv $(wildcard boards/litex-*/*.sv) sim/soc/kemcore_soc.sv -Wno-UNUSEDPARAM --top-module kemcore_litex_ulx3s'
RTL_LINTS += 'sim/common/kemcore_tables.sv -Wno-UNUSEDPARAM --top-module kemcore_tables'
RTL_LINTS += '-F rtl/serial.f -F rtl/ethernet.f sim/common/kemcore_unit_tables.sv -Wno-UNUSEDPARAM --top-module kemcore_unit_tables'
RTL_LINTS += '-F rtl/serial.f sim/links/kemcore_framed_top.sv --top-module kemcore_framed_top'
RTL_LINTS += '-F rtl/serial.f -F rtl/ethernet.f $(BOARD_MODEL) -f rtl/configs/wide.f -GQueueLanes=4096 -Wno-SYNCASYNCNET --top-module kemcore_sim_board'
RTL_LINTS += '-F rtl/serial.f -F rtl/ethernet.f -F rtl/axil.f $(wildcard sim/formal/*.sv) -Wno-DECLFILENAME -Wno-MULTITOP -Wno-UNUSEDPARAM -Wno-PROCASSINIT'
RTL_LINTS += '-F rtl/serial.f -F rtl/ethernet.f $(filter-out boards/litex-%,$(wildcard boards/*/*.sv)) -Wno-MULTITOP'

lint: all hls-lint build/bin/noisy-bytes build/lib/libkemcore-sim-axi.so $(TLS) $(TOOLS)/pip-lint $(TOOLS)/pip-test ## check all code with linters, formatters and compilers
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy
	$(VENV)/mypy --config-file host/mcu/micropython/mypy.ini
	@$(VENV)/clang-format --dry-run --Werror $(C_FILES) $(PACKAGE_FILES) $(FIRMWARE_FILES) $(HLS_FILES)
	@$(CC) $(C_OPTIONS) -Ihost/examples/mcu -Ihost/fuzz -Ihost/provider -DWITH_DMA -isystem $(TOOLS)/tls/include -Werror -fsyntax-only $(filter %.c,$(C_FILES))
	$(RUN_VERILATOR) --cc --quiet -F rtl/kemcore.f --top-module kemcore_reduce --Mdir build/sim/reduce
	$(RUN_VERILATOR) --cc --quiet sim/soc/kemcore_soc.sv --Mdir build/sim/soc-ports
	$(LINT_RTL:--lint-only=--cc) -F rtl/serial.f -F rtl/ethernet.f sim/fuzz/*.sv -Wno-UNUSEDPARAM --top-module kemcore_fuzzed_links --prefix Vlinks --Mdir build/sim/links
	$(CXX) -std=c++17 $(WARNINGS) -Werror -fsyntax-only -DCLOCKS_PER_BIT=4 -DAT_PINS -DWITH_DMA $(INCLUDES) -Ihost/fuzz \
	  $(addprefix -isystem build/sim/,libkemcore-sim-fast libkemcore-sim-axi libkemcore-sim-board links reduce soc-ports) \
	  -isystem $(TOOLS)/verilator/share/verilator/include $(filter %.cpp,$(C_FILES))
	@$(VERIBLE) --verify $(SV_FILES)
	printf '%s\n' $(RTL_LINTS) | xargs -L 1 -P $(JOBS) $(LINT_RTL)

format: $(TOOLS)/pip-lint ## reformat all code
	$(VENV)/ruff check --select I --fix --quiet
	$(VENV)/ruff format
	@$(VENV)/clang-format -i $(C_FILES) $(PACKAGE_FILES) $(FIRMWARE_FILES) $(HLS_FILES)
	@$(VERIBLE) $(SV_FILES)

clean: ## remove build/; the tools in .tools/ stay
	rm -rf build $(LIBRARY_IN_PACKAGE)

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile host/host.mk hls/hls.mk sim/soc/soc.mk tools/fuzz.mk | awk -F'|' '{ printf "  make %-11s %s\n", $$1, $$2 }'

# The reference with its inner functions exported, for the benches.
build/lib/libsw_ref.so: $(REFERENCE) $(HEADERS)
	@mkdir -p $(@D)
	$(COMPILE_C) $(LDFLAGS) -shared -fPIC $(REFERENCE) -o $@

# Fused arithmetic would give another placement on processors that have it.
build/bin/anneal: boards/flow/refine/anneal.cpp
	@mkdir -p $(@D)
	$(CXX) $(WARNINGS) $(CXXFLAGS) -std=c++17 -O2 -ffp-contract=off $(LDFLAGS) $< -o $@
