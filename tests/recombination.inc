check_PROGRAMS += %D%/unit/test_engine %D%/conformance/test_igor_trb
%C%_unit_test_engine_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_unit_test_engine_SOURCES = %D%/unit/test_engine.c
%C%_unit_test_engine_LDADD = $(TEST_LIBS)
%C%_conformance_test_igor_trb_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_conformance_test_igor_trb_SOURCES = %D%/conformance/test_igor_trb.c
%C%_conformance_test_igor_trb_LDADD = $(TEST_LIBS)

check_PROGRAMS += %D%/unit/test_pgen %D%/unit/test_permutation
%C%_unit_test_pgen_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_unit_test_pgen_SOURCES = %D%/unit/test_pgen.c
%C%_unit_test_pgen_LDADD = plugins/libcalculator.la $(TEST_LIBS)
%C%_unit_test_permutation_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_unit_test_permutation_SOURCES = %D%/unit/test_permutation.c plugins/compare/ttest/permutation.c
%C%_unit_test_permutation_LDADD = $(TEST_LIBS)

check_PROGRAMS += %D%/unit/test_mixture
%C%_unit_test_mixture_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_unit_test_mixture_SOURCES = %D%/unit/test_mixture.c
%C%_unit_test_mixture_LDADD = plugins/libmixture.la $(TEST_LIBS)
