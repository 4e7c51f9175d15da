RECOMBINATION_LIBS = plugins/librecombination.la $(PLUGIN_LIBS)
RECOMBINATION_KERNELS = %D%/lib/gene_scan.c %D%/lib/engine/flanks.c %D%/lib/engine/long_segments.c \
	%D%/lib/engine/pairs.c %D%/lib/engine/short_segments.c

noinst_LTLIBRARIES += plugins/librecombination.la
plugins_librecombination_la_SOURCES = $(RECOMBINATION_KERNELS) \
	%D%/lib/aligned_reads.c %D%/lib/aligned_reads.h %D%/lib/aligner.c %D%/lib/aligner.h \
	%D%/lib/alignment.c %D%/lib/alignment.h %D%/lib/clones.c %D%/lib/clones.h \
	%D%/lib/engine/engine.c %D%/lib/engine/engine.h %D%/lib/engine/internal.h \
	%D%/lib/estimate.c %D%/lib/estimate.h \
	%D%/lib/gene_index.c %D%/lib/gene_index.h %D%/lib/gene_scan.h %D%/lib/genes.c %D%/lib/genes.h \
	%D%/lib/indel_repair.c %D%/lib/indel_repair.h %D%/lib/model.c %D%/lib/model.h \
	%D%/lib/model_table.c %D%/lib/model_table.h %D%/lib/probabilities.c %D%/lib/restrict.c \
	%D%/lib/engine/best_scenario.c %D%/lib/engine/read_pgen.c %D%/lib/workers.h

if X86_64
noinst_LTLIBRARIES += plugins/librecombination_avx2.la plugins/librecombination_avx512.la
plugins_librecombination_la_LIBADD = plugins/librecombination_avx2.la plugins/librecombination_avx512.la
plugins_librecombination_avx2_la_SOURCES = $(RECOMBINATION_KERNELS)
plugins_librecombination_avx2_la_CFLAGS = $(AVX2_CFLAGS)
plugins_librecombination_avx512_la_SOURCES = $(RECOMBINATION_KERNELS)
plugins_librecombination_avx512_la_CFLAGS = $(AVX512_CFLAGS)
endif

noinst_LTLIBRARIES += plugins/libmodel_files.la
plugins_libmodel_files_la_SOURCES = %D%/model/anchors.c %D%/model/anchors.h \
	%D%/model/catalog.c %D%/model/catalog.h %D%/model/germline_fasta.c %D%/model/germline_fasta.h \
	%D%/model/germline_report.c %D%/model/germline_report.h %D%/model/igor.h \
	%D%/model/igor_marginals.c %D%/model/igor_parms.c %D%/model/igor_write.c \
	%D%/model/model_folder.c %D%/model/model_folder.h %D%/model/row_sums.c %D%/model/row_sums.h

plugin_LTLIBRARIES += plugins/model.la
plugins_model_la_SOURCES = %D%/model/model_plugin.c
plugins_model_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_model_la_LIBADD = plugins/libmodel_files.la $(RECOMBINATION_LIBS)

plugin_LTLIBRARIES += plugins/infer.la
plugins_infer_la_SOURCES = %D%/infer/infer.c %D%/infer/em.c %D%/infer/em.h \
	%D%/infer/support.c %D%/infer/support.h
plugins_infer_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_infer_la_LIBADD = $(RECOMBINATION_LIBS)

noinst_LTLIBRARIES += plugins/libsampler.la
plugins_libsampler_la_SOURCES = %D%/generate/sampler.c %D%/generate/sampler.h

plugin_LTLIBRARIES += plugins/generate.la
plugins_generate_la_SOURCES = %D%/generate/generate.c %D%/generate/read_table.c \
	%D%/generate/read_table.h %D%/generate/simulate.c %D%/generate/simulate.h
plugins_generate_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_generate_la_LIBADD = plugins/libsampler.la $(RECOMBINATION_LIBS)

plugin_LTLIBRARIES += plugins/annotate.la
plugins_annotate_la_SOURCES = %D%/annotate/annotate.c %D%/annotate/annotation.c \
	%D%/annotate/annotation.h
plugins_annotate_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_annotate_la_LIBADD = $(RECOMBINATION_LIBS)

plugin_LTLIBRARIES += plugins/filter.la
plugins_filter_la_SOURCES = %D%/filter/conditions.c %D%/filter/conditions.h %D%/filter/filter.c
plugins_filter_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_filter_la_LIBADD = $(RECOMBINATION_LIBS)

plugin_LTLIBRARIES += plugins/restrict_alleles.la
plugins_restrict_alleles_la_SOURCES = %D%/restrict_alleles/census.c %D%/restrict_alleles/census.h \
	%D%/restrict_alleles/genotype.c %D%/restrict_alleles/genotype.h \
	%D%/restrict_alleles/restrict_alleles.c %D%/restrict_alleles/selection.c \
	%D%/restrict_alleles/selection.h
plugins_restrict_alleles_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_restrict_alleles_la_LIBADD = $(RECOMBINATION_LIBS)

plugin_LTLIBRARIES += plugins/perturb.la
plugins_perturb_la_SOURCES = %D%/perturb/perturb.c
plugins_perturb_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_perturb_la_LIBADD = $(RECOMBINATION_LIBS)

plugin_LTLIBRARIES += plugins/replicates.la
plugins_replicates_la_SOURCES = %D%/replicates/pools.c %D%/replicates/pools.h \
	%D%/replicates/replicates.c
plugins_replicates_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_replicates_la_LIBADD = $(RECOMBINATION_LIBS)

noinst_LTLIBRARIES += plugins/libcalculator.la
plugins_libcalculator_la_SOURCES = %D%/pgen/calculator.c %D%/pgen/calculator.h %D%/pgen/kernel.c \
	%D%/pgen/known_bases.c %D%/pgen/pattern.c %D%/pgen/pattern.h %D%/pgen/tables.h

if X86_64
noinst_LTLIBRARIES += plugins/libcalculator_avx2.la plugins/libcalculator_avx512.la
plugins_libcalculator_la_LIBADD = plugins/libcalculator_avx2.la plugins/libcalculator_avx512.la
plugins_libcalculator_avx2_la_SOURCES = %D%/pgen/kernel.c
plugins_libcalculator_avx2_la_CFLAGS = $(AVX2_CFLAGS)
plugins_libcalculator_avx512_la_SOURCES = %D%/pgen/kernel.c
plugins_libcalculator_avx512_la_CFLAGS = $(AVX512_CFLAGS)
endif

plugin_LTLIBRARIES += plugins/pgen.la
plugins_pgen_la_SOURCES = %D%/pgen/junctions.c %D%/pgen/junctions.h %D%/pgen/pgen.c \
	%D%/pgen/whole_reads.c %D%/pgen/whole_reads.h
plugins_pgen_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_pgen_la_LIBADD = plugins/libcalculator.la $(RECOMBINATION_LIBS)
