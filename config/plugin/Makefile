CFLAGS ?= -O2 -Wall
# The last folder is that of the vdjflow which wrote this file.
export PKG_CONFIG_PATH := $(PKG_CONFIG_PATH):@libdir@/pkgconfig

example.so: example.c
	$(CC) $(CFLAGS) -shared -fPIC -o $@ $^ $$(pkg-config --cflags --libs vdjflow)

check: example.so
	sh test.sh

clean:
	rm -f example.so

.PHONY: check clean
