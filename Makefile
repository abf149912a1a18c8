PYTHON_VERSION := $(shell cat .python-version)
# The first of these with that version creates the environments. `make PYTHON=/path/to/python` names another.
PYTHON ?= python$(PYTHON_VERSION) python3 python
BIN := .venv/bin
INSTALL := -m pip install --quiet --disable-pip-version-check --no-deps
PYTEST := $(BIN)/pytest -n 2 --dist loadgroup
DEMO := KINDRED_DATABASE=demo.duckdb

# Stamp files, one per requirements file.
STAMP := .installed-$(PYTHON_VERSION)
RUNTIME := .venv/$(STAMP)
KERBEROS := $(RUNTIME)-kerberos
SPARK := $(RUNTIME)-spark $(if $(shell command -v krb5-config),$(KERBEROS))
DEV := $(RUNTIME)-dev $(SPARK)
PEERS := .venv-benchmarks/$(STAMP)

.PHONY: install install-spark install-kerberos demo report lint quick test test-all benchmark
.NOTPARALLEL:

install: $(RUNTIME)

install-spark: $(SPARK)

install-kerberos: $(KERBEROS) $(SPARK)

# Creates the virtual environment $(@D), or replaces one that has another Python version.
define create_environment
@$(@D)/bin/python -m pip --version 2>/dev/null | grep -qF '(python $(PYTHON_VERSION))' && exit; \
for python in $(PYTHON); do \
	case "$$($$python --version 2>&1)" in "Python $(PYTHON_VERSION)."*) exec $$python -m venv --clear $(@D);; esac; \
done; \
echo "Kindred requires Python $(PYTHON_VERSION): install it so that python$(PYTHON_VERSION) is on PATH, or run make PYTHON=/path/to/python." >&2; \
exit 1
endef

$(RUNTIME): requirements.txt pyproject.toml
	$(create_environment)
	$(BIN)/python $(INSTALL) -r requirements.txt -e .
	@touch $@

$(RUNTIME)-%: requirements-%.txt $(RUNTIME)
	$(if $(filter kerberos,$*),$(if $(shell command -v krb5-config),,$(error Install the Kerberos headers first: libkrb5-dev or krb5-devel)))
	$(BIN)/python $(INSTALL) -r $<
	@touch $@

$(PEERS): benchmarks/requirements.txt
	$(create_environment)
	$(@D)/bin/python $(INSTALL) -r $<
	@touch $@

# The demo ignores any input that dbt_project.yml names.
NO_INPUTS := {kindred_events: null, kindred_forgotten_users: null, kindred_recipients: null, kindred_exclusions: null, \
	kindred_items: null, kindred_friends: null, kindred_documents: null, kindred_features: null, \
	kindred_evaluation: null, kindred_runtime: null}

demo: $(RUNTIME)
	$(DEMO) $(BIN)/dbt run --vars '$(NO_INPUTS)'
	$(DEMO) $(BIN)/dbt show --quiet --vars '$(NO_INPUTS)' --select top_picks_with_titles --limit 9

report: $(RUNTIME)
	$(BIN)/python -m report

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	KINDRED_DATABASE=:memory: $(BIN)/sqlfluff lint --processes 2 .

quick: $(DEV)
	$(PYTEST) -m quick

test: lint
	$(PYTEST) -m "not slow"

test-all: lint
	$(PYTEST)

JOBS ?= users items

benchmark: $(DEV) $(PEERS)
	$(BIN)/python -m benchmarks.run $(JOBS)
