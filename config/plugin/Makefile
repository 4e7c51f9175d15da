CFLAGS ?= -O2 -Wall

example.so: example.c
	$(CC) $(CFLAGS) -shared -fPIC -o $@ $^ $$(pkg-config --cflags --libs vdjflow)

check: example.so
	sh test.sh

clean:
	rm -f example.so

.PHONY: check clean
