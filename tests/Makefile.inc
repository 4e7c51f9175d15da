# Tests that read the shared reference folder are skipped when it is absent.
VDJFLOW_SHARED ?= $(abs_top_srcdir)/../shared
PYTHON ?= python3
TEST_ENVIRONMENT = VDJFLOW_BUILD='$(abs_builddir)' VDJFLOW_SHARED='$(VDJFLOW_SHARED)' \
	PYTHONPATH='$(abs_srcdir)/tests' PYTHONDONTWRITEBYTECODE=1 CC='$(CC)' CFLAGS='$(CFLAGS)'

EXTRA_DIST += %D%/stored $(wildcard $(addprefix $(srcdir)/%D%/,*.py *.txt *.ini *.toml */*.py */*.txt fuzz/*))

TEST_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/framework -I$(srcdir)/%D% $(CMOCKA_CFLAGS)
TEST_LIBS = %D%/libsupport.la plugins/libmodel_files.la plugins/libsampler.la \
	plugins/librecombination.la plugins/libcommon.la libframework.la $(CMOCKA_LIBS)

if HAVE_CMOCKA
check_LTLIBRARIES = %D%/libsupport.la
%C%_libsupport_la_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_libsupport_la_SOURCES = %D%/support/models.c %D%/support/models.h %D%/support/plain_engine.c \
	%D%/support/plain_engine.h %D%/support/testing.c %D%/support/testing.h

check_PROGRAMS =
include %D%/framework.inc
include %D%/recombination.inc
endif

# Installing relinks the plugins in place, so its tests run alone. PYTEST_FLAGS leaves them out.
PYTEST = $(TEST_ENVIRONMENT) $(PYTHON) -m pytest -q $(srcdir)/tests
check-local:
	$(if $(PYTEST_FLAGS),,$(PYTEST) -m installation)
	$(PYTEST) -n auto -m 'not installation' $(PYTEST_FLAGS)

# BENCH names the scripts to run, as in `make bench BENCH=pgen`.
BENCH = infer read pgen network measures compare plugins
.PHONY: bench
bench: all
	@echo '| Work | vdjflow | Peer | Ratio | Target |'; echo '|---|---|---|---|---|'
	@for name in $(BENCH); do \
		$(TEST_ENVIRONMENT) $(PYTHON) $(srcdir)/tests/bench/bench_$$name.py || exit; done
