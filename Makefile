# A thin front to CMake. Plain `make` and `make install` only name missing packages, and the other
# targets install theirs. All output goes to build/. docs/building.md describes the targets.

PREFIX ?= /usr/local
WERROR ?= OFF
PYTHON ?= python3
WORKLOADS ?=

# Tests run in many directories, so a relative path is made absolute.
ifneq ($(KITH_DATA),)
override KITH_DATA := $(if $(filter /%,$(firstword $(KITH_DATA))),,$(CURDIR)/)$(KITH_DATA)
export KITH_DATA
endif

export PYTHONPYCACHEPREFIX := $(CURDIR)/build/cache/python

# Debian packages.
BUILD_NEEDS := gcc libc6-dev cmake ninja-build pkg-config \
               libarchive-dev libexpat1-dev libutf8proc-dev zlib1g-dev
C_TEST_NEEDS := $(BUILD_NEEDS) libcmocka-dev libjansson-dev libsimde-dev
DEV_NEEDS := $(C_TEST_NEEDS) python3-dev
COMMAND_TEST_NEEDS := chromium fonts-dejavu-core groff-base zsh
STATIC_LINK_NEEDS := libacl1-dev libbz2-dev liblz4-dev liblzma-dev libxml2-dev libzstd-dev nettle-dev
CROSS_NEEDS := cmake ninja-build gcc-aarch64-linux-gnu libc6-dev-arm64-cross xz-utils

KITH := build/release/kith
MNIST := $(if $(KITH_DATA),$(KITH_DATA)/mnist,build/mnist)
MNIST_IMAGES := "$(MNIST)/train-images-idx3-ubyte.gz" "$(MNIST)/t10k-images-idx3-ubyte.gz"
C_FILES = $(shell find include src cli python tests examples bench -name '*.[ch]')
TOOLS := build/venv/tools
PEERS := build/venv/peers
FLOORS := build/venv/floors
FLOOR_TESTS := $(addprefix tests/python/test_,$(addsuffix .py,audit_methods bounds changes \
               explain_method growth memory metrics table_methods threads votes))
BENCH_FOLDERS := --build build/release --data "$(or $(KITH_DATA),build)"

configure = cmake --preset $(1) --log-level=WARNING --no-warn-unused-cli -DKITH_WERROR=$(WERROR) \
            -DPython_EXECUTABLE="$(CURDIR)/$(TOOLS)/bin/python" >/dev/null
build = $(call configure,$(1)) && cmake --build --preset $(1)
ctest = ctest --preset $(1) --parallel $(shell getconf _NPROCESSORS_ONLN)
pytest = KITH_COMMAND="$(CURDIR)/build/$(1)/kith" $(TOOLS)/bin/python -m pytest

.NOTPARALLEL:
.PHONY: all deps demo mnist mnist-data install package python clean \
        bench bench-ready bench-accuracy bench-approximate bench-dask bench-mnist \
        test test-needs test-floors test-asan test-tsan test-aarch64 fuzz lint format

all:
	@scripts/need --check $(BUILD_NEEDS)
	@$(call build,release)

deps:
	@scripts/need $(BUILD_NEEDS)

demo: deps all
	$(KITH) eval examples/iris.csv --holdout 0.3 -k 10
	@echo
	$(KITH) eval examples/digits.csv --folds 5 -k 3

mnist: deps all mnist-data
	$(KITH) eval $(MNIST_IMAGES) -k 3

mnist-data:
ifeq ($(KITH_DATA),)
	@scripts/need curl ca-certificates
	@scripts/fetch-mnist $(MNIST)
endif

bench-ready: deps all mnist-data $(PEERS)/ready
	@scripts/need time dataset-fashion-mnist
	cmake --build --preset release --target kith_peak
	$(PEERS)/bin/python -m pip install --quiet --disable-pip-version-check \
	    --config-settings build-dir=build/wheel .

bench: bench-ready
	$(PEERS)/bin/python bench/run.py $(BENCH_FOLDERS) --chart build/speed.svg $(WORKLOADS)

bench-accuracy: bench-ready
	@scripts/need libgomp1
	$(PEERS)/bin/python bench/accuracy.py "$(or $(KITH_DATA),build)/benchmark-tables" --chart build/accuracy.svg

