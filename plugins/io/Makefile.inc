noinst_LTLIBRARIES += plugins/libreaders.la
plugins_libreaders_la_SOURCES = %D%/read/chains.c %D%/read/chains.h \
	%D%/read/dialects.c %D%/read/dialects.h %D%/read/formats.c \
	%D%/read/formats.h %D%/read/mapping.c %D%/read/mapping.h %D%/read/samples.c \
	%D%/read/samples.h %D%/read/tidy.c %D%/read/tidy.h

plugin_LTLIBRARIES += plugins/read.la
plugins_read_la_SOURCES = %D%/read/read.c
plugins_read_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_read_la_LIBADD = plugins/libreaders.la $(PLUGIN_LIBS)
