# A thin front to CMake. Plain `make` and `make install` only name missing packages, and the other
# targets install theirs. All output goes to build/. docs/building.md describes the targets.

PREFIX ?= /usr/local
WERROR ?= OFF
PYTHON ?= python3
WORKLOADS ?=
PLATFORMS ?=

# Tests run in many directories, so a relative path is made absolute.
ifneq ($(KITH_DATA),)
override KITH_DATA := $(if $(filter /%,$(firstword $(KITH_DATA))),,$(CURDIR)/)$(KITH_DATA)
export KITH_DATA
endif

# Without a cache that it may write to, every Python that a test starts compiles scikit-learn anew.
export PYTHONPYCACHEPREFIX := $(CURDIR)/build/cache/python
unexport PYTHONDONTWRITEBYTECODE
export WERROR

# Debian packages.
BUILD_NEEDS := gcc libc6-dev cmake ninja-build pkg-config \
               libarchive-dev libexpat1-dev libutf8proc-dev zlib1g-dev
C_TEST_NEEDS := $(BUILD_NEEDS) libcmocka-dev libjansson-dev libsimde-dev
DEV_NEEDS := $(C_TEST_NEEDS) python3-dev
COMMAND_TEST_NEEDS := chromium fonts-dejavu-core groff-base zsh
STATIC_LINK_NEEDS := libacl1-dev libbz2-dev liblz4-dev liblzma-dev libxml2-dev libzstd-dev nettle-dev
CROSS_NEEDS := cmake ninja-build pkg-config gcc-aarch64-linux-gnu libc6-dev-arm64-cross
LINT_NEEDS := $(DEV_NEEDS) $(CROSS_NEEDS) clang-format clang-tidy mingw-w64-x86-64-dev shellcheck
PACKAGE_TEST_NEEDS := $(STATIC_LINK_NEEDS) dpkg-dev file git lintian
WHEEL_NEEDS := cmake ninja-build python3-dev
WINE_NEEDS := wine wine64
SANITIZER_NEEDS = libclang-rt-$$(clang -dumpversion | cut -d. -f1)-dev

KITH := build/release/kith
MNIST := $(if $(KITH_DATA),$(KITH_DATA)/mnist,build/mnist)
MNIST_IMAGES := "$(MNIST)/train-images-idx3-ubyte.gz" "$(MNIST)/t10k-images-idx3-ubyte.gz"
C_FILES = $(shell find include src cli python tests examples bench -name '*.[ch]')
TOOLS := build/venv/tools
PEERS := build/venv/peers
FLOORS := build/venv/floors
WHEELS := build/venv/wheels
WINDOWS := build/windows
ARM64 := build/arm64-root

# Slower ways of running Kith take the tests that bear on them.
tests_of = $(patsubst %,tests/$(1)/test_%.py,$(2))
FLOOR_TESTS := $(call tests_of,python,audit_methods bounds changes explain_method imputer memory \
               metrics outliers table_methods threads trees votes)
EXTENSION_TESTS := $(call tests_of,python,allow_and_exclude audit_methods bounds changes \
                   explain_method imputer inputs outliers pickles_0_1 samplers saving small_types \
                   table_columns table_inputs table_methods table_why tuning vectors whitening)
WINDOWS_TESTS := $(call tests_of,python,allow_and_exclude changes estimator_checks hard_cases imputer \
                 index inputs memory metrics outliers parity pickles_0_1 saving systems table_inputs \
                 table_methods threads trees)
SANITIZED_TESTS := $(call tests_of,cli,archives audit columns dialects explain filters formats impute \
                   input model_file nothing_lost output report_files results shrink stream text ties \
                   tune usage version_1 workbooks)
ARM64_TESTS := $(call tests_of,cli,dialects formats model_file same_bytes version_1)
BENCH_FOLDERS := --build build/release --data "$(or $(KITH_DATA),build)"

configure = cmake --preset $(1) --log-level=WARNING --no-warn-unused-cli -DKITH_WERROR=$(WERROR) \
            -DPython_EXECUTABLE="$(CURDIR)/$(TOOLS)/bin/python" >/dev/null
