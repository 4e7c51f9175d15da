ACLOCAL_AMFLAGS = -I m4

BASE_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/framework/include $(GLIB_CFLAGS) $(XXHASH_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden -fno-semantic-interposition -fno-math-errno \
	-fopenmp-simd -ffunction-sections -fdata-sections $(WARNING_CFLAGS)

noinst_LTLIBRARIES =
EXTRA_DIST = bootstrap CHANGELOG.md doc

include framework/Makefile.inc
include plugins/Makefile.inc
include tests/Makefile.inc

recipedir = $(pkgdatadir)/recipes
dist_recipe_DATA = $(wildcard $(srcdir)/config/*.cfg)

templatedir = $(recipedir)/plugin
dist_template_DATA = config/plugin/Makefile config/plugin/example.c config/plugin/example.cfg \
	config/plugin/test.sh

dist_man_MANS = doc/vdjflow.1
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = doc/completion/vdjflow

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = vdjflow.pc

# The library looks for plugins and recipes from its own folder, so ./vdjflow runs uninstalled.
all-local: libvdjflow.la
	@ln -sfn ../plugins/.libs .libs/vdjflow-plugins
	@ln -sfn $(abs_srcdir)/config .libs/recipes
