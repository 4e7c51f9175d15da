check_PROGRAMS += %D%/unit/test_tables
%C%_unit_test_tables_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_unit_test_tables_SOURCES = %D%/unit/test_tables.c
%C%_unit_test_tables_LDADD = $(TEST_LIBS)
