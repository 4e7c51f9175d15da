# Tests that read the shared reference folder are skipped when it is absent.
VDJFLOW_SHARED ?= $(abs_top_srcdir)/../shared
PYTHON ?= python3

EXTRA_DIST += $(wildcard $(srcdir)/%D%/*.* $(srcdir)/%D%/*/*.py $(srcdir)/%D%/*/*.txt)

TEST_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/framework -I$(srcdir)/%D% $(CMOCKA_CFLAGS)
TEST_LIBS = %D%/libsupport.la plugins/libmodel_files.la plugins/libsampler.la \
	plugins/librecombination.la plugins/libcommon.la libframework.la $(CMOCKA_LIBS)

if HAVE_CMOCKA
check_LTLIBRARIES = %D%/libsupport.la
%C%_libsupport_la_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_libsupport_la_SOURCES = %D%/support/models.c %D%/support/models.h %D%/support/plain_engine.c \
	%D%/support/plain_engine.h %D%/support/testing.c %D%/support/testing.h

check_PROGRAMS = %D%/unit/test_engine %D%/conformance/test_igor_trb
%C%_unit_test_engine_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_unit_test_engine_SOURCES = %D%/unit/test_engine.c
%C%_unit_test_engine_LDADD = $(TEST_LIBS)
%C%_conformance_test_igor_trb_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_conformance_test_igor_trb_SOURCES = %D%/conformance/test_igor_trb.c
%C%_conformance_test_igor_trb_LDADD = $(TEST_LIBS)
endif
