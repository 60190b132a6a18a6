# "make dist" builds a tarball and a Debian package into build/dist, for this machine's architecture.
# Both hold one tree, in which the command finds the driver at ../lib/clove.
NFPM ?= $(GO) run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.45.2
DIST = $(BUILD)/dist
TREE = $(DIST)/clove

# These are expanded only when dist runs, by which time the command exists.
VERSION = $(lastword $(shell $(BUILD)/clove --version))
ARCH = $(shell $(GO) env GOARCH)
LIBC = $(shell objdump -T $(BUILD)/*.so | sed -n 's/.*GLIBC_\([0-9.]*\).*/\1/p' | sort -V | tail -n 1)

.PHONY: dist

dist: all
	rm -rf $(DIST)
	install -D -t $(TREE)/bin $(BUILD)/clove
	install -D -m 644 -t $(TREE)/lib/clove $(BUILD)/libclove.so $(BUILD)/$(RUNTIME)
	install -D -m 644 -t $(TREE)/share/doc/clove LICENSE README.md CHANGELOG.md
	install -D -m 644 -t $(TREE)/share/doc/clove/docs $(wildcard docs/*.md docs/*.svg)
	$(BUILD)/clove completion bash | install -D -m 644 /dev/stdin $(TREE)/share/bash-completion/completions/clove
	$(BUILD)/clove completion zsh | install -D -m 644 /dev/stdin $(TREE)/share/zsh/vendor-completions/_clove
	$(BUILD)/clove completion fish | install -D -m 644 /dev/stdin $(TREE)/share/fish/vendor_completions.d/clove.fish
	tar -C $(DIST) --owner=0 --group=0 --sort=name -czf $(DIST)/clove-$(VERSION)-linux-$(ARCH).tar.gz clove
	echo /usr/lib/clove/libclove.so > $(DIST)/clove.icd
	cd $(DIST) && VERSION=$(VERSION) ARCH=$(ARCH) LIBC=$(LIBC) $(NFPM) package --config $(CURDIR)/packaging/nfpm.yaml --packager deb
	rm -r $(TREE) $(DIST)/clove.icd
