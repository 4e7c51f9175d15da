pkginclude_HEADERS = \
	%D%/include/vdjflow/base.h %D%/include/vdjflow/call.h %D%/include/vdjflow/files.h \
	%D%/include/vdjflow/parallel.h %D%/include/vdjflow/plugin.h %D%/include/vdjflow/random.h \
	%D%/include/vdjflow/simd.h %D%/include/vdjflow/table.h %D%/include/vdjflow/vdjflow.h

FRAMEWORK_CPPFLAGS = $(BASE_CPPFLAGS) -I$(srcdir)/framework $(LIBCONFIG_CFLAGS) $(ZLIB_CFLAGS) \
	$(MPI_CFLAGS) -DRECIPES_FROM_LIBRARY='"$(RECIPES_FROM_LIBRARY)"'
RECIPES_FROM_LIBRARY = $(shell realpath -ms --relative-to='$(libdir)' '$(recipedir)')

# Unit tests link this directly, to reach what libvdjflow hides.
noinst_LTLIBRARIES += libframework.la
libframework_la_CPPFLAGS = $(FRAMEWORK_CPPFLAGS)
libframework_la_SHORTNAME = vf
libframework_la_LIBADD = $(GLIB_LIBS) $(LIBCONFIG_LIBS) $(ZLIB_LIBS) $(XXHASH_LIBS) $(CSV_LIBS) \
	$(MPI_LIBS)
libframework_la_SOURCES = \
	%D%/cache/digest.c %D%/cache/digest.h %D%/cache/entries.c %D%/cache/entries.h \
	%D%/cache/journal.c %D%/cache/journal.h %D%/cache/records.c %D%/cache/records.h \
	%D%/cache/workspace.c %D%/cache/workspace.h \
	%D%/cli/arguments.c %D%/cli/cli.c %D%/cli/cli.h %D%/cli/help.c %D%/cli/recipes.c \
	%D%/cli/show_plan.c \
	%D%/files/atomic.c %D%/files/byte_source.c %D%/files/byte_source.h \
	%D%/files/delimited.c %D%/files/files.h %D%/files/saved.c \
	%D%/files/text_file.c %D%/files/tsv.c \
	%D%/parallel/map.c %D%/parallel/map.h %D%/parallel/pool.c %D%/parallel/pool.h \
	%D%/parallel/ranks.c %D%/parallel/ranks.h %D%/parallel/sum.c \
	%D%/pipeline/call.c %D%/pipeline/call.h %D%/pipeline/config.c %D%/pipeline/config_text.c \
	%D%/pipeline/config_text.h %D%/pipeline/execute.c %D%/pipeline/folders.c \
	%D%/pipeline/groups.c %D%/pipeline/messages.c %D%/pipeline/messages.h %D%/pipeline/output.c \
	%D%/pipeline/plan.c %D%/pipeline/plan.h %D%/pipeline/problems.c %D%/pipeline/problems.h \
	%D%/pipeline/ports.c %D%/pipeline/provenance.c %D%/pipeline/prune.c %D%/pipeline/settings_print.c \
	%D%/pipeline/request.c %D%/pipeline/request.h %D%/pipeline/run.c %D%/pipeline/run.h \
	%D%/pipeline/settings.c %D%/pipeline/settings.h %D%/pipeline/wiring.c \
	%D%/registry/registry.c %D%/registry/registry.h \
	%D%/tables/cast.c %D%/tables/column.c %D%/tables/column.h \
	%D%/tables/dataset.c %D%/tables/dataset.h %D%/tables/distinct.c %D%/tables/joiner.c \
	%D%/tables/joiner.h %D%/tables/memory.c %D%/tables/memory.h \
	%D%/tables/numbers.c %D%/tables/numbers.h %D%/tables/table.c \
	%D%/tables/table.h %D%/tables/text.c %D%/tables/wire.c

lib_LTLIBRARIES = libvdjflow.la
libvdjflow_la_SOURCES =
libvdjflow_la_LIBADD = libframework.la
libvdjflow_la_LDFLAGS = -version-info 1:0:0 -Wl,-Bsymbolic-functions $(DEFINED_LDFLAGS)

bin_PROGRAMS = vdjflow
vdjflow_SOURCES = %D%/cli/main.c
vdjflow_CPPFLAGS = $(FRAMEWORK_CPPFLAGS)
vdjflow_LDADD = libvdjflow.la
