# "make" builds the command and the driver into build/. It needs Go and a C compiler.
GO ?= go
CFLAGS ?= -O2 -Wall -Wextra -Wno-unused-parameter
BUILD ?= build

RUNTIME = libclove-runtime.so
STUB = cmd/libclove/stub

.PHONY: all driver clients clients-quick clean FORCE

all: $(BUILD)/clove driver

driver: $(BUILD)/libclove.so $(BUILD)/$(RUNTIME) $(BUILD)/clove.icd

# Go knows best what is out of date.
$(BUILD)/clove: FORCE | $(BUILD)
	CGO_ENABLED=0 $(GO) build -o $@ ./cmd/clove

$(BUILD)/$(RUNTIME): FORCE | $(BUILD)
	CGO_ENABLED=1 $(GO) build -buildmode=c-shared -ldflags=-w -o $@ ./cmd/libclove
	@rm -f $(@:.so=.h)

$(BUILD)/generated.h: FORCE | $(BUILD)
	CGO_ENABLED=0 $(GO) run ./cmd/libclove > $@

$(BUILD)/libclove.so: $(STUB)/stub.c $(STUB)/entries.h cmd/libclove/floatmode.h $(BUILD)/generated.h
	$(CC) $(CFLAGS) -I$(BUILD) -DRUNTIME_NAME='"$(RUNTIME)"' -shared -fPIC -fvisibility=hidden -pthread \
		-Wl,-Bsymbolic,-z,nodelete $(LDFLAGS) -o $@ $< -ldl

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
