plugin_LTLIBRARIES += plugins/read.la
plugins_read_la_SOURCES = %D%/read/read.c %D%/read/formats.c %D%/read/formats.h \
	%D%/read/samples.c %D%/read/samples.h
plugins_read_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_read_la_LIBADD = $(PLUGIN_LIBS)
