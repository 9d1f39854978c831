# The paper's tables, from data to checkpoints to Markdown.
# QUICK=1 is a small run. SOLVERS="kissat 'cmd:mine {file}'" adds rows.
# Your own solvers run again for each table, unless REUSE=1 says that they have not changed.

SIZE ?= $(if $(filter-out 0,$(QUICK)),quick,full)
OUT ?= build/tables/$(SIZE)
JOBS ?= 2
export SOLVERS REUSE

#             training formulas, test formulas, tau, updates, Figure 1's updates, its sizes
full_sizes  := 1000 100 100 1500 500 4 200 400
quick_sizes :=  100  20  32  150  60 50 100
tiny_sizes  :=    4   2   1    1   1 2 4
size = $(word $(1),$($(SIZE)_sizes))
FIGURE_SIZES := $(wordlist 6,99,$($(SIZE)_sizes))

PARTS := table1 table2 table3 table4 table5 table6 table7 figure1 claims
DATA := $(OUT)/data/.done
MODELS := $(foreach family,rand domset kclique,$(OUT)/models/$(family).safetensors)
FIGURE_MODELS := $(foreach n,$(FIGURE_SIZES),$(foreach kind,original half,$(OUT)/models/$(kind)-$(n).safetensors))
.PHONY: tables $(PARTS) FORCE

tables: $(INSTALLED) ## Every table of the paper; also table1 to table7, figure1 (QUICK=1, SOLVERS=)
	$(MAKE) --no-print-directory --jobs $(JOBS) $(OUT)/results.md
	@echo "The tables are in $(OUT)/results.md."

$(PARTS): %: $(OUT)/%.md
	@cat $<

$(OUT)/results.md: $(OUT)/claims.md $(patsubst %,$(OUT)/%.md,$(filter-out claims,$(PARTS)))
	cat $^ > $@

$(DATA): scripts/paper/data.py scripts/paper/distributions.py | $(INSTALLED)
	rm -rf $(@D)
	$(BIN)/python -m scripts.paper.data $(@D) $(call size,1) $(call size,2) $(FIGURE_SIZES)
	touch $@

# A checkpoint is written as training goes, so it takes its name only at the end.
train_gine = $(SATLPA) train $(1) --model gine --force -o $@.part && mv $@.part $@

$(MODELS): $(OUT)/models/%.safetensors: $(DATA) satlpa/neural/gine.py
	$(call train_gine,$(OUT)/data/$*3/train --updates $(call size,4))

$(FIGURE_MODELS): $(OUT)/models/%.safetensors: $(DATA) satlpa/neural/gine.py
	$(call train_gine,$(OUT)/data/rand3/$* --updates $(call size,5) --validation 0)

# make cannot see into a user's solvers, so with any the tables are redone, our rows from records.
$(OUT)/solvers.txt: FORCE
	@mkdir -p $(@D)
	@if [ -n "$${SOLVERS:-}" ] || [ -s $@ ] || [ ! -e $@ ]; then printf %s "$${SOLVERS:-}" > $@; fi

$(patsubst %,$(OUT)/%.md,$(PARTS)): $(OUT)/%.md: $(DATA) $(OUT)/solvers.txt \
    $(wildcard scripts/paper/*.py scripts/paper/*.json) satlpa/neural/recurrent.safetensors
	$(BIN)/python -m scripts.paper $* $(OUT) $(call size,3)

$(foreach n,1 3 5 6,$(OUT)/table$(n).md): $(MODELS)
$(OUT)/table2.md: $(firstword $(MODELS))
$(OUT)/figure1.md: $(FIGURE_MODELS)
# These read the same records, so they wait for them.
$(OUT)/table4.md $(OUT)/table7.md: $(OUT)/table1.md $(OUT)/table6.md
$(OUT)/claims.md: $(foreach part,table1 table2 table5 figure1,$(OUT)/$(part).md)
