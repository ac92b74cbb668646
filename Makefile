# Each target installs what it finds missing, and says so first.
SHELL := bash
.SHELLFLAGS := -eo pipefail -c
export PATH := $(or $(CARGO_HOME),$(HOME)/.cargo)/bin:$(PATH)

TOOLS := target/tools/bin

# The sourced ROS 2, or else the private one.
ifdef ROS_DISTRO
ROS :=
IN_ROS :=
else
ROS := target/ros/setup.bash
IN_ROS := . target/ros/setup.bash &&
endif

CARGO_FOR_TESTS := RUSTC_WRAPPER=$(CURDIR)/scripts/rustc-for-tests cargo
VIEWER_PACKAGES := libvulkan1 mesa-vulkan-drivers libxkbcommon-x11-0 libxcursor1 libxi6
WITH_VIEWER := --workspace --exclude fieldtrial-ros2
# Once the viewer has been built it is kept in step, since it must read what `fieldtrial` writes.
# It also changes the features of some shared crates, which would otherwise be compiled both ways.
CRATES = $(shell test -e target/release/fieldtrial-view && echo $(WITH_VIEWER))

.PHONY: demo demo-ros build ros bridge viewer python pictures dist check test compose-test lint
.PHONY: prerequisites ros-prerequisites test-prerequisites test-packages test-programs test-wheel

demo: build
	target/release/fieldtrial run krc_convoy

demo-ros: ros
	@scripts/install-packages iproute2
	$(IN_ROS) scripts/in-private-network target/release/fieldtrial run demo_navigate \
		--stack "python3 examples/reference_stack navigate"

build: prerequisites target/xacro/.installed
	cargo build --release --locked $(CRATES)

ros: build bridge

bridge: prerequisites ros-prerequisites
	$(IN_ROS) cargo build --release --locked -p fieldtrial-ros2

viewer: prerequisites target/xacro/.installed
	@scripts/install-packages $(VIEWER_PACKAGES)
	cargo build --release --locked $(WITH_VIEWER)

python: prerequisites $(TOOLS)/.installed
	rm -f target/dist/fieldtrial-*.whl
	$(TOOLS)/maturin build --release --out target/dist --interpreter $(TOOLS)/python $(if $(CRATES),--features beside-viewer)

pictures: viewer
	@scripts/install-packages chromium ffmpeg gdal-bin
	scripts/make-pictures

dist: build
	scripts/make-packages target/dist

# It leaves out the tests of whole convoys, and those that need ROS, a browser or a window.
QUICK_TESTS := tests/test_samples.py tests/test_metrics_cross_check.py

check: lint test-programs
	@scripts/install-packages $(VIEWER_PACKAGES)
	$(CARGO_FOR_TESTS) test --release --locked $(WITH_VIEWER) --lib -- --skip convoy::
	$(TOOLS)/pytest $(QUICK_TESTS)

test: test-prerequisites
	$(CARGO_FOR_TESTS) test --release --locked $(WITH_VIEWER) --tests
	$(IN_ROS) scripts/run-tests

# With `make --jobs`, the tools are installed while the code compiles.
test-prerequisites: test-wheel bridge test-packages
test-prerequisites: $(TOOLS)/.installed target/kilted/.installed target/peers/.installed

test-packages: prerequisites
	@scripts/install-packages $(VIEWER_PACKAGES) iproute2 gdal-bin osmium-tool chromium ffmpeg poppler-utils slurm-wlm xvfb xdotool

test-programs: prerequisites target/xacro/.installed
	$(CARGO_FOR_TESTS) build --release --locked $(WITH_VIEWER) --bins --tests

test-wheel: test-programs $(TOOLS)/.installed
	$(MAKE) python
	$(TOOLS)/pip install --quiet --disable-pip-version-check --no-deps --force-reinstall target/dist/fieldtrial-*.whl

# The stand-in for a base image holds the private ROS 2, so a bridge for any other is compiled in the official image.
ifneq ($(filter-out $(CURDIR)/target/ros/venv,$(AMENT_PREFIX_PATH)),)
compose-test: export BASE_IMAGE ?= ros:$(ROS_DISTRO)-ros-base
endif
compose-test: $(if $(BASE_IMAGE),,ros) $(TOOLS)/.installed
	docker/test

lint: prerequisites ros-prerequisites $(TOOLS)/.installed
	cargo fmt --all --check
	cargo clippy --release --all-targets --locked $(WITH_VIEWER) -- -D warnings
	$(IN_ROS) cargo clippy --release --all-targets --locked -p fieldtrial-ros2 -- -D warnings
	$(TOOLS)/ruff check
	$(TOOLS)/ruff format --check
	$(TOOLS)/mypy

prerequisites:
	@scripts/install-packages build-essential pkg-config libgdal-dev libsqlite3-dev proj-data
	@scripts/install-rust
	@mkdir -p target && touch target/COLCON_IGNORE

ros-prerequisites: $(ROS)
	@scripts/install-packages libclang-dev

target/ros/setup.bash: scripts/install-private-ros scripts/ros-requirements.txt $(wildcard scripts/interfaces/*/*/*)
	scripts/install-private-ros

target/xacro/.installed: scripts/xacro-requirements.txt
	@scripts/install-packages python3-venv
	@echo "Installing the ROS project's xacro in target/xacro" >&2
	/usr/bin/python3 -m venv --clear target/xacro
	target/xacro/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

target/kilted/.installed: scripts/kilted-requirements.txt
	@scripts/install-packages python3-venv
	@echo "Installing a ROS 2 Kilted client in target/kilted (about 260 MB)" >&2
	/usr/bin/python3 -m venv --clear target/kilted
	target/kilted/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

# Without what they ask for: an older numpy, or plotting that the tests do not use.
target/peers/.installed: $(TOOLS)/.installed scripts/peer-requirements.txt
	$(TOOLS)/pip install --quiet --disable-pip-version-check --no-deps --upgrade --target $(@D) -r scripts/peer-requirements.txt
	touch $@

$(TOOLS)/.installed: scripts/tool-requirements.txt
	@scripts/install-packages python3-venv
	@echo "Installing Python test tools in target/tools" >&2
	/usr/bin/python3 -m venv target/tools
	$(TOOLS)/pip install --quiet --disable-pip-version-check -r $<
	touch $@
