# "make" builds the command and the driver into build/. It needs Go and a C compiler.
GO ?= go
OBJCOPY ?= objcopy
CFLAGS ?= -O2 -Wall -Wextra -Wno-unused-parameter
BUILD ?= build

RUNTIME = libclove-runtime.so
STUB = $(wildcard cmd/libclove/stub/*.[ch])
GUEST = $(wildcard cmd/libclove/guest/*.[ch])
SHARED = -shared -fPIC -fvisibility=hidden -pthread -Wl,-Bsymbolic,-z,nodelete

.PHONY: all driver clients clients-quick clean FORCE

all: $(BUILD)/clove driver

driver: $(BUILD)/libclove.so $(BUILD)/$(RUNTIME) $(BUILD)/clove.icd

# Go knows best what is out of date.
$(BUILD)/clove: FORCE | $(BUILD)
	CGO_ENABLED=0 $(GO) build -o $@ ./cmd/clove

$(BUILD)/go.a: FORCE | $(BUILD)
	CGO_ENABLED=1 $(GO) build -buildmode=c-archive -ldflags=-w -o $@ ./cmd/libclove

# cmd/libclove/guest/guest.h says why.
$(BUILD)/$(RUNTIME): $(BUILD)/go.a $(GUEST)
	$(OBJCOPY) --rename-section .init_array=go_constructor \
		--redefine-sym runtime.sigtable=go_signals --globalize-symbol go_signals $< $(BUILD)/tamed.a
	$(CC) $(CFLAGS) $(SHARED) -Wl,-z,defs,--wrap=sigaction,--wrap=mmap,--wrap=pthread_create $(LDFLAGS) -o $@ \
		$(filter %.c,$^) -Wl,--whole-archive $(BUILD)/tamed.a -Wl,--no-whole-archive -ldl
	@rm $(BUILD)/tamed.a

$(BUILD)/generated.h: FORCE | $(BUILD)
	CGO_ENABLED=0 $(GO) run ./cmd/libclove > $@

$(BUILD)/libclove.so: $(STUB) $(filter %.h,$(GUEST)) $(BUILD)/generated.h
	$(CC) $(CFLAGS) $(SHARED) -I$(BUILD) -DRUNTIME_NAME='"$(RUNTIME)"' $(LDFLAGS) -o $@ $(filter %.c,$^) -ldl

$(BUILD)/clove.icd: FORCE | $(BUILD)
	echo "$$(cd $(BUILD) && pwd)/libclove.so" > $@

$(BUILD):
	mkdir -p $@

# Other people's OpenCL programs, on the driver. See docs/driver.md.
clients: driver
	clients/run $(BUILD)/libclove.so

clients-quick: driver
	clients/run --quick $(BUILD)/libclove.so

clean:
	rm -rf $(BUILD)

include packaging/dist.mk
