noinst_LTLIBRARIES += plugins/libcompare.la
plugins_libcompare_la_SOURCES = %D%/lib/pairs.c %D%/lib/pairs.h

noinst_LTLIBRARIES += plugins/libmixture.la
plugins_libmixture_la_SOURCES = %D%/jsd/mixture.c %D%/jsd/mixture.h

if X86_64
noinst_LTLIBRARIES += plugins/libmixture_avx2.la plugins/libmixture_avx512.la
plugins_libmixture_la_LIBADD = plugins/libmixture_avx2.la plugins/libmixture_avx512.la
plugins_libmixture_avx2_la_SOURCES = %D%/jsd/mixture.c
plugins_libmixture_avx2_la_CFLAGS = $(AVX2_CFLAGS)
plugins_libmixture_avx512_la_SOURCES = %D%/jsd/mixture.c
plugins_libmixture_avx512_la_CFLAGS = $(AVX512_CFLAGS)
endif

plugin_LTLIBRARIES += plugins/jsd.la
plugins_jsd_la_SOURCES = %D%/jsd/divergence.c %D%/jsd/divergence.h %D%/jsd/jsd.c \
	%D%/jsd/members.c %D%/jsd/members.h %D%/jsd/space.c %D%/jsd/space.h
plugins_jsd_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_jsd_la_LIBADD = plugins/libmixture.la plugins/libcompare.la $(RECOMBINATION_LIBS)

plugin_LTLIBRARIES += plugins/ttest.la
plugins_ttest_la_SOURCES = %D%/ttest/permutation.c %D%/ttest/permutation.h %D%/ttest/ttest.c
plugins_ttest_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_ttest_la_LIBADD = plugins/libcompare.la $(STATISTICS_LIBS) $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/cohort.la
plugins_cohort_la_SOURCES = %D%/cohort/associations.c %D%/cohort/associations.h \
	%D%/cohort/cohort.c %D%/cohort/linkage.c %D%/cohort/linkage.h
plugins_cohort_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_cohort_la_LIBADD = plugins/libcompare.la $(STATISTICS_LIBS) $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/diversity.la
plugins_diversity_la_SOURCES = %D%/diversity/diversity.c
plugins_diversity_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_diversity_la_LIBADD = $(RECOMBINATION_LIBS)

plugin_LTLIBRARIES += plugins/wilcoxon.la
plugins_wilcoxon_la_SOURCES = %D%/wilcoxon/wilcoxon.c
plugins_wilcoxon_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_wilcoxon_la_LIBADD = $(STATISTICS_LIBS) $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/pgen_spread.la
plugins_pgen_spread_la_SOURCES = %D%/pgen_spread/pgen_spread.c
plugins_pgen_spread_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_pgen_spread_la_LIBADD = plugins/libcompare.la $(STATISTICS_LIBS) $(PLUGIN_LIBS)
