SEARCH_LIBS = plugins/libsearch.la $(PLUGIN_LIBS)

noinst_LTLIBRARIES += plugins/libsearch.la
plugins_libsearch_la_SOURCES = %D%/lib/wildcards.c %D%/lib/wildcards.h %D%/lib/nodes.c \
	%D%/lib/nodes.h %D%/lib/pages.h %D%/lib/strings.c %D%/lib/strings.h %D%/lib/sweep.c %D%/lib/sweep.h \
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

# Only the plugins that call igraph link it.
GRAPH_LIBS = plugins/libgraph.la $(IGRAPH_LIBS) $(PLUGIN_LIBS)
TAIL_LIBS = plugins/libtails.la $(STATISTICS_LIBS)

noinst_LTLIBRARIES += plugins/libgraph.la plugins/libtails.la
plugins_libgraph_la_CPPFLAGS = $(AM_CPPFLAGS) $(patsubst -I%,-isystem %,$(IGRAPH_CFLAGS))
plugins_libgraph_la_SOURCES = %D%/lib/backend.c %D%/lib/backend.h %D%/lib/cohesion.c \
	%D%/lib/cohesion.h %D%/lib/graph.c %D%/lib/graph.h \
	%D%/lib/measures.c %D%/lib/measures.h %D%/lib/path_kernels.c %D%/lib/path_kernels.h \
	%D%/lib/paths.c %D%/lib/paths.h %D%/lib/spectral.c %D%/lib/spectral.h
plugins_libtails_la_SOURCES = %D%/lib/bootstrap.c %D%/lib/bootstrap.h %D%/lib/tails.c %D%/lib/tails.h

if X86_64
noinst_LTLIBRARIES += plugins/libgraph_avx2.la plugins/libgraph_avx512.la
plugins_libgraph_la_LIBADD = plugins/libgraph_avx2.la plugins/libgraph_avx512.la
plugins_libgraph_avx2_la_SOURCES = %D%/lib/path_kernels.c
plugins_libgraph_avx2_la_CFLAGS = $(AVX2_CFLAGS)
plugins_libgraph_avx512_la_SOURCES = %D%/lib/path_kernels.c
plugins_libgraph_avx512_la_CFLAGS = $(AVX512_CFLAGS)
endif

plugin_LTLIBRARIES += plugins/centrality.la
plugins_centrality_la_SOURCES = %D%/centrality/centrality.c
plugins_centrality_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_centrality_la_LIBADD = $(GRAPH_LIBS)

plugin_LTLIBRARIES += plugins/export_graph.la
plugins_export_graph_la_SOURCES = %D%/export_graph/export_graph.c %D%/export_graph/formats.c \
	%D%/export_graph/formats.h
plugins_export_graph_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_export_graph_la_LIBADD = $(GRAPH_LIBS)

plugin_LTLIBRARIES += plugins/random_graph.la
plugins_random_graph_la_SOURCES = %D%/random_graph/random_graph.c
plugins_random_graph_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_random_graph_la_LIBADD = $(GRAPH_LIBS)

plugin_LTLIBRARIES += plugins/robustness.la
plugins_robustness_la_SOURCES = %D%/robustness/public_clones.c %D%/robustness/public_clones.h \
	%D%/robustness/robustness.c
plugins_robustness_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_robustness_la_LIBADD = $(TAIL_LIBS) $(GRAPH_LIBS)

plugin_LTLIBRARIES += plugins/degree_fit.la
plugins_degree_fit_la_SOURCES = %D%/degree_fit/degree_fit.c
plugins_degree_fit_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_degree_fit_la_LIBADD = $(TAIL_LIBS) $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/redundancy.la
plugins_redundancy_la_SOURCES = %D%/redundancy/redundancy.c
plugins_redundancy_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_redundancy_la_LIBADD = $(PLUGIN_LIBS)
