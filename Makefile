# The first of these interpreters that is Python 3.14 or later creates the virtual environment.
PYTHON ?= python3 python3.14 python3.15
VENV ?= .venv
BIN := $(VENV)/bin
SATLPA := $(BIN)/satlpa
INSTALLED := $(VENV)/.installed

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.PHONY: help install demo test test-gpu gpu-studies lint quality strategies timings benchmarks studies
.PHONY: linear-studies weights descent-weights linear-weights recurrent-weights constants

help: ## List the targets
	@grep -hE '^[a-z0-9-]+:.*##' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16

install: $(INSTALLED) ## Create .venv, and install satlpa and its development tools

$(INSTALLED): pyproject.toml
	bash scripts/create_venv.sh $(VENV) $(PYTHON)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

demo: $(INSTALLED) ## Generate a formula, augment it, solve it and verify the answer
	$(SATLPA) generate rand -n 100 -m 410 --only sat --seed 1 -o build/demo/f.cnf
	$(SATLPA) augment build/demo/f.cnf --ve 1 --seed 1 --map build/demo/f.map \
	  | $(SATLPA) solve --exit-zero \
	  | $(SATLPA) verify build/demo/f.cnf --map build/demo/f.map

test: lint ## Run every check and test (TESTS= selects test files)
	$(BIN)/pytest --quiet --numprocesses 2 $(TESTS)

test-gpu: $(INSTALLED) ## Compare CUDA with the CPU, and time the networks on both
	@$(BIN)/python -c 'import sys, torch; torch.cuda.is_available() or sys.exit("torch finds no GPU")'
	$(BIN)/pytest --quiet tests/test_gpu.py tests/descent/test_gpu.py tests/descent/test_cuda_kernel.py
	$(BIN)/python -m scripts.benchmarks devices

gpu-studies: $(INSTALLED) ## Measure the descent on a GPU (STUDIES=, PEERS=)
	$(BIN)/python -m scripts.gpu $(STUDIES) $(PEERS)

lint: $(INSTALLED) ## Check style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

data/mix/.done: scripts/training_mix.py scripts/circuits.py | $(INSTALLED)
	rm -rf $(@D)
	$(BIN)/python -m scripts.training_mix $(@D)
	touch $@

data/kinds/.done: $(wildcard scripts/weights/mix.py scripts/weights/kinds/*.py) | $(INSTALLED)
	rm -rf $(@D)
	$(BIN)/python -m scripts.weights.mix $(@D)
	touch $@

data/linear/.done: $(wildcard scripts/weights/linear_*.py) | $(INSTALLED)
	rm -rf $(@D)
	$(BIN)/python -m scripts.weights.linear_mix $(@D)
	touch $@

weights: descent-weights linear-weights recurrent-weights ## Train all bundled networks again

descent-weights: data/kinds/.done ## Train the bundled descent again
	$(BIN)/python -m scripts.weights.descent data/kinds build/weights/descent.safetensors
	rm -r build/weights/experts
	cp build/weights/descent.safetensors satlpa/solvers/descent/

linear-weights: data/linear/.done ## Train the bundled descent for linear constraints again
	$(BIN)/python -m scripts.weights.descent data/linear build/weights/descent.safetensors 2e9
	rm -r build/weights/experts
	cp build/weights/descent.safetensors satlpa/solvers/descent/

constants: data/kinds/.done data/linear/.done ## Fit the table of optimize again
	$(BIN)/python -m scripts.weights.constants data/kinds
	$(BIN)/python -m scripts.weights.constants data/linear 6e9

recurrent-weights: data/mix/.done ## Train the bundled recurrent network again
	$(SATLPA) train data/mix -o build/weights/recurrent.safetensors --force \
	  --model recurrent --updates 12000 --preset rand --augmented 0.1
	cp build/weights/recurrent.safetensors satlpa/neural/

quality: $(INSTALLED) ## Measure the bundled network against the optimum
	$(BIN)/python -m scripts.quality

strategies: $(INSTALLED) ## Compare the network's strategies at equal time (FORMULAS=)
	$(BIN)/python -m scripts.strategies $(FORMULAS)

studies: $(INSTALLED) ## Measure solve and optimize beside their peers (see docs/learning.md)
	$(BIN)/python -m scripts.studies $(STUDIES) $(PEERS)

linear-studies: $(INSTALLED) ## Measure models with linear constraints beside their peers (PEERS=)
	$(BIN)/python -m scripts.linear $(PEERS)

timings: $(INSTALLED) ## Measure each solver's step, for the default budgets (NAMES=)
	$(BIN)/python -m scripts.timings $(NAMES)

benchmarks: $(INSTALLED) ## Time satlpa beside its peers (SUITES=, PEERS=; see docs/benchmarks.md)
	$(BIN)/python -m scripts.benchmarks $(SUITES) $(PEERS)

include scripts/paper/paper.mk
include scripts/g2sat/g2sat.mk