bench-approximate: bench-ready
	$(PEERS)/bin/python bench/approximate.py --data "$(or $(KITH_DATA),build)" \
	    --chart build/approximate.svg $(ONLY)

bench-dask: bench-ready
	$(PEERS)/bin/python bench/dask_overhead.py "$(MNIST)"

bench-mnist: bench-ready
	$(PEERS)/bin/python bench/mnist_vs_faiss.py $(KITH) "$(MNIST)"

install: all
	cmake --install build/release --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"
	@if [ -z "$(DESTDIR)" ] && [ -w /etc/ld.so.cache ]; then ldconfig; fi

package: deps all
	@scripts/need dpkg-dev file
	cpack --config build/release/CPackConfig.cmake -B build/dist

# The tools' Python imports kithnn from the build, in any folder and in any child process.
python: $(TOOLS)/ready
	@scripts/need $(DEV_NEEDS)
	@$(call build,dev) --target kith_python
	@echo "$(CURDIR)/build/dev/python" >"$$(echo $(TOOLS)/lib/python*/site-packages)/kithnn.pth"

clean:
	rm -rf build

test-needs:
	@scripts/need $(DEV_NEEDS) $(COMMAND_TEST_NEEDS) $(STATIC_LINK_NEEDS) curl dpkg-dev file git

test: test-needs python
	@[ -n "$$KITH_DATA" ] || echo "KITH_DATA is not set: tests that need real data will skip."
	@[ -d "$${KITH_DATA:-.}" ] || { echo "KITH_DATA: no such folder: $$KITH_DATA" >&2; exit 1; }
	$(call build,dev)
	$(call ctest,dev)
	$(call pytest,dev)

test-floors: python $(FLOORS)/ready
	PYTHONPATH="$(CURDIR)/build/dev/python" $(FLOORS)/bin/python -m pytest $(FLOOR_TESTS)

# The oldest releases that pyproject.toml allows.
build/floors.txt: pyproject.toml tests/requirements-floors.txt
	@mkdir -p build
	sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\(.*\)",/\1==\2/p' $< | cat - $(word 2,$^) >$@

# A sanitizer exits with 1 unless told otherwise, as the command does for bad data.
test-asan: export ASAN_OPTIONS := exitcode=99
test-asan: export UBSAN_OPTIONS := exitcode=99:print_stacktrace=1
test-asan: $(TOOLS)/ready
	@scripts/need $(C_TEST_NEEDS) $(COMMAND_TEST_NEEDS)
	$(call build,asan)
	$(call ctest,asan)
	unset KITH_DATA; $(call pytest,asan) tests/cli

test-tsan:
	@scripts/need $(C_TEST_NEEDS)
	$(call build,tsan)
	$(call ctest,tsan)

test-aarch64: build/cmocka-aarch64/ready
	@scripts/need $(CROSS_NEEDS) qemu-user
	$(call build,aarch64)
	$(call ctest,aarch64)

fuzz:
	scripts/fuzz

lint: $(TOOLS)/ready build/cmocka-aarch64/ready
	@scripts/need $(DEV_NEEDS) $(CROSS_NEEDS) clang-format clang-tidy
	$(TOOLS)/bin/ruff check
	$(TOOLS)/bin/ruff format --check
	$(TOOLS)/bin/python -m mypy
	@clang-format --dry-run --Werror $(C_FILES)
	$(call configure,dev)
	scripts/tidy build/dev
	$(call configure,aarch64)
	scripts/tidy build/aarch64 '/src/kernels/(neondot/|[^/]*$$)'

format: $(TOOLS)/ready
	@scripts/need clang-format
	@clang-format -i $(C_FILES)
	$(TOOLS)/bin/ruff check --select I --fix
	$(TOOLS)/bin/ruff format

$(TOOLS)/ready: tests/requirements.txt
$(PEERS)/ready: bench/requirements.txt
$(PEERS)/ready: VENV_NEEDS := g++ python3-dev
$(FLOORS)/ready: build/floors.txt
$(TOOLS)/ready $(PEERS)/ready $(FLOORS)/ready:
	@scripts/need python3-venv ca-certificates $(VENV_NEEDS)
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check -r $^
	@touch $@

build/cmocka-aarch64/ready:
	@scripts/need $(CROSS_NEEDS)
	scripts/cross-build-cmocka $(@D)
	@touch $@
