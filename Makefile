# Each command installs what it needs (on Debian; elsewhere it says what), makes .venv, builds and runs.
#
#   make demo  [ARGS="door.ogg fire.wav --output demo.wav"]
#   make test  [ARGS="-k doppler"]                 ARGS go to pytest
#   make web   [PORT=8000]                         builds the browser module, and serves its playground
#   make lint
#   make bench [ARGS="--benchmark_filter=cubic"]
#   make peers                                     fetches two more peers for the benchmark

PYTHON ?= python3
VENV ?= .venv
CLANG_TIDY ?= clang-tidy
PORT ?= 8000
WEB_TOOLS ?= build/web-tools
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
export CMAKE_BUILD_PARALLEL_LEVEL := $(JOBS)

PACKAGE_SOURCES := CMakeLists.txt pyproject.toml \
    $(shell find cmake kernel device bindings/python python/earful -name __pycache__ -prune -o -type f -print)
CXX_SOURCES = $(shell find kernel device bindings bench tests docs -name '*.[ch]pp' -o -name '*.[ch]' -o -name '*.inl')

.PHONY: help demo test test-cpp test-python web web-site web-test web-lint web-bench lint format bench peers clean
# Each step is parallel inside, and two at once would fight over apt and pip.
.NOTPARALLEL:
.SECONDARY:

help:
	@sed -n '1,8s/^# \{0,1\}//p' Makefile

demo: system-demo $(VENV)/earful.installed
	@$(VENV)/bin/earful demo $(ARGS)

test: test-cpp test-python

test-cpp: system-test
	cmake --preset default $(CMAKE_ARGS)
	cmake --build build/default
	ctest --preset default --parallel $(JOBS)

test-python: system-test $(VENV)/earful.installed $(VENV)/test.txt
	PATH="$(abspath $(VENV))/bin:$$PATH" $(VENV)/bin/pytest $(ARGS)

web: web-site
	@echo "The playground is at http://127.0.0.1:$(PORT)/, and its static files are in build/web/site."
	@$(PYTHON) -m http.server --bind 127.0.0.1 --directory build/web/site $(PORT)

web-site web-test: export EARFUL_WEB_TOOLS := $(abspath $(WEB_TOOLS))
web-site web-lint: export EM_BINARYEN_ROOT := $(abspath $(WEB_TOOLS))/extras
web-site: system-web
	@scripts/web-tools $(WEB_TOOLS)
	cmake --preset web --log-level=WARNING $(CMAKE_ARGS)
	cmake --build build/web

web-test: web-site system-browser $(VENV)/web.txt
	$(VENV)/bin/pytest --confcutdir tests/web tests/web $(ARGS)

# `make lint` cannot see these sources, which only Emscripten compiles. CLANG_TIDY must be 20 or later.
web-lint: web-site
	$(CLANG_TIDY) --quiet --header-filter='bindings/web|wasm' \
	    build/web/bindings/web/CMakeFiles/earful_web.dir/Unity/*.cxx bindings/web/src/head_module.cpp kernel/src/simd/wasm.cpp -- \
	    $$($(WEB_TOOLS)/emscripten/bin/em++ --cflags -fwasm-exceptions) -std=c++20 -msimd128 -DEARFUL_VERSION='""' \
	    -Ikernel/include -Ikernel/src -Ikernel/rooms/include -isystem $(WEB_TOOLS)/extras/include

web-bench: web-site system-browser $(VENV)/web.txt
	PYTHONPATH=tests $(VENV)/bin/python -m web.benchmark $(ARGS)

lint: system-lint $(VENV)/build.txt $(VENV)/lint.txt
	@clang-format --dry-run --Werror $(CXX_SOURCES)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check --exclude '*.md'
	$(VENV)/bin/mypy --strict python/earful scripts bench
	$(VENV)/bin/python scripts/check_excerpts.py
	$(VENV)/bin/python -m scripts.released_api
	cmake --preset lint --log-level=WARNING -DPython_EXECUTABLE="$(abspath $(VENV))/bin/python" \
	    -Dpybind11_DIR="$$($(VENV)/bin/python -m pybind11 --cmakedir)"
	@$(VENV)/bin/python scripts/tidy.py --clang-tidy "$(CLANG_TIDY)" --jobs $(JOBS) build/lint

format: system-lint $(VENV)/lint.txt
	@clang-format -i $(CXX_SOURCES)
	$(VENV)/bin/ruff format --exclude '*.md'

bench: system-bench
	cmake --preset bench $(CMAKE_ARGS)
	cmake --build build/bench
	build/bench/bench/earful_bench $(ARGS)

peers: | $(VENV)/bin/pip
	PYTHON=$(VENV)/bin/python scripts/fetch-peers build/peers

clean:
	rm -rf build dist

system-%:
	@scripts/system-packages $*

$(VENV)/bin/pip:
	$(PYTHON) -m venv $(VENV)

# build.txt, test.txt and lint.txt: the requirements that have been installed, from pyproject.toml.
$(VENV)/%.txt: pyproject.toml | $(VENV)/bin/pip
	@$(VENV)/bin/python -c 'import tomllib' 2>/dev/null || $(VENV)/bin/pip install --quiet --disable-pip-version-check tomli
	@$(VENV)/bin/python scripts/requirements.py $* > $@.new
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --no-compile --requirement $@.new
	@mv $@.new $@

# With no isolation and a lasting build folder, a change recompiles only what it touches.
$(VENV)/earful.installed: $(VENV)/build.txt $(PACKAGE_SOURCES)
	@echo "Building earful. The first time takes a few minutes."
	SKBUILD_BUILD_DIR=build/python $(VENV)/bin/pip install --quiet --disable-pip-version-check --no-build-isolation .
	@touch $@