build = $(call configure,$(1)) && cmake --build --preset $(1)
ctest = ctest --preset $(1) --parallel $(shell getconf _NPROCESSORS_ONLN)
PYTEST := $(TOOLS)/bin/python -m pytest --quiet --numprocesses auto --dist loadfile
pytest = KITH_COMMAND="$(CURDIR)/build/$(1)" $(PYTEST)
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check
FOR_WINDOWS := --target $(WINDOWS)/Lib/site-packages --platform win_amd64 --python-version 3.11 \
               --only-binary :all:
ZIG := $(WHEELS)/bin/python -m ziglang
export ZIG_GLOBAL_CACHE_DIR := $(CURDIR)/build/cache/zig

.NOTPARALLEL:
.PHONY: all deps demo mnist mnist-data install package wheels python clean \
        bench bench-ready bench-accuracy bench-approximate bench-dask bench-mnist \
        test test-floors test-packages test-asan test-tsan test-aarch64 test-windows \
        test-compiling fuzz lint format ci-needs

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
	$(PEERS)/bin/python $(PIP_INSTALL) \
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

wheels: $(WHEELS)/ready
	@scripts/need $(WHEEL_NEEDS)
	scripts/wheels $(WHEELS)/bin/python build/dist $(PLATFORMS)

# The tools' Python imports kithnn from the build, in any folder and in any child process.
python: $(TOOLS)/ready
	@scripts/need $(DEV_NEEDS)
	@$(call build,dev) --target kith_python
	@echo "$(CURDIR)/build/dev/python" >"$$(echo $(TOOLS)/lib/python*/site-packages)/kithnn.pth"

clean:
	rm -rf build

test: python
	@scripts/need $(COMMAND_TEST_NEEDS) curl
	@[ -n "$$KITH_DATA" ] || echo "KITH_DATA is not set: tests that need real data will skip."
	@[ -d "$${KITH_DATA:-.}" ] || { echo "KITH_DATA: no such folder: $$KITH_DATA" >&2; exit 1; }
	$(call build,dev)
	$(call ctest,dev)
	$(call pytest,dev/kith)

test-packages: deps all $(TOOLS)/ready
	@scripts/need $(PACKAGE_TEST_NEEDS) python3-dev
	$(call pytest,release/kith) tests/install

test-floors: python $(FLOORS)/ready
	PYTHONPATH="$(CURDIR)/build/dev/python" $(FLOORS)/bin/python -m pytest --quiet $(FLOOR_TESTS)

# The oldest releases that pyproject.toml allows.
build/floors.txt: pyproject.toml tests/requirements-floors.txt
	@mkdir -p build
	sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\(.*\)",/\1==\2/p' $< | cat - $(word 2,$^) >$@

# A sanitizer exits with 1 unless told otherwise, as the command does for bad data.
test-asan: export ASAN_OPTIONS := exitcode=99
test-asan: export UBSAN_OPTIONS := exitcode=99:print_stacktrace=1
test-asan: python
	@scripts/need $(COMMAND_TEST_NEEDS) clang
	@scripts/need $(SANITIZER_NEEDS)
	$(call build,asan)
	$(call ctest,asan)
	KITH_DATA= $(call pytest,asan/kith) $(SANITIZED_TESTS)
	KITH_DATA= PYTHONPATH="$(CURDIR)/build/asan/python" scripts/with-asan $(PYTEST) $(EXTENSION_TESTS)

test-tsan:
	@scripts/need $(C_TEST_NEEDS) clang
	@scripts/need $(SANITIZER_NEEDS)
	$(call build,tsan)
	$(call ctest,tsan)

test-aarch64: deps all $(ARM64)/ready $(TOOLS)/ready
	@scripts/need $(CROSS_NEEDS) qemu-user
	$(call build,aarch64)
	KITH_DATA= $(call ctest,aarch64)
	KITH_DATA= KITH_REFERENCE="$(CURDIR)/$(KITH)" $(call pytest,aarch64/emulated-kith) $(ARM64_TESTS)

