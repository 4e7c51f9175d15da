SEARCH_LIBS = plugins/libsearch.la $(PLUGIN_LIBS)

noinst_LTLIBRARIES += plugins/libsearch.la
plugins_libsearch_la_SOURCES = %D%/lib/deletions.c %D%/lib/deletions.h %D%/lib/nodes.c \
	%D%/lib/nodes.h %D%/lib/strings.c %D%/lib/strings.h %D%/lib/sweep.c %D%/lib/sweep.h \
	%D%/lib/sweep_kernel.c %D%/lib/sweep_kernel.h

if X86_64
noinst_LTLIBRARIES += plugins/libsearch_avx2.la plugins/libsearch_avx512.la
plugins_libsearch_la_LIBADD = plugins/libsearch_avx2.la plugins/libsearch_avx512.la
plugins_libsearch_avx2_la_SOURCES = %D%/lib/sweep_kernel.c
plugins_libsearch_avx2_la_CFLAGS = $(AVX2_CFLAGS)
plugins_libsearch_avx512_la_SOURCES = %D%/lib/sweep_kernel.c
plugins_libsearch_avx512_la_CFLAGS = $(AVX512_CFLAGS)
endif

plugin_LTLIBRARIES += plugins/network.la
plugins_network_la_SOURCES = %D%/network/edge_list.c %D%/network/edge_list.h \
	%D%/network/network.c
plugins_network_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_network_la_LIBADD = $(SEARCH_LIBS)

plugin_LTLIBRARIES += plugins/layers.la
plugins_layers_la_SOURCES = %D%/layers/layers.c
plugins_layers_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layers_la_LIBADD = $(SEARCH_LIBS)
