# SPDX-License-Identifier: Apache-2.0
# C simulation of the HLS design on AMD's open headers, and the way into AMD's own tools.

HLS_DESIGN := $(wildcard hls/src/*)
HLS_CPP := $(wildcard hls/*/*.cpp)
HLS_FILES := $(HLS_CPP) $(wildcard hls/*/*.h)
# C++11 is the newest that Vivado HLS takes. Labels name loops for AMD's reports and directives, and
# hls/tests checks the pragmas.
HLS_OPTIONS := -std=c++11 $(WARNINGS) -Wno-unknown-pragmas -Wno-unused-label -Ihls/csim -Ihls/src -Isw_ref \
  -Isim/device -isystem $(HLS_HEADERS) -isystem $(HLS_HEADERS)/ap_types
HLS_INCLUDED := $(filter %.h,$(HLS_FILES)) $(wildcard sw_ref/*.h) sim/device/kemcore_sim.h $(HLS_HEADERS)

HLS_TEST_NEEDS := build/lib/libkemcore-sim-hls.so build/hls/bench build/hls/probe build/hls/calls.ci

.PHONY: hls hls-synth hls-lint

# The RTL's simulator is for comparing statuses.
hls: check-sim host build/lib/libkemcore-sim-fast.so build/lib/libsw_ref.so $(TOOLS)/pip-test $(HLS_TEST_NEEDS) ## build sim:hls, and test the HLS design in C simulation at full length
	KEMCORE_HLS_FULL=1 $(VENV)/pytest -n $(JOBS) hls $(ARGS)

hls-synth: ## run Vitis or Vivado HLS, and print its estimates [TOP=name PART=name CLOCK_MHZ=n STEPS=list]
	@$(PYTHON) hls/synth.py build/hls/synth --top='$(TOP)' --part='$(PART)' --clock-mhz='$(CLOCK_MHZ)' --steps='$(STEPS)'

# Each file alone, as AMD's tools will take it.
hls-lint: $(HLS_HEADERS)
	$(CXX) $(HLS_OPTIONS) -Werror -fsyntax-only $(HLS_CPP)

# Only the design needs to be quick, which takes deep inlining of AMD's headers. That in turn gives
# false reports of uninitialised values. It is linked first, so that its inline functions are kept.
HLS_OPTIMISE :=
HLS_OBJECT := build/objects/hls/csim/design.o
$(HLS_OBJECT): $(HLS_DESIGN)
$(HLS_OBJECT): HLS_OPTIMISE := -O2 --param=early-inlining-insns=200 -Wno-uninitialized -Wno-maybe-uninitialized
build/objects/hls/%.o: hls/%.cpp $(HLS_INCLUDED)
	@mkdir -p $(@D)
	@echo "Compiling $<"
	@$(CXX) $(HLS_OPTIONS) -fPIC -fvisibility=hidden $(HLS_OPTIMISE) -c $< -o $@

build/lib/libkemcore-sim-hls.so: $(HLS_OBJECT) build/objects/hls/csim/device.o
	@mkdir -p $(@D)
	@$(CXX) $(SHARED) $^ -o $@

build/hls/bench: $(HLS_OBJECT) $(patsubst %.cpp,build/objects/%.o,$(wildcard hls/bench/*.cpp)) \
  $(REFERENCE:%.c=build/objects/%.o)
	@mkdir -p $(@D)
	@$(CXX) $^ -o $@

# At fixed addresses, so that a test can name its variables by what nm says.
build/objects/hls/tests/probe.o: HLS_OPTIMISE := -O1 -Wno-uninitialized -Wno-maybe-uninitialized
build/hls/probe: $(HLS_OBJECT) build/objects/hls/tests/probe.o
	@mkdir -p $(@D)
	@$(CXX) -no-pie $^ -o $@

# Every call in the design, before an optimiser can hide one. Only GCC writes this.
build/hls/calls.ci: hls/csim/design.cpp $(HLS_DESIGN) $(HLS_INCLUDED)
	@mkdir -p $(@D)
	@g++ $(HLS_OPTIONS) -O0 -fcallgraph-info -S $< -o $(@:.ci=.s)
