check_PROGRAMS += %D%/unit/test_engine %D%/conformance/test_igor_trb
%C%_unit_test_engine_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_unit_test_engine_SOURCES = %D%/unit/test_engine.c
%C%_unit_test_engine_LDADD = $(TEST_LIBS)
%C%_conformance_test_igor_trb_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_conformance_test_igor_trb_SOURCES = %D%/conformance/test_igor_trb.c
%C%_conformance_test_igor_trb_LDADD = $(TEST_LIBS)
