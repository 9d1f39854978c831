# G2SAT's experiments on the real formulas in CORPUS.
# For g2sat-stats, EXTRA names a further directory of templates.

G2SAT ?= build/g2sat
export CORPUS EXTRA
.PHONY: g2sat-hardness g2sat-stats g2sat-solvers g2sat-boost

g2sat-hardness: $(G2SAT)/hardness.md ## Whether look-alikes are new and as hard (CORPUS=directory)
g2sat-stats: $(G2SAT)/stats.md ## Real against wholly merged formulas (CORPUS=directory)
g2sat-solvers: $(G2SAT)/solvers.md ## Whether solvers rank alike on both (CORPUS=directory)
g2sat-boost: $(G2SAT)/boost.md ## Whether training on generated formulas helps (CORPUS=directory)
g2sat-hardness g2sat-stats g2sat-solvers g2sat-boost:
	@cat $<

# This changes only when the formulas do.
$(G2SAT)/corpus.txt: FORCE
	@if [ ! -d "$${CORPUS:-}" ]; then \
	  echo "Give CORPUS=directory, a directory of real formulas. G2SAT's are public, in" \
	    "dataset/train_formulas of https://github.com/JiaxuanYou/G2SAT" >&2; exit 1; fi
	@mkdir -p $(@D)
	@find -L "$$CORPUS" -type f -exec cksum {} + | sort > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(G2SAT)/real/.done: $(G2SAT)/corpus.txt | $(INSTALLED)
	rm -rf $(@D)
	$(BIN)/python -m scripts.g2sat.corpus "$$CORPUS" $(@D)
	touch $@

$(G2SAT)/model.safetensors: $(G2SAT)/real/.done
	$(SATLPA) train $(G2SAT)/real/training --model g2sat --force -o $@.part && mv $@.part $@

COPIES_training := 20
COPIES_held-out := 2

$(G2SAT)/g2sat/%/.done: $(G2SAT)/model.safetensors
	rm -rf $(@D)
	$(SATLPA) generate g2sat $(G2SAT)/real/$* --checkpoint $< --count $(COPIES_$*) --seed 1 -o $(@D)
	touch $@

$(G2SAT)/diverse/%/.done: $(G2SAT)/real/.done
	rm -rf $(@D)
	$(SATLPA) augment $(G2SAT)/real/$* --preset diverse --copies $(COPIES_$*) --seed 1 -o $(@D)
	touch $@

$(G2SAT)/stats.md: $(G2SAT)/model.safetensors $(if $(EXTRA),FORCE)
$(G2SAT)/hardness.md $(G2SAT)/solvers.md: $(G2SAT)/g2sat/held-out/.done $(G2SAT)/diverse/held-out/.done
$(G2SAT)/boost.md: $(G2SAT)/g2sat/training/.done $(G2SAT)/diverse/training/.done
$(addprefix $(G2SAT)/,hardness.md stats.md solvers.md boost.md): $(G2SAT)/%.md:
	$(BIN)/python -m scripts.g2sat $* $(G2SAT)