ifeq ($(shell command -v micromamba),)
test-windows:
	@echo "Skipped: the Windows wheel's tests need micromamba, which fetches Python for Windows."
else
test-windows: python $(WINDOWS)/ready
	$(MAKE) wheels PLATFORMS=win_amd64
	$(WHEELS)/bin/python $(PIP_INSTALL) $(FOR_WINDOWS) --no-deps --upgrade build/dist/*-win_amd64.whl
	KITH_DATA= scripts/wine-python $(WINDOWS) -m pytest --quiet $(WINDOWS_TESTS)
	rm -rf build/models
	$(TOOLS)/bin/python tests/systems/write_models.py build/models/linux
	scripts/wine-python $(WINDOWS) tests/systems/write_models.py build/models/windows
	diff --recursive --brief build/models/linux build/models/windows
endif

test-compiling: deps $(WHEELS)/ready
	scripts/compile-command "$(ZIG)" x86_64-linux-musl aarch64-macos

fuzz:
	scripts/fuzz

lint: $(TOOLS)/ready $(ARM64)/ready
	@scripts/need $(LINT_NEEDS)
	shellcheck .ci/run $$(grep -l '^#!.*sh$$' scripts/*)
	scripts/lint-workflows
	$(TOOLS)/bin/ruff check
	$(TOOLS)/bin/ruff format --check
	$(TOOLS)/bin/python -m mypy
	@clang-format --dry-run --Werror $(C_FILES)
	$(call configure,dev)
	scripts/tidy build/dev
	$(call configure,aarch64)
	scripts/tidy build/aarch64 '/src/kernels/(neondot/|[^/]*$$)'
	clang-tidy --quiet src/base/system/windows/*.c -- --target=x86_64-w64-mingw32 -D_GNU_SOURCE \
	    -Iinclude -Isrc -isystem /usr/x86_64-w64-mingw32/include

format: $(TOOLS)/ready
	@scripts/need clang-format
	@clang-format -i $(C_FILES)
	$(TOOLS)/bin/ruff check --select I --fix
	$(TOOLS)/bin/ruff format

# So that targets that run side by side do not wait for apt's lock, or fail on it.
ci-needs: $(TOOLS)/ready
	@scripts/need $(LINT_NEEDS) $(COMMAND_TEST_NEEDS) $(PACKAGE_TEST_NEEDS) $(WINE_NEEDS) clang curl \
	    qemu-user
	@scripts/need $(SANITIZER_NEEDS)

$(TOOLS)/ready: tests/requirements.txt
$(PEERS)/ready: bench/requirements.txt
$(PEERS)/ready: VENV_NEEDS := g++ python3-dev
$(FLOORS)/ready: build/floors.txt
$(WHEELS)/ready: cmake/wheels/requirements.txt
$(TOOLS)/ready $(PEERS)/ready $(FLOORS)/ready $(WHEELS)/ready:
	@scripts/need python3-venv ca-certificates $(VENV_NEEDS)
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python $(PIP_INSTALL) -r $^
	@touch $@

$(ARM64)/ready:
	scripts/fetch-arm64 $(@D) libarchive-dev libexpat1-dev libutf8proc-dev zlib1g-dev libcmocka-dev \
	    libjansson-dev
	@touch $@

$(WINDOWS)/ready: tests/requirements.txt $(WHEELS)/ready
	@scripts/need $(WINE_NEEDS)
	CONDA_OVERRIDE_WIN=10 micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --platform win-64 \
	    --override-channels --channel conda-forge python=3.11
	sed '/^dask\|^distributed\|^mypy\|^ruff/d' $< >$(@D)/requirements.txt
	$(WHEELS)/bin/python $(PIP_INSTALL) $(FOR_WINDOWS) -r $(@D)/requirements.txt colorama tzdata
	$(ZIG) cc -target x86_64-windows-gnu -x c -c /dev/null -o $(@D)/empty.obj
	$(ZIG) lld-link -dll -noentry -def:tests/systems/bcryptprimitives.def \
	    -out:$(@D)/bcryptprimitives.dll $(@D)/empty.obj
	@touch $@
