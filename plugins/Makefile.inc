# Plugins see the public headers and their own tree, and nothing else of the framework.
AM_CPPFLAGS = $(BASE_CPPFLAGS) -I$(srcdir)/plugins $(GSL_CFLAGS)
PLUGIN_LDFLAGS = -module -avoid-version -Wl,--gc-sections -Wl,--as-needed $(DEFINED_LDFLAGS)
PLUGIN_LIBS = %D%/libcommon.la libvdjflow.la $(GLIB_LIBS) $(XXHASH_LIBS)

# Kernels are compiled once with each of these; see vdjflow/simd.h.
AVX2_CFLAGS = $(AM_CFLAGS) -DVF_SIMD_TARGET=avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt -ffp-contract=fast
AVX512_CFLAGS = $(subst =avx2,=avx512,$(AVX2_CFLAGS)) -mavx512f -mavx512bw -mavx512dq -mavx512vl

plugindir = $(libdir)/vdjflow-plugins
plugin_LTLIBRARIES =

# A plugin is relinked at installation, against the installed library.
install_plugins = install-pluginLTLIBRARIES
$(install_plugins): install-libLTLIBRARIES

noinst_LTLIBRARIES += %D%/libcommon.la
%C%_libcommon_la_SOURCES = \
	%D%/lib/bases.c %D%/lib/bases.h %D%/lib/columns.h %D%/lib/fasta.c %D%/lib/fasta.h \
	%D%/lib/gene_names.c %D%/lib/gene_names.h %D%/lib/loci.c %D%/lib/loci.h \
	%D%/lib/markup.h %D%/lib/scratch.h %D%/lib/tally.c %D%/lib/tally.h %D%/lib/vectors.h

noinst_LTLIBRARIES += %D%/libstatistics.la
%C%_libstatistics_la_SOURCES = %D%/lib/statistics.c %D%/lib/statistics.h
STATISTICS_LIBS = %D%/libstatistics.la $(GSL_LIBS)

include %D%/io/Makefile.inc
include %D%/recombination/Makefile.inc
include %D%/compare/Makefile.inc
include %D%/network/Makefile.inc
include %D%/report/Makefile.inc
